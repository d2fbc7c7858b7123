#include "value/pose.h"

#include "base/list.h"
#include "base/map.h"
#include "base/text.h"
#include "value/part.h"

// Where a part keeps a Local for each joint.
typedef struct {
    const char *shifts, *turns, *scales;
} LocalNames;

static const LocalNames AT_REST = {".rest_shift", ".rest_turn", ".rest_scale"}, POSED = {".shift", ".turn", ".scale"};

Transform local_transform(Local local)
{
    double x = local.turn.x, y = local.turn.y, z = local.turn.z, w = local.turn.w;
    double length2 = x * x + y * y + z * z + w * w, s = length2 > 0 ? 2 / length2 : 0;
    return (Transform){
        vec3d_scale((Vec3d){1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)}, local.scale.x),
        vec3d_scale((Vec3d){s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)}, local.scale.y),
        vec3d_scale((Vec3d){s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)}, local.scale.z),
        local.shift};
}

Local local_of_transform(const Transform *transform)
{
    Transform turn = transform_nearest_rotation(transform);
    Vec3d scale = {vec3d_dot(turn.x, transform->x), vec3d_dot(turn.y, transform->y), vec3d_dot(turn.z, transform->z)};
    return (Local){transform->offset, quat_of_rotation(&turn), vec3_from(scale)};
}

Local local_blend(Local from, Local to, float share)
{
    if (share == 0 || share == 1)
        return share == 0 ? from : to;
    return (Local){vec3d_add(from.shift, vec3d_scale(vec3d_sub(to.shift, from.shift), share)),
                   quat_slerp(from.turn, to.turn, share), vec3_lerp(from.scale, to.scale, share)};
}

Local local_under(Local parent, Local local)
{
    Transform above = local_transform(parent);
    return (Local){transform_point(&above, local.shift), quat_unit(quat_mul(parent.turn, local.turn)),
                   vec3_mul(parent.scale, local.scale)};
}

int32_t skeleton_find(const Skeleton *skeleton, const char *name)
{
    for (size_t i = 0; i < skeleton->count; i++)
        if (string_equal(skeleton->names[i], name))
            return (int32_t)i;
    return -1;
}

int32_t *skeleton_match(PlushArena *arena, const Skeleton *skeleton, const char *const *names, size_t count)
{
    Map places = {0};
    map_reserve(arena, &places, skeleton->count);
    for (size_t i = 0; i < skeleton->count; i++)
        *map_slot_name(arena, &places, skeleton->names[i]) = (void *)&skeleton->names[i];
    int32_t *joints = PLUSH_NEW_RAW(arena, int32_t, count);
    for (size_t i = 0; i < count; i++) {
        const char *const *found = map_get_name(&places, names[i]);
        joints[i] = found ? (int32_t)(found - skeleton->names) : -1;
    }
    return joints;
}

void joint_names_make_unique(PlushArena *arena, const char **names, size_t count)
{
    Map firsts = {0}; // To the last number that was tried after each name.
    size_t *tried = PLUSH_NEW(arena, size_t, count);
    for (size_t i = count; i-- > 0;)
        *map_slot_name(arena, &firsts, names[i]) = &tried[i];
    for (size_t i = 0; i < count; i++) {
        const char *name = names[i];
        size_t *number = map_get_name(&firsts, name);
        if (number == &tried[i])
            continue;
        while (map_get_name(&firsts, names[i]))
            names[i] = plush_format(arena, "%s_%zu", name, ++*number + 1);
        *map_slot_name(arena, &firsts, names[i]) = &tried[i];
    }
}

Transform *skeleton_worlds(PlushArena *arena, const Skeleton *skeleton, const Local *locals)
{
    Transform *worlds = PLUSH_NEW_RAW(arena, Transform, skeleton->count);
    for (size_t i = 0; i < skeleton->count; i++) {
        Transform local = local_transform(locals[i]);
        worlds[i] = skeleton->parents[i] < 0 ? local : transform_mul(&worlds[skeleton->parents[i]], &local);
    }
    return worlds;
}

Quat *skeleton_turns(PlushArena *arena, const Skeleton *skeleton, const Local *locals)
{
    Quat *turns = PLUSH_NEW_RAW(arena, Quat, skeleton->count);
    for (size_t i = 0; i < skeleton->count; i++)
        turns[i] = skeleton->parents[i] < 0 ? locals[i].turn : quat_mul(turns[skeleton->parents[i]], locals[i].turn);
    return turns;
}

Transform joint_world(const Skeleton *skeleton, const Local *locals, int32_t joint)
{
    Transform world = TRANSFORM_IDENTITY;
    for (; joint >= 0; joint = skeleton->parents[joint]) {
        Transform local = local_transform(locals[joint]);
        world = transform_mul(&local, &world);
    }
    return world;
}

static void store_locals(PlushArena *arena, PlushPart *part, LocalNames names, const Local *locals)
{
    size_t count = part->point_count;
    Vec3d *shifts = part_new_raw(arena, part, names.shifts, PLUSH_ON_PART, PLUSH_TYPE_DOUBLE, 3 * count);
    Quat *turns = part_new_raw(arena, part, names.turns, PLUSH_ON_POINT, PLUSH_TYPE_VEC4, count);
    Vec3 *scales = part_new_raw(arena, part, names.scales, PLUSH_ON_POINT, PLUSH_TYPE_VEC3, count);
    for (size_t i = 0; i < count; i++) {
        shifts[i] = locals[i].shift;
        turns[i] = locals[i].turn;
        scales[i] = locals[i].scale;
    }
}

// NULL if the part lacks them.
static Local *load_locals(PlushArena *arena, const PlushPart *part, LocalNames names)
{
    const Vec3d *shifts = part_array(part, names.shifts, PLUSH_TYPE_DOUBLE, 3 * part->point_count);
    const Quat *turns = plush_part_items(part, names.turns, PLUSH_ON_POINT, PLUSH_TYPE_VEC4);
    const Vec3 *scales = plush_part_items(part, names.scales, PLUSH_ON_POINT, PLUSH_TYPE_VEC3);
    if (!shifts || !turns || !scales)
        return NULL;
    Local *locals = PLUSH_NEW_RAW(arena, Local, part->point_count);
    for (size_t i = 0; i < part->point_count; i++)
        locals[i] = (Local){shifts[i], turns[i], scales[i]};
    return locals;
}

static PlushPart joints_part(PlushArena *arena, const char *name, PlushKind kind, const Skeleton *skeleton,
                             const Local *locals)
{
    const Transform *worlds = skeleton_worlds(arena, skeleton, locals);
    PlushPart part = {name, kind, skeleton->count ? origin_near(worlds[0].offset) : (Vec3d){0}};
    Vec3 *points = plush_part_new_points(arena, &part, skeleton->count);
    for (size_t i = 0; i < skeleton->count; i++)
        points[i] = vec3_from(vec3d_sub(worlds[i].offset, part.origin));
    return part;
}

PlushPart skeleton_part(PlushArena *arena, const char *name, PlushKind kind, const Skeleton *skeleton,
                        const Local *locals)
{
    size_t count = skeleton->count;
    PlushPart part = joints_part(arena, name, kind, skeleton, locals);
    int32_t *parents = part_new_raw(arena, &part, "parent", PLUSH_ON_POINT, PLUSH_TYPE_INT, count);
    Vec3 *tips = part_new_raw(arena, &part, ".tip", PLUSH_ON_POINT, PLUSH_TYPE_VEC3, count);
    for (size_t i = 0; i < count; i++) {
        parents[i] = skeleton->parents[i];
        tips[i] = skeleton->tips ? skeleton->tips[i] : (Vec3){0};
    }
    plush_part_set_text(arena, &part, "name", PLUSH_ON_POINT, skeleton->names);
    store_locals(arena, &part, AT_REST, skeleton->rest);
    return part;
}

bool skeleton_of_part(PlushArena *arena, const PlushPart *part, Skeleton *skeleton, PlushError *error)
{
    *skeleton =
        (Skeleton){part->point_count, NULL, plush_part_items(part, "parent", PLUSH_ON_POINT, PLUSH_TYPE_INT),
                   load_locals(arena, part, AT_REST), plush_part_items(part, ".tip", PLUSH_ON_POINT, PLUSH_TYPE_VEC3)};
    bool sound = skeleton->count && skeleton->parents && skeleton->rest &&
                 plush_part_items(part, "name", PLUSH_ON_POINT, PLUSH_TYPE_TEXT);
    for (size_t i = 0; sound && i < skeleton->count; i++)
        sound = skeleton->parents[i] >= -1 && skeleton->parents[i] < (int32_t)i;
    if (!sound)
        return plush_error_set(error, "%s holds no skeleton", part->name);
    skeleton->names = attribute_texts(arena, plush_part_find(part, "name"));
    return true;
}

Pose pose_at_rest(PlushArena *arena, const char *name, const Skeleton *skeleton)
{
    return (Pose){name, *skeleton, PLUSH_COPY(arena, Local, skeleton->rest, skeleton->count)};
}

static PlushPart with_pose(PlushArena *arena, PlushPart part, const Pose *pose)
{
    store_locals(arena, &part, POSED, pose->locals);
    for (size_t i = 0; i < pose->channel_count; i++) {
        const Channel *channel = &pose->channels[i];
        size_t size = channel->width * sizeof(float), items = size / plush_type_size(channel->type);
        if (!plush_part_find(&part, channel->name))
            memcpy(part_new_raw(arena, &part, channel->name, channel->domain, channel->type, items), channel->numbers,
                   size);
    }
    return part;
}

PlushPart pose_part(PlushArena *arena, const Pose *pose)
{
    return with_pose(arena, skeleton_part(arena, pose->name, PLUSH_POSE, &pose->skeleton, pose->locals), pose);
}

PlushPart pose_part_sharing(PlushArena *arena, const Pose *pose, const PlushPart *source)
{
    if (!pose->skeleton.tips)
        return pose_part(arena, pose);
    const char *const names[] = {AT_REST.scales, AT_REST.shifts, AT_REST.turns, ".tip", "name", "parent"}; // Sorted.
    PlushAttribute *shared = PLUSH_NEW_RAW(arena, PlushAttribute, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        shared[i] = *plush_part_find(source, names[i]);
    PlushPart part = joints_part(arena, pose->name, PLUSH_POSE, &pose->skeleton, pose->locals);
    part.attributes = shared;
    part.attribute_count = COUNT_OF(names);
    return with_pose(arena, part, pose);
}

bool attribute_is_channel(const PlushAttribute *attribute)
{
    return type_scalar(attribute->type) == SCALAR_FLOAT && *attribute->name != '.' && attribute->count;
}

bool pose_of_part(PlushArena *arena, const PlushPart *part, Pose *pose, PlushError *error)
{
    *pose = (Pose){part->name, .locals = load_locals(arena, part, POSED),
                   .channels = PLUSH_NEW_RAW(arena, Channel, part->attribute_count)};
    if (!pose->locals)
        return plush_error_set(error, "%s holds no pose", part->name);
    for (size_t i = 0; i < part->attribute_count; i++) {
        const PlushAttribute *found = &part->attributes[i];
        size_t width = found->count * plush_type_size(found->type) / sizeof(float);
        if (attribute_is_channel(found))
            pose->channels[pose->channel_count++] =
                (Channel){found->name, found->domain, found->type, width, 1, NULL, found->items};
    }
    return skeleton_of_part(arena, part, &pose->skeleton, error);
}

void channel_put(PlushArena *arena, Channel **channels, size_t *count, Channel channel)
{
    Channel *all = PLUSH_NEW_RAW(arena, Channel, *count + 1);
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (!string_equal((*channels)[i].name, channel.name))
            all[kept++] = (*channels)[i];
    all[kept] = channel;
    *channels = all;
    *count = kept + 1;
}

const Channel *channel_find(const Channel *channels, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (string_equal(channels[i].name, name))
            return &channels[i];
    return NULL;
}
