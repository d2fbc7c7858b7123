// What the first frame of rigid_solve shares with its steps.
#pragma once

#include "nodes/fracture/rigid_state.h"

struct PlushParams {
    float density, friction, bounce;
    bool anchored;
    PlushVec3 velocity, spin;
    float footing, mass_ratio;

    PlushVec3 gravity, wind;
    float drag_rate, max_speed, max_spin, sleep_speed;
    bool ground;
    double ground_height;

    float force_radius;
    PlushRamp force_ramp;
    bool ignore_mass, break_by_force;
    float impact_spread;
    const PlushBody *each_step;

    int substeps, iterations, max_hulls;
    float margin, concavity;
};

typedef struct {
    RigidModel model;
    PlushPart bonds;
} RigidRest;

// Gives a RigidRest. NULL, with the error set, if a piece has no volume or the constraints do not fit the pieces.
const void *rigid_prepare(PlushCook *cook, const PlushParams *params);
// Cooks the first frame.
bool rigid_start(PlushCook *cook, const PlushParams *params);
// Fills the node's three outputs.
void rigid_output(PlushCook *cook, const RigidRest *rest, const RigidState *state, const PlushPart *pieces,
                  PlushPart *bonds);
