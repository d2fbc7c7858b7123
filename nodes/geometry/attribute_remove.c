// Drops attributes and groups.
#include "nodes/geometry/edit.h"

struct PlushParams {
    const char *attributes;
    Region region;
};

static bool change(Edit *edit)
{
    const PlushPart before = edit->part;
    for (size_t a = 0; a < before.attribute_count; a++)
        if (map_get_name(edit->context, before.attributes[a].name))
            plush_part_remove(edit->arena, &edit->part, before.attributes[a].name);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    const Map *names = select_attributes(cook, plush_input(cook, "in"), params->attributes, params->region.allow_empty);
    return names && edit_parts(cook, params, &params->region, names, change);
}

PLUSH_NODE(attribute_remove) = {
    .doc = "Removes attributes and groups.",
    .inputs = {{"in", PLUSH_GEOMETRY, "What has them."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "Without them.", .like = "in"}},
    .params =
        {
            PLUSH_PATTERN(attributes, .required = true, .doc = "Those to remove. `^st` removes all but `st`."),
            PARTS_PARAMS,
        },
    .cook = cook,
};
