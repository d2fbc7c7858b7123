// Points for voronoi_fracture: uneven, in clumps, and thickest where something will hit.
#include "base/random.h"
#include "geo/bvh/nearest.h"
#include "geo/noise.h"
#include "plush/node.h"

enum { GRAIN = 16, MOST_POINTS = 1000000, PILOT_HITS = 8, MOST_PILOT_TRIES = 1000000 };
static const double MOST_TRIES = 3e8;
static const float NOISE_CONTRAST = 0.4F; // The noise at which the density is at its greatest.

struct PlushParams {
    int count, seed;
    float noise, noise_size;
    float radius, far_density;
    int clusters, cluster_points;
    float jitter;
};

typedef struct {
    const PlushParams *params;
    const Winding *winding;
    const Bvh *impact; // NULL if there is none.
    Box bounds;
    Vec3 *points;
} Sowing;

static Vec3 random_shares(uint64_t stream)
{
    return (Vec3){random_unit(stream, 0), random_unit(stream, 1), random_unit(stream, 2)};
}

// The cheaper tests come first.
static bool try_place(const Sowing *job, uint64_t stream, Vec3 *place)
{
    const PlushParams *params = job->params;
    plush_poll();
    *place = vec3_add(job->bounds.low, vec3_mul(box_size(job->bounds), random_shares(stream)));
    float noise = noise_value((Noise){params->seed, 2, 0.5F}, vec3_scale(*place, 1 / params->noise_size));
    if (random_unit(stream, 3) >= lerpf(1, smoothstepf(-NOISE_CONTRAST, NOISE_CONTRAST, noise), params->noise))
        return false;
    if (job->impact && random_unit(stream, 4) >= params->far_density) {
        Neighbour near = nearest_point(job->impact, *place, params->radius, NULL);
        if (near.index < 0 || random_unit(stream, 5) < smoothstepf(0, params->radius, near.distance))
            return false;
    }
    return fabsf(winding_at(job->winding, *place)) > 0.5F;
}

static void sow(void *context, PlushChunk chunk)
{
    const Sowing *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        uint64_t stream = random_bits((uint64_t)job->params->seed, i), attempt = 0;
        while (!try_place(job, random_bits(stream, attempt), &job->points[i]))
            attempt++;
    }
}

static bool has_room(const Sowing *job)
{
    uint64_t hits = 0, tries = 0;
    Vec3 place;
    while (hits < PILOT_HITS && tries < MOST_PILOT_TRIES)
        hits += try_place(job, random_mix(++tries), &place);
    return hits == PILOT_HITS && job->params->count * (double)tries / PILOT_HITS < MOST_TRIES;
}

// Takes the thinnings away one by one, to find the one at fault.
static const char *why_no_room(Sowing job)
{
    PlushParams even = *job.params;
    job.impact = NULL;
    if (has_room(&job))
        return "`impact` must come within `radius` of a closed mesh, unless `far_density` is raised";
    even.noise = 0;
    job.params = &even;
    return has_room(&job) ? "the mesh lies in a patch with none, so lower `noise` or `noise_size`"
                          : "the mesh encloses next to nothing of its bounds, so give it some thickness";
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in"), *impact = plush_input(cook, "impact");
    TriMesh mesh = trimesh_of_value(arena, in, value_origin(in));
    size_t count = (size_t)params->count, each = (size_t)params->cluster_points;
    size_t chips = min_size((size_t)params->clusters, count) * each;
    if (!mesh.triangle_count || !count)
        return true;
    if (count + chips > MOST_POINTS)
        return plush_fail(cook, "`count` and the clusters come to %zu points: the limit is %d", count + chips,
                          MOST_POINTS);
    const Bvh *bvh = bvh_of_triangles(arena, &mesh);
    PlushPart part = {"/fracture_points", PLUSH_POINTS, mesh.origin};
    Sowing job = {params, winding_build(arena, bvh), NULL, bvh_bounds(bvh),
                  plush_part_new_points(arena, &part, count + chips)};
    if (value_point_count(impact))
        job.impact = bvh_of_points(arena, value_points_about(arena, impact, mesh.origin), value_point_count(impact));
    if (!has_room(&job))
        return plush_fail(cook, "there is too little room for %zu points: %s", count, why_no_room(job));
    plush_parallel(count, GRAIN, sow, &job);
    for (size_t i = 0; i < chips; i++) {
        Vec3 shares = random_shares(random_bits(~(uint64_t)params->seed, i));
        job.points[count + i] =
            vec3_add_scaled(job.points[i / each], vec3_sub(shares, (Vec3){0.5F, 0.5F, 0.5F}), 2 * params->jitter);
    }
    plush_value_add(arena, plush_output(cook, "out"), &part);
    return true;
}

// clang-format off
PLUSH_NODE(fracture_points) = {
    .doc = "Scatters points inside meshes for voronoi_fracture: unevenly, with tight clusters that make chips, and "
           "thickest where something will hit.",
    .inputs = {{"in", PLUSH_MESH, "What will break."},
               {"impact", PLUSH_GEOMETRY, "Points where it will be hit, such as a blade's trail.", .optional = true}},
    .outputs = {{"out", PLUSH_POINTS, "`count` points, then those of the clusters."}},
    .params = {
        PLUSH_INT(count, .value = 100, .range = {0, MOST_POINTS}, .doc = "How many, before the clusters."),
        PLUSH_FLOAT(noise, .value = 0.7, .range = {0, 1}, .doc = "From an even density to patches with no points."),
        PLUSH_FLOAT(noise_size, .value = 0.2, .range = {1e-6, 1e6}, .unit = "m", .doc = "The width of a patch."),
        PLUSH_FLOAT(radius, .value = 0.2, .range = {1e-6, 1e6}, .unit = "m",
                    .doc = "The distance from `impact` over which the density falls."),
        PLUSH_FLOAT(far_density, .value = 0.02, .range = {0, 1}, .doc = "The share of it that is left beyond that."),
        PLUSH_INT(clusters, .range = {0, MOST_POINTS}, .doc = "How many of the points get a cluster round them."),
        PLUSH_INT(cluster_points, .value = 6, .range = {1, 10000}, .doc = "The points in each."),
        PLUSH_FLOAT(jitter, .value = 0.015, .range = {0, 1e6}, .unit = "m", .doc = "How far they stray on each axis."),
        PLUSH_INT(seed, .doc = "Picks other places."),
    },
    .cook = cook,
};
// clang-format on
