// The inside of a ClothModel. Points go by the solver's own numbers: see zones.h.
#pragma once

#include "sim/cloth/cloth.h"
#include "sim/cloth/patches.h"
#include "sim/cloth/zones.h"

// A thread of the weave, one unit long at rest, is now weights[0] * (x1 - x0) + weights[1] * (x2 - x0).
typedef struct {
    int32_t at[3][BLOCK];
    float weft[2][BLOCK], warp[2][BLOCK];
    float area[BLOCK];        // 0 in an empty lane.
    _Alignas(64) int32_t run; // See Batches.
} FaceBatch;

// A triangle, and the far corners of the three beside it. Side k runs from corner k to the next. With its two ends as
// a and b, the triangle's third corner as c and the far corner as d, its fold is weights[k] . (b - a, c - a, d - a):
// zero while flat, else pointing into the crease and about its angle long (Bergou et al., quadratic bending).
//
// Together the three folds give the triangle's curvature (Grinspun et al., discrete shape operators). Unlike separate
// hinges, that bends alike in every direction whatever the shape of the triangles.
typedef struct {
    int32_t at[6][BLOCK]; // A side with no neighbour has no weights, and the third corner as its far one.
    float weights[3][3][BLOCK];
    float rest[3][BLOCK];   // The signed length of each fold at rest.
    float energy[6][BLOCK]; // The area times the squared curvature, as a symmetric matrix over the folds.
} BendBatch;

// Where a symmetric 3 x 3 matrix keeps its entries.
static const int SYMMETRIC[3][3] = {{0, 3, 5}, {3, 1, 4}, {5, 4, 2}};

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
    const BendBatch *bends;
    const int32_t *face_starts, *bend_starts; // For each zone.
    size_t face_batches, bend_batches;
    bool curved; // Whether any fold is bent at rest.

    Patches patches;
};

// A triangle at rest, in the axes of its weave.
typedef struct {
    Vec2 at[3];
    bool from_panel;
} Flat;

static inline float flat_area(const Flat *flat)
{
    return fabsf(vec2_cross(vec2_sub(flat->at[1], flat->at[0]), vec2_sub(flat->at[2], flat->at[0]))) / 2;
}

// Sets the model's bends, from its mesh and one flat for each triangle.
void model_build_bends(PlushArena *arena, ClothModel *model, const Flat *flats);
