// Balls and limbs melted into a distance field, or point attributes spread into a volume.
#include "geo/attribute.h"
#include "nodes/volume/lattice.h"

struct PlushParams {
    float voxel, band;
    const char *name;
    PlushPainted radius;
    float melt;
    const char *attribute;
};

// Each point of a curve is swept to the next.
static const int32_t *curve_links(PlushArena *arena, const PlushValue *value, size_t count)
{
    int32_t *links = PLUSH_NEW_RAW(arena, int32_t, count), first = 0;
    for (const PlushPart *part = value->parts; part < value->parts + value->part_count; part++) {
        for (int32_t i = first; i < first + (int32_t)part->point_count; i++)
            links[i] = part->kind == PLUSH_CURVES ? i + 1 : -1;
        for (size_t curve = 0; part->kind == PLUSH_CURVES && curve < part->face_count; curve++)
            if (part->starts[curve + 1] > 0)
                links[first + part->starts[curve + 1] - 1] = -1;
        first += (int32_t)part->point_count;
    }
    return links;
}

static bool spread(PlushCook *cook, const PlushParams *params, const PlushPart *points, float radius, float voxel,
                   Volume *volume)
{
    const PlushAttribute *found = plush_part_find(points, params->attribute);
    size_t width = found && found->domain == PLUSH_ON_POINT ? type_width(found->type) : 0;
    if (width != 1 && width != 3)
        return plush_fail(cook, "the points have no attribute '%s' of one number or three", params->attribute);
    Splats splats = {points->point_count, points->points, attribute_floats(plush_scratch(cook), found), (int)width,
                     maxf(radius, voxel)};
    return field_of_splats(plush_scratch(cook), &splats, voxel, volume, plush_error(cook));
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    if (in->part_count == 0)
        return true;
    PlushPart points = value_as_points(arena, in);
    const float *painted = plush_painted(cook, &points, params->radius);
    if (!painted)
        return false;
    float *radii = PLUSH_NEW_RAW(arena, float, points.point_count), largest = 0;
    for (size_t i = 0; i < points.point_count; i++)
        largest = maxf(largest, radii[i] = maxf(painted[i], 0));
    FieldOptions options = lattice_options(params->voxel, params->band,
                                           box_pad(box_of_points(points.points, points.point_count), largest));
    Balls balls = {points.point_count, points.points, radii, curve_links(arena, in, points.point_count), params->melt};
    Volume volume;
    if (*params->attribute ? !spread(cook, params, &points, largest, options.voxel, &volume)
                           : !field_of_balls(arena, &balls, options, &volume, plush_error(cook)))
        return false;
    volume.origin = points.origin;
    lattice_output(cook, &volume, params->name);
    return true;
}

PLUSH_NODE(volume_from_points) = {
    .doc =
        "Makes the distance field of a ball on each point, swept along curves, or spreads an attribute into a volume.",
    .inputs = {{"in", PLUSH_GEOMETRY, "All parts count as one."}},
    .outputs = {{"out", PLUSH_VOLUME, "One volume."}},
    .params =
        {
            PLUSH_PAINTED(radius, .value = 0.05, .range = {0, 1e6}, .unit = "m", .doc = "Of each ball."),
            PLUSH_FLOAT(melt, .range = {0, 1e6}, .unit = "m",
                        .doc = "Balls and curves this near each other melt together."),
            PLUSH_STRING(attribute,
                         .doc = "Stores this attribute's mean within the greatest `radius` instead, fading to zero at "
                                "the edge: `v` makes a wind field."),
            LATTICE_PARAMS,
        },
    .cook = cook,
};
