// The inner loop of key_poses.c: how far a clip strays if the poses between two keys are left out.
#pragma once

#include "base/simd.h"
#include "value/pose.h"

enum { MARKER_NUMBERS = 9 };

typedef struct {
    Vec3 shift;
    Quat turn;
    Vec3 scale;
} PlainLocal;

typedef struct {
    size_t joint_count, stride; // The stride is the number of poses, and SIMD_MAX_LANES more.
    const int32_t *parents;
    const bool *counted;
    const PlainLocal *locals; // Pose by pose.
    const double *times;
    const float *markers; // A row of `stride` for each number of each joint.
    float reach;
} Playback;

// The room that one thread's calls need, aligned to 64 bytes.
static inline size_t playback_room(const Playback *playback) { return playback->joint_count * 12 * SIMD_MAX_LANES; }

// The sum of the squared distances between keys `from` and `to`. Infinite as soon as that passes `most_sum`, or any one
// of them passes `most_each`.
SIMD_DECLARE(float, playback_error,
             (const Playback *playback, size_t from, size_t to, float most_sum, float most_each, float *room));
