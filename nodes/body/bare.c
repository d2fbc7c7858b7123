// Paints the parts of a body that no garment covers.
#include "geo/bvh/bvh.h"
#include "nodes/body/body.h"

#include <string.h>

static const float DISTANCE_SHARE = 0.08F;             // Of the body's size.
static const float OUTSIDE = 0.25F, SURROUNDED = 0.5F; // Winding numbers. The mouth of a sleeve has about a half.

struct PlushParams {
    float distance;
};

// Fades a map to 0 beside the garment, and inside it however loose it is.
static void cover(PlushArena *arena, const TriMesh *garment, const TriMesh *body, float distance, float *bare)
{
    if (garment->triangle_count == 0)
        return;
    const Bvh *bvh = bvh_of_triangles(arena, garment);
    const Winding *winding = winding_build(arena, bvh);
    const SurfaceHit *hits = bvh_closest_each(arena, bvh, body->points, body->point_count, distance);
    for (size_t i = 0; i < body->point_count; i++) {
        float far = hits[i].triangle < 0 ? 1 : smoothstepf(distance / 4, distance, hits[i].distance);
        float around = smoothstepf(OUTSIDE, SURROUNDED, fabsf(winding_at(winding, body->points[i])));
        bare[i] = minf(bare[i], minf(far, 1 - around));
    }
}

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *rest = plush_input(cook, "rest"), *garments = plush_input(cook, "garments");
    TriMesh body = trimesh_of_value(arena, rest, value_origin(rest));
    float *bare = PLUSH_NEW_RAW(arena, float, body.point_count + 1);
    for (size_t i = 0; i < body.point_count; i++)
        bare[i] = 1;
    for (size_t p = 0; p < garments->part_count; p++) {
        TriMesh garment = trimesh_of_part(arena, &garments->parts[p]);
        garment.points = plush_part_points_about(arena, &garments->parts[p], body.origin);
        cover(arena, &garment, &body, body_length(&body, params->distance, DISTANCE_SHARE), bare);
    }
    return bare;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    const float *bare = check_pose_of(cook, "in", "rest") ? plush_prepared(cook) : NULL;
    if (!bare)
        return false;
    for (size_t p = 0; p < in->part_count; bare += in->parts[p++].point_count) {
        PlushPart part = in->parts[p];
        memcpy(plush_part_new_attribute(arena, &part, "yield", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT), bare,
               part.point_count * sizeof *bare);
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return true;
}

PLUSH_NODE(bare) = {
    .doc = "Paints `yield`: 1 where a body is bare, as hands and feet usually are, and 0 under or beside its garments. "
           "`cloth_solve` lets cloth that is caught on bare parts pull free.",
    .inputs =
        {
            {"in", PLUSH_MESH, "The body."},
            {"garments", PLUSH_MESH, "The garments at rest.", .optional = true, .at_start = true},
            {"rest", PLUSH_MESH, "The body at rest.", .optional = true, .at_start = true, .like = "in"},
        },
    .outputs = {{"out", PLUSH_MESH, "The same parts, with the map.", .like = "in"}},
    .params =
        {
            PLUSH_FLOAT(distance, .range = {0, 1000}, .unit = "m", .prepared = true,
                        .doc = "How far from a garment the map reaches 1. 0 scales with the body: 10 cm on an adult."),
        },
    .prepare = prepare,
    .cook = cook,
};
