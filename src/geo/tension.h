// How far a surface is stretched and compressed from its rest shape.
#pragma once

#include "base/vec.h"
#include "plush/value.h"

// Each has a number for each point: a share of the rest length, in the direction in which it is greatest.
typedef struct {
    float *stretch;     // 0.5 is half as long again.
    float *compression; // 0.5 is half as long.
} Tension;

// From the principal stretches at the corners round each point, weighted by their area at rest. `rest` may lie about
// any origin. Corners with no area there count for nothing.
Tension mesh_tension(PlushArena *arena, const PlushPart *mesh, const Vec3 *rest);
