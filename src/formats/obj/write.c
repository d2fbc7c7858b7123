// Writes parts as the objects of an OBJ file, in world space and with their points in order.
#include "base/decimal.h"
#include "base/guard.h"
#include "formats/obj/obj.h"

enum { FLUSH_BYTES = 1 << 20 };

typedef struct {
    PlushSink *sink;
    Text text;
    size_t points, sts, normals; // Written for earlier parts.
    bool is_grouped;             // The last face is in some group.
    const char *material;        // Of the last face.
} Printer;

static void end_line(Printer *printer)
{
    text_add(&printer->text, "\n", 1);
    if (printer->text.size < FLUSH_BYTES)
        return;
    plush_sink_write(printer->sink, printer->text.bytes, printer->text.size);
    printer->text.size = 0;
    plush_poll();
}

static void add_floats(Text *text, const float *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        text_add(text, " ", 1);
        decimal_add_float(text, numbers[i]);
    }
}

// A name stays one word, whatever is in it.
static void add_name(Text *text, const char *name)
{
    text_add(text, " ", 1);
    for (const char *at = name; *at; at++)
        text_add(text, (unsigned char)*at <= ' ' || *at == '#' || *at == '\\' ? "_" : at, 1);
}

static void print_points(Printer *printer, const PlushPart *part)
{
    const Vec3 *colors = plush_part_items(part, "Cd", PLUSH_ON_POINT, PLUSH_TYPE_VEC3);
    for (size_t i = 0; i < part->point_count; i++) {
        Vec3d world = vec3d_add(part->origin, vec3d_from(part->points[i]));
        text_add(&printer->text, "v", 1);
        if (vec3d_equal(part->origin, (Vec3d){0}))
            add_floats(&printer->text, (const float *)&part->points[i], 3);
        else
            text_print(&printer->text, " %.7f %.7f %.7f", world.x, world.y, world.z);
        if (colors)
            add_floats(&printer->text, (const float *)&colors[i], 3);
        end_line(printer);
    }
}

// Prints a mesh's attribute as a statement for each item. NULL if it has no such attribute.
static const PlushAttribute *print_items(Printer *printer, const PlushPart *part, const char *name, PlushType type,
                                         const char *keyword)
{
    const PlushAttribute *attribute = plush_part_find(part, name);
    if (part->kind != PLUSH_MESH || !attribute || attribute->type != type || attribute->domain == PLUSH_ON_PART)
        return NULL;
    size_t width = plush_type_size(type) / sizeof(float);
    for (size_t i = 0; i < attribute->count; i++) {
        text_add(&printer->text, keyword, strlen(keyword));
        add_floats(&printer->text, (const float *)attribute->items + i * width, width);
        end_line(printer);
    }
    return attribute;
}

static bool is_group(const PlushAttribute *attribute)
{
    return attribute->domain == PLUSH_ON_FACE && attribute->type == PLUSH_TYPE_BOOL && *attribute->name != '.';
}

static bool flag_at(const PlushAttribute *group, size_t face) { return ((const uint8_t *)group->items)[face]; }

static void print_groups(Printer *printer, const PlushPart *part, size_t face)
{
    text_print(&printer->text, "g");
    printer->is_grouped = false;
    for (size_t i = 0; i < part->attribute_count; i++)
        if (is_group(&part->attributes[i]) && flag_at(&part->attributes[i], face)) {
            add_name(&printer->text, part->attributes[i].name);
            printer->is_grouped = true;
        }
    if (!printer->is_grouped)
        add_name(&printer->text, "default");
    end_line(printer);
}

// Says which groups and material the face has, if they are not those of the face before: both outlast an object.
static void print_membership(Printer *printer, const PlushPart *part, size_t face)
{
    const PlushAttribute *all = part->attributes, *material = NULL;
    bool changed = face == 0 && printer->is_grouped;
    for (size_t i = 0; i < part->attribute_count; i++) {
        changed |= is_group(&all[i]) && flag_at(&all[i], face) != (face && flag_at(&all[i], face - 1));
        if (all[i].type == PLUSH_TYPE_TEXT && all[i].domain == PLUSH_ON_FACE && string_equal(all[i].name, "material"))
            material = &all[i];
    }
    if (changed)
        print_groups(printer, part, face);
    const char *name = material ? plush_attribute_text(material, face) : "";
    if (!string_equal(name, printer->material)) {
        text_print(&printer->text, "usemtl");
        add_name(&printer->text, printer->material = name);
        end_line(printer);
    }
}

static void add_slot(Text *text, const PlushAttribute *attribute, size_t before, const size_t elements[3])
{
    text_add(text, "/", 1);
    if (attribute)
        decimal_add_int(text, (int64_t)(before + elements[attribute->domain] + 1));
}

static void print_part(Printer *printer, const PlushPart *part)
{
    Text *text = &printer->text;
    text_print(text, "o");
    add_name(text, part->name + (*part->name == '/' && !strchr(part->name + 1, '/')));
    end_line(printer);
    print_points(printer, part);
    const PlushAttribute *sts = print_items(printer, part, "st", PLUSH_TYPE_VEC2, "vt");
    const PlushAttribute *normals = print_items(printer, part, "N", PLUSH_TYPE_NORMAL, "vn");
    for (size_t face = 0; face < part->face_count && part->kind & (PLUSH_MESH | PLUSH_CURVES); face++) {
        print_membership(printer, part, face);
        text_add(text, part->kind == PLUSH_MESH ? "f" : "l", 1);
        for (size_t corner = (size_t)part->starts[face]; corner < (size_t)part->starts[face + 1]; corner++) {
            const size_t elements[] = {part->kind == PLUSH_MESH ? (size_t)part->corners[corner] : corner, corner, face};
            text_add(text, " ", 1);
            decimal_add_int(text, (int64_t)(printer->points + elements[PLUSH_ON_POINT] + 1));
            if (sts || normals)
                add_slot(text, sts, printer->sts, elements);
            if (normals)
                add_slot(text, normals, printer->normals, elements);
        }
        end_line(printer);
    }
    printer->points += part->point_count;
    printer->sts += sts ? sts->count : 0;
    printer->normals += normals ? normals->count : 0;
}

void obj_add(FormatIo *io, Target *target, const PlushValue *value, double frame)
{
    (void)frame;
    Printer printer = {format_create_file(io, target->options.path), {io->arena}, .material = ""};
    text_print(&printer.text, "# Metres, Y up.\n");
    for (size_t i = 0; i < value->part_count; i++) {
        if (value->parts[i].kind == PLUSH_TETS)
            guard_raise("%s is made of tets, which OBJ cannot hold: write USD", value->parts[i].name);
        print_part(&printer, &value->parts[i]);
    }
    plush_sink_write(printer.sink, text_string(&printer.text), printer.text.size);
    format_check(io, plush_sink_close(printer.sink, io->error));
}
