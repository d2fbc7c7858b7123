// Sends some of the geometry one way and the rest another.
#include "nodes/geometry/sides.h"

struct PlushParams {
    Region region;
    int over;
};

static bool cook(PlushCook *cook, const PlushParams *params)
{
    return cut_sides(cook, &params->region, params->over, plush_output(cook, "out"), plush_output(cook, "other"));
}

PLUSH_NODE(split) = {
    .doc = "Separates the chosen parts, or a group within them, from everything else.",
    .inputs = {{"in", PLUSH_ANY, "What to split."}},
    .outputs = {{"out", PLUSH_ANY, "What is chosen.", .like = "in"}, {"other", PLUSH_ANY, "The rest.", .like = "in"}},
    .params =
        {
            REGION_PARAMS,
            PLUSH_ENUM(over, .choices = CUT_NAMES,
                       .doc =
                           "By `face`, each face or curve goes whole, to `out` if it is all in the group. By `point`, "
                           "faces that lie across the cut are lost."),
        },
    .cook = cook,
};
