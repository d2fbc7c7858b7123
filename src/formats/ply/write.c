// Writes meshes and points, joined into one, as little-endian binary PLY.
#include "base/guard.h"
#include "base/text.h"
#include "base/vec.h"
#include "formats/ply/ply.h"
#include "value/image.h"
#include "value/select.h"

#include <ctype.h>

typedef LIST(const PlushAttribute *) Fields;

static bool is_plain_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            return false;
    return *name && !(strchr("xyzst", *name) && !name[1]);
}

// NULL for what PLY has no place for.
static const char *declaration_of(PlushArena *arena, const PlushAttribute *attribute)
{
    const char *name = attribute->name;
    PlushType type = attribute->type;
    if (type == PLUSH_TYPE_VEC3 && string_equal(name, "Cd"))
        return "property uchar red\nproperty uchar green\nproperty uchar blue\n";
    if (type == PLUSH_TYPE_NORMAL && string_equal(name, "N"))
        return "property float nx\nproperty float ny\nproperty float nz\n";
    if (type == PLUSH_TYPE_VECTOR && string_equal(name, "v"))
        return "property float vx\nproperty float vy\nproperty float vz\n";
    if (type == PLUSH_TYPE_VEC2 && string_equal(name, "st"))
        return "property float s\nproperty float t\n";
    static const char *const scalars[] = {"uchar", "int", "float", "double"};
    return type <= PLUSH_TYPE_DOUBLE && is_plain_name(name)
               ? plush_format(arena, "property %s %s\n", scalars[type], name)
               : NULL;
}

// Also prints their declarations.
static Fields fields_on(PlushArena *arena, PlushSink *sink, const PlushPart *part, PlushDomain domain)
{
    Fields fields = {0};
    for (size_t i = 0; i < part->attribute_count; i++) {
        const char *declaration = declaration_of(arena, &part->attributes[i]);
        if (part->attributes[i].domain == domain && declaration) {
            plush_sink_print(sink, "%s", declaration);
            LIST_PUSH(arena, &fields, &part->attributes[i]);
        }
    }
    return fields;
}

static uint8_t srgb_byte(float linear) { return (uint8_t)lrintf(UINT8_MAX * srgb_from_linear(clampf(linear, 0, 1))); }

static void put_fields(PlushSink *sink, Fields fields, size_t row)
{
    for (size_t i = 0; i < fields.count; i++) {
        const PlushAttribute *attribute = fields.items[i];
        size_t size = plush_type_size(attribute->type);
        const void *item = (const char *)attribute->items + row * size;
        const Vec3 *color = item;
        if (attribute->type == PLUSH_TYPE_VEC3)
            plush_sink_write(sink, (uint8_t[]){srgb_byte(color->x), srgb_byte(color->y), srgb_byte(color->z)}, 3);
        else
            plush_sink_write(sink, item, size);
    }
    plush_poll();
}

// Points join as meshes with no faces.
static PlushPart join(PlushArena *arena, const PlushValue *value)
{
    PlushPart *parts = PLUSH_COPY(arena, PlushPart, value->parts, value->part_count);
    for (size_t i = 0; i < value->part_count; i++) {
        if (!(parts[i].kind & (PLUSH_MESH | PLUSH_POINTS)))
            guard_raise("%s is made of %s, which PLY cannot hold: write USD", parts[i].name,
                        plush_kind_name(parts[i].kind));
        if (parts[i].kind == PLUSH_POINTS) {
            plush_part_new_starts(arena, &parts[i], 0);
            plush_part_new_corners(arena, &parts[i], 0);
        }
        parts[i].kind = PLUSH_MESH;
    }
    return value->part_count ? part_join(arena, parts, value->part_count) : (PlushPart){0};
}

static void put_count(PlushSink *sink, int32_t count, bool is_wide)
{
    plush_sink_write(sink, &count, is_wide ? sizeof count : 1);
}

void ply_add(FormatIo *io, Target *target, const PlushValue *value, double frame)
{
    (void)frame;
    PlushPart part = join(io->arena, value);
    const Vec2 *st = plush_part_items(&part, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2);
    bool far = !vec3d_equal(part.origin, (Vec3d){0}), wide = false;
    for (size_t i = 0; i < part.face_count; i++)
        wide |= part.starts[i + 1] - part.starts[i] > UINT8_MAX / 2;
    const char *real = far ? "double" : "float", *count = wide ? "int" : "uchar";

    PlushSink *sink = format_create_file(io, target->options.path);
    plush_sink_print(sink, "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n", part.point_count);
    plush_sink_print(sink, "property %s x\nproperty %s y\nproperty %s z\n", real, real, real);
    Fields on_points = fields_on(io->arena, sink, &part, PLUSH_ON_POINT);
    plush_sink_print(sink, "element face %zu\nproperty list %s int vertex_indices\n", part.face_count, count);
    if (st)
        plush_sink_print(sink, "property list %s float texcoord\n", count);
    Fields on_faces = fields_on(io->arena, sink, &part, PLUSH_ON_FACE);
    plush_sink_print(sink, "end_header\n");

    for (size_t i = 0; i < part.point_count; i++) {
        Vec3d world = vec3d_add(part.origin, vec3d_from(part.points[i]));
        plush_sink_write(sink, far ? (const void *)&world : &part.points[i], far ? sizeof world : sizeof(Vec3));
        put_fields(sink, on_points, i);
    }
    for (size_t i = 0; i < part.face_count; i++) {
        int32_t first = part.starts[i], corners = part.starts[i + 1] - first;
        put_count(sink, corners, wide);
        plush_sink_write(sink, part.corners + first, (size_t)corners * sizeof *part.corners);
        if (st) {
            put_count(sink, 2 * corners, wide);
            plush_sink_write(sink, st + first, (size_t)corners * sizeof *st);
        }
        put_fields(sink, on_faces, i);
    }
    format_check(io, plush_sink_close(sink, io->error));
}
