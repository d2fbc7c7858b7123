// Points that ride on a surface: bound to a triangle in one pose, and carried to any other.
#pragma once

#include "geo/bvh/bvh.h"

typedef struct {
    int32_t triangle; // -1 if no triangle was in reach.
    Vec3 weights;     // Barycentric.
    Vec3 offset;      // From that place to the point, in the surface's axes; if unbound, the point itself.
} Anchor;

// With `normals`, one a point, the axes turn smoothly from triangle to triangle; with NULL they are each triangle's
// own. Bind and carry in the same way.

// Binds a point to a place that the caller has chosen.
Anchor anchor_at(const TriMesh *rest, const Vec3 *normals, SurfaceHit place, Vec3 point);
// Binds each point to the nearest place within `radius`, on all threads. `bvh` holds the triangles of `rest`.
Anchor *anchors_bind(PlushArena *arena, const TriMesh *rest, const Vec3 *normals, const Bvh *bvh, const Vec3 *points,
                     size_t count, float radius);

// Fills `points` and `frames`, either of which may be NULL, on all threads.
void anchors_carry(const TriMesh *pose, const Vec3 *normals, const Anchor *anchors, size_t count, Vec3 *points,
                   Mat3 *frames);
