// Fur between limbs that the animation has pressed into each other. It would stand inside the other limb, and come out
// of it somewhere else; instead it is pressed onto its own skin.
#pragma once

#include "sim/hair/tuck.h"

typedef struct {
    const Surroundings *around;
    const Winding *winding;
    const bool *buried; // For each point of the skin, whether it is inside other skin.
} Burial;

Burial burial_find(PlushArena *arena, const Surroundings *around);

// Presses down the hairs whose roots are buried, the deeper the more. Lengths are kept.
void coat_crush(const Coat *coat, const Burial *burial, Vec3 *points);
