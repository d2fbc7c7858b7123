// Repeats a clip.
#include "anim/sequence.h"
#include "nodes/motion/motion.h"

struct PlushParams {
    double count, blend, search;
    TravelParams travel;
};

static bool change(PlushCook *cook, const PlushParams *params, Clip *clip)
{
    SeamOptions options = {.blend = params->blend / plush_fps(cook), .search = params->search / plush_fps(cook)};
    if (!motion_travel(cook, &params->travel, clip, &options.travel))
        return false;
    *clip = clip_cycle(plush_scratch(cook), clip, params->count, &options);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params) { return motion_edit_clips(cook, params, change); }

PLUSH_NODE(motionclip_cycle) = {
    .doc = "Repeats a clip without a seam, each cycle going on from where the last has got to. The result also ends "
           "as it begins.",
    .inputs = {{"in", PLUSH_CLIP, "One cycle, or with `search` a little more."}},
    .outputs = {{"out", PLUSH_CLIP, "The cycles."}},
    .params =
        {
            PLUSH_DOUBLE(count, .value = 2, .range = {0.01, 1e5}, .doc = "How many cycles. It need not be whole."),
            SEAM_PARAMS,
            TRAVEL_PARAMS,
        },
    .cook = cook,
};
