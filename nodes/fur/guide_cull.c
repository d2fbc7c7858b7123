// Thins a groom to the guides that get simulated.
#include "plush/node.h"
#include "sim/hair/strands.h"
#include "value/select.h"

struct PlushParams {
    float keep;
    int min_count;
};

static bool cook(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *groom = plush_input(cook, "in");
    for (const PlushPart *part = groom->parts; part < groom->parts + groom->part_count; part++) {
        const PlushParams *own = plush_params_for(cook, part->name);
        Strands strands = strands_of_part(part);
        double share = fmax(own->keep, own->min_count / fmax((double)strands.count, 1));
        // The longest hairs guide: if they stay under the cloth, most of the rest do.
        HairList kept = strands_pick_longest(arena, &strands, share);
        PlushPart guides = part_take_faces(arena, part, kept.items, kept.count);
        plush_value_add(arena, plush_output(cook, "out"), &guides);
    }
    return true;
}

PLUSH_NODE(guide_cull) = {
    .doc = "Keeps the longest hair of each neighbourhood as a guide, with its attributes.",
    .inputs = {{"in", PLUSH_CURVES, "The full groom."}},
    .outputs = {{"out", PLUSH_CURVES, "The guides, in parts of the same names."}},
    .params =
        {
            PLUSH_FLOAT(keep, .value = 0.1, .range = {0, 1}, .doc = "The share of the hairs to keep."),
            PLUSH_INT(min_count, .value = 1, .range = {1, 1e9},
                      .doc = "The fewest guides for a part. A smaller part, such as whiskers, is kept whole."),
        },
    .cached = true,
    .per_part = true,
    .cook = cook,
};
