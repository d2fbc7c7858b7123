// What touches what in a mesh. All of it takes linear time and depends on topology alone.
#pragma once

#include "geo/trimesh.h"

// A list for each of `count` elements: those of element i are items[starts[i]] up to items[starts[i + 1]].
typedef struct {
    size_t count;
    const int32_t *starts, *items;
} Adjacency;

static inline int32_t adjacency_count(const Adjacency *lists, size_t element)
{
    return lists->starts[element + 1] - lists->starts[element];
}

static inline bool adjacency_has(const Adjacency *lists, size_t element, int32_t item)
{
    for (int32_t k = lists->starts[element]; k < lists->starts[element + 1]; k++)
        if (lists->items[k] == item)
            return true;
    return false;
}

typedef struct {
    int32_t points[2]; // In the direction in which faces[0] runs along it.
    int32_t faces[2];  // The first two that use it; faces[1] is -1 on a border.
    int32_t uses;      // 1 on a border, 2 inside a manifold.
    int32_t balance;   // Uses from points[0] to points[1], less those the other way: 0 where a surface is closed.
} Edge;

// Unique edges, in order of their lower point.
typedef struct {
    size_t count;
    const Edge *items;
    const int32_t *of_corner; // The edge from each corner to the next. A triangle's corners are 3 * triangle + k.
} Edges;

// Here the faces of an edge are triangles.
Edges trimesh_edges(PlushArena *arena, const TriMesh *mesh);
// The sides of a mesh part's polygons, with no diagonals.
Edges mesh_edges(PlushArena *arena, const PlushPart *part);

// The point of a triangle that is not on the edge.
static inline int32_t triangle_opposite(Triangle triangle, const Edge *edge)
{
    return triangle.at[0] ^ triangle.at[1] ^ triangle.at[2] ^ edge->points[0] ^ edge->points[1];
}

// For each key below `key_count`, the indices at which it appears in `keys`, rising. Negative keys are left out.
Adjacency adjacency_invert(PlushArena *arena, const int32_t *keys, size_t count, size_t key_count);
// For each point, the points that an edge joins it to.
Adjacency edges_neighbours(PlushArena *arena, const Edges *edges, size_t point_count);
// For each point, its triangles.
Adjacency trimesh_point_triangles(PlushArena *arena, const TriMesh *mesh);
// For each point of any part, its faces, curve or tets.
Adjacency part_point_faces(PlushArena *arena, const PlushPart *part);
// For each point of any part, its neighbours along polygon sides, curves or tet edges.
Adjacency part_neighbours(PlushArena *arena, const PlushPart *part);
// The face of each corner or, for curves, of each point.
const int32_t *corner_faces(PlushArena *arena, const PlushPart *part);
// Flags the points on a mesh's open edges, or at the ends of curves.
const uint8_t *part_border_points(PlushArena *arena, const PlushPart *part);

// Disjoint sets. A set goes by its lowest member.
int32_t *sets_create(PlushArena *arena, size_t count);
int32_t sets_find(int32_t *sets, int32_t member);
void sets_join(int32_t *sets, int32_t a, int32_t b);
// Replaces each entry by the number of its set, counted in order of first member, and returns how many there are.
size_t sets_number(int32_t *sets, size_t count);

// The number of each point's connected piece.
int32_t *trimesh_components(PlushArena *arena, const TriMesh *mesh, size_t *component_count);
