// Triangulating flat outlines, which may be concave and have holes.
#pragma once

#include "geo/cut/polyhedron.h"
#include "geo/trimesh.h"

// Loop i runs through corners[starts[i]] up to corners[starts[i + 1]]: counter-clockwise about `normal`, or clockwise
// if it is a hole.
typedef struct {
    const Vec3d *points;
    const int32_t *starts, *corners;
    size_t loop_count;
    Vec3d normal;
    double tolerance; // A point this near to a line lies on it.
} Outline;

typedef LIST(Triangle) TriangleList;

// Whether it is one loop with no dent.
bool outline_is_convex(const Outline *outline);
// Appends triangles whose border is exactly the loops, even if those cross. They overlap only if the loops do.
void outline_triangulate(PlushArena *arena, const Outline *outline, TriangleList *triangles);
