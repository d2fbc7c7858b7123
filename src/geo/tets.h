// A solid as tetrahedra: their measures, their outer surface and gradients over them.
#pragma once

#include "geo/adjacency.h"

typedef struct {
    int32_t at[4];
} Tet;

// A view: it owns nothing. To pose one, copy it and replace `points`.
typedef struct {
    size_t point_count, tet_count;
    const Vec3 *points;
    const Tet *tets;
} TetMesh;

static inline TetMesh tets_of_part(const PlushPart *part)
{
    return (TetMesh){part->point_count, part->face_count, part->points, (const Tet *)part->corners};
}

// All parts, which must be tets, as one mesh about `origin`.
TetMesh tets_of_value(PlushArena *arena, const PlushValue *value, Vec3d origin);
PlushPart tets_to_part(PlushArena *arena, const TetMesh *mesh, const char *name, Vec3d origin);

// From the first corner to the other three.
static inline Mat3 tet_edges(const Vec3 *points, Tet tet)
{
    Vec3 a = points[tet.at[0]];
    return (Mat3){vec3_sub(points[tet.at[1]], a), vec3_sub(points[tet.at[2]], a), vec3_sub(points[tet.at[3]], a)};
}

// Positive if the first three corners run counter-clockwise seen from the fourth, as in USD.
static inline float tet_volume(const Vec3 *points, Tet tet)
{
    Mat3 edges = tet_edges(points, tet);
    return vec3_dot(vec3_cross(edges.x, edges.y), edges.z) / 6;
}

// Volume against the cube of the root mean square edge: 1 if regular, 0 if flat, negative if inside out.
float tet_quality(const Vec3 *points, Tet tet);
// The gradient of each corner's barycentric weight. All are zero if the tet is flat.
void tet_gradients(const Vec3 *points, Tet tet, Vec3 gradients[4]);
// The barycentric weights of a place, which may lie outside.
void tet_weights(const Vec3 *points, Tet tet, Vec3 place, float weights[4]);

// Metres; 0 if there are no tets.
float tets_mean_edge(const TetMesh *mesh);
// For each point, the others that share a tet with it, rising.
Adjacency tets_neighbours(PlushArena *arena, const TetMesh *mesh);
// The sides that only one tet has; `faces` gives that tet. They face out or, if `points` is NULL, as their tets are
// wound.
TriMesh tets_surface(PlushArena *arena, const TetMesh *mesh);
// Flags the points that the surface uses.
uint8_t *tets_surface_points(PlushArena *arena, const TriMesh *surface);
// The gradient of a number on the points: at each, the mean over its tets by volume.
Vec3 *tets_gradient(PlushArena *arena, const TetMesh *mesh, const float *values);
