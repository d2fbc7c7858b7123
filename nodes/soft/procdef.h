// The parameters of procdef_solve, and what they make of each part.
#pragma once

#include "nodes/soft/pokes.h"

struct PlushParams {
    PlushRamp along, across, through;
    float period, offset, amplitude, ease;
    bool keep_volume;
    PlushPainted stiffness, friction, drag;
    float damping;
    int substeps;
    PlushVec3 gravity, wind;
    bool ground, body_contact, self_contact;
    double ground_height;
    float clearance;
    PlushData pushes, drags, touches;
};

#define PROCDEF_STIFFEST 1e4F

// A part's own time, which is kept on it from frame to frame so that its period can be keyed.
typedef struct {
    double cycle;   // Cycles since frame 1.
    double seconds; // Since the solver's start.
} Clock;

// Fills in one Flesh for each of the part's points, for a frame of `seconds` that starts at `clock`.
bool flesh_of_part(PlushCook *cook, const PlushParams *params, const PlushPart *part, Clock clock, float seconds,
                   Flesh *flesh);

// Arrays of its own, with the points about `origin`. What the value lacks is zero.
ShapeState procdef_read_state(PlushArena *arena, const PlushValue *value, Vec3d origin);
// Fills the output with the input's parts in this state, each with its clock.
void procdef_write_state(const Poking *poking, const Clock *clocks);
