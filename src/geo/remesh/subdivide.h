// Subdivision of meshes and curves.
#pragma once

#include "plush/value.h"

typedef enum {
    SCHEME_CATMULL_CLARK,
    SCHEME_LOOP,   // For triangles alone.
    SCHEME_LINEAR, // The faces of Catmull-Clark, with no smoothing.
} Scheme;

// One level. The old points keep their numbers on a mesh. Open edges become cubic B-splines, as curves do; their
// corners and ends, and points where the mesh is not a manifold, stay put. Attributes are interpolated linearly.
PlushPart subdivide(PlushArena *arena, const PlushPart *part, Scheme scheme);
