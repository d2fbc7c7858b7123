// Parts a clip's travel from its acting, or puts the two together.
#include "nodes/motion/motion.h"

struct PlushParams {
    TravelParams travel;
    double smooth;
};

static bool change(PlushCook *cook, const PlushParams *params, Clip *clip)
{
    PlushArena *arena = plush_scratch(cook);
    bool applies = plush_wire_count(cook, "apply") > 0;
    Clip path;
    Travel travel;
    if (applies ? !motion_clip(cook, plush_input(cook, "apply"), "apply", &path)
                : !motion_travel(cook, &params->travel, clip, &travel))
        return false;
    if (applies && path.skeleton.count > 1) {
        if (!motion_travel(cook, &params->travel, &path, &travel))
            return false;
        path = locomotion_extract(arena, &path, &travel, params->smooth / plush_fps(cook));
    } else if (!applies) {
        path = locomotion_extract(arena, clip, &travel, params->smooth / plush_fps(cook));
    }
    locomotion_apply(arena, clip, &path, !applies);
    motion_output_clip(cook, "locomotion", &path);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params) { return motion_edit_clips(cook, params, change); }

PLUSH_NODE(motionclip_extract_locomotion) = {
    .doc = "Takes the travel out of a clip, leaving it on the spot and facing as it does at rest. Given `apply`, it "
           "puts travel in instead.",
    .inputs =
        {
            {"in", PLUSH_CLIP, "The clip."},
            {"apply", PLUSH_CLIP, "A `locomotion` output, or a character's clip whose travel to take.",
             .optional = true},
        },
    .outputs = {{"out", PLUSH_CLIP, "The clip on the spot or, with `apply`, travelling."},
                {"locomotion", PLUSH_CLIP, "The travel, as a clip of one joint."}},
    .params =
        {
            TRAVEL_PARAMS,
            PLUSH_DOUBLE(smooth, .range = {0, 1e4}, .unit = "frames",
                         .doc = "Evens the travel out over this long either way, so that sway stays in the clip."),
        },
    .cook = cook,
};
