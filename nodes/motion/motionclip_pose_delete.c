// Takes poses out of a clip.
#include "anim/edit.h"
#include "nodes/motion/motion.h"

struct PlushParams {
    MaskParams mask;
    SpanParams span;
    int every, offset;
    bool keep_ends, invert;
};

static bool change(PlushCook *cook, const PlushParams *params, Clip *clip)
{
    PlushArena *arena = plush_scratch(cook);
    double from, to;
    const bool *joints = motion_mask(cook, &params->mask, &clip->skeleton);
    if (!joints || !motion_span(cook, &params->span, clip, &from, &to))
        return false;
    Times times = clip_pose_times(arena, clip);
    size_t first = 0, end = times.count;
    while (first < end && times.items[first] < from - SAME_TIME)
        first++;
    while (end > first && times.items[end - 1] > to + SAME_TIME)
        end--;
    bool *doomed = PLUSH_NEW(arena, bool, times.count);
    for (size_t i = 0; i < times.count; i++) {
        bool inside = i >= first && i < end;
        bool selected = inside && (i - first) % (size_t)params->every == (size_t)(params->offset % params->every);
        doomed[i] = selected != params->invert && !(params->keep_ends && inside && (i == first || i + 1 == end));
    }
    clip_delete_poses(arena, clip, doomed, joints);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params) { return motion_edit_clips(cook, params, change); }

PLUSH_NODE(motionclip_pose_delete) = {
    .doc = "Deletes poses, or some joints from them. A joint then moves evenly between the poses that still have it, "
           "or stays at rest if none does.",
    .inputs = {{"in", PLUSH_CLIP, "The clip."}},
    .outputs = {{"out", PLUSH_CLIP, "The clip, over the same range."}},
    .params =
        {
            MASK_PARAMS,
            SPAN_PARAMS,
            PLUSH_INT(every, .value = 1, .range = {1, 1e6}, .doc = "Selects one pose in this many."),
            PLUSH_INT(offset, .range = {0, 1e6}, .doc = "Which of them, counting from 0 at `from`."),
            PLUSH_BOOL(keep_ends, .doc = "Never deletes the first and the last pose between `from` and `to`."),
            PLUSH_BOOL(invert, .doc = "Keeps the selected poses of those joints, and deletes all others."),
        },
    .cook = cook,
};
