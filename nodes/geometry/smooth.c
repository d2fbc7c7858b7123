// Smooths shapes and attributes.
#include "geo/deform/smooth.h"
#include "base/text.h"
#include "nodes/geometry/edit.h"

struct PlushParams {
    const char *name;
    int iterations;
    float relaxation;
    bool keep_volume;
    int borders;
    Region region;
    float weight;
};

static bool change(Edit *edit)
{
    const PlushParams *params = edit->params;
    PlushPart *part = &edit->part;
    Adjacency neighbours = smooth_neighbours(edit->arena, part, params->borders);
    float *weights = edit_weights(edit, PLUSH_ON_POINT);
    // What is outside the group holds still, so that the smoothed region meets it.
    Smoothing smoothing = {params->iterations, params->relaxation, params->keep_volume, weights};
    if (string_equal(params->name, "P")) {
        edit_move(edit,
                  (const Vec3 *)smooth_numbers(edit->arena, &neighbours, (const float *)part->points, 3, smoothing),
                  params->weight);
        return true;
    }
    const PlushAttribute *found = edit_attribute(edit, params->name, 1);
    if (!found)
        return false;
    if (found->domain != PLUSH_ON_POINT)
        return plush_fail(edit->cook, "'%s' is not on the points of %s: move it there with attribute_promote",
                          found->name, part->name);
    PlushType type = found->type == PLUSH_TYPE_BOOL ? PLUSH_TYPE_FLOAT : found->type;
    size_t width = type_width(type);
    float *numbers = attribute_floats(edit->arena, found);
    const float *smoothed = smooth_numbers(edit->arena, &neighbours, numbers, width, smoothing);
    for (size_t i = 0; i < found->count * width; i++)
        numbers[i] = lerpf(numbers[i], smoothed[i], params->weight * weights[i / width]);
    plush_part_share(edit->arena, part,
                     attribute_of_floats(edit->arena, part, found->name, PLUSH_ON_POINT, type, numbers));
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    return edit_parts(cook, params, &params->region, NULL, change);
}

PLUSH_NODE(smooth) = {
    .doc = "Draws each point, or a point attribute, towards the mean of its neighbours.",
    .inputs = {{"in", PLUSH_GEOMETRY, "Meshes, curves or tets."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "Smoothed.", .like = "in"}},
    .params =
        {
            PLUSH_STRING(name, .text = "P",
                         .doc = "`P` for the shape, or a point attribute. A group becomes a soft mask."),
            PLUSH_INT(iterations, .value = 10, .range = {0, 10000}, .doc = "More reach further."),
            PLUSH_FLOAT(relaxation, .value = 0.5, .range = {0, 1}, .doc = "How far a point goes in one iteration."),
            PLUSH_BOOL(keep_volume, .doc = "Takes out only fine detail, so that the shape does not shrink."),
            PLUSH_ENUM(borders, .choices = PLUSH_NAMES("fixed", "slide", "free"),
                       .doc = "What open edges do. The ends of curves move only if `free`."),
            REGION_PARAMS,
            WEIGHT_PARAM,
        },
    .cook = cook,
};
