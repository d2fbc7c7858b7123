// Gives an attribute another name.
#include "nodes/geometry/edit.h"

struct PlushParams {
    const char *name, *to;
    bool keep_old;
    Region region;
};

static bool change(Edit *edit)
{
    const PlushParams *params = edit->params;
    const PlushAttribute *found = plush_part_find(&edit->part, params->name);
    if (!found)
        return true;
    PlushAttribute renamed = *found;
    renamed.name = params->to;
    if (!params->keep_old)
        plush_part_remove(edit->arena, &edit->part, params->name);
    plush_part_share(edit->arena, &edit->part, renamed);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    return check_attribute_name(cook, params->name) && check_attribute_name(cook, params->to) &&
           select_attributes(cook, plush_input(cook, "in"), params->name, params->region.allow_empty) &&
           edit_parts(cook, params, &params->region, NULL, change);
}

PLUSH_NODE(attribute_rename) = {
    .doc = "Renames or copies an attribute or a group, on the parts that have it.",
    .inputs = {{"in", PLUSH_GEOMETRY, "What has it."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "With the new name.", .like = "in"}},
    .params =
        {
            PLUSH_STRING(name, .required = true, .doc = "The old name."),
            PLUSH_STRING(to, .required = true, .doc = "The new name. An attribute that has it is replaced."),
            PLUSH_BOOL(keep_old, .doc = "Keeps the old one too."),
            PARTS_PARAMS,
        },
    .cook = cook,
};
