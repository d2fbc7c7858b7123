// Mixes two clips.
#include "anim/edit.h"
#include "nodes/motion/motion.h"

struct PlushParams {
    PlushRamp weight;
    MaskParams mask;
};

static bool change(PlushCook *cook, const PlushParams *params, Clip *clip)
{
    PlushArena *arena = plush_scratch(cook);
    Clip other;
    const bool *chosen = motion_mask(cook, &params->mask, &clip->skeleton);
    if (!chosen || !motion_clip(cook, plush_input(cook, "other"), "other", &other))
        return false;
    const int32_t *twins = motion_match(cook, &clip->skeleton, &other.skeleton, other.name);
    if (!twins || !motion_conform(cook, &clip->skeleton, &other))
        return false;
    bool *joints = PLUSH_NEW(arena, bool, clip->skeleton.count);
    for (size_t i = 0; i < clip->skeleton.count; i++)
        joints[i] = chosen[i] && twins[i] >= 0;

    double start = fmin(clip->start, other.start), end = fmax(clip->end, other.end),
           rate = fmax(clip->rate, other.rate);
    if (params->weight.count > 1)
        end = fmax(end, motion_seconds(cook, params->weight.at[params->weight.count - 1]));
    Times times = times_merge(arena, clip_knots(arena, clip, start, end), clip_knots(arena, &other, start, end));
    times = times_merge(arena, times, times_even(arena, start, end, rate, clip->skeleton.count));
    times = times_merge(arena, times, times_even(arena, start, end, plush_fps(cook), clip->skeleton.count));
    Pose *poses = PLUSH_NEW_RAW(arena, Pose, times.count);
    for (size_t i = 0; i < times.count; i++, plush_poll()) {
        Pose second = clip_pose(arena, &other, times.items[i]);
        double weight = plush_ramp_at(&params->weight, (times.items[i] + SAME_TIME / 100) * plush_fps(cook) + 1, 0);
        poses[i] = clip_pose(arena, clip, times.items[i]);
        pose_blend(arena, &poses[i], &second, clampf((float)weight, 0, 1), joints);
    }
    *clip = clip_of_poses(arena, poses, times, rate);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params) { return motion_edit_clips(cook, params, change); }

PLUSH_NODE(motionclip_blend) = {
    .doc = "Mixes two clips joint by joint, turning the short way. The result lasts until both have ended.",
    .inputs = {{"in", PLUSH_CLIP, "The clip at weight 0."},
               {"other", PLUSH_CLIP, "The clip at weight 1. Joints are matched by name."}},
    .outputs = {{"out", PLUSH_CLIP, "The mix."}},
    .params =
        {
            PLUSH_RAMP(weight, .text = "0.5", .doc = "From 0 to 1: a number, or keys to fade from one to the other."),
            MASK_PARAMS,
        },
    .cook = cook,
};
