// Feedback from frame to frame, through nodes of the user's own.

#include "plush/node.h"

struct PlushParams {
    const PlushBody *body;
    int substeps;
};

static bool start(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    *plush_output(cook, "out") = *plush_input(cook, "in");
    return true;
}

static bool step(PlushCook *cook, const PlushParams *params)
{
    const PlushValue *state = plush_previous(cook, "out");
    for (int i = 0; state && i < params->substeps; i++)
        state = plush_cook_body(cook, params->body, (const PlushValue *[]){state, plush_input(cook, "in")}, (size_t)i);
    if (state)
        *plush_output(cook, "out") = *state;
    return state;
}

PLUSH_NODE(solver) = {
    .doc = "Starts as its input. On each later frame it cooks its own `nodes`, and their `output` is the new state.",
    .inputs = {{"in", PLUSH_ANY, "The state at the start frame.", .optional = true}},
    .outputs = {{"out", PLUSH_ANY, "The state."}},
    .params =
        {
            PLUSH_BODY(
                body, .choices = PLUSH_NAMES("previous", "in"), .required = true,
                .doc = "One step. `input.previous` is the state so far, and `input.in` the input at this frame."),
            PLUSH_INT(substeps, .value = 1, .range = {1, 10000},
                      .doc = "Steps in each frame. `iteration` counts them from 0."),
        },
    .cook = start,
    .step = step,
};
