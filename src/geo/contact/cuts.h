// Where a mesh runs through itself.
#pragma once

#include "geo/bvh/bvh.h"

// Whether a side of either passes through the other. Touching at points that they share does not count.
bool triangles_cut(const Vec3 *points, Triangle first, Triangle second);
// Such pairs, on all threads, but for neighbours that face the same way. `bvh` holds the mesh's triangles in this pose.
// Unless `suspects` is NULL, one of the two must have a point that it flags.
PairList cuts_within(PlushArena *arena, const TriMesh *mesh, const Bvh *bvh, const bool *suspects);
