// Fur between limbs that the animation has pressed into each other. It would stand inside the other limb, and come out
// of it somewhere else; instead it is laid flat.
#pragma once

#include "sim/hair/tuck.h"

// For each point of the skin, how far under other skin it lies, in metres along its normal; 0 if it is in the open.
const float *skin_burial(PlushArena *arena, const Surroundings *around);

// Flattens the hairs whose triangle is wholly buried, the deeper the more.
void coat_crush(const Coat *coat, const SkinPose *pose, const float *burial, Vec3 *points);
