// Evening out the triangles of a surface whose border is given: split, collapse, flip and relax (Botsch and Kobbelt
// 2004). It is the core of geo/remesh/remesh.h.
#pragma once

#include "geo/bvh/bvh.h"

typedef enum {
    KNOT_FREE,
    KNOT_FIXED,
    KNOT_SPARE, // On the border, but to be merged into its neighbour there as soon as that folds nothing over.
} KnotRole;

// A point of the changing mesh.
typedef struct {
    SurfaceHit place; // On the source.
    KnotRole role;
    int32_t label; // The caller's own; -1 on new points.
    Vec3 normal;   // Of the source, at the place. The caller need not set it.
} Knot;

// A manifold with consistent winding, none of whose border points are free. Knots that no triangle uses stay listed.
typedef struct {
    LIST(Knot) knots;
    LIST(Triangle) triangles;
    const int32_t *centres; // Set at the end: for each triangle, the source's under its centre.
} Net;

// Makes the net's edges about `edge` long. Points stay on the connected piece of `source` on which they began.
void isotropic_remesh(PlushArena *arena, const TriMesh *source, float edge, Net *net);

// Cuts the triangle in two at `knot`, on the side that starts at corner `side`. The far half is appended.
void net_split_side(PlushArena *arena, Net *net, size_t triangle, int side, int32_t knot);
