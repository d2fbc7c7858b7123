#include "geo/contact/cuts.h"

#include "geo/closest.h"

static bool pierces(const Vec3 *points, Triangle sides, Triangle face)
{
    Vec3 a = points[face.at[0]], b = points[face.at[1]], c = points[face.at[2]];
    Vec3 normal = vec3_cross(vec3_sub(b, a), vec3_sub(c, a));
    float heights[3];
    for (int k = 0; k < 3; k++)
        heights[k] = triangle_has(face, sides.at[k]) ? 0 : vec3_dot(normal, vec3_sub(points[sides.at[k]], a));
    for (int k = 0, next = 2; k < 3; next = k++)
        if (((heights[k] < 0 && heights[next] > 0) || (heights[k] > 0 && heights[next] < 0)) &&
            segment_crosses_triangle(points[sides.at[k]], points[sides.at[next]], a, b, c, NULL, NULL))
            return true;
    return false;
}

bool triangles_cut(const Vec3 *points, Triangle first, Triangle second)
{
    return pierces(points, first, second) || pierces(points, second, first);
}

typedef struct {
    const TriMesh *mesh;
    const Vec3 *normals; // Zero on triangles that are of no interest.
} Search;

static bool pair_cuts(const void *context, int32_t first, int32_t second)
{
    const Search *search = context;
    float facing = vec3_dot(search->normals[first], search->normals[second]);
    if (facing == 0 && vec3_length2(search->normals[first]) + vec3_length2(search->normals[second]) == 0)
        return false;
    Triangle a = search->mesh->triangles[first], b = search->mesh->triangles[second];
    int shared = 0;
    for (int k = 0; k < 3; k++)
        shared += (a.at[k] == b.at[0]) | (a.at[k] == b.at[1]) | (a.at[k] == b.at[2]);
    return shared < (facing > 0 ? 1 : 2) && triangles_cut(search->mesh->points, a, b);
}

PairList cuts_within(PlushArena *arena, const TriMesh *mesh, const Bvh *bvh, const bool *suspects)
{
    Vec3 *normals = PLUSH_NEW(arena, Vec3, mesh->triangle_count);
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const int32_t *at = mesh->triangles[t].at;
        if (!suspects || suspects[at[0]] || suspects[at[1]] || suspects[at[2]])
            normals[t] = trimesh_normal(mesh, t);
    }
    return bvh_self_pairs(arena, bvh, 0, &(PairFilter){pair_cuts, &(Search){mesh, normals}});
}
