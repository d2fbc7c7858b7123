// Cloth against colliders. On each substep every point finds the nearest surface, and any other that faces it, and
// takes them as moving planes. Nothing is assumed of a collider's topology, and nothing is kept between frames.
#pragma once

#include "sim/cloth/insides.h"
#include "sim/cloth/solver.h"

// A block of triangles that lie together, over the whole frame.
typedef struct {
    Vec3Block corners[3], travels[3];
    bool solid[BLOCK]; // Whether what lies behind it is inside.
    float yield[BLOCK];
    Inside *inside[BLOCK]; // NULL unless it is of a rigid solid.
    Box before, after;
    Vec3 travel;  // The middle of its corners' travels,
    float spread; // and how far they stray from that.
} Shard;

// The same triangles at the start of a substep, each in axes of its own, where its corners are (0, 0), (length, 0) and
// the apex.
typedef struct {
    Vec3Block origin, along, across, normal;
    float length[BLOCK], apex_x[BLOCK], apex_y[BLOCK];
    float inverse_left[BLOCK], inverse_right[BLOCK]; // Of the squared lengths of the sides that meet at the apex.
    Box box;
} Facets;

typedef struct {
    Solver *solver;
    size_t count;
    Shard *shards;
    Facets *facets;
    Box *swept; // Over the substep.
    Bvh *tree;
    Inside *insides; // For each of the frame's colliders.
    float travel;    // The furthest that anything near the cloth moves in the frame.
} Colliders;

// Gathers the triangles that the cloth may reach in this frame.
Colliders colliders_prepare(Solver *solver);
// Sets the solver's planes for its substep.
void colliders_find(Colliders *colliders);

// The inner loops.

// A triangle is BLOCK * shard + lane; -1 is none.
typedef struct {
    int32_t nearest, facing;
} Touches;

// What a point was measured against: one for each shard in reach.
typedef struct {
    float distance2[BLOCK], height[BLOCK];
    int32_t shard;
} Measures;

SIMD_DECLARE(void, cloth_pose_facets, (const Shard *shard, float progress, Facets *facets));
// The points of a block that come within their `reaches` of the shard during a substep, as bits.
SIMD_DECLARE(unsigned, cloth_near_shard,
             (const Colliders *colliders, size_t shard, size_t block, const float *reaches));
// Fills in `measures`, whose shards are set. A facing triangle may have the point up to `overlap` behind it.
SIMD_DECLARE(Touches, cloth_touches,
             (const Colliders *colliders, Vec3 point, float overlap, Measures *measures, size_t count));
