// Lets a template do without something that a character lacks.
#include "plush/node.h"

static bool cook(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushValue *out = plush_output(cook, "out");
    for (size_t wire = 0; wire < plush_wire_count(cook, "in") && out->part_count == 0; wire++)
        *out = *plush_wire(cook, "in", wire);
    return true;
}

PLUSH_NODE(fallback) = {
    .doc = "Passes on the first of its inputs that has any parts.",
    .inputs = {{"in", PLUSH_ANY, "In order of preference. All of them cook.", .many = true}},
    .outputs = {{"out", PLUSH_ANY, "That input; empty if all are.", .like = "in"}},
    .cook = cook,
};
