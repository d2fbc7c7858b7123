// Moves attributes between points, corners, faces and the part.
#include "nodes/geometry/edit.h"

struct PlushParams {
    const char *attributes;
    int to, method;
    Region region;
};

static bool change(Edit *edit)
{
    const PlushParams *params = edit->params;
    const PlushPart before = edit->part;
    for (const PlushAttribute *own = before.attributes; own < before.attributes + before.attribute_count; own++) {
        if (!map_get_name(edit->context, own->name))
            continue;
        if (plush_part_count(&before, params->to) == 0 && own->count > 0)
            return plush_fail(edit->cook, "%s has no %ss to hold '%s'", before.name, plush_domain_name(params->to),
                              own->name);
        plush_part_share(edit->arena, &edit->part,
                         attribute_promote(edit->arena, &before, own, params->to, params->method));
    }
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    const Map *names = select_attributes(cook, plush_input(cook, "in"), params->attributes, params->region.allow_empty);
    return names && edit_parts(cook, params, &params->region, names, change);
}

PLUSH_NODE(attribute_promote) = {
    .doc = "Moves attributes and groups to other elements, each of which combines the values that it touches.",
    .inputs = {{"in", PLUSH_GEOMETRY, "What has them."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "With them moved.", .like = "in"}},
    .params =
        {
            PLUSH_PATTERN(attributes, .required = true, .doc = "Those to move."),
            PLUSH_ENUM(to, .choices = DOMAIN_NAMES, .doc = "Where they go. A curve counts as a face."),
            PLUSH_ENUM(method, .choices = PLUSH_NAMES("mean", "min", "max", "sum", "first"),
                       .doc = "How values combine. Text takes the first."),
            PARTS_PARAMS,
        },
    .cook = cook,
};
