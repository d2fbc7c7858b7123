// The basic fur solve: guides without inertia, which relax towards a goal and stay under the cloth.
#pragma once

#include "sim/hair/tuck.h"
#include "value/volume.h"

typedef struct {
    const Coat *coat;
    const Surroundings *around;
    const Vec3 *goal;
    float clearance; // Metres to keep from the cloth, where there is room.
    // Distance fields to stay out of, and where the surroundings' origin lies about each.
    size_t field_count;
    const Volume *fields;
    const Vec3 *field_shifts;
} Relaxing;

// Lays the hairs flat on the skin, then lets them rise in `steps` steps as far as they can.
void relax_start(const Relaxing *relaxing, int steps, Vec3 *points);

// Carries the hairs from the pose `before`, then turns each segment by `share` of the way to its goal.
void relax_step(const Relaxing *relaxing, const SkinPose *before, const Vec3 *previous, float share, Vec3 *points);
