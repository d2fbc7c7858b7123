#include "sim/hair/skin.h"

enum { GRAIN = 2048 };

// Each case works from the largest component, so that none loses precision.
static Quat quat_of_axes(Vec3 x, Vec3 y, Vec3 z)
{
    if (x.x + y.y + z.z > 0)
        return quat_unit((Quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z});
    if (x.x > y.y && x.x > z.z)
        return quat_unit((Quat){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y});
    if (y.y > z.z)
        return quat_unit((Quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z});
    return quat_unit((Quat){z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x});
}

// Orthogonal Procrustes in the tangent plane: the frame that best lays the fan over the point's neighbours.
static Quat point_frame(const Skin *skin, const Vec3 *points, size_t point)
{
    Vec3 along = {0}, across = {0};
    for (int32_t i = skin->neighbours.starts[point]; i < skin->neighbours.starts[point + 1]; i++) {
        Vec3 edge = vec3_sub(points[skin->neighbours.items[i]], points[point]);
        along = vec3_add_scaled(along, edge, skin->fan[i].x);
        across = vec3_add_scaled(across, edge, skin->fan[i].y);
    }
    Vec3 z = vec3_unit(vec3_cross(along, across)), x = vec3_unit(vec3_add(along, vec3_cross(across, z)));
    return quat_of_axes(x, vec3_cross(z, x), z);
}

Skin skin_create(PlushArena *arena, const TriMesh *rest)
{
    PlushArena *scratch = plush_arena_create(arena);
    Edges edges = trimesh_edges(scratch, rest);
    Adjacency neighbours = edges_neighbours(arena, &edges, rest->point_count);
    Vec2 *fan = PLUSH_NEW_RAW(arena, Vec2, (size_t)neighbours.starts[rest->point_count]);
    Quat *unturns = PLUSH_NEW_RAW(arena, Quat, rest->point_count);
    Skin skin = {*rest, bvh_of_triangles(arena, rest), neighbours, fan, unturns};

    const Vec3 *normals = trimesh_point_normals(scratch, rest);
    for (size_t point = 0; point < rest->point_count; point++) {
        Vec3 x = vec3_perpendicular(normals[point]), y = vec3_cross(normals[point], x);
        for (int32_t i = neighbours.starts[point]; i < neighbours.starts[point + 1]; i++) {
            Vec3 way = vec3_unit(vec3_sub(rest->points[neighbours.items[i]], rest->points[point]));
            fan[i] = (Vec2){vec3_dot(way, x), vec3_dot(way, y)};
        }
        unturns[point] = quat_inverse(point_frame(&skin, rest->points, point));
    }
    plush_arena_destroy(scratch);
    return skin;
}

typedef struct {
    const Skin *skin;
    TriMesh mesh;
    Quat *turns;
    PosedTriangle *triangles;
} Posing;

static void turn_points(void *context, PlushChunk chunk)
{
    const Posing *job = context;
    for (size_t point = chunk.begin; point < chunk.end; point++)
        job->turns[point] = quat_mul(point_frame(job->skin, job->mesh.points, point), job->skin->unturns[point]);
}

static void pose_triangles(void *context, PlushChunk chunk)
{
    const Posing *job = context;
    for (size_t triangle = chunk.begin; triangle < chunk.end; triangle++) {
        PosedTriangle *posed = &job->triangles[triangle];
        const int32_t *at = job->mesh.triangles[triangle].at;
        Quat first = job->turns[at[0]];
        for (int corner = 0; corner < 3; corner++) {
            Vec3 place = job->mesh.points[at[corner]];
            Quat q = job->turns[at[corner]];
            float sign = copysignf(1, q.x * first.x + q.y * first.y + q.z * first.z + q.w * first.w);
            posed->corners[corner] =
                (PosedCorner){{place.x, place.y, place.z}, {q.x * sign, q.y * sign, q.z * sign, q.w * sign}};
        }
        Vec3 normal = trimesh_normal(&job->mesh, triangle);
        posed->plane = (Vec4){normal.x, normal.y, normal.z, vec3_dot(normal, job->mesh.points[at[0]])};
    }
}

SkinPose skin_pose(PlushArena *arena, const Skin *skin, const Vec3 *points)
{
    Posing job = {skin, skin->rest, PLUSH_NEW_RAW(arena, Quat, skin->rest.point_count),
                  PLUSH_NEW_RAW(arena, PosedTriangle, skin->rest.triangle_count)};
    job.mesh.points = points;
    plush_parallel(job.mesh.point_count, GRAIN, turn_points, &job);
    plush_parallel(job.mesh.triangle_count, GRAIN, pose_triangles, &job);
    return (SkinPose){job.mesh, job.triangles};
}

Quat root_turn(const SkinPose *pose, Root root)
{
    const PosedCorner *corners = pose->triangles[root.triangle].corners;
    const Quat q[3] = {corners[0].turn, corners[1].turn, corners[2].turn};
    Vec3 w = root_weights(root);
    return quat_unit((Quat){vec3_dot(w, (Vec3){q[0].x, q[1].x, q[2].x}), vec3_dot(w, (Vec3){q[0].y, q[1].y, q[2].y}),
                            vec3_dot(w, (Vec3){q[0].z, q[1].z, q[2].z}), vec3_dot(w, (Vec3){q[0].w, q[1].w, q[2].w})});
}
