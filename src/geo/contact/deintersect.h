// Moving a surface out of itself, one pose at a time, so that a gap is left wherever two stretches of it meet.
#pragma once

#include "geo/trimesh.h"

// What is learnt once from the rest pose. Any number of threads may share it.
typedef struct DeintersectRest DeintersectRest;

// Keeps pointers into `rest`, whose triangles face outwards. It may hold several pieces, and may intersect itself.
// `size` is about the height of the body, in metres.
const DeintersectRest *deintersect_prepare(PlushArena *arena, const TriMesh *rest, float size);

typedef struct {
    float gap;      // Metres. Places on one piece that are nearer than this at rest get a smaller one.
    float falloff;  // Metres over which a push fades to about a third.
    int iterations; // Rounds of finding contacts and relaxing. Up to twice as many again follow while faces cross.
    const float *freedom; // For each point, from 0 (it stays, and what it touches gives way) to 1. NULL is all 1.
} DeintersectOptions;

// Moves `points`, a pose of the rest mesh, in place. Returns how many pairs of triangles still cross.
size_t deintersect(PlushArena *arena, const DeintersectRest *rest, DeintersectOptions options, Vec3 *points);
