// A mesh as triangles: the form that searches and solvers work on.
#pragma once

#include "base/vec.h"
#include "plush/value.h"

typedef struct {
    int32_t at[3];
} Triangle;

static inline bool triangle_has(Triangle triangle, int32_t point)
{
    return triangle.at[0] == point || triangle.at[1] == point || triangle.at[2] == point;
}

// With `point` in the place of `old`.
static inline Triangle triangle_with(Triangle triangle, int32_t old, int32_t point)
{
    for (int k = 0; k < 3; k++)
        triangle.at[k] = triangle.at[k] == old ? point : triangle.at[k];
    return triangle;
}

// A view: it owns nothing. To pose one, copy it and replace `points`. Only the first four fields are needed by the
// functions that take one, so it can be filled by hand.
typedef struct {
    size_t point_count, triangle_count;
    const Vec3 *points;
    const Triangle *triangles;

    Vec3d origin;
    const int32_t *faces;    // For each triangle, its face in its own part.
    const Triangle *corners; // For each triangle, its corners in its own part.
    size_t part_count;
    const size_t *point_starts, *triangle_starts; // Where each part begins: part_count + 1 offsets.
} TriMesh;

// A face of n corners gives n - 2 consecutive triangles. Quads and convex faces are fans from the first corner, so
// they do not change with the pose; other faces are cut by ear clipping. A part that is not a mesh gives points alone.
TriMesh trimesh_of_part(PlushArena *arena, const PlushPart *part);
// All parts as one, about `origin`.
TriMesh trimesh_of_value(PlushArena *arena, const PlushValue *value, Vec3d origin);
// The points alone of trimesh_of_value: another pose of the same mesh.
const Vec3 *value_points_about(PlushArena *arena, const PlushValue *value, Vec3d origin);
size_t value_point_count(const PlushValue *value);
// The origin of the first part; zero if there is none.
Vec3d value_origin(const PlushValue *value);
// Which part a triangle came from.
size_t trimesh_part_of(const TriMesh *mesh, int32_t triangle);
// A mesh part with these triangles as its faces, about the mesh's origin.
PlushPart trimesh_to_part(PlushArena *arena, const TriMesh *mesh, const char *name);

// Square to the triangle, and twice its area long.
static inline Vec3 trimesh_cross(const TriMesh *mesh, size_t triangle)
{
    const int32_t *at = mesh->triangles[triangle].at;
    Vec3 a = mesh->points[at[0]];
    return vec3_cross(vec3_sub(mesh->points[at[1]], a), vec3_sub(mesh->points[at[2]], a));
}

static inline Vec3 trimesh_normal(const TriMesh *mesh, size_t triangle)
{
    return vec3_unit(trimesh_cross(mesh, triangle));
}

// Interpolates one vector a point, such as the points themselves, at barycentric `weights`.
static inline Vec3 trimesh_blend(const TriMesh *mesh, const Vec3 *values, size_t triangle, Vec3 weights)
{
    const int32_t *at = mesh->triangles[triangle].at;
    return vec3_blend(values[at[0]], values[at[1]], values[at[2]], weights);
}

static inline Box trimesh_box(const TriMesh *mesh, size_t triangle)
{
    const int32_t *at = mesh->triangles[triangle].at;
    Vec3 a = mesh->points[at[0]];
    return box_add(box_add((Box){a, a}, mesh->points[at[1]]), mesh->points[at[2]]);
}

// Unit normals, weighted by area; zero at a point with no triangle.
Vec3 *trimesh_point_normals(PlushArena *arena, const TriMesh *mesh);
double trimesh_area(const TriMesh *mesh);
// What a closed mesh encloses; negative if it is inside out.
double trimesh_volume(const TriMesh *mesh);
