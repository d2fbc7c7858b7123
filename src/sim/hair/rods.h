// Hairs as elastic rods, with inertia, bend, twist, wind and contact.
//
// A rod is a chain of rigid segments, so it cannot stretch. Each substep is one Newton step of implicit Euler in the
// segments' rotations, solved exactly by a sweep from tip to root and back: stiffness does not depend on iterations.
#pragma once

#include "sim/hair/tuck.h"
#include "sim/wind/wind.h"

typedef struct {
    int substeps;
    float radius;  // Metres.
    float youngs;  // Pascals.
    float density; // kg/m^3
    float twist;   // Torsional stiffness against bending stiffness.
    float damping; // The damping ratio of a straight hair's slowest swing.
    float sag;     // At 0 the groom is the shape under gravity; at 1 it is the shape without.
    Vec3 gravity;
    float drag;      // A share of the drag on a lone cylinder.
    float thickness; // Metres that a hair keeps from skin and cloth, and half of what it keeps from others.
    float friction;
    bool self_contact;
} RodOptions;

typedef struct {
    const Coat *coat;
    const float *rest_heights; // For each point, above the skin.
} Rods;

// An item of each for every point. A point has the turn and spin of the segment that ends at it.
typedef struct {
    Vec3 *points, *velocities;
    Quat *turns; // From the rest pose.
    Vec3 *spins; // Radians a second.
} RodState;

// One frame's worth of the world.
typedef struct {
    const Surroundings *around; // At its end.
    const SkinPose *before;     // At its start.
    const Vec3 *cloth_before;
    const Wind *wind;
    double time; // Seconds, at its end.
    float seconds;
} RodFrame;

Rods rods_create(PlushArena *arena, const Coat *coat);
// Fills the state with the groom as the skin carries it, still, and tucked under the cloth.
void rods_start(const Rods *rods, const Surroundings *around, RodState state);
// Advances the state, in place.
void rods_step(PlushArena *arena, const Rods *rods, const RodOptions *options, const RodFrame *frame, RodState state);
