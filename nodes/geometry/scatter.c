// Random points on a surface, or inside it.

#include "base/random.h"
#include "geo/lattice.h"
#include "geo/sample.h"
#include "plush/node.h"
#include "value/select.h"

enum { GRAIN = 1024, PILOT_HITS = 16, MOST_PILOT_TRIES = 200000 };
static const double MOST_TRIES = 2e9;

struct PlushParams {
    int count, seed;
    bool inside;
    PlushPainted density;
    const char *name;
};

typedef struct {
    const PlushParams *params;
    TriMesh mesh;
    Vec3 *points;

    SurfaceSampler sampler;
    const Vec3 *point_normals;
    Vec3 *normals, *weights;
    Triangle *sources[PLUSH_ON_FACE]; // The points, and the corners, that each blends.
    int32_t *faces;

    const Winding *winding;
    Box bounds;
} Scatter;

static void draw_on_surface(void *context, PlushChunk chunk)
{
    const Scatter *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        SurfaceHit hit = sampler_draw(&job->sampler, (uint64_t)job->params->seed, i, (size_t)job->params->count);
        job->points[i] = trimesh_blend(&job->mesh, job->mesh.points, (size_t)hit.triangle, hit.weights);
        job->normals[i] = vec3_unit(trimesh_blend(&job->mesh, job->point_normals, (size_t)hit.triangle, hit.weights));
        job->weights[i] = hit.weights;
        job->sources[PLUSH_ON_POINT][i] = job->mesh.triangles[hit.triangle];
        job->sources[PLUSH_ON_CORNER][i] = job->mesh.corners[hit.triangle];
        job->faces[i] = job->mesh.faces[hit.triangle];
    }
}

// Every attribute of the surface's points, corners and faces becomes one of the new points.
static void carry_attributes(PlushArena *arena, const Scatter *job, const PlushPart *surface, PlushPart *points)
{
    int32_t *starts = PLUSH_NEW_RAW(arena, int32_t, points->point_count + 1);
    for (size_t i = 0; i <= points->point_count; i++)
        starts[i] = (int32_t)(3 * i);
    for (size_t i = 0; i < surface->attribute_count; i++) {
        PlushAttribute attribute = surface->attributes[i];
        PlushDomain home = attribute.domain;
        attribute.domain = PLUSH_ON_POINT;
        PlushPart from = {.origin = surface->origin, .attribute_count = 1, .attributes = &attribute};
        if (home == PLUSH_ON_FACE)
            part_gather_attributes(arena, points, &from, PLUSH_ON_POINT, job->faces);
        else if (home != PLUSH_ON_PART)
            part_blend_attributes(arena, points, &from, PLUSH_ON_POINT, starts, (const int32_t *)job->sources[home],
                                  (const float *)job->weights);
    }
}

static bool cover(PlushCook *cook, Scatter *job, const PlushPart *surface, PlushPart *points)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *rest = plush_input(cook, "rest");
    TriMesh measured = job->mesh;
    if (rest->part_count && value_point_count(rest) != measured.point_count)
        return plush_fail(cook, "`rest` has %zu points and `in` has %zu: they must be poses of one mesh",
                          value_point_count(rest), measured.point_count);
    if (rest->part_count)
        job->mesh = measured = trimesh_of_part(arena, (PlushPart[]){part_join(arena, rest->parts, rest->part_count)});
    if (measured.triangle_count != surface->corner_count - 2 * surface->face_count)
        return plush_fail(cook, "`rest` and `in` have different faces: they must be poses of one mesh");
    job->mesh.points = surface->points;
    const float *density = plush_painted(cook, surface, job->params->density);
    if (!density)
        return false;
    job->sampler = sampler_create(arena, &measured, density);
    if (!(job->sampler.total > 0))
        return plush_fail(cook, "there is nowhere to put a point: the area, or `density`, is zero everywhere");

    size_t count = points->point_count;
    job->point_normals = trimesh_point_normals(arena, &job->mesh);
    job->normals = plush_part_new_attribute(arena, points, "N", PLUSH_ON_POINT, PLUSH_TYPE_NORMAL);
    job->weights = PLUSH_NEW_RAW(arena, Vec3, count);
    job->sources[PLUSH_ON_POINT] = PLUSH_NEW_RAW(arena, Triangle, count);
    job->sources[PLUSH_ON_CORNER] = PLUSH_NEW_RAW(arena, Triangle, count);
    job->faces = PLUSH_NEW_RAW(arena, int32_t, count);
    plush_parallel(count, GRAIN, draw_on_surface, job);
    carry_attributes(arena, job, surface, points);
    return true;
}

// A mesh that is inside out has an inside all the same.
static bool try_inside(const Scatter *job, uint64_t stream, uint64_t attempt, Vec3 *place)
{
    Vec3 share = {random_unit(stream, 3 * attempt), random_unit(stream, 3 * attempt + 1),
                  random_unit(stream, 3 * attempt + 2)};
    *place = vec3_add(job->bounds.low, vec3_mul(box_size(job->bounds), share));
    plush_poll();
    return fabsf(winding_at(job->winding, *place)) > 0.5F;
}

static void draw_inside(void *context, PlushChunk chunk)
{
    const Scatter *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        for (uint64_t attempt = 0;
             !try_inside(job, random_bits((uint64_t)job->params->seed, i), attempt, &job->points[i]);)
            attempt++;
}

static bool fill(PlushCook *cook, Scatter *job)
{
    const Bvh *bvh = bvh_of_triangles(plush_scratch(cook), &job->mesh);
    job->winding = winding_build(plush_scratch(cook), bvh);
    job->bounds = bvh_bounds(bvh);
    Vec3 size = box_size(job->bounds), place;
    uint64_t hits = 0, tries = 0;
    while (size.x > 0 && size.y > 0 && size.z > 0 && hits < PILOT_HITS && tries < MOST_PILOT_TRIES)
        hits += try_inside(job, 0, tries++, &place);
    if (hits < PILOT_HITS || (double)job->params->count * (double)tries / (double)hits > MOST_TRIES)
        return plush_fail(cook,
                          "the mesh encloses too little of its bounds for %d points to be found inside it: close "
                          "it, or scatter in each part with foreach",
                          job->params->count);
    plush_parallel((size_t)job->params->count, GRAIN, draw_inside, job);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    if (!in->part_count)
        return true;
    PlushPart surface = part_join(arena, in->parts, in->part_count),
              points = {params->name, PLUSH_POINTS, surface.origin};
    Scatter job = {params, trimesh_of_part(arena, &surface),
                   plush_part_new_points(arena, &points, surface.face_count ? (size_t)params->count : 0)};
    if (points.point_count && !(params->inside ? fill(cook, &job) : cover(cook, &job, &surface, &points)))
        return false;
    plush_value_add(arena, plush_output(cook, "out"), &points);
    return true;
}

PLUSH_NODE(scatter) = {
    .doc = "Puts random points on a surface, in proportion to area, or evenly inside it.",
    .inputs =
        {
            {"in", PLUSH_MESH, "The surface. Its parts count as one."},
            {"rest", PLUSH_MESH, "The same mesh, held still. Points are dealt out on it, and so stick as `in` deforms.",
             .optional = true},
        },
    .outputs = {{"out", PLUSH_POINTS, "The points. On a surface they have its attributes and its normal, `N`."}},
    .params =
        {
            PLUSH_INT(count, .value = 1000, .range = {0, PRIMITIVE_MOST_POINTS}, .doc = "How many, exactly."),
            PLUSH_INT(seed, .doc = "Picks other places."),
            PLUSH_BOOL(inside, .doc = "Fills what the mesh encloses. Small holes do no harm."),
            PLUSH_PAINTED(density, .value = 1, .doc = "On a surface, where points fall more thickly."),
            PLUSH_STRING(name, .text = "/scatter", .doc = "The part's name."),
        },
    .cook = cook,
};
