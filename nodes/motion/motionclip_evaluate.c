// Plays a clip.
#include "nodes/motion/motion.h"

struct PlushParams {
    PlushData frame;
    bool rest;
};

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    if (params->frame.type != PLUSH_DATA_NUMBER && params->frame.type != PLUSH_DATA_NONE)
        return plush_fail(cook, "`frame` must be a number or an expression; to retime by keys, use motionclip_retime");
    bool holds = params->frame.type == PLUSH_DATA_NUMBER;
    double time = params->rest ? 0 : motion_seconds(cook, holds ? params->frame.number : plush_frame(cook));
    for (size_t i = 0; i < in->part_count; i++) {
        Clip clip;
        if (!clip_of_part(arena, &in->parts[i], &clip, plush_error(cook)))
            return false;
        Pose pose = params->rest ? pose_at_rest(arena, clip.name, &clip.skeleton) : clip_pose(arena, &clip, time);
        PlushPart part = pose_part_sharing(arena, &pose, &in->parts[i]);
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return true;
}

PLUSH_NODE(motionclip_evaluate) = {
    .doc = "Gives a clip's pose on each frame, at the clip's own speed whatever the graph's rate. Frame 1 is the "
           "clip's time 0, and the ends hold.",
    .inputs = {{"in", PLUSH_CLIP, "The clip."}},
    .outputs = {{"out", PLUSH_POSE, "The pose, with the clip's attributes."}},
    .params =
        {
            PLUSH_DATA(frame, .doc = "The frame to give instead of the current one, such as 12 or $(frame - 1000)."),
            PLUSH_BOOL(rest, .doc = "Gives the rest pose instead."),
        },
    .cook = cook,
};
