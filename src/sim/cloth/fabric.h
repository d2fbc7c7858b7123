// From materials in physical units to what a step of the solver uses.
#pragma once

#include "sim/cloth/solver.h"

// Cuts the substeps into steps that either resolve the fabric's stiffness or keep within `stretch_error`.
void fabric_choose_steps(Solver *solver);
// Sets the gains and the pins, once the steps are chosen.
void fabric_prepare(Solver *solver);
