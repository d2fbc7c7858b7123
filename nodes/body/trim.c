// Takes from a body what a cloth solve has no use for.
#include "geo/remesh/trim.h"
#include "geo/bvh/bvh.h"
#include "nodes/body/body.h"
#include "value/select.h"

static const float DETAIL_SHARE = 0.014F, REACH_SHARE = 0.05F; // Of the body's size.

struct PlushParams {
    float detail, distance;
    const char *protect;
};

// What is left of one part.
typedef struct {
    PlushPart shape; // Only its topology counts.
    IndexList points;
    const int32_t *faces;
} Plan;

static Plan plan_of(PlushArena *arena, const TriMesh *trimmed)
{
    Plan plan = {.faces = trimmed->faces};
    int32_t *numbers = PLUSH_NEW(arena, int32_t, trimmed->point_count);
    size_t corner_count = 3 * trimmed->triangle_count;
    for (size_t c = 0; c < corner_count; c++)
        numbers[trimmed->triangles[c / 3].at[c % 3]] = 1;
    for (size_t i = 0; i < trimmed->point_count; i++)
        if (numbers[i]) {
            numbers[i] = (int32_t)plan.points.count;
            LIST_PUSH(arena, &plan.points, (int32_t)i);
        }
    int32_t *starts = plush_part_new_starts(arena, &plan.shape, trimmed->triangle_count);
    for (size_t t = 0; t <= trimmed->triangle_count; t++)
        starts[t] = 3 * (int32_t)t;
    int32_t *corners = plush_part_new_corners(arena, &plan.shape, corner_count);
    for (size_t c = 0; c < corner_count; c++)
        corners[c] = numbers[trimmed->triangles[c / 3].at[c % 3]];
    return plan;
}

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *rest = plush_input(cook, "rest");
    TriMesh body = trimesh_of_value(arena, rest, value_origin(rest));
    TriMesh near = trimesh_of_value(arena, plush_input(cook, "near"), body.origin);
    const SurfaceHit *hits = bvh_closest_each(arena, bvh_of_triangles(arena, &near), body.points, body.point_count,
                                              body_length(&body, params->distance, REACH_SHARE));
    float detail = body_length(&body, params->detail, DETAIL_SHARE);
    Plan *plans = PLUSH_NEW(arena, Plan, rest->part_count);
    for (size_t p = 0; p < rest->part_count; p++) {
        const PlushPart *part = &rest->parts[p];
        const float *painted =
            plush_painted(cook, part, *params->protect ? (PlushPainted){1, params->protect} : (PlushPainted){0});
        if (!painted)
            return NULL;
        bool *keep = PLUSH_NEW_RAW(arena, bool, part->point_count);
        for (size_t i = 0; i < part->point_count; i++)
            keep[i] = hits[body.point_starts[p] + i].triangle >= 0 || painted[i] > 0.5F;
        TriMesh mesh = trimesh_of_part(arena, part), trimmed = trim(arena, &mesh, keep, detail);
        plans[p] = plan_of(arena, &trimmed);
    }
    return plans;
}

static PlushPart apply(PlushArena *arena, const Plan *plan, const PlushPart *from)
{
    PlushPart part = plan->shape;
    part.name = from->name;
    part.kind = from->kind;
    part.origin = from->origin;
    Vec3 *points = plush_part_new_points(arena, &part, plan->points.count);
    for (size_t i = 0; i < plan->points.count; i++)
        points[i] = from->points[plan->points.items[i]];
    part_gather_attributes(arena, &part, from, PLUSH_ON_POINT, plan->points.items);
    part_gather_attributes(arena, &part, from, PLUSH_ON_FACE, plan->faces);
    for (size_t a = 0; a < from->attribute_count; a++)
        if (from->attributes[a].domain == PLUSH_ON_PART)
            plush_part_share(arena, &part, from->attributes[a]);
    return part;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    const Plan *plans = check_pose_of(cook, "in", "rest") ? plush_prepared(cook) : NULL;
    const PlushValue *in = plush_input(cook, "in");
    for (size_t p = 0; plans && p < in->part_count; p++) {
        PlushPart part = apply(plush_scratch(cook), &plans[p], &in->parts[p]);
        plush_value_add(plush_scratch(cook), plush_output(cook, "out"), &part);
    }
    return plans != NULL;
}

PLUSH_NODE(trim) = {
    .doc = "Cuts off and caps thin parts, such as fingers, toes and ears, and thins out dense ones, such as a face. "
           "They are found by shape. No point moves, and the triangles are the same on every frame.",
    .inputs =
        {
            {"in", PLUSH_MESH, "The body."},
            {"near", PLUSH_MESH, "Garments at rest. The body stays whole within `distance` of them.", .optional = true,
             .at_start = true},
            {"rest", PLUSH_MESH, "The body at rest.", .optional = true, .at_start = true, .like = "in"},
        },
    .outputs = {{"out", PLUSH_MESH, "Triangles, with all attributes but those on corners."}},
    .params =
        {
            PLUSH_FLOAT(detail, .range = {0, 1000}, .unit = "m", .prepared = true,
                        .doc = "Shorter edges and thinner parts go. 0 scales with the body: 18 mm on an adult."),
            PLUSH_FLOAT(distance, .range = {0, 1000}, .unit = "m", .prepared = true,
                        .doc = "See `near`. 0 scales with the body: 65 mm on an adult."),
            PLUSH_STRING(protect, .prepared = true, .doc = "A point group or painted attribute that stays whole too."),
        },
    .prepare = prepare,
    .cook = cook,
};
