// The air, which slows cloth and blows it about.
#pragma once

#include "sim/cloth/solver.h"

typedef struct {
    Solver *solver;
    Vec3 *flows; // The air's velocity at each point; NULL if it does not act.
} Air;

Air air_prepare(Solver *solver);
// Changes the velocities by one substep's worth, and renews the solver's normals.
void air_apply(Air *air);
