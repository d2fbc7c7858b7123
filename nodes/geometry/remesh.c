// Even triangles, for a solver to fold in any direction.
#include "geo/remesh/remesh.h"
#include "geo/deform/wrap.h"
#include "plush/node.h"
#include "value/part.h"
#include "value/select.h"

#include <string.h>

static const float PANEL_STRAIN = 0.1F; // `st` are flat panels if most edges are this near their length in space.
static const float PANEL_SHARE = 0.8F;
static const float PINNED = 0.99F;

enum { SPACE_AUTO, SPACE_PANELS, SPACE_SURFACE };

struct PlushParams {
    float edge, crease;
    int space;
};

typedef struct {
    TriMesh source;
    Remeshed result;
} Plan;

static bool are_panels(const TriMesh *mesh, const Vec2 *st)
{
    size_t true_to_length = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (int k = 0, next = 2; k < 3; next = k++) {
            const int32_t *at = mesh->triangles[t].at;
            float flat = vec2_length(vec2_sub(st[3 * t + k], st[3 * t + next]));
            true_to_length +=
                fabsf(vec3_distance(mesh->points[at[k]], mesh->points[at[next]]) - flat) < PANEL_STRAIN * flat;
        }
    return (float)true_to_length > PANEL_SHARE * 3 * (float)mesh->triangle_count;
}

static const bool *pinned_points(PlushArena *arena, const PlushPart *part)
{
    const float *weights = plush_part_items(part, "pin", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    if (!weights)
        return plush_part_items(part, "pin", PLUSH_ON_POINT, PLUSH_TYPE_BOOL);
    bool *pinned = PLUSH_NEW_RAW(arena, bool, part->point_count);
    for (size_t i = 0; i < part->point_count; i++)
        pinned[i] = weights[i] >= PINNED;
    return pinned;
}

static bool plan_part(PlushCook *cook, const PlushPart *part, Plan *plan)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushParams *params = plush_params_for(cook, part->name);
    *plan = (Plan){trimesh_of_part(arena, part)};
    if (part->face_count == 0)
        return true;
    RemeshOptions options = {params->edge, params->crease * (float)RADIANS_PER_DEGREE,
                             value_triangle_st(arena, &(PlushValue){1, part}, &plan->source),
                             .pinned = pinned_points(arena, part)};
    if (params->space == SPACE_PANELS && !options.st)
        return plush_fail(cook, "%s has no `st` to take flat panels from: set `space` to auto or surface", part->name);
    options.flat = params->space == SPACE_PANELS ||
                   (params->space == SPACE_AUTO && options.st && are_panels(&plan->source, options.st));
    return remesh(arena, &plan->source, options, &plan->result, plush_error(cook)) ||
           plush_error_prefix(plush_error(cook), "cannot remesh %s", part->name);
}

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    const PlushValue *rest = plush_input(cook, "rest");
    Plan *plans = PLUSH_NEW(plush_scratch(cook), Plan, rest->part_count);
    for (size_t p = 0; p < rest->part_count; p++)
        if (!plan_part(cook, &rest->parts[p], &plans[p]))
            return NULL;
    return plans;
}

// Blends the attributes of a domain at `places`, where `elements` are the points or corners of each old triangle.
static void carry(PlushArena *arena, PlushPart *to, const PlushPart *from, PlushDomain domain, const Triangle *elements,
                  const SurfaceHit *places)
{
    size_t count = plush_part_count(to, domain);
    int32_t *starts = PLUSH_NEW(arena, int32_t, count + 1);
    Triangle *sources = PLUSH_NEW_RAW(arena, Triangle, count);
    Vec3 *weights = PLUSH_NEW_RAW(arena, Vec3, count);
    for (size_t i = 0; i < count; i++) {
        starts[i + 1] = starts[i] + 3;
        sources[i] = elements[places[i].triangle];
        weights[i] = places[i].weights;
    }
    part_blend_attributes(arena, to, from, domain, starts, (const int32_t *)sources, (const float *)weights);
}

static PlushPart apply(PlushArena *arena, const Plan *plan, const PlushPart *from)
{
    const Remeshed *result = &plan->result;
    PlushPart part = *from;
    Vec3 *points = plush_part_new_points(arena, &part, result->point_count);
    for (size_t i = 0; i < result->point_count; i++)
        points[i] = trimesh_blend(&plan->source, from->points, result->points[i].triangle, result->points[i].weights);
    int32_t *starts = plush_part_new_starts(arena, &part, result->triangle_count);
    int32_t *faces = PLUSH_NEW_RAW(arena, int32_t, result->triangle_count);
    starts[0] = 0;
    for (size_t t = 0; t < result->triangle_count; t++) {
        starts[t + 1] = starts[t] + 3;
        faces[t] = plan->source.faces[result->centres[t]];
    }
    memcpy(plush_part_new_corners(arena, &part, 3 * result->triangle_count), result->triangles,
           result->triangle_count * sizeof(Triangle));
    carry(arena, &part, from, PLUSH_ON_POINT, plan->source.triangles, result->points);
    carry(arena, &part, from, PLUSH_ON_CORNER, plan->source.corners, result->corners);
    part_gather_attributes(arena, &part, from, PLUSH_ON_FACE, faces);
    return part;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    const PlushValue *in = plush_input(cook, "in");
    const Plan *plans = plush_prepared(cook);
    if (!plans)
        return false;
    bool posed = value_is_pose_of(in, plush_input(cook, "rest"));
    for (size_t p = 0; p < in->part_count; p++) {
        PlushPart part = in->parts[p];
        Plan own;
        if (!posed && !plan_part(cook, &part, &own))
            return false;
        if (part.face_count > 0)
            part = apply(plush_scratch(cook), posed ? &plans[p] : &own, &in->parts[p]);
        plush_value_add(plush_scratch(cook), plush_output(cook, "out"), &part);
    }
    return true;
}

PLUSH_NODE(remesh) = {
    .doc =
        "Covers a mesh with new, even triangles. Borders, seams and the outlines of `pin` stay, seams stay sewn, and "
        "positions and attributes are carried across. An animated mesh gets the same triangles on every frame.",
    .inputs =
        {
            {"in", PLUSH_MESH, "Any polygons. A garment's `st` are its flat panels, in metres."},
            {"rest", PLUSH_MESH, "The pose in which the triangles are laid out.", .optional = true, .at_start = true,
             .like = "in"},
        },
    .outputs = {{"out", PLUSH_MESH, "Triangles."}},
    .params =
        {
            PLUSH_FLOAT(edge, .range = {0, 1e6}, .unit = "m", .prepared = true,
                        .doc = "The length to aim for. 0 keeps the number of points, or slightly more."),
            PLUSH_ENUM(
                space, .choices = PLUSH_NAMES("auto", "panels", "surface"), .prepared = true,
                .doc = "Where triangles are even: in `st`, or in space. auto takes `st` if it is true to length."),
            PLUSH_FLOAT(crease, .value = 60, .range = {0, 180}, .unit = "degrees", .prepared = true,
                        .doc = "Edges sharper than this are kept. Panels have none."),
        },
    .cached = true,
    .per_part = true,
    .prepare = prepare,
    .cook = cook,
};
