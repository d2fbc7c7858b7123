#include "value/part.h"

#include "base/entry.h"
#include "base/guard.h"
#include "base/list.h"
#include "base/map.h"
#include "base/text.h"
#include "base/vec.h"

static const struct {
    const char *name;
    size_t size;
    Scalar scalar;
} TYPES[TYPE_COUNT] = {
    [PLUSH_TYPE_BOOL] = {"bool", 1, SCALAR_BYTE},
    [PLUSH_TYPE_INT] = {"int", sizeof(int32_t), SCALAR_INT},
    [PLUSH_TYPE_FLOAT] = {"float", sizeof(float), SCALAR_FLOAT},
    [PLUSH_TYPE_DOUBLE] = {"double", sizeof(double), SCALAR_DOUBLE},
    [PLUSH_TYPE_VEC2] = {"vec2", sizeof(Vec2), SCALAR_FLOAT},
    [PLUSH_TYPE_VEC3] = {"vec3", sizeof(Vec3), SCALAR_FLOAT},
    [PLUSH_TYPE_VECTOR] = {"vector", sizeof(Vec3), SCALAR_FLOAT},
    [PLUSH_TYPE_NORMAL] = {"normal", sizeof(Vec3), SCALAR_FLOAT},
    [PLUSH_TYPE_POSITION] = {"position", sizeof(Vec3), SCALAR_FLOAT},
    [PLUSH_TYPE_VEC4] = {"vec4", sizeof(Vec4), SCALAR_FLOAT},
    [PLUSH_TYPE_TEXT] = {"text", sizeof(int32_t), SCALAR_INT},
};

size_t plush_type_size(PlushType type) { return TYPES[type].size; }
const char *plush_type_name(PlushType type) { return TYPES[type].name; }
Scalar type_scalar(PlushType type) { return TYPES[type].scalar; }

const char *plush_domain_name(PlushDomain domain)
{
    static const char *const names[DOMAIN_COUNT] = {"point", "corner", "face", "part"};
    return names[domain];
}

const char *part_element_name(const PlushPart *part, PlushDomain domain)
{
    if (domain == PLUSH_ON_FACE && part->kind != PLUSH_MESH)
        return part->kind == PLUSH_CURVES ? "curve" : "tet";
    return domain == PLUSH_ON_PART ? "item" : plush_domain_name(domain);
}

const char *plush_kind_name(PlushKind kinds)
{
    static const char *const names[] = {"mesh", "curves", "points", "tets", "volume",
                                        "pose", "clip",   "morphs", "image"};
    for (size_t bit = 0; bit < COUNT_OF(names); bit++)
        if (kinds == 1U << bit)
            return names[bit];
    if (kinds == (PLUSH_GEOMETRY | PLUSH_POSE | PLUSH_CLIP))
        return "geometry, pose or clip";
    if (kinds == (PLUSH_POSE | PLUSH_CLIP))
        return "pose or clip";
    if (kinds == (PLUSH_GEOMETRY | PLUSH_POSE))
        return "geometry or pose";
    return kinds & ~PLUSH_GEOMETRY ? "any" : "geometry";
}

bool plush_value_add(PlushArena *arena, PlushValue *value, const PlushPart *part)
{
    GUARDED(NULL, false);
    PlushPart *parts = array_extend(arena, value->parts, value->part_count, sizeof *part);
    parts[value->part_count++] = *part;
    value->parts = parts;
    return true;
}

const PlushPart *plush_value_find(const PlushValue *value, const char *name)
{
    for (size_t i = 0; i < value->part_count; i++)
        if (string_equal(value->parts[i].name, name))
            return &value->parts[i];
    return NULL;
}

static size_t within_limit(size_t count, const char *noun)
{
    if (count > PLUSH_MAX_COUNT)
        guard_raise("%zu %s are too many for one part: the limit is %d", count, noun, PLUSH_MAX_COUNT);
    return count;
}

PlushVec3 *plush_part_new_points(PlushArena *arena, PlushPart *part, size_t point_count)
{
    GUARDED(NULL, NULL);
    Vec3 *points = buffer_create(arena, within_limit(point_count, "points"), sizeof *points, SCALAR_FLOAT);
    part->points = points;
    part->point_count = point_count;
    return points;
}

int32_t *plush_part_new_starts(PlushArena *arena, PlushPart *part, size_t face_count)
{
    GUARDED(NULL, NULL);
    int32_t *starts = buffer_create(arena, within_limit(face_count, "faces") + 1, sizeof *starts, SCALAR_INT);
    starts[0] = 0;
    part->starts = starts;
    part->face_count = face_count;
    return starts;
}

int32_t *plush_part_new_corners(PlushArena *arena, PlushPart *part, size_t corner_count)
{
    GUARDED(NULL, NULL);
    int32_t *corners = buffer_create(arena, within_limit(corner_count, "corners"), sizeof *corners, SCALAR_INT);
    part->corners = corners;
    part->corner_count = corner_count;
    return corners;
}

// Copies the list, since other parts may share it, with the named attribute replaced by `added` or by nothing.
static void edit_attributes(PlushArena *arena, PlushPart *part, const char *name, const PlushAttribute *added)
{
    PlushAttribute *edited = PLUSH_NEW_RAW(arena, PlushAttribute, part->attribute_count + 1);
    size_t count = 0, i = 0;
    for (; i < part->attribute_count && strcmp(part->attributes[i].name, name) < 0; i++)
        edited[count++] = part->attributes[i];
    if (added)
        edited[count++] = *added;
    for (; i < part->attribute_count; i++)
        if (!string_equal(part->attributes[i].name, name))
            edited[count++] = part->attributes[i];
    part->attributes = edited;
    part->attribute_count = count;
}

bool plush_part_share(PlushArena *arena, PlushPart *part, PlushAttribute attribute)
{
    GUARDED(NULL, false);
    attribute.name = string_copy(arena, attribute.name);
    edit_attributes(arena, part, attribute.name, &attribute);
    return true;
}

bool plush_part_remove(PlushArena *arena, PlushPart *part, const char *name)
{
    GUARDED(NULL, false);
    edit_attributes(arena, part, name, NULL);
    return true;
}

void *part_new_raw(PlushArena *arena, PlushPart *part, const char *name, PlushDomain domain, PlushType type,
                   size_t count)
{
    void *items = buffer_create(arena, count, TYPES[type].size, TYPES[type].scalar);
    PlushAttribute attribute = {name, domain, type, count, items};
    if (type == PLUSH_TYPE_TEXT)
        attribute.text = memset(buffer_create(arena, 1, 1, SCALAR_BYTE), 0, 1);
    plush_part_share(arena, part, attribute);
    return items;
}

void *plush_part_new_attribute(PlushArena *arena, PlushPart *part, const char *name, PlushDomain domain, PlushType type)
{
    GUARDED(NULL, NULL);
    void *items = part_new_raw(arena, part, name, domain, type, plush_part_count(part, domain));
    return memset(items, 0, buffer_size(items));
}

void *plush_part_new_array(PlushArena *arena, PlushPart *part, const char *name, PlushType type, size_t count)
{
    GUARDED(NULL, NULL);
    void *items = part_new_raw(arena, part, name, PLUSH_ON_PART, type, count);
    return memset(items, 0, buffer_size(items));
}

// Each string is stored once, after "" at offset 0, so that a zeroed item reads as no text.
bool plush_part_set_text(PlushArena *arena, PlushPart *part, const char *name, PlushDomain domain,
                         const char *const *strings)
{
    GUARDED(NULL, false);
    size_t count = plush_part_count(part, domain);
    int32_t *offsets = buffer_create(arena, count, sizeof *offsets, SCALAR_INT);
    PlushArena *scratch = plush_arena_create(arena);
    Text table = {scratch};
    Map first_uses = {0};
    text_add(&table, "", 1);
    for (size_t i = 0; i < count; i++) {
        void **first = map_slot_name(scratch, &first_uses, strings[i]);
        if (!*first) {
            *first = &offsets[i];
            offsets[i] = *strings[i] ? (int32_t)within_limit(table.size, "bytes of text") : 0;
            text_add(&table, strings[i], *strings[i] ? strlen(strings[i]) + 1 : 0);
        }
        offsets[i] = *(const int32_t *)*first;
    }
    const char *text = memcpy(buffer_create(arena, table.size, 1, SCALAR_BYTE), table.bytes, table.size);
    plush_arena_destroy(scratch);
    return plush_part_share(arena, part, (PlushAttribute){name, domain, PLUSH_TYPE_TEXT, count, offsets, text});
}

const PlushAttribute *plush_part_find(const PlushPart *part, const char *name)
{
    for (size_t i = 0; i < part->attribute_count; i++)
        if (string_equal(part->attributes[i].name, name))
            return &part->attributes[i];
    return NULL;
}

const void *plush_part_items(const PlushPart *part, const char *name, PlushDomain domain, PlushType type)
{
    const PlushAttribute *attribute = plush_part_find(part, name);
    return attribute && attribute->domain == domain && attribute->type == type ? attribute->items : NULL;
}

const void *part_array(const PlushPart *part, const char *name, PlushType type, size_t count)
{
    const void *items = plush_part_items(part, name, PLUSH_ON_PART, type);
    return items && plush_part_find(part, name)->count == count ? items : NULL;
}

const char **attribute_texts(PlushArena *arena, const PlushAttribute *attribute)
{
    const char **texts = PLUSH_NEW_RAW(arena, const char *, attribute->count);
    for (size_t i = 0; i < attribute->count; i++)
        texts[i] = plush_attribute_text(attribute, i);
    return texts;
}

const char *plush_part_text(const PlushPart *part, const char *name)
{
    const PlushAttribute *attribute = plush_part_find(part, name);
    bool is_text = attribute && attribute->domain == PLUSH_ON_PART && attribute->type == PLUSH_TYPE_TEXT;
    return is_text && attribute->count ? plush_attribute_text(attribute, 0) : NULL;
}

size_t plush_part_count(const PlushPart *part, PlushDomain domain)
{
    const size_t counts[DOMAIN_COUNT] = {part->point_count, part->corner_count, part->face_count, 1};
    return counts[domain];
}

const PlushVec3 *plush_part_points_about(PlushArena *arena, const PlushPart *part, PlushVec3d origin)
{
    GUARDED(NULL, NULL);
    if (vec3d_equal(part->origin, origin))
        return part->points;
    Vec3d shift = vec3d_sub(part->origin, origin);
    Vec3 *points = PLUSH_NEW_RAW(arena, Vec3, part->point_count + 1); // One spare, for a vector load at the last.
    for (size_t i = 0; i < part->point_count; i++)
        points[i] = vec3_from(vec3d_add(vec3d_from(part->points[i]), shift));
    points[part->point_count] = (Vec3){0};
    return points;
}

static bool indices_equal(const int32_t *a, const int32_t *b, size_t count)
{
    return a == b || count == 0 || (a && b && memcmp(a, b, count * sizeof *a) == 0);
}

bool part_is_pose_of(const PlushPart *part, const PlushPart *rest)
{
    return part->point_count == rest->point_count && part->face_count == rest->face_count &&
           part->corner_count == rest->corner_count && indices_equal(part->starts, rest->starts, part->face_count) &&
           indices_equal(part->corners, rest->corners, part->corner_count);
}

bool value_is_pose_of(const PlushValue *value, const PlushValue *rest)
{
    bool same = value->part_count == rest->part_count;
    for (size_t p = 0; same && p < value->part_count; p++)
        same = part_is_pose_of(&value->parts[p], &rest->parts[p]);
    return same;
}

void part_hold(PlushArena *arena, PlushPart *part)
{
    PlushAttribute *attributes = PLUSH_COPY(arena, PlushAttribute, part->attributes, part->attribute_count);
    part->name = string_copy(arena, part->name);
    part->attributes = attributes;
    for (size_t i = 0; i < part->attribute_count; i++) {
        attributes[i].name = string_copy(arena, attributes[i].name);
        buffer_hold(arena, attributes[i].items);
        if (attributes[i].text)
            buffer_hold(arena, attributes[i].text);
    }
    const void *buffers[] = {part->points, part->starts, part->corners};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        if (buffers[i])
            buffer_hold(arena, buffers[i]);
}
