// Chooses one input, and leaves the others uncooked.

#include "plush/node.h"

struct PlushParams {
    int index;
};

static void needs(PlushNeeds *needs, const PlushParams *params) { plush_need_now(needs, "in", params->index); }

static bool cook(PlushCook *cook, const PlushParams *params)
{
    size_t count = plush_wire_count(cook, "in");
    if ((size_t)params->index >= count)
        return plush_fail(cook, "index is %d, but `in` has %zu input%s, counted from 0", params->index, count,
                          count == 1 ? "" : "s");
    *plush_output(cook, "out") = *plush_needed(cook, "in", 0);
    return true;
}

PLUSH_NODE(switch) = {
    .doc = "Passes one of its inputs on. The others do not cook.",
    .inputs = {{"in", PLUSH_ANY, "The choices.", .many = true}},
    .outputs = {{"out", PLUSH_ANY, "The chosen one.", .like = "in"}},
    .params = {PLUSH_INT(index, .range = {0, INT32_MAX}, .doc = "Which, from 0. False is the first, true the second.")},
    .needs = needs,
    .cook = cook,
};
