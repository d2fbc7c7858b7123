// How strongly, and which way, each place follows its chart.
#include "nodes/soft/hints.h"

struct PlushParams {
    Region region;
    PlushData hints;
    const char *name;
};

static bool change(Edit *edit)
{
    return edit->params->hints.count == 0 || hints_spread(edit, &edit->params->hints, edit->params->name);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    return check_attribute_name(cook, params->name) && edit_parts(cook, params, &params->region, NULL, change);
}

PLUSH_NODE(amplitude_field) = {
    .doc = "Spreads a signed `amplitude` smoothly through a body. Where it is negative, flesh shrinks while its chart "
           "stretches, so opposite sides bend.",
    .inputs = {{"in", PLUSH_TETS, "Bodies at rest."}},
    .outputs = {{"out", PLUSH_TETS, "The same, with the field."}},
    .params =
        {
            PLUSH_LIST(hints, .of = VALUE_HINTS, .doc = "Where the amplitude is known. With none, nothing changes."),
            PLUSH_STRING(name, .text = "amplitude", .doc = "The attribute to set: any map can be spread this way."),
            PARTS_PARAMS,
        },
    .cached = true,
    .cook = cook,
};
