// Skin weights, which a part keeps in attributes of its own.
#pragma once

#include "base/vec.h"
#include "plush/value.h"

// A point p goes to the sum of weight x (the joint's world transform) x unbind x p.
typedef struct {
    size_t joint_count;
    const char *const *names; // Which joints of a pose these are.
    const Transform *unbinds; // From the world in which the part lies unposed to each joint's space.
    size_t influences;        // For each point.
    const int32_t *joints;    // Point by point. One whose weight is 0 may be anything.
    const float *weights;     // A point's sum to 1.
    bool dual;                // It asks for dual quaternions.
} Skin;

// Replaces the part's weights.
void skin_attach(PlushArena *arena, PlushPart *part, const Skin *skin);
void skin_detach(PlushArena *arena, PlushPart *part);
bool part_has_skin(const PlushPart *part);
// Fails if it has none.
bool skin_of_part(PlushArena *arena, const PlushPart *part, Skin *skin, PlushError *error);
