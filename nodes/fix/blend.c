// Blends towards another version of the same points.
#include "nodes/geometry/edit.h"

struct PlushParams {
    Region region;
    float weight;
};

static void needs(PlushNeeds *needs, const PlushParams *params)
{
    plush_need_now(needs, "in", 0);
    if (params->weight > 0)
        plush_need_now(needs, "other", 0);
}

static bool change(Edit *edit)
{
    if (edit->params->weight == 0)
        return true;
    const PlushPart *twin = edit_twin(edit, plush_input(edit->cook, "other"), "other");
    if (twin)
        edit_move(edit, plush_part_points_about(edit->arena, twin, edit->part.origin), edit->params->weight);
    return twin != NULL;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    return edit_parts(cook, params, &params->region, NULL, change);
}

PLUSH_NODE(blend) = {
    .doc = "Moves points towards another version of themselves, by mask and over time: a fix, or a second simulation.",
    .inputs = {{"in", PLUSH_GEOMETRY, "What is seen at a `weight` of 0. It holds the group."},
               {"other", PLUSH_GEOMETRY, "What is seen at 1. It is not cooked at 0."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "With the attributes of `in`.", .like = "in"}},
    .params = {REGION_PARAMS, WEIGHT_PARAM},
    .needs = needs,
    .cook = cook,
};
