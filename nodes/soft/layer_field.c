// The layers of a body, from inside to outside.
#include "nodes/soft/hints.h"

struct PlushParams {
    Region region;
    PlushData hints;
};

static bool change(Edit *edit)
{
    if (edit->params->hints.count > 0)
        return hints_spread(edit, &edit->params->hints, "layer");
    if (plush_part_items(&edit->part, "layer", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT))
        return true;
    TetMesh mesh = tets_of_part(&edit->part);
    plush_part_share(edit->arena, &edit->part,
                     attribute_of_floats(edit->arena, &edit->part, "layer", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT,
                                         field_layers(edit->arena, &mesh)));
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    return edit_parts(cook, params, &params->region, NULL, change);
}

PLUSH_NODE(layer_field) = {
    .doc = "Sets `layer`, which runs smoothly from 0 inside a body to 1 outside.",
    .inputs = {{"in", PLUSH_TETS, "Bodies at rest."}},
    .outputs = {{"out", PLUSH_TETS, "The same, with the field."}},
    .params =
        {
            PLUSH_LIST(hints, .of = VALUE_HINTS,
                       .doc = "Where the layer is known. With none, a `layer` that is there stays, and otherwise it "
                              "goes by depth."),
            PARTS_PARAMS,
        },
    .cached = true,
    .cook = cook,
};
