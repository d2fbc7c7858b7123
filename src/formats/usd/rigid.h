// Writing a part that moves rigidly as one shape under an animated transform.
#pragma once

#include "formats/usd/encode.h"

// One prim, over the frames so far.
typedef struct {
    PlushArena *arena; // Holds the shape's buffers.
    PlushPart shape;   // In its own space, as it was last written.
    Transform place;   // Of that space in the parent prim's: a turn and a shift.
} UsdRigid;

// NULL unless the part carries a frame (value/placed.h) and `to_parent` does not mirror it.
UsdRigid *usd_rigid_create(PlushArena *arena, PlushArena *scratch, const PlushPart *part, const Transform *to_parent);
// As usd_encode, for a new prim. What differs from the last shape by no more
// than rounding is written as it was, so only a part that deforms gets samples of its points.
UsdProperties usd_rigid_encode(PlushArena *arena, UsdRigid *rigid, const PlushPart *part, const Transform *to_parent,
                               Box *bounds);
