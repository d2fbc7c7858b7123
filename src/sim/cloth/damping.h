// The cloth's inner friction: neighbours trade momentum, apart from what a rigid turn of their piece explains.
//
// That is diffusion. Runge-Kutta-Legendre stages (Meyer, Balsara and Aslam) let n passes over the points carry as much
// of it as n (n + 1) / 2 plain ones.
#pragma once

#include "sim/cloth/solver.h"

typedef struct {
    Solver *solver;
    int stages;       // In a substep. 0 if nothing is damped.
    Quad *spins;      // Each piece's angular velocity.
    float *viscosity; // For each point: its mass times the share of a neighbour's velocity that it takes in a pass.
    float *most;      // The same, at the limit of stability.
    float *shares;    // For each neighbour of each point, in this substep.
    Quad *stirs[2];   // Velocities less the rigid turn, after the last two stages.
} Damping;

Damping damping_prepare(Solver *solver);
// Changes the velocities by one substep's worth.
void damping_apply(Damping *damping);
