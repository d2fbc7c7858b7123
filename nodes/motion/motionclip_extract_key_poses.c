// Thins a clip to the poses that matter most.
#include "anim/edit.h"
#include "anim/key_poses.h"
#include "nodes/motion/motion.h"

struct PlushParams {
    int count, max_span;
    float tolerance, reach;
    MaskParams mask;
    bool exact;
};

static bool change(PlushCook *cook, const PlushParams *params, Clip *clip)
{
    PlushArena *arena = plush_scratch(cook);
    if (params->count && params->tolerance > 0)
        return plush_fail(cook, "`count` and `tolerance` each say how many poses to keep: set only one");
    if (params->count == 1)
        return plush_fail(cook, "`count` is 1, but the first and the last pose are always kept");
    static const float USUAL_TOLERANCE = 0.01F; // Metres.
    KeyPoseOptions options = {
        (size_t)params->count,    params->tolerance > 0 ? params->tolerance : USUAL_TOLERANCE, params->reach,
        (size_t)params->max_span, motion_mask(cook, &params->mask, &clip->skeleton),           params->exact};
    Times times = clip_pose_times(arena, clip), keys = {0, times.items};
    const bool *chosen = options.joints ? key_poses_choose(arena, clip, times, &options, plush_error(cook)) : NULL;
    if (!chosen)
        return false;
    for (size_t i = 0; i < times.count; i++)
        if (chosen[i])
            keys.items[keys.count++] = times.items[i];
    if (!keys.count)
        return true;
    Clip thinned = clip_sample(arena, clip, keys, keys.items, clip->rate);
    clip->tracks = thinned.tracks;
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params) { return motion_edit_clips(cook, params, change); }

PLUSH_NODE(motionclip_extract_key_poses) = {
    .doc = "Keeps the poses from which a clip plays back most truly: the best `count`, or the fewest that stay within "
           "`tolerance`. Attributes keep all their keys.",
    .inputs = {{"in", PLUSH_CLIP, "A dense clip."}},
    .outputs = {{"out", PLUSH_CLIP, "Its key poses, the first and the last among them."}},
    .params =
        {
            PLUSH_INT(count, .range = {0, 1e7}, .doc = "How many poses to keep. 0 goes by `tolerance`."),
            PLUSH_FLOAT(tolerance, .range = {0, 1e3}, .unit = "m",
                        .doc = "How far any joint may stray. With no `count`, 0 stands for a centimetre."),
            PLUSH_FLOAT(reach, .value = 0.1, .range = {0, 1e3}, .unit = "m",
                        .doc = "A joint's turn counts as it shows this far from the joint."),
            PLUSH_INT(max_span, .range = {0, 1e7}, .unit = "poses",
                      .doc = "The most from one key to the next, which speeds up a long clip. 0 for any."),
            PLUSH_BOOL(exact,
                       .doc = "Finds the very best keys even in a clip of over 250 poses of which fewer than "
                              "one in 16 is kept. That can take a minute; otherwise those come close to the best."),
            MASK_PARAMS,
        },
    .cook = cook,
};
