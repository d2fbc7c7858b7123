// Points that ride on a surface: bound to a triangle in one pose, and carried to any other.
#pragma once

#include "geo/bvh/bvh.h"

typedef struct {
    int32_t triangle; // -1 if no triangle was in reach.
    Vec3 weights;     // Barycentric.
    Vec3 offset;      // From that place to the point, in the axes of anchor_frame; if unbound, the point itself.
} Anchor;

// A rotation whose z is the surface's normal and whose x follows the triangle's first edge. With `normals`, one a
// point, z is interpolated and so turns smoothly from triangle to triangle; with NULL it is the triangle's own. Bind
// and carry in the same way. An unbound anchor has the identity.
Mat3 anchor_frame(const TriMesh *mesh, const Vec3 *normals, const Anchor *anchor);

// Binds a point to a place that the caller has chosen.
Anchor anchor_at(const TriMesh *rest, const Vec3 *normals, SurfaceHit place, Vec3 point);
// Binds each point to the nearest place within `radius`, on all threads. `bvh` holds the triangles of `rest`.
Anchor *anchors_bind(PlushArena *arena, const TriMesh *rest, const Vec3 *normals, const Bvh *bvh, const Vec3 *points,
                     size_t count, float radius);

Vec3 anchor_point(const TriMesh *pose, const Vec3 *normals, const Anchor *anchor);
// Fills `points` and `frames`, either of which may be NULL, on all threads.
void anchors_carry(const TriMesh *pose, const Vec3 *normals, const Anchor *anchors, size_t count, Vec3 *points,
                   Mat3 *frames);
