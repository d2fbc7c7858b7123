// Sheets of quads, from which the primitives are made.
#pragma once

#include "plush/value.h"

// The most points in a primitive: 1.2 GB of them, and 2 GB of faces.
#define PRIMITIVE_MOST_POINTS 100000000

typedef struct {
    int rows, columns; // Of points, row by row. Faces look along (next row) x (next column).
    bool closed;       // The last column joins the first.
    bool poles;        // One more point before the first row and one after the last, each with a fan of triangles.
    bool caps;         // A polygon closes each end.
    bool st;           // Corners get texture coordinates from 0 to 1.
} Lattice;

// Makes `part` a mesh, and returns its points to be filled; NULL if there would be too many.
PlushVec3 *lattice_create(PlushArena *arena, PlushPart *part, Lattice lattice, PlushError *error);
