// Shows a whole clip at once.
#include "anim/drawing.h"
#include "nodes/motion/motion.h"

struct PlushParams {
    SpanParams span;
    MaskParams mask;
    double every;
    float width;
};

static Drawing drawing_at(PlushCook *cook, const Clip *clip, Times times, const bool *joints, float width)
{
    PlushArena *arena = plush_scratch(cook);
    Pose *poses = PLUSH_NEW_RAW(arena, Pose, times.count);
    double *frames = PLUSH_NEW_RAW(arena, double, times.count);
    for (size_t i = 0; i < times.count; i++, plush_poll()) {
        poses[i] = clip_pose(arena, clip, times.items[i]);
        frames[i] = round((times.items[i] * plush_fps(cook) + 1) * 1e9) / 1e9;
    }
    return (Drawing){poses, frames, times.count, joints, width};
}

// The clip's own poses within the span, or its start if there is none.
static Times own_times(PlushArena *arena, const Clip *clip, double from, double to)
{
    Times all = clip_pose_times(arena, clip), inside = {0, all.items};
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i] >= from - SAME_TIME && all.items[i] <= to + SAME_TIME)
            inside.items[inside.count++] = all.items[i];
    return inside.count ? inside : times_even(arena, from, from, 1, 1);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    for (size_t i = 0; i < in->part_count; i++) {
        Clip clip;
        double from, to;
        if (!clip_of_part(arena, &in->parts[i], &clip, plush_error(cook)) ||
            !motion_span(cook, &params->span, &clip, &from, &to))
            return false;
        const bool *joints = motion_mask(cook, &params->mask, &clip.skeleton);
        if (!joints)
            return false;
        size_t count = clip.skeleton.count;
        Times times = params->every > 0 ? times_even(arena, from, to, plush_fps(cook) / params->every, count)
                                        : own_times(arena, &clip, from, to);
        Drawing ghosts = drawing_at(cook, &clip, times, joints, params->width);
        Drawing trails =
            drawing_at(cook, &clip, times_even(arena, from, to, clip.rate, count), joints, params->width / 3);
        PlushPart part = drawing_bones(arena, plush_format(arena, "%s/poses", clip.name), &ghosts);
        plush_value_add(arena, plush_output(cook, "out"), &part);
        part = drawing_trails(arena, plush_format(arena, "%s/trails", clip.name), &trails);
        plush_value_add(arena, plush_output(cook, "trails"), &part);
    }
    return true;
}

PLUSH_NODE(motionclip_extract) = {
    .doc = "Draws many of a clip's poses, and the paths of its joints, as curves. Their points have `name`, `frame`, "
           "`orient` and the clip's attributes; motionclip_update takes them back once they are edited.",
    .inputs = {{"in", PLUSH_CLIP, "The clip."}},
    .outputs = {{"out", PLUSH_CURVES, "The bones of each pose."},
                {"trails", PLUSH_CURVES, "A curve for each joint, with a point for each of the clip's frames."}},
    .params =
        {
            SPAN_PARAMS,
            MASK_PARAMS,
            PLUSH_DOUBLE(every, .range = {0, 1e6}, .unit = "frames",
                         .doc = "From one drawn pose to the next. 0 draws the clip's own poses."),
            PLUSH_FLOAT(width, .value = 0.02, .range = {0, 1e3}, .unit = "m",
                        .doc = "Of the bones. Trails are a third of it."),
        },
    .cook = cook,
};
