#include "formats/usd/skeleton.h"

#include "base/path.h"
#include "base/text.h"
#include "value/part.h"
#include "value/pose.h"

#include <stdlib.h>

// The first target of the nearest prim, from this one up, that has the relationship.
static const UsdPrim *bound_to(UsdMoment *moment, const UsdPrim *prim, const char *name, const char *type)
{
    NameList paths = {0};
    while (prim->parent && !usd_targets(moment->arena, prim, name, &paths))
        prim = prim->parent;
    const UsdPrim *target = paths.count ? usd_stage_prim(moment->stage, paths.items[0]) : NULL;
    if (target && target->fault)
        usd_fail(moment, prim, "its %s is incomplete: %s", name, target->fault);
    if (target && string_equal(target->type, type))
        return target;
    if (paths.count)
        format_warn(moment->clips.io, "%s: its %s, %s, is not a %s, and so moves nothing", prim->path, name,
                    paths.items[0], type);
    return NULL;
}

const UsdPrim *usd_skeleton_of(UsdMoment *moment, const UsdPrim *prim)
{
    for (const UsdPrim *above = prim; above; above = above->parent)
        if (string_equal(above->type, "SkelRoot"))
            return bound_to(moment, prim, "skel:skeleton", "Skeleton");
    return NULL;
}

const UsdPrim *usd_skel_holder(UsdMoment *moment, const UsdPrim *prim, const char *name)
{
    while (prim && !usd_has(moment, prim, name))
        prim = prim->parent;
    return prim;
}

UsdValue usd_skel_get(UsdMoment *moment, const UsdPrim *prim, const char *name)
{
    const UsdPrim *holder = usd_skel_holder(moment, prim, name);
    return holder ? usd_get_kept(moment, holder, name) : (UsdValue){0};
}

static UsdValue get_names(UsdMoment *moment, const UsdPrim *prim, const char *name)
{
    return usd_as(moment->arena, usd_get_kept(moment, prim, name), USD_TEXT, 1);
}

// From each name to its place in the list.
static Map index_names(PlushArena *arena, UsdValue names)
{
    Map places = {0};
    for (size_t i = 0; i < names.count; i++)
        *map_slot_name(arena, &places, names.texts[i]) = (void *)&names.texts[i];
    return places;
}

// The number of names if it is not among them.
static size_t place_of(const Map *places, UsdValue names, const char *name, size_t length)
{
    const char *const *found = map_get(places, name, length);
    return found ? (size_t)(found - names.texts) : names.count;
}

// Joints that the animation leaves out stay at rest.
static void animate(UsdMoment *moment, const UsdPrim *animation, UsdValue joints, const Map *places, Transform *locals)
{
    UsdValue names = get_names(moment, animation, "joints"), shifts = usd_get(moment, animation, "translations");
    UsdValue turns = usd_get(moment, animation, "rotations"), scales = usd_get(moment, animation, "scales");
    if (shifts.count != names.count || turns.count != names.count || scales.count != names.count) {
        if (shifts.count || turns.count || scales.count)
            format_warn(moment->clips.io,
                        "%s moves no joint: it has %zu translations, %zu rotations and %zu scales for %zu joints",
                        animation->path, shifts.count, turns.count, scales.count, names.count);
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        size_t joint = place_of(places, joints, names.texts[i], strlen(names.texts[i]));
        Transform turn = usd_rotation(turns, i), scale = transform_scaling(usd_vector(scales, i, (Vec3d){1, 1, 1}));
        turn.offset = usd_vector(shifts, i, (Vec3d){0});
        if (joint < joints.count)
            locals[joint] = transform_mul(&turn, &scale);
    }
}

static size_t parent_of(const Map *places, UsdValue joints, size_t joint)
{
    const char *path = joints.texts[joint];
    size_t parent = joints.count;
    for (size_t length = strlen(path); length-- && parent == joints.count;)
        if (path[length] == '/')
            parent = place_of(places, joints, path, length);
    return parent;
}

const UsdPrim *usd_animation_of(UsdMoment *moment, const UsdPrim *skeleton)
{
    return bound_to(moment, skeleton, "skel:animationSource", "SkelAnimation");
}

UsdRig usd_rig_read(UsdMoment *moment, const UsdPrim *skeleton)
{
    PlushArena *arena = moment->arena;
    UsdValue joints = get_names(moment, skeleton, "joints");
    UsdValue binds = usd_get_kept(moment, skeleton, "bindTransforms");
    UsdValue rests = usd_get_kept(moment, skeleton, "restTransforms");
    if (binds.count != joints.count && (binds.count || rests.count != joints.count))
        usd_fail(moment, skeleton, "it has %zu bindTransforms for %zu joints", binds.count, joints.count);
    UsdRig rig = {joints, index_names(arena, joints), PLUSH_NEW_RAW(arena, int32_t, joints.count),
                  binds.count == joints.count ? PLUSH_NEW_RAW(arena, Transform, joints.count) : NULL,
                  PLUSH_NEW_RAW(arena, Transform, joints.count)};
    for (size_t i = 0; i < joints.count; i++) {
        Transform bind = usd_matrix(binds, i);
        if (rig.unbinds && !transform_invert(&bind, &rig.unbinds[i]))
            rig.unbinds[i] = TRANSFORM_IDENTITY;
        size_t parent = parent_of(&rig.places, joints, i);
        if (parent >= i && parent < joints.count)
            usd_fail(moment, skeleton, "the joint %s comes before its parent", joints.texts[i]);
        rig.parents[i] = parent < i ? (int32_t)parent : -1;
        if (rests.count == joints.count)
            rig.rests[i] = usd_matrix(rests, i);
        else
            rig.rests[i] = parent < i ? transform_mul(&rig.unbinds[parent], &bind) : bind;
    }
    return rig;
}

UsdRig usd_rig_read_bound(UsdMoment *moment, const UsdPrim *skeleton)
{
    UsdRig rig = usd_rig_read(moment, skeleton);
    if (!rig.unbinds && rig.paths.count)
        usd_fail(moment, skeleton, "it has 0 bindTransforms for %zu joints", rig.paths.count);
    return rig;
}

Transform *usd_rig_animate(UsdMoment *moment, const UsdRig *rig, const UsdPrim *animation)
{
    Transform *locals = PLUSH_COPY(moment->arena, Transform, rig->rests, rig->paths.count);
    if (animation)
        animate(moment, animation, rig->paths, &rig->places, locals);
    return locals;
}

int32_t *usd_rig_order(PlushArena *arena, const UsdRig *rig, UsdValue order, size_t *count)
{
    order = order.kind == USD_TEXT ? order : rig->paths;
    int32_t *joints = PLUSH_NEW_RAW(arena, int32_t, *count = order.count);
    for (size_t i = 0; i < order.count; i++) {
        size_t joint = place_of(&rig->places, rig->paths, order.texts[i], strlen(order.texts[i]));
        joints[i] = joint < rig->paths.count ? (int32_t)joint : -1;
    }
    return joints;
}

const char **usd_joint_names(PlushArena *arena, const UsdRig *rig)
{
    const char **names = PLUSH_NEW_RAW(arena, const char *, rig->paths.count);
    for (size_t i = 0; i < rig->paths.count; i++)
        names[i] = path_name(rig->paths.texts[i]);
    joint_names_make_unique(arena, names, rig->paths.count);
    return names;
}

const Transform *usd_skeleton_pose(UsdMoment *moment, const UsdPrim *skeleton, UsdValue order, size_t *count)
{
    UsdRig rig = usd_rig_read_bound(moment, skeleton);
    Transform *pose = usd_rig_animate(moment, &rig, usd_animation_of(moment, skeleton));
    for (size_t i = 0; i < rig.paths.count; i++)
        if (rig.parents[i] >= 0)
            pose[i] = transform_mul(&pose[rig.parents[i]], &pose[i]);
    const int32_t *joints = usd_rig_order(moment->arena, &rig, order, count);
    Transform *ordered = PLUSH_NEW_RAW(moment->arena, Transform, *count);
    for (size_t i = 0; i < *count; i++)
        ordered[i] = joints[i] < 0 ? TRANSFORM_IDENTITY : transform_mul(&pose[joints[i]], &rig.unbinds[joints[i]]);
    return ordered;
}

// The neutral shape, an in-between or the whole target, and the weight at which it is reached.
typedef struct {
    double weight;
    const char *offsets, *normal_offsets; // NULL for the neutral shape.
} Key;

typedef struct {
    const UsdPrim *target;
    Vec3 *points, *normals; // The normals are NULL unless there is one for each point.
    size_t count;
} Morphing;

static void add_offsets(UsdMoment *moment, const Morphing *job, const char *name, Vec3 *to, double weight)
{
    if (!name || !to || weight == 0)
        return;
    UsdValue offsets = usd_as(moment->arena, usd_get_kept(moment, job->target, name), USD_FLOAT, 3);
    UsdValue indices = usd_as(moment->arena, usd_get_kept(moment, job->target, "pointIndices"), USD_INT, 1);
    if (offsets.count && offsets.count != (indices.count ? indices.count : job->count))
        usd_fail(moment, job->target, "it has %zu %s for %zu points", offsets.count, name,
                 indices.count ? indices.count : job->count);
    for (size_t i = 0; i < offsets.count; i++) {
        size_t point = indices.count ? (size_t)indices.ints[i] : i;
        if (point >= job->count)
            usd_fail(moment, job->target, "it moves point %d of %zu", indices.ints[i], job->count);
        to[point] = vec3_add_scaled(to[point], ((const Vec3 *)offsets.items)[i], (float)weight);
    }
}

static int compare_keys(const void *a, const void *b)
{
    const Key *first = a, *second = b;
    return (first->weight > second->weight) - (first->weight < second->weight);
}

// The weight falls between two keys, or beyond the two at an end.
static void add_target(UsdMoment *moment, const Morphing *job, double weight)
{
    PlushArena *arena = moment->arena;
    LIST(Key) keys = {0};
    LIST_PUSH(arena, &keys, (Key){0});
    LIST_PUSH(arena, &keys, (Key){1, "offsets", "normalOffsets"});
    NameList names = usd_property_names(arena, job->target, "inbetweens:");
    for (size_t i = 0; i < names.count; i++) {
        double at = usd_number(usd_metadata(arena, &job->target->opinions, names.items[i], "weight"), 0, 0);
        if (at != 0 && at != 1 && isfinite(at))
            LIST_PUSH(arena, &keys, (Key){at, names.items[i], plush_format(arena, "%s:normalOffsets", names.items[i])});
    }
    qsort(keys.items, keys.count, sizeof *keys.items, compare_keys);
    const Key *pair = keys.items;
    while (pair + 2 < keys.items + keys.count && pair[1].weight <= weight)
        pair++;
    double span = pair[1].weight - pair[0].weight, share = span > 0 ? (weight - pair[0].weight) / span : 0;
    for (size_t i = 0; i < 2; i++) {
        add_offsets(moment, job, pair[i].offsets, job->points, i ? share : 1 - share);
        add_offsets(moment, job, pair[i].normal_offsets, job->normals, i ? share : 1 - share);
    }
}

void usd_apply_blend_shapes(UsdMoment *moment, const UsdPrim *prim, const UsdPrim *skeleton, PlushPart *part)
{
    PlushArena *arena = moment->arena;
    UsdValue shapes = get_names(moment, prim, "skel:blendShapes");
    const UsdPrim *animation = usd_animation_of(moment, skeleton);
    if (!shapes.count || !animation || !part->point_count)
        return;
    NameList targets;
    usd_targets(arena, prim, "skel:blendShapeTargets", &targets);
    if (targets.count != shapes.count)
        usd_fail(moment, prim, "it has %zu blendShapeTargets for %zu blendShapes", targets.count, shapes.count);
    UsdValue names = get_names(moment, animation, "blendShapes");
    UsdValue weights = usd_get(moment, animation, "blendShapeWeights");
    Map places = index_names(arena, names);

    const Vec3 *points = part->points, *normals = plush_part_items(part, "N", PLUSH_ON_POINT, PLUSH_TYPE_NORMAL);
    size_t count = part->point_count, size = count * sizeof *points;
    Morphing job = {.points = memcpy(plush_part_new_points(arena, part, count), points, size), .count = count};
    if (normals)
        job.normals = memcpy(part_new_raw(arena, part, "N", PLUSH_ON_POINT, PLUSH_TYPE_NORMAL, count), normals, size);
    for (size_t i = 0; i < shapes.count; i++) {
        size_t place = place_of(&places, names, shapes.texts[i], strlen(shapes.texts[i]));
        double weight = place < names.count ? usd_number(weights, place, 0) : 0;
        job.target = usd_stage_prim(moment->stage, targets.items[i]);
        if (job.target && weight != 0)
            add_target(moment, &job, weight);
    }
    for (size_t i = 0; normals && i < count; i++)
        job.normals[i] = vec3_unit(job.normals[i]);
}
