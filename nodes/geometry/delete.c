// Takes geometry away.
#include "nodes/geometry/sides.h"

struct PlushParams {
    Region region;
    int over;
};

static bool cook(PlushCook *cook, const PlushParams *params)
{
    return cut_sides(cook, &params->region, params->over, NULL, plush_output(cook, "out"));
}

PLUSH_NODE(delete) = {
    .doc = "Deletes the chosen parts, or a group within them. With `invert`, they are what is kept.",
    .inputs = {{"in", PLUSH_ANY, "What to delete from."}},
    .outputs = {{"out", PLUSH_ANY, "What is left. A part with nothing left is gone.", .like = "in"}},
    .params =
        {
            REGION_PARAMS,
            PLUSH_ENUM(over, .choices = CUT_NAMES,
                       .doc =
                           "By `face`, a face or curve goes if it is all in the group. By `point`, the group's points "
                           "go, with every face that uses one, and curves get shorter."),
        },
    .cook = cook,
};
