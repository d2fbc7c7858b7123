// Reads its input at another frame.

#include "plush/node.h"

#define FARTHEST_FRAME 1e6

struct PlushParams {
    PlushData frame;
    double offset;
    bool clamp;
};

static void needs(PlushNeeds *needs, const PlushParams *params)
{
    bool holds = params->frame.type == PLUSH_DATA_NUMBER;
    double frame = (holds ? params->frame.number : plush_needs_frame(needs)) + params->offset;
    if (params->clamp) {
        PlushRange range = plush_needs_range(needs);
        frame = fmin(fmax(frame, range.first), range.last);
    }
    if (fabs(frame) <= FARTHEST_FRAME)
        plush_need(needs, "in", 0, frame);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    if (params->frame.type != PLUSH_DATA_NUMBER && params->frame.type != PLUSH_DATA_NONE)
        return plush_fail(cook, "frame must be a number or an expression; to retime by keys, put them on `offset`");
    const PlushValue *shifted = plush_needed(cook, "in", 0);
    if (!shifted)
        return plush_fail(cook, "the frame to read is too far off: the limit is %.0f either way", FARTHEST_FRAME);
    *plush_output(cook, "out") = *shifted;
    return true;
}

PLUSH_NODE(timeshift) = {
    .doc = "Gives its input at another frame: held at one, delayed, or retimed by an expression.",
    .inputs = {{"in", PLUSH_ANY, "What to read."}},
    .outputs = {{"out", PLUSH_ANY, "Its value at `frame` plus `offset`.", .like = "in"}},
    .params =
        {
            PLUSH_DATA(frame, .doc = "The frame to read, such as 1 or $(frame / 2). Unset, it is the current one."),
            PLUSH_DOUBLE(offset, .unit = "frames", .doc = "Added to it: -1 reads the frame before."),
            PLUSH_BOOL(clamp, .doc = "Stays within the graph's frames."),
        },
    .needs = needs,
    .cook = cook,
};
