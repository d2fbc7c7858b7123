#include "sim/hair/grow.h"

#include "base/random.h"
#include "geo/bvh/nearest.h"
#include "sim/hair/strands.h"

enum { GRAIN = 1024 };
enum { DRAW_LENGTH, DRAW_PHASE, DRAW_FRIZZ, DRAW_KINK = DRAW_FRIZZ + 3, DRAW_COUNT = DRAW_KINK + 3 };

static const float CLUMP_REACH = 1.5F; // In clump sizes.

// All that decides a hair's plain shape.
typedef struct {
    Vec3 root, normal, comb;
    float length, lean, bend, phase; // Metres and radians.
} Follicle;

typedef struct {
    const SurfaceSampler *surface;
    const GrowOptions *options;
    const Vec3 *normals;
    const Follicle *clumps;
    const Vec3 *clump_points;
    const Bvh *clump_tree;
    Vec3 *points;
} Growth;

static float draw(uint64_t seed, size_t hair, int which)
{
    return random_unit(random_mix(seed + 7), hair * DRAW_COUNT + (size_t)which);
}

static Vec3 draw_vector(uint64_t seed, size_t hair, int which)
{
    return (Vec3){2 * draw(seed, hair, which) - 1, 2 * draw(seed, hair, which + 1) - 1,
                  2 * draw(seed, hair, which + 2) - 1};
}

static Follicle follicle_at(const Growth *job, const SurfaceHit *place)
{
    const TriMesh *mesh = &job->surface->mesh;
    const GrowOptions *options = job->options;
    size_t triangle = (size_t)place->triangle;
    Vec3 normal = vec3_unit(trimesh_blend(mesh, job->normals, triangle, place->weights));
    if (vec3_length2(normal) == 0)
        normal = trimesh_normal(mesh, triangle);
    Vec3 comb = vec3_unit(trimesh_blend(mesh, options->comb, triangle, place->weights));
    comb = vec3_add_scaled(comb, normal, -vec3_dot(comb, normal));
    // Where the comb points along the normal, as at a crown, the hair stands up rather than pick a side.
    float radians = (float)RADIANS_PER_DEGREE * smoothstepf(0, 0.25F, vec3_length(comb));
    return (Follicle){.root = place->point,
                      .normal = normal,
                      .comb = radians > 0 ? vec3_unit(comb) : vec3_perpendicular(normal),
                      .length = maxf(map_at(mesh, options->length, 1, place), 0),
                      .lean = radians * map_at(mesh, options->lean, 1, place),
                      .bend = radians * map_at(mesh, options->bend, 1, place)};
}

// An arc from the normal towards the comb, with a helix about it.
static void shape_hair(const GrowOptions *options, const Follicle *follicle, Vec3 *points)
{
    float segments = (float)(options->points - 1);
    Vec3 spine = points[0] = follicle->root, across = vec3_cross(follicle->normal, follicle->comb);
    for (size_t k = 1; k < options->points; k++) {
        float angle = follicle->lean + follicle->bend * ((float)k - 0.5F) / segments;
        Vec3 way = vec3_add_scaled(vec3_scale(follicle->normal, cosf(angle)), follicle->comb, sinf(angle));
        points[k] = spine = vec3_add_scaled(spine, way, follicle->length / segments);
        if (options->curl_radius > 0) {
            float along = (float)k / segments, phase = follicle->phase + 2 * (float)PI * options->curl_turns * along;
            Vec3 out = vec3_add_scaled(vec3_scale(across, cosf(phase)), vec3_cross(way, across), sinf(phase));
            points[k] = vec3_add_scaled(spine, out, options->curl_radius * smoothstepf(0, 0.3F, along));
        }
    }
}

typedef struct {
    const Follicle *clumps;
    Vec3 normal;
} Facing;

// No hair joins a clump on the far side of an ear, or on the limb opposite.
static bool faces_alike(const void *context, int32_t clump)
{
    const Facing *test = context;
    return vec3_dot(test->clumps[clump].normal, test->normal) > 0.3F;
}

// A place on a hair, by its share of the way along. It goes straight on past the tip.
static Vec3 place_along(const Vec3 *points, size_t count, float along)
{
    float at = along * (float)(count - 1);
    size_t below = (size_t)minf(at, (float)(count - 2));
    return vec3_lerp(points[below], points[below + 1], at - (float)below);
}

static void grow_hair(const Growth *job, size_t hair, Vec3 *points)
{
    const GrowOptions *options = job->options;
    SurfaceHit place = sampler_draw(job->surface, options->seed, hair, options->count);
    Follicle follicle = follicle_at(job, &place);
    follicle.length *= 1 - options->length_variation * draw(options->seed, hair, DRAW_LENGTH);
    float pull = clampf(map_at(&job->surface->mesh, options->clump, 1, &place), 0, 1);
    float frizz = follicle.length * map_at(&job->surface->mesh, options->frizz, 1, &place);

    int32_t clump = -1;
    if (pull > 0)
        clump = nearest_point(job->clump_tree, follicle.root, CLUMP_REACH * options->clump_size,
                              &(BvhFilter){faces_alike, &(Facing){job->clumps, follicle.normal}})
                    .index;
    if (clump >= 0 && job->clumps[clump].length == 0)
        clump = -1;
    follicle.phase = clump < 0 ? 2 * (float)PI * draw(options->seed, hair, DRAW_PHASE) : job->clumps[clump].phase;
    shape_hair(options, &follicle, points);

    Vec3 stray = draw_vector(options->seed, hair, DRAW_FRIZZ), kink = draw_vector(options->seed, hair, DRAW_KINK);
    for (size_t k = 1; k < options->points; k++) {
        float along = (float)k / (float)(options->points - 1);
        if (clump >= 0) {
            Vec3 centre = place_along(job->clump_points + (size_t)clump * options->points, options->points,
                                      along * follicle.length / job->clumps[clump].length);
            points[k] = vec3_lerp(points[k], centre, pull * along * (2 - along));
        }
        points[k] = vec3_add_scaled(points[k], vec3_lerp(kink, stray, along), frizz * along);
    }

    float grown = polyline_length(points, options->points);
    for (size_t k = 1; k < options->points; k++)
        points[k] = vec3_lerp(points[0], points[k], grown > 0 ? follicle.length / grown : 0);
}

static void grow_chunk(void *context, PlushChunk chunk)
{
    const Growth *job = context;
    for (size_t hair = chunk.begin; hair < chunk.end; hair++)
        grow_hair(job, hair, job->points + hair * job->options->points);
}

// Clumps gather about plain hairs that are spread evenly, whatever the density, wherever hair grows.
static void grow_clumps(PlushArena *arena, Growth *job)
{
    const GrowOptions *options = job->options;
    const TriMesh *mesh = &job->surface->mesh;
    float *hairy = PLUSH_NEW_RAW(arena, float, mesh->point_count);
    for (size_t i = 0; i < mesh->point_count; i++)
        hairy[i] = options->clump[i] > 0 && (!job->surface->density || job->surface->density[i] > 0);
    SurfaceSampler even = sampler_create(arena, mesh, hairy);
    size_t count = (size_t)fmin(ceil(even.total / pow(options->clump_size, 2)), (double)options->count);

    Follicle *clumps = PLUSH_NEW_RAW(arena, Follicle, count);
    Vec3 *roots = PLUSH_NEW_RAW(arena, Vec3, count), *points = PLUSH_NEW_RAW(arena, Vec3, count * options->points);
    for (size_t i = 0; i < count; i++) {
        SurfaceHit place = sampler_draw(&even, ~options->seed, i, count);
        clumps[i] = follicle_at(job, &place);
        clumps[i].phase = 2 * (float)PI * draw(~options->seed, i, DRAW_PHASE);
        shape_hair(options, &clumps[i], points + i * options->points);
        roots[i] = place.point;
    }
    job->clumps = clumps;
    job->clump_points = points;
    job->clump_tree = bvh_of_points(arena, roots, count);
}

void grow_hairs(PlushArena *arena, const SurfaceSampler *surface, const GrowOptions *options, Vec3 *points)
{
    Growth job = {surface, options, trimesh_point_normals(arena, &surface->mesh), .points = points};
    grow_clumps(arena, &job);
    plush_parallel(options->count, GRAIN, grow_chunk, &job);
}
