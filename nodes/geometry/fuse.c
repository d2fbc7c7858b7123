// Welds points.
#include "geo/remesh/fuse.h"
#include "nodes/geometry/edit.h"

struct PlushParams {
    float distance;
    Region region;
};

static bool change(Edit *edit)
{
    PlushPart *part = &edit->part;
    if (part->kind == PLUSH_CURVES)
        return true;
    const Vec3 *places = edit_rest_points(edit, part->origin);
    if (!places)
        return false;
    size_t count;
    const int32_t *clusters = fuse_clusters(edit->arena, places, part->point_count, edit->params->distance,
                                            edit_flags(edit, PLUSH_ON_POINT), &count);
    if (count < part->point_count)
        *part = fuse_part(edit->arena, part, clusters, count);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    return edit_parts(cook, params, &params->region, NULL, change);
}

PLUSH_NODE(fuse) = {
    .doc = "Welds the points of each part that lie together, and drops the faces that collapse.",
    .inputs = {{"in", PLUSH_GEOMETRY, "Curves pass through."},
               {"rest", PLUSH_GEOMETRY, "`in`, in a still pose, so that the same points join on every frame.",
                .optional = true}},
    .outputs = {{"out", PLUSH_GEOMETRY, "A welded point has the mean of the places and attributes.", .like = "in"}},
    .params =
        {
            PLUSH_FLOAT(distance, .value = 0.0001, .range = {0, 1e9}, .unit = "m",
                        .doc = "Points this near are welded."),
            REGION_PARAMS,
        },
    .cook = cook,
};
