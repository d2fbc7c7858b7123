// A UsdSkel skeleton and its animation as a clip.
#include "base/guard.h"
#include "base/pattern.h"
#include "base/text.h"
#include "formats/usd/skeleton.h"
#include "formats/usd/usd.h"
#include "value/clip.h"

typedef LIST(const UsdPrim *) Prims;

static void list_skeletons(PlushArena *arena, const UsdPrim *prim, Prims *found)
{
    if (string_equal(prim->type, "Skeleton"))
        LIST_PUSH(arena, found, prim);
    for (size_t i = 0; i < prim->children.count; i++)
        if (prim->children.items[i]->defined)
            list_skeletons(arena, prim->children.items[i], found);
}

const UsdPrim *usd_choose_skeleton(FormatIo *io, const UsdStage *stage, const char *pattern)
{
    Prims all = {0};
    list_skeletons(io->arena, &stage->root, &all);
    if (!all.count)
        guard_raise("%s has no Skeleton prim", stage->layer->name);
    const char **paths = PLUSH_NEW_RAW(io->arena, const char *, all.count);
    for (size_t i = 0; i < all.count; i++)
        paths[i] = all.items[i]->path;
    const bool *chosen = format_choose(io, &(ReadOptions){stage->layer->name, pattern}, paths, all.count);
    const UsdPrim *first = NULL;
    for (size_t i = 0; i < all.count; i++) {
        if (chosen[i] && first)
            format_warn(io, "%s also has the skeleton %s: %s is used, unless `skeleton` names another",
                        stage->layer->name, paths[i], first->path);
        first = chosen[i] && !first ? all.items[i] : first;
    }
    for (const UsdPrim *above = first; above; above = above->parent)
        if (above->fault)
            guard_raise("%s", above->fault);
    return first;
}

// Joints keep their own axes, and their shifts become metres.
static Local *in_metres(UsdMoment *moment, const UsdPrim *prim, const UsdRig *rig, const Transform *transforms)
{
    double metres = moment->stage->metres;
    Transform space = usd_world_transform(moment, prim),
              units = transform_scaling((Vec3d){1 / metres, 1 / metres, 1 / metres});
    space = transform_mul(&space, &units);
    Local *locals = PLUSH_NEW_RAW(moment->arena, Local, rig->paths.count);
    for (size_t i = 0; i < rig->paths.count; i++) {
        Transform local = transforms[i];
        local.offset = vec3d_scale(local.offset, metres);
        local = rig->parents[i] < 0 ? transform_mul(&space, &local) : local;
        locals[i] = local_of_transform(&local);
    }
    return locals;
}

static void add_weights(UsdMoment *moment, const UsdPrim *animation, Pose *pose)
{
    UsdValue names = usd_as(moment->arena, usd_get(moment, animation, "blendShapes"), USD_TEXT, 1);
    UsdValue weights = usd_as(moment->arena, usd_get(moment, animation, "blendShapeWeights"), USD_FLOAT, 1);
    pose->channel_count = min_size(names.count, weights.count);
    pose->channels = PLUSH_NEW_RAW(moment->arena, Channel, pose->channel_count);
    for (size_t i = 0; i < pose->channel_count; i++)
        pose->channels[i] = (Channel){names.texts[i], PLUSH_ON_PART, PLUSH_TYPE_FLOAT, 1, 1, NULL, &weights.floats[i]};
}

static Pose pose_at(UsdMoment *moment, const UsdPrim *prim, const UsdRig *rig, const Skeleton *skeleton)
{
    const UsdPrim *animation = usd_animation_of(moment, prim);
    Pose pose = {prim->path, *skeleton, in_metres(moment, prim, rig, usd_rig_animate(moment, rig, animation))};
    if (animation)
        add_weights(moment, animation, &pose);
    return pose;
}

Clip usd_read_clip(FormatIo *io, const ClipOptions *options)
{
    static const double FINEST_RATE = 240; // Time codes that come faster than this are ticks, and not samples.
    const UsdStage *stage = usd_stage_open(io, &(ReadOptions){options->path, .variants = options->variants});
    const UsdPrim *prim = usd_choose_skeleton(io, stage, options->skeleton);
    UsdMoment moment = usd_moment(io, stage, NAN);
    UsdRig rig = usd_rig_read(&moment, prim);
    if (!rig.paths.count || rig.paths.count > MOST_JOINTS)
        usd_fail(&moment, prim, "it has %zu joints, and a clip has from 1 to %d", rig.paths.count, MOST_JOINTS);
    Skeleton skeleton = {rig.paths.count, usd_joint_names(io->arena, &rig), rig.parents,
                         in_metres(&moment, prim, &rig, rig.rests)};

    moment.time = -INFINITY;
    pose_at(&moment, prim, &rig, &skeleton); // To learn when its samples are.
    double first = isnan(stage->first) ? moment.first : usd_time_of_frame(stage, stage->first);
    double last = isnan(stage->first) ? moment.last : usd_time_of_frame(stage, stage->last);
    if (!(first <= last))
        first = last = 0;
    double rate = stage->rate <= FINEST_RATE ? fmax(stage->rate, stage->fps) : stage->fps;
    Times times = times_even(io->arena, 0, moment.varied ? (last - first) / stage->rate : 0, rate, skeleton.count);
    Pose *poses = PLUSH_NEW_RAW(io->arena, Pose, times.count);
    for (size_t i = 0; i < times.count; i++, plush_poll()) {
        moment.time = first + times.items[i] * stage->rate;
        poses[i] = pose_at(&moment, prim, &rig, &skeleton);
    }
    Clip clip = clip_of_poses(io->arena, poses, times, stage->fps);
    clip.end = (last - first) / stage->rate;
    return clip;
}
