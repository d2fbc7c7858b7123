// From materials in physical units to what a step of the solver uses.
#pragma once

#include "sim/cloth/solver.h"

// The longest step, in seconds, that either resolves the fabric's stiffness or keeps within `stretch_error`.
float fabric_longest_step(const Solver *solver);
// Sets the gains and the pins, once the steps are chosen.
void fabric_prepare(Solver *solver);
