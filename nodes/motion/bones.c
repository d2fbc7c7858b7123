// Draws a pose.
#include "anim/drawing.h"
#include "nodes/motion/motion.h"

struct PlushParams {
    MaskParams mask;
    float width;
};

static bool cook(PlushCook *cook, const PlushParams *params)
{
    const PlushValue *in = plush_input(cook, "in");
    for (size_t i = 0; i < in->part_count; i++) {
        Pose pose;
        if (!motion_pose_of_part(cook, &in->parts[i], &pose))
            return false;
        Drawing drawing = {&pose, &(double){0}, 1, motion_mask(cook, &params->mask, &pose.skeleton), params->width};
        if (!drawing.joints)
            return false;
        PlushPart part = drawing_bones(plush_scratch(cook), pose.name, &drawing);
        plush_part_remove(plush_scratch(cook), &part, "frame");
        plush_value_add(plush_scratch(cook), plush_output(cook, "out"), &part);
    }
    return true;
}

PLUSH_NODE(bones) = {
    .doc = "Draws a pose as curves, to render or to attach things to. Their points have `name`, `orient` and the "
           "pose's attributes.",
    .inputs = {{"in", PLUSH_POSE | PLUSH_CLIP, "A pose, or a clip for its rest pose."}},
    .outputs = {{"out", PLUSH_CURVES, "A curve from each joint's parent to it, and one to each tip."}},
    .params = {MASK_PARAMS, PLUSH_FLOAT(width, .value = 0.02, .range = {0, 1e3}, .unit = "m", .doc = "Of the curves.")},
    .cook = cook,
};
