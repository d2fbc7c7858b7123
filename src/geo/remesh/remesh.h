// New, even triangles over an old mesh. Borders, seams, creases and their corners stay where they are, and what was
// sewn stays sewn.
#pragma once

#include "geo/bvh/bvh.h"

enum { REMESH_MAX_TRIANGLES = 4000000 };

typedef struct {
    float edge;         // Metres. 0 picks a length that gives at least as many points as the mesh uses.
    float crease;       // Radians between faces above which an edge is kept. Not used on flat panels.
    const Vec2 *st;     // NULL, or three for each triangle. Where they jump, there is a seam.
    bool flat;          // `st` are flat panels in metres, and triangles are made even there rather than in space.
    const bool *pinned; // NULL, or one for each point. The outlines and ends of pinned areas keep their points.
} RemeshOptions;

typedef struct {
    size_t point_count, triangle_count;
    const Triangle *triangles;
    const SurfaceHit *points;  // Where each point lies on the old mesh: `triangle` and `weights`.
    const SurfaceHit *corners; // The same for the three corners of each triangle, on their own side of a seam.
    const int32_t *centres;    // For each triangle, the old one under its centre.
} Remeshed;

// Faces that repeat another, or use a point twice, are dropped. Fails if the result would be too large.
bool remesh(PlushArena *arena, const TriMesh *mesh, RemeshOptions options, Remeshed *result, PlushError *error);
