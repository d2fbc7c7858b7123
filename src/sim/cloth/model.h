// The inside of a ClothModel. Points go by the solver's own numbers: see zones.h.
#pragma once

#include "sim/cloth/cloth.h"
#include "sim/cloth/patches.h"
#include "sim/cloth/zones.h"

// A thread of the weave, one unit long at rest, is now weights[0] * (x1 - x0) + weights[1] * (x2 - x0).
typedef struct {
    int32_t at[3][BLOCK];
    float weft[2][BLOCK], warp[2][BLOCK];
    float area[BLOCK]; // 0 in an empty lane.
} FaceBatch;

// Two triangles on the edge x0-x1, with x2 and x3 opposite. The sum of weights[k] * (x[k + 1] - x0) is zero while they
// lie flat, and otherwise points into the fold and is about its angle long (Bergou et al., quadratic bending).
typedef struct {
    int32_t at[4][BLOCK];
    float weights[3][BLOCK];
    float rest[BLOCK];  // That sum's signed length at rest.
    float shape[BLOCK]; // The edge's length squared over both triangles' area; 0 in an empty lane.
} HingeBatch;

struct ClothModel {
    Zones zones;
    const int32_t *order; // The caller's number for each point.
    TriMesh mesh;         // At rest, without repeated or collapsed triangles.
    Edges edges;
    Adjacency neighbours, point_triangles;
    const int32_t *pieces; // For each point, its connected piece.
    size_t piece_count;
    const float *areas; // Each point's share of the cloth.
    float size;         // Metres.
    float spacing;      // Between neighbouring points.

    const FaceBatch *faces;
    const HingeBatch *hinges;
    const int32_t *face_starts, *hinge_starts; // For each zone.
    size_t face_batches, hinge_batches;
    bool curved; // Whether any hinge is bent at rest.

    Patches patches;
};
