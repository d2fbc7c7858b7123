// Making new poses of a mesh by turning each point's edges and fitting the points to them, so that limbs keep their
// length and girth where blending positions would shrink them.
#pragma once

#include "geo/adjacency.h"

// The rotation about the centres that takes one set of points nearest to another.
typedef struct {
    Vec3 from, to; // The centres.
    Quat turn;
} RigidFit;

RigidFit rigid_fit(const Vec3 *from, const Vec3 *to, size_t count);

// Fills `points` with the pose that lies `share` of the way from `rest` to `pose`: at 0 and 1, they themselves.
// No stretch of the surface turns by more than half a turn against the whole.
void repose_between(PlushArena *arena, const TriMesh *rest, const Vec3 *pose, float share, Vec3 *points);

// The most that any point differs between two poses.
float farthest_apart(const Vec3 *first, const Vec3 *second, size_t count);
