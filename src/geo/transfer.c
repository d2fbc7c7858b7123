#include "geo/transfer.h"

#include "geo/attribute.h"
#include "value/select.h"

enum { PLACES_PER_CHUNK = 512 };

TransferSource transfer_source(PlushArena *arena, const PlushValue *value)
{
    bool is_surface = value->part_count > 0;
    for (size_t i = 0; i < value->part_count; i++)
        is_surface &= value->parts[i].kind == PLUSH_MESH && value->parts[i].face_count > 0;
    TransferSource source = {is_surface ? part_join(arena, value->parts, value->part_count)
                                        : value_as_points(arena, value)};
    source.mesh = trimesh_of_part(arena, &source.part);
    source.tree = source.mesh.triangle_count ? bvh_of_triangles(arena, &source.mesh)
                                             : bvh_of_points(arena, source.part.points, source.part.point_count);
    return source;
}

typedef struct {
    const TransferSource *source;
    PlushDomain domain;
    const Vec3 *places;
    float radius;
    size_t width;
    int32_t *sources;
    float *weights, *distances;
} Lookup;

static void look_on_surface(const Lookup *job, size_t i)
{
    const TriMesh *mesh = &job->source->mesh;
    SurfaceHit hit = bvh_closest(job->source->tree, job->places[i], job->radius);
    job->distances[i] = hit.triangle < 0 ? INFINITY : hit.distance;
    for (int k = 0; hit.triangle >= 0 && k < 3; k++) {
        job->sources[3 * i + k] = job->domain == PLUSH_ON_POINT    ? mesh->triangles[hit.triangle].at[k]
                                  : job->domain == PLUSH_ON_CORNER ? mesh->corners[hit.triangle].at[k]
                                                                   : mesh->faces[hit.triangle];
        job->weights[3 * i + k] = job->domain == PLUSH_ON_FACE ? k == 0 : vec3_axis(hit.weights, k);
    }
}

static void look_among_points(const Lookup *job, size_t i)
{
    Neighbour near[TRANSFER_MOST_SAMPLES];
    size_t found = nearest_points(job->source->tree, job->places[i], job->radius, NULL, job->width, near);
    float *weights = job->weights + i * job->width, total = 0;
    job->distances[i] = found ? near[0].distance : INFINITY;
    for (size_t k = 0; k < found; k++) {
        float nearness = near[k].distance > 0 ? near[0].distance / near[k].distance : 1;
        job->sources[i * job->width + k] = near[k].index;
        total += weights[k] = nearness * nearness;
    }
    for (size_t k = 0; k < found; k++)
        weights[k] /= total;
}

static void look_up(void *context, PlushChunk chunk)
{
    const Lookup *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        (job->source->mesh.triangle_count ? look_on_surface : look_among_points)(job, i);
}

float *transfer_attributes(PlushArena *arena, const TransferSource *source, PlushDomain domain, const Vec3 *places,
                           TransferOptions options, PlushPart *to)
{
    size_t count = plush_part_count(to, domain), width = source->mesh.triangle_count ? 3 : options.samples;
    Lookup job = {source,
                  domain,
                  places,
                  options.radius,
                  width,
                  PLUSH_NEW(arena, int32_t, count * width),
                  PLUSH_NEW(arena, float, count *width),
                  PLUSH_NEW_RAW(arena, float, count)};
    plush_parallel(count, PLACES_PER_CHUNK, look_up, &job);
    int32_t *starts = PLUSH_NEW(arena, int32_t, count + 1), used = 0;
    for (size_t i = 0; i < count; starts[++i] = used)
        for (size_t k = i * width; k < (i + 1) * width; k++)
            if (job.weights[k] > 0) {
                job.sources[used] = job.sources[k];
                job.weights[used++] = job.weights[k];
            }
    part_blend_attributes(arena, to, &source->part, domain, starts, job.sources, job.weights);
    return job.distances;
}

float transfer_distance(const TransferSource *source, Vec3 place, float radius)
{
    if (source->mesh.triangle_count) {
        SurfaceHit hit = bvh_closest(source->tree, place, radius);
        return hit.triangle < 0 ? INFINITY : hit.distance;
    }
    Neighbour nearest = nearest_point(source->tree, place, radius, NULL);
    return nearest.index < 0 ? INFINITY : nearest.distance;
}
