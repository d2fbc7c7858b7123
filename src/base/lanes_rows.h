// Moving blocks, and rows of four floats, in and out of lanes. For *_simd.c files.
#pragma once

#include "base/block.h"
#include "base/lanes_turns.h"

LANES_INLINE Vec3s block_load(const Vec3Block *block, size_t lane)
{
    return (Vec3s){floats_load(block->x + lane), floats_load(block->y + lane), floats_load(block->z + lane)};
}

LANES_INLINE void block_store(Vec3Block *block, size_t lane, Vec3s a)
{
    floats_store(block->x + lane, a.x);
    floats_store(block->y + lane, a.y);
    floats_store(block->z + lane, a.z);
}

// Rows of four floats are moved whole and then transposed, which is far faster than gather instructions.

typedef float Row __attribute__((vector_size(16), aligned(4), may_alias));

#define QUAD(n, a, b, c, d) (a) + (n), (b) + (n), (c) + (n), (d) + (n)
#if LANES == 16
#define EACH_QUAD(...) QUAD(0, __VA_ARGS__), QUAD(4, __VA_ARGS__), QUAD(8, __VA_ARGS__), QUAD(12, __VA_ARGS__)
#elif LANES == 8
#define EACH_QUAD(...) QUAD(0, __VA_ARGS__), QUAD(4, __VA_ARGS__)
#else
#define EACH_QUAD(...) QUAD(0, __VA_ARGS__)
#endif
#define SHUFFLE_QUADS(p, q, ...) __builtin_shufflevector(p, q, EACH_QUAD(__VA_ARGS__))

// Transposes each group of four lanes.
LANES_INLINE Quats transpose_quads(Floats a, Floats b, Floats c, Floats d)
{
    Floats ab0 = SHUFFLE_QUADS(a, b, 0, 1, LANES, LANES + 1), ab1 = SHUFFLE_QUADS(a, b, 2, 3, LANES + 2, LANES + 3);
    Floats cd0 = SHUFFLE_QUADS(c, d, 0, 1, LANES, LANES + 1), cd1 = SHUFFLE_QUADS(c, d, 2, 3, LANES + 2, LANES + 3);
    return (Quats){{SHUFFLE_QUADS(ab0, cd0, 0, 2, LANES, LANES + 2),
                    SHUFFLE_QUADS(ab0, cd0, 1, 3, LANES + 1, LANES + 3),
                    SHUFFLE_QUADS(ab1, cd1, 0, 2, LANES, LANES + 2)},
                   SHUFFLE_QUADS(ab1, cd1, 1, 3, LANES + 1, LANES + 3)};
}

// The rows of lanes 0, 4, 8 and so on. A lane's row is `stride` bytes times its index from `base`.
LANES_INLINE Floats load_quads(const void *base, size_t stride, const int32_t *indices)
{
#define ROW(lane) (*(const Row *)((const char *)base + (size_t)indices[lane] * stride))
#if LANES == 16
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_set_m128(ROW(4), ROW(0))), _mm256_set_m128(ROW(12), ROW(8)),
                              1);
#elif LANES == 8
    return _mm256_set_m128(ROW(4), ROW(0));
#else
    return ROW(0);
#endif
#undef ROW
}

LANES_INLINE void store_quads(void *base, size_t stride, const int32_t *indices, Floats rows)
{
#define ROW(n)                                                                                                         \
    (*(Row *)((char *)base + (size_t)indices[n] * stride) = __builtin_shufflevector(rows, rows, QUAD(n, 0, 1, 2, 3)))
    ROW(0);
#if LANES >= 8
    ROW(4);
#endif
#if LANES == 16
    ROW(8);
    ROW(12);
#endif
#undef ROW
}

LANES_INLINE Quats gather_rows(const void *base, size_t stride, const int32_t *indices)
{
    return transpose_quads(load_quads(base, stride, indices), load_quads(base, stride, indices + 1),
                           load_quads(base, stride, indices + 2), load_quads(base, stride, indices + 3));
}

LANES_INLINE void scatter_rows(void *base, size_t stride, const int32_t *indices, Quats lanes)
{
    Quats rows = transpose_quads(lanes.axis.x, lanes.axis.y, lanes.axis.z, lanes.w);
    store_quads(base, stride, indices, rows.axis.x);
    store_quads(base, stride, indices + 1, rows.axis.y);
    store_quads(base, stride, indices + 2, rows.axis.z);
    store_quads(base, stride, indices + 3, rows.w);
}

LANES_INLINE Vec3s vec3s_min(Vec3s a, Vec3s b)
{
    return (Vec3s){floats_min(a.x, b.x), floats_min(a.y, b.y), floats_min(a.z, b.z)};
}

LANES_INLINE Vec3s vec3s_max(Vec3s a, Vec3s b)
{
    return (Vec3s){floats_max(a.x, b.x), floats_max(a.y, b.y), floats_max(a.z, b.z)};
}
