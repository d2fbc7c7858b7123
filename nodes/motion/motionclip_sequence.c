// Plays clips one after another.
#include "anim/sequence.h"
#include "base/list.h"
#include "nodes/motion/motion.h"

struct PlushParams {
    double blend, search;
    TravelParams travel;
};

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    LIST(Clip) clips = {0};
    for (size_t wire = 0; wire < plush_wire_count(cook, "in"); wire++) {
        const PlushValue *value = plush_wire(cook, "in", wire);
        for (size_t i = 0; i < value->part_count; i++) {
            Clip clip;
            if (!clip_of_part(arena, &value->parts[i], &clip, plush_error(cook)) ||
                (clips.count && !motion_conform(cook, &clips.items[0].skeleton, &clip)))
                return false;
            LIST_PUSH(arena, &clips, clip);
        }
    }
    if (!clips.count)
        return true;
    SeamOptions options = {.blend = params->blend / plush_fps(cook), .search = params->search / plush_fps(cook)};
    if (!motion_travel(cook, &params->travel, &clips.items[0], &options.travel))
        return false;
    Clip whole = clip_sequence(arena, clips.items, clips.count, &options);
    motion_output_clip(cook, "out", &whole);
    return true;
}

PLUSH_NODE(motionclip_sequence) = {
    .doc = "Plays clips in order, each moved and turned to go on from where the last has got to, and blends the "
           "seams. The result is as long as all together, less what `search` cuts.",
    .inputs = {{"in", PLUSH_CLIP, "The clips. Joints are matched by name to the first one's.", .many = true}},
    .outputs = {{"out", PLUSH_CLIP, "One clip."}},
    .params = {SEAM_PARAMS, TRAVEL_PARAMS},
    .cook = cook,
};
