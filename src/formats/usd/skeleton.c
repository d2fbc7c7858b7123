#include "formats/usd/skeleton.h"

#include "base/path.h"
#include "base/text.h"
#include "value/pose.h"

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

UsdValue usd_skel_names(UsdMoment *moment, const UsdPrim *prim, const char *name)
{
    return usd_as(moment->arena, usd_get_kept(moment, prim, name), USD_TEXT, 1);
}

Map usd_index_names(PlushArena *arena, UsdValue names)
{
    Map places = {0};
    for (size_t i = 0; i < names.count; i++)
        *map_slot_name(arena, &places, names.texts[i]) = (void *)&names.texts[i];
    return places;
}

size_t usd_place_of(const Map *places, UsdValue names, const char *name, size_t length)
{
    const char *const *found = map_get(places, name, length);
    return found ? (size_t)(found - names.texts) : names.count;
}

// Joints that the animation leaves out stay at rest.
static void animate(UsdMoment *moment, const UsdPrim *animation, UsdValue joints, const Map *places, Transform *locals)
{
    UsdValue names = usd_skel_names(moment, animation, "joints"), shifts = usd_get(moment, animation, "translations");
    UsdValue turns = usd_get(moment, animation, "rotations"), scales = usd_get(moment, animation, "scales");
    if (shifts.count != names.count || turns.count != names.count || scales.count != names.count) {
        if (shifts.count || turns.count || scales.count)
            format_warn(moment->clips.io,
                        "%s moves no joint: it has %zu translations, %zu rotations and %zu scales for %zu joints",
                        animation->path, shifts.count, turns.count, scales.count, names.count);
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        size_t joint = usd_place_of(places, joints, names.texts[i], strlen(names.texts[i]));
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
            parent = usd_place_of(places, joints, path, length);
    return parent;
}

const UsdPrim *usd_animation_of(UsdMoment *moment, const UsdPrim *skeleton)
{
    return bound_to(moment, skeleton, "skel:animationSource", "SkelAnimation");
}

UsdRig usd_rig_read(UsdMoment *moment, const UsdPrim *skeleton)
{
    PlushArena *arena = moment->arena;
    UsdValue joints = usd_skel_names(moment, skeleton, "joints");
    UsdValue binds = usd_get_kept(moment, skeleton, "bindTransforms");
    UsdValue rests = usd_get_kept(moment, skeleton, "restTransforms");
    if (binds.count != joints.count && (binds.count || rests.count != joints.count))
        usd_fail(moment, skeleton, "it has %zu bindTransforms for %zu joints", binds.count, joints.count);
    UsdRig rig = {joints, usd_index_names(arena, joints), PLUSH_NEW_RAW(arena, int32_t, joints.count),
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
        size_t joint = usd_place_of(&rig->places, rig->paths, order.texts[i], strlen(order.texts[i]));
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
