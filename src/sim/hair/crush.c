#include "sim/hair/crush.h"

enum { POINT_GRAIN = 1024, BLOCK_GRAIN = 256 };

static const float START_ABOVE = 2e-4F; // Metres.
static const float FULL_DEPTH = 0.25F;  // In mean hair lengths.

typedef struct {
    const Surroundings *around;
    const Vec3 *normals;
    const Winding *winding;
    float *burial;
} Sounding;

// A ray that leaves a buried point first meets the back of a face. So may one under an open sheet: the winding number
// tells them apart.
static void sound_points(void *context, PlushChunk chunk)
{
    const Sounding *job = context;
    for (size_t point = chunk.begin; point < chunk.end; point++) {
        Vec3 normal = job->normals[point];
        Vec3 above = vec3_add_scaled(job->around->pose.mesh.points[point], normal, START_ABOVE);
        SurfaceHit hit = bvh_ray(job->around->skin, above, normal, INFINITY, NULL);
        if (hit.triangle >= 0 &&
            vec3_dot(root_normal(&job->around->pose, (Root){.triangle = hit.triangle}), normal) > 0 &&
            winding_at(job->winding, above) > 0.5F)
            job->burial[point] = hit.distance;
    }
}

const float *skin_burial(PlushArena *arena, const Surroundings *around)
{
    const TriMesh *mesh = &around->pose.mesh;
    Sounding job = {around, trimesh_point_normals(arena, mesh), winding_build(arena, around->skin),
                    PLUSH_NEW(arena, float, mesh->point_count)};
    plush_parallel(mesh->point_count, POINT_GRAIN, sound_points, &job);
    return job.burial;
}

typedef struct {
    const Coat *coat;
    const SkinPose *pose;
    const float *burial;
    Vec3 *points;
} Crushing;

static void crush_blocks(void *context, PlushChunk chunk)
{
    const Crushing *job = context;
    for (size_t slot = chunk.begin * BLOCK; slot < chunk.end * BLOCK; slot++) {
        const int32_t *at = job->pose->mesh.triangles[job->coat->roots[slot / BLOCK].triangles[slot % BLOCK]].at;
        float depth = minf(job->burial[at[0]], minf(job->burial[at[1]], job->burial[at[2]]));
        if (depth > 0 && coat_uses(job->coat, slot))
            hair_flatten(job->coat, job->pose, coat_hair(job->coat, slot),
                         smoothstepf(0, FULL_DEPTH * job->coat->mean_length, depth), job->points);
    }
}

void coat_crush(const Coat *coat, const SkinPose *pose, const float *burial, Vec3 *points)
{
    if (coat->side > 0) // Hair on the back of its skin is inside it on purpose.
        plush_parallel(coat->block_count, BLOCK_GRAIN, crush_blocks, &(Crushing){coat, pose, burial, points});
}
