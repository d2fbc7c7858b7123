// Points that ride in tets. They follow a blend of the tet's own deformation and those of its corners (Phong
// deformation), so coarse tets leave no facets. Any affine motion is exact.
#pragma once

#include "geo/tets.h"

typedef struct {
    Tet tet;
    float weights[4]; // Some are negative for a point outside.
} Seat;

typedef struct {
    TetMesh rest;
    size_t count;
    const Vec3 *points; // At rest.
    const Seat *seats;
    Adjacency neighbours;
    const Vec3 *slopes; // For each neighbour, what its offset adds to the point's deformation gradient.
} Embedding;

// The mesh must have a tet. The embedding points into both arguments.
Embedding embedding_bind(PlushArena *arena, const TetMesh *rest, const Vec3 *points, size_t count);
// The points when the mesh's are `posed`.
Vec3 *embedding_carry(PlushArena *arena, const Embedding *embedding, const Vec3 *posed);
