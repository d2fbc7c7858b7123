// Sweeping through the zones, level by level, on all threads.
#pragma once

#include "sim/cloth/solver.h"

// Takes all the steps of the substep.
void sweep_substep(Solver *solver);
// A sweep leaves the triangles that it took last slack and the others taut. A few gentle ones even that out, and leave
// the velocities alone.
void sweep_even_out(Solver *solver);
