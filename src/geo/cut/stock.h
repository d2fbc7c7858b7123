// A mesh made ready for cutting, and the way back from what is cut out of it to a mesh with its attributes.
#pragma once

#include "geo/bvh/bvh.h"
#include "geo/cut/shells.h"

#define INSIDE_GROUP "inside"
#define SOURCE_ATTRIBUTE "source"

typedef LIST(PlushPart) PartList;

typedef struct {
    PlushPart part; // With `st` and `N` on its corners, and a `source`.
    TriMesh mesh;   // The part's own triangles.
    TriMesh closed; // The same, in the same order, facing outwards and followed by any caps.
    Polyhedron solid;
    const Bvh *bvh; // Of `closed`.
    const Winding *winding;
    double grain; // The least distance that its coordinates can tell.
    bool is_flat; // It encloses nothing.
} Stock;

// One for each part, about the value's origin, on all threads.
Stock *stocks_of_value(PlushArena *arena, const PlushValue *value);

static inline size_t stock_open_edges(const Stock *stock)
{
    return stock->closed.triangle_count - stock->mesh.triangle_count;
}

// A shell that was cut from the stock, as a part with the stock's name. Cut faces are in the group `inside`, with
// flat normals, `st` in metres, and otherwise the attributes of the nearest surface.
PlushPart stock_piece(PlushArena *arena, PlushArena *scratch, const Stock *stock, const Polyhedron *shell);
