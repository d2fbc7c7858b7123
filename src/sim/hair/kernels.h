// The vector loops behind coat.h, follow.h and tuck.h. Each takes a chunk of a coat's blocks.
#pragma once

#include "sim/hair/follow.h"
#include "sim/hair/tuck.h"

enum { STREAM_GRAIN = 512 }; // Blocks.

typedef struct {
    const Coat *coat;
    const SkinPose *pose;
    Vec3 *points;
    const Following *following; // NULL to carry the hairs rigidly.
    const Quat *table;
} Carrying;

typedef struct {
    const Following *following;
    const SkinPose *pose;
    const Vec3 *guide_points;
    Quat *table; // Each guide's rotations, in the axes of the rest pose.
} Measuring;

typedef struct {
    const Coat *coat;
    const Surroundings *around;
    Vec3 *points;
} Tucking;

SIMD_DECLARE(void, carry_blocks, (void *carrying, PlushChunk chunk));
SIMD_DECLARE(void, measure_guide_blocks, (void *measuring, PlushChunk chunk));
// Calls tuck_hair on just the hairs that cross something.
SIMD_DECLARE(void, tuck_blocks, (void *tucking, PlushChunk chunk));

// Metres above the skin at which the test of a hair's first segment begins.
#define ROOT_LIFT 5e-5F

void tuck_hair(const Tucking *job, Hair hair);
