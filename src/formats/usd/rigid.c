#include "formats/usd/rigid.h"

#include "base/text.h"
#include "formats/space.h"
#include "value/buffer.h"
#include "value/placed.h"

static const float ROUNDING = 2e-6F; // Of a coordinate, from being moved and moved back.

UsdRigid *usd_rigid_create(PlushArena *arena, PlushArena *scratch, const PlushPart *part, const Transform *to_parent)
{
    PlushPart copy = *part;
    Transform frame;
    if (!part_take_frame(scratch, &copy, &frame) || transform_determinant(to_parent) <= 0)
        return NULL;
    return PLUSH_COPY(arena, UsdRigid, &(UsdRigid){plush_arena_create(arena)}, 1);
}

static bool is_in_space(const PlushAttribute *attribute)
{
    return attribute->type >= PLUSH_TYPE_VECTOR && attribute->type <= PLUSH_TYPE_POSITION;
}

// Points may differ by a share of `scale`, and vectors by a share of their own length.
static bool is_alike(const Vec3 *a, const Vec3 *b, size_t count, float scale)
{
    for (size_t i = 0; i < count; i++)
        if (vec3_distance(a[i], b[i]) > ROUNDING * (scale + vec3_length(b[i])))
            return false;
    return true;
}

// Returns whether all of it is as it was.
static bool reuse_shape(PlushArena *arena, const PlushPart *old, PlushPart *part, float scale)
{
    bool same = old->points && old->point_count == part->point_count &&
                is_alike(part->points, old->points, part->point_count, scale);
    part->points = same ? old->points : part->points;
    for (size_t i = 0; i < part->attribute_count; i++) {
        PlushAttribute own = part->attributes[i];
        const PlushAttribute *before = is_in_space(&own) ? plush_part_find(old, own.name) : NULL;
        if (before && before->type == own.type && before->domain == own.domain && before->count == own.count &&
            is_alike(own.items, before->items, own.count, own.type == PLUSH_TYPE_POSITION ? scale : 0))
            plush_part_share(arena, part, *before);
        else
            same &= !is_in_space(&own);
    }
    return same;
}

// The frame's arena takes over what the shape held, since `part` may share it.
static void keep_shape(PlushArena *arena, UsdRigid *rigid, const PlushPart *part)
{
    buffer_hold(arena, part->points);
    for (size_t i = 0; i < part->attribute_count; i++)
        buffer_hold(arena, part->attributes[i].items);
    plush_arena_clear(rigid->arena);
    rigid->shape = (PlushPart){.point_count = part->point_count, .points = part->points};
    buffer_hold(rigid->arena, part->points);
    for (size_t i = 0; i < part->attribute_count; i++)
        if (is_in_space(&part->attributes[i])) {
            buffer_hold(rigid->arena, part->attributes[i].items);
            plush_part_share(rigid->arena, &rigid->shape, part->attributes[i]);
        }
}

static void add_operations(PlushArena *arena, const Transform *place, UsdProperties *properties)
{
    static const char *const names[] = {"xformOp:translate", "xformOp:orient"};
    PlushPart shift = {0}, turn = {0}, order = {.point_count = COUNT_OF(names)};
    *(Vec3d *)plush_part_new_array(arena, &shift, names[0], PLUSH_TYPE_DOUBLE, 3) = place->offset;
    *(Quat *)plush_part_new_array(arena, &turn, names[1], PLUSH_TYPE_VEC4, 1) = quat_of_rotation(place);
    plush_part_set_text(arena, &order, "xformOpOrder", PLUSH_ON_POINT, names);
    PlushAttribute offset = *shift.attributes;
    offset.count = 1; // Of three numbers.
    LIST_PUSH(arena, properties, (UsdProperty){NULL, names[0], "double3", .data = offset});
    LIST_PUSH(arena, properties, (UsdProperty){NULL, names[1], "quatf", .data = *turn.attributes});
    LIST_PUSH(arena, properties,
              (UsdProperty){NULL, "xformOpOrder", "token[]", .data = *order.attributes, .uniform = true});
}

UsdProperties usd_rigid_encode(PlushArena *arena, UsdRigid *rigid, const PlushPart *part, const Transform *to_parent,
                               Box *bounds)
{
    PlushPart own = *part;
    Transform frame, to_own;
    if (part_take_frame(arena, &own, &frame)) {
        frame = transform_mul(to_parent, &frame);
        rigid->place = transform_nearest_rotation(&frame);
        rigid->place.offset = frame.offset;
    }
    transform_invert(&rigid->place, &to_own);
    to_own = transform_mul(&to_own, to_parent);
    float scale = part->point_count ? vec3_length(part->points[0]) * (float)vec3d_length(to_own.x) : 0;
    space_unplace(arena, &own, &to_own);
    if (!reuse_shape(arena, &rigid->shape, &own, scale + (own.point_count ? vec3_length(own.points[0]) : 0)))
        keep_shape(arena, rigid, &own);

    UsdProperties properties = usd_encode(arena, &own, &TRANSFORM_IDENTITY, (UsdOriginal){0}, bounds);
    for (size_t i = 0; i < properties.count; i++)
        properties.items[i].moves = false;
    add_operations(arena, &rigid->place, &properties);
    return properties;
}
