// What slows cloth or blows it about: the air, and its own inner friction.
#pragma once

#include "sim/cloth/solver.h"

typedef struct {
    Solver *solver;
    Vec3 *flows;      // The air's velocity at each point; NULL if it does not act.
    Quad *spins;      // Each piece's angular velocity, which damping leaves alone.
    float *viscosity; // For each point: its mass times the share of a neighbour's speed that it takes in a pass.
    int passes;       // Strong damping takes several in a substep.
    Quad *next;       // Velocities being written.
} Air;

Air air_prepare(Solver *solver);
// Changes the velocities by one substep's worth, and renews the solver's normals.
void air_apply(Air *air);
