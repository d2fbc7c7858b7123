// Adds one pose to a clip.
#include "anim/edit.h"
#include "nodes/motion/motion.h"

struct PlushParams {
    double frame;
    MaskParams mask;
};

static void needs(PlushNeeds *needs, const PlushParams *params)
{
    plush_need_now(needs, "in", 0);
    plush_need(needs, "pose", 0, params->frame);
}

static bool change(PlushCook *cook, const PlushParams *params, Clip *clip)
{
    PlushArena *arena = plush_scratch(cook);
    Pose pose;
    const bool *chosen = motion_mask(cook, &params->mask, &clip->skeleton);
    if (!chosen || !motion_pose(cook, plush_needed(cook, "pose", 0), "pose", &pose))
        return false;
    const int32_t *twins = motion_match(cook, &clip->skeleton, &pose.skeleton, "the pose");
    if (!twins)
        return false;
    double time = motion_seconds(cook, params->frame);
    bool in_step = pose.skeleton.count == clip->skeleton.count;
    for (size_t i = 0; i < clip->skeleton.count; i++) {
        in_step &= twins[i] == (int32_t)i;
        if (!chosen[i] || twins[i] < 0)
            continue;
        Track key = {0};
        track_add(arena, &key, time, pose.locals[twins[i]]);
        clip->tracks[i] = track_merge(arena, &clip->tracks[i], &key);
    }
    for (size_t i = 0; i < pose.channel_count; i++) {
        pose.channels[i].times = &time;
        if (in_step || pose.channels[i].domain == PLUSH_ON_PART)
            clip_merge_channel(arena, clip, pose.channels[i]);
    }
    clip->start = fmin(clip->start, time);
    clip->end = fmax(clip->end, time);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params) { return motion_edit_clips(cook, params, change); }

PLUSH_NODE(motionclip_pose_insert) = {
    .doc = "Puts a pose into a clip, in place of any at that frame. A frame outside the clip lengthens it.",
    .inputs = {{"in", PLUSH_CLIP, "The clip."},
               {"pose", PLUSH_POSE | PLUSH_CLIP, "The pose, as it is on `frame`. A clip gives its rest pose."}},
    .outputs = {{"out", PLUSH_CLIP, "The clip with the pose."}},
    .params = {PLUSH_DOUBLE(frame, .value = 1, FRAME_RANGE, .doc = "Where it goes."), MASK_PARAMS},
    .needs = needs,
    .cook = cook,
};
