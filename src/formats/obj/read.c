// The objects of an OBJ file as parts. A mesh keeps its points in the file's order, used or not.
#include "base/text.h"
#include "formats/obj/obj.h"
#include "formats/space.h"
#include "value/unique.h"

enum { MOST_GROUPS = 256 }; // On one part. Each takes a flag on every face, so more than these share one text.

typedef struct {
    PlushArena *arena;
    ObjFile file;
    bool *used;      // Whether any face or line has the point.
    int32_t *places; // Each point's number in the part being made; -1 between parts.
} Builder;

static void set_points(const Builder *builder, PlushPart *part, IndexList points)
{
    Vec3d *places = PLUSH_NEW_RAW(builder->arena, Vec3d, points.count);
    for (size_t i = 0; i < points.count; i++)
        places[i] = builder->file.points.items[points.items[i]];
    space_place_doubles(builder->arena, part, places, points.count);
    if (!builder->file.colors.count)
        return;
    Vec3 *colors = plush_part_new_attribute(builder->arena, part, "Cd", PLUSH_ON_POINT, PLUSH_TYPE_VEC3);
    for (size_t i = 0; i < points.count; i++)
        colors[i] = builder->file.colors.items[points.items[i]];
}

static IndexList loose_points(const Builder *builder, const ObjObject *object)
{
    IndexList loose = {0};
    for (size_t i = 0; i < object->points.count; i++)
        if (!builder->used[object->points.items[i]])
            LIST_PUSH(builder->arena, &loose, object->points.items[i]);
    return loose;
}

// Those that its faces use and those that nothing uses, in order. Each gets its place.
static IndexList mesh_points(Builder *builder, const ObjObject *object)
{
    IndexList points = loose_points(builder, object);
    for (const ObjElement *face = object->faces.items; face < object->faces.items + object->faces.count; face++)
        for (size_t c = face->first; c < face->first + face->count; c++) {
            int32_t point = builder->file.corners.items[c].point;
            if (builder->places[point] < 0)
                LIST_PUSH(builder->arena, &points, point);
            builder->places[point] = 0;
        }
    uint64_t *keys = PLUSH_NEW_RAW(builder->arena, uint64_t, points.count);
    for (size_t i = 0; i < points.count; i++)
        keys[i] = (uint64_t)points.items[i];
    sort_keys(builder->arena, keys, points.items, points.count);
    for (size_t i = 0; i < points.count; i++)
        builder->places[points.items[i]] = (int32_t)i;
    return points;
}

static void set_corners(const Builder *builder, PlushPart *part, const ObjElements *faces)
{
    PlushArena *arena = builder->arena;
    int32_t *starts = plush_part_new_starts(arena, part, faces->count);
    size_t total = 0;
    for (size_t i = 0; i < faces->count; i++)
        starts[i + 1] = (int32_t)(total += faces->items[i].count);
    int32_t *corners = plush_part_new_corners(arena, part, total);
    Vec2 *sts = NULL;
    Vec3 *normals = NULL;
    for (size_t i = 0, at = 0; i < faces->count; i++)
        for (size_t k = 0; k < faces->items[i].count; k++, at++) {
            ObjCorner corner = builder->file.corners.items[faces->items[i].first + k];
            corners[at] = builder->places[corner.point];
            if ((size_t)corner.st < builder->file.sts.count) {
                sts = sts ? sts : plush_part_new_attribute(arena, part, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2);
                sts[at] = builder->file.sts.items[corner.st];
            }
            if ((size_t)corner.normal < builder->file.normals.count) {
                normals =
                    normals ? normals : plush_part_new_attribute(arena, part, "N", PLUSH_ON_CORNER, PLUSH_TYPE_NORMAL);
                normals[at] = builder->file.normals.items[corner.normal];
            }
        }
}

static NameList groups_of(const Builder *builder, const ObjElement *element)
{
    return element->groups < 0 ? (NameList){0} : builder->file.groups.items[element->groups];
}

static bool has_many_groups(const Builder *builder, const ObjElement *elements, size_t count)
{
    Map names = {0};
    for (size_t i = 0; i < count && names.count <= MOST_GROUPS; i++) {
        NameList groups = groups_of(builder, &elements[i]);
        if (groups.count > MOST_GROUPS)
            return true;
        for (size_t k = 0; k < groups.count; k++)
            map_slot_name(builder->arena, &names, groups.items[k]);
    }
    return names.count > MOST_GROUPS;
}

// There is one element for each face or curve.
static void set_groups(const Builder *builder, PlushPart *part, const ObjElement *elements)
{
    PlushArena *arena = builder->arena;
    const char **firsts = PLUSH_NEW_RAW(arena, const char *, part->face_count);
    const char **materials = PLUSH_NEW_RAW(arena, const char *, part->face_count);
    bool many = has_many_groups(builder, elements, part->face_count), has_materials = false;
    Map flags = {0};
    for (size_t i = 0; i < part->face_count; i++) {
        NameList groups = groups_of(builder, &elements[i]);
        firsts[i] = groups.count ? groups.items[0] : "";
        materials[i] = elements[i].material;
        has_materials |= *materials[i] != 0;
        for (size_t k = 0; !many && k < groups.count; k++) {
            void **slot = map_slot_name(arena, &flags, groups.items[k]);
            if (!*slot && !plush_part_find(part, groups.items[k]))
                *slot = plush_part_new_attribute(arena, part, groups.items[k], PLUSH_ON_FACE, PLUSH_TYPE_BOOL);
            if (*slot)
                ((uint8_t *)*slot)[i] = 1;
        }
    }
    if (many)
        plush_part_set_text(arena, part, "group", PLUSH_ON_FACE, firsts);
    if (has_materials)
        plush_part_set_text(arena, part, "material", PLUSH_ON_FACE, materials);
}

static PlushPart mesh_of(Builder *builder, const ObjObject *object)
{
    PlushPart part = {object->name, PLUSH_MESH};
    IndexList points = mesh_points(builder, object);
    set_points(builder, &part, points);
    set_corners(builder, &part, &object->faces);
    set_groups(builder, &part, object->faces.items);
    for (size_t i = 0; i < points.count; i++)
        builder->places[points.items[i]] = -1;
    return part;
}

// A line that starts where the one before it ended carries it on: some programs write a line for each segment.
static PlushPart curves_of(const Builder *builder, const ObjObject *object)
{
    PlushArena *arena = builder->arena;
    IndexList points = {0}, starts = {0};
    ObjElements heads = {0};
    for (size_t i = 0; i < object->lines.count; i++) {
        ObjElement line = object->lines.items[i];
        const ObjCorner *corners = builder->file.corners.items + line.first;
        bool carries_on = i && line.count > 1 && points.items[points.count - 1] == corners[0].point;
        if (!carries_on) {
            LIST_PUSH(arena, &starts, (int32_t)points.count);
            LIST_PUSH(arena, &heads, line);
        }
        for (size_t k = carries_on; k < line.count; k++)
            LIST_PUSH(arena, &points, corners[k].point);
    }
    LIST_PUSH(arena, &starts, (int32_t)points.count);
    PlushPart part = {object->faces.count ? plush_format(arena, "%s_lines", object->name) : object->name, PLUSH_CURVES};
    set_points(builder, &part, points);
    memcpy(plush_part_new_starts(arena, &part, heads.count), starts.items, starts.count * sizeof *starts.items);
    set_groups(builder, &part, heads.items);
    return part;
}

static void mark_used(Builder *builder, const ObjElements *elements)
{
    for (size_t i = 0; i < elements->count; i++)
        for (size_t k = 0; k < elements->items[i].count; k++)
            builder->used[builder->file.corners.items[elements->items[i].first + k].point] = true;
}

// Some files list all their points first, and then name the one object that uses them.
static void adopt_leading_points(Builder *builder)
{
    ObjObject **objects = builder->file.objects.items;
    if (builder->file.objects.count != 2 || objects[0]->faces.count || objects[0]->lines.count ||
        objects[1]->points.count)
        return;
    objects[1]->points = objects[0]->points;
    objects[0]->points.count = 0;
}

static void add_parts(Builder *builder, const ObjObject *object, Gathering *all)
{
    PlushPart part;
    if (object->faces.count) {
        part = mesh_of(builder, object);
        gathering_add(all, &part);
    }
    if (object->lines.count) {
        part = curves_of(builder, object);
        gathering_add(all, &part);
    }
    IndexList loose = object->faces.count ? (IndexList){0} : loose_points(builder, object);
    if (loose.count) {
        part = (PlushPart){object->lines.count ? plush_format(builder->arena, "%s_points", object->name) : object->name,
                           PLUSH_POINTS};
        set_points(builder, &part, loose);
        gathering_add(all, &part);
    }
}

static void obj_read(FormatIo *io, const Source *source, double frame, PlushValue *value)
{
    (void)frame;
    Builder builder = {io->arena, obj_parse(io, source->options.path)};
    size_t count = builder.file.points.count;
    builder.used = PLUSH_NEW(io->arena, bool, count);
    builder.places = memset(PLUSH_NEW_RAW(io->arena, int32_t, count), -1, count * sizeof(int32_t));
    adopt_leading_points(&builder);
    for (size_t i = 0; i < builder.file.objects.count; i++) {
        mark_used(&builder, &builder.file.objects.items[i]->faces);
        mark_used(&builder, &builder.file.objects.items[i]->lines);
    }
    PlushValue all = {0};
    Gathering gathering = {io->arena, &all};
    for (size_t i = 0; i < builder.file.objects.count; i++)
        add_parts(&builder, builder.file.objects.items[i], &gathering);
    format_keep_chosen(io, &source->options, &all, value);
}

const Format FORMAT_OBJ = {{".obj"}, .read = obj_read, .add = obj_add};
