// Vectors laid out for vector code: a block holds as many as the widest lanes do.
#pragma once

#include "base/simd.h"
#include "base/vec.h"

enum { BLOCK = SIMD_MAX_LANES };

typedef struct {
    float x[BLOCK], y[BLOCK], z[BLOCK];
} Vec3Block;

static inline Vec3 block_get(const Vec3Block *block, size_t lane)
{
    return (Vec3){block->x[lane], block->y[lane], block->z[lane]};
}

static inline void block_set(Vec3Block *block, size_t lane, Vec3 vector)
{
    block->x[lane] = vector.x;
    block->y[lane] = vector.y;
    block->z[lane] = vector.z;
}
