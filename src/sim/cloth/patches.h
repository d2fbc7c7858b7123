// The cloth cut into small connected patches: the units in which it is searched for contact with itself.
#pragma once

#include "geo/adjacency.h"
#include "geo/bvh/bvh.h"

// The points, edges or triangles, sorted by the one patch that owns each.
typedef struct {
    size_t count;
    const int32_t *starts; // For each patch.
    const int32_t *ids;    // In the mesh.
    const int32_t *at[3];  // The points of each; readable for a block past the end.
} PatchItems;

typedef enum { ITEM_POINT, ITEM_EDGE, ITEM_TRIANGLE, ITEM_KINDS } ItemKind;

typedef struct {
    size_t count;
    PatchItems items[ITEM_KINDS];
    Adjacency near; // For each patch, the others that touch it or one of its neighbours.
} Patches;

Patches patches_build(PlushArena *arena, const TriMesh *mesh, const Edges *edges);
