#include "geo/deform/anchor.h"

enum { ANCHORS_PER_CHUNK = 1024 };

// A rotation whose z is the surface's normal and whose x follows the triangle's first edge. With `normals`, one a
// point, z is interpolated and so turns smoothly from triangle to triangle; with NULL it is the triangle's own.
// An unbound anchor has the identity.
static Mat3 anchor_frame(const TriMesh *mesh, const Vec3 *normals, const Anchor *anchor)
{
    if (anchor->triangle < 0)
        return MAT3_IDENTITY;
    const int32_t *at = mesh->triangles[anchor->triangle].at;
    Vec3 z = normals ? vec3_unit(trimesh_blend(mesh, normals, anchor->triangle, anchor->weights)) : (Vec3){0};
    if (vec3_length2(z) == 0)
        z = trimesh_normal(mesh, anchor->triangle);
    if (vec3_length2(z) == 0)
        return MAT3_IDENTITY;
    Vec3 y = vec3_unit(vec3_cross(z, vec3_sub(mesh->points[at[1]], mesh->points[at[0]])));
    if (vec3_length2(y) == 0)
        y = vec3_perpendicular(z);
    return (Mat3){vec3_cross(y, z), y, z};
}

static Vec3 anchor_foot(const TriMesh *mesh, const Anchor *anchor)
{
    return anchor->triangle < 0 ? (Vec3){0} : trimesh_blend(mesh, mesh->points, anchor->triangle, anchor->weights);
}

Anchor anchor_at(const TriMesh *rest, const Vec3 *normals, SurfaceHit place, Vec3 point)
{
    Anchor anchor = {place.triangle, place.weights};
    anchor.offset = mat3_unapply(anchor_frame(rest, normals, &anchor), vec3_sub(point, anchor_foot(rest, &anchor)));
    return anchor;
}

typedef struct {
    const TriMesh *rest;
    const Vec3 *normals, *points;
    const Bvh *bvh;
    float radius;
    Anchor *anchors;
} BindJob;

static void bind_chunk(void *context, PlushChunk chunk)
{
    const BindJob *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        job->anchors[i] =
            anchor_at(job->rest, job->normals, bvh_closest(job->bvh, job->points[i], job->radius), job->points[i]);
}

Anchor *anchors_bind(PlushArena *arena, const TriMesh *rest, const Vec3 *normals, const Bvh *bvh, const Vec3 *points,
                     size_t count, float radius)
{
    BindJob job = {rest, normals, points, bvh, radius, PLUSH_NEW_RAW(arena, Anchor, count)};
    plush_parallel(count, ANCHORS_PER_CHUNK, bind_chunk, &job);
    return job.anchors;
}

typedef struct {
    const TriMesh *pose;
    const Vec3 *normals;
    const Anchor *anchors;
    Vec3 *points;
    Mat3 *frames;
} CarryJob;

static void carry_chunk(void *context, PlushChunk chunk)
{
    const CarryJob *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        const Anchor *anchor = &job->anchors[i];
        Mat3 frame = anchor_frame(job->pose, job->normals, anchor);
        if (job->points)
            job->points[i] = vec3_add(anchor_foot(job->pose, anchor), mat3_apply(frame, anchor->offset));
        if (job->frames)
            job->frames[i] = frame;
    }
}

void anchors_carry(const TriMesh *pose, const Vec3 *normals, const Anchor *anchors, size_t count, Vec3 *points,
                   Mat3 *frames)
{
    plush_parallel(count, ANCHORS_PER_CHUNK, carry_chunk, &(CarryJob){pose, normals, anchors, points, frames});
}
