// Moving points out of a solid, to a given distance from its surface.
#pragma once

#include "geo/adjacency.h"
#include "geo/bvh/bvh.h"

typedef struct {
    const TriMesh *mesh; // Facing outwards. It may have holes, and run through itself.
    const Vec3 *normals;
    const Bvh *bvh;
    const Winding *winding;
} Solid;

// `bvh` holds the mesh's triangles in this pose.
Solid solid_of(PlushArena *arena, const TriMesh *mesh, const Bvh *bvh);

typedef struct {
    float distance; // Metres.
    float softness; // Metres beyond that over which pushed points are spread, so that layers keep their order.
    int spread;     // Rings of neighbours that a pushed point takes along.
    const Adjacency *neighbours; // Needed only for `spread` and `stretch_error`.
    float limit;                 // Metres: the furthest that a point moves, or 0 for any distance.
    float stretch_error; // About the most that an edge grows or shrinks, as a share of its length; 0 for any amount.
} PushOptions;

// Moves points in place, on all threads. One that has no way out, where the solid runs through itself, stays inside.
void push_out(PlushArena *arena, const Solid *solid, PushOptions options, Vec3 *points, size_t count);
// Undoes the moves, from the mesh's points to `points`, of triangles that would cross others.
void push_take_back(PlushArena *arena, const TriMesh *before, Vec3 *points);
