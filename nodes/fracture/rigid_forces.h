// Forces on pieces, from points that carry them.
#pragma once

#include "base/vec.h"
#include "plush/node.h"

typedef struct {
    float radius;
    PlushRamp falloff;
    int samples; // Moments of the frame at which the points are looked at.
} ForceOptions;

// Each piece feels the nearest point of the solver's input `forces`, as that moves through the frame. Fills in the
// mean force and the strongest. False, with the error set, if the points have no `force`.
bool forces_feel(PlushCook *cook, const PlushPart *pieces, ForceOptions options, Vec3 *means, Vec3 *peaks);
