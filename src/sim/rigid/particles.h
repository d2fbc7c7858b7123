// Specks that fall, and bounce off the ground and off surfaces.
#pragma once

#include "geo/bvh/bvh.h"

typedef struct {
    Vec3 *places, *velocities;
    const float *widths;
    size_t count;
} Particles;

typedef struct {
    float seconds;
    int substeps;
    Vec3 gravity, wind;
    float drag, bounce, friction;
    bool has_ground;
    float ground;
    const TriMesh *collider; // Taken to hold still through the frame.
} ParticleFrame;

void particles_step(PlushArena *arena, const ParticleFrame *frame, const Particles *particles);
