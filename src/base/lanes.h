// The vector types of a *_simd.c file: see simd.h. C's arithmetic and comparisons work on them lane by lane. Every
// operation rounds as the scalar one does, so all levels give the same bits unless lanes are combined with each other.
#pragma once

#include "base/simd.h"
#include "base/vec.h"

#include <string.h>

#ifndef SIMD_SUFFIX
#define SIMD_SUFFIX baseline
#endif
#define SIMD_PASTE(name, suffix) name##_##suffix
#define SIMD_EXPAND(name, suffix) SIMD_PASTE(name, suffix)
#define SIMD_NAME(name) SIMD_EXPAND(name, SIMD_SUFFIX)

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX2__)
#define LANES 8
#else
#define LANES 4
#endif

#define LANES_INLINE static inline __attribute__((always_inline))

typedef float Floats __attribute__((vector_size(4 * LANES)));
typedef int32_t Ints __attribute__((vector_size(4 * LANES))); // A comparison gives -1 where it holds, else 0.

typedef struct {
    Floats x, y, z;
} Vec3s;

LANES_INLINE Floats floats_all(float value) { return value - (Floats){0}; }
LANES_INLINE Floats floats_from_ints(Ints a) { return __builtin_convertvector(a, Floats); }
LANES_INLINE Floats floats_select(Ints mask, Floats a, Floats b)
{
    return (Floats)((mask & (Ints)a) | (~mask & (Ints)b));
}
LANES_INLINE Floats floats_abs(Floats a) { return (Floats)((Ints)a & INT32_MAX); }
LANES_INLINE void floats_store(float *to, Floats a) { memcpy(to, &a, sizeof a); }

LANES_INLINE Floats floats_load(const float *from)
{
    Floats a;
    memcpy(&a, from, sizeof a);
    return a;
}

LANES_INLINE Ints ints_load(const int32_t *from)
{
    Ints a;
    memcpy(&a, from, sizeof a);
    return a;
}

#if LANES == 16
LANES_INLINE Floats floats_sqrt(Floats a) { return _mm512_sqrt_ps(a); }
LANES_INLINE Floats floats_min(Floats a, Floats b) { return _mm512_min_ps(a, b); }
LANES_INLINE Floats floats_max(Floats a, Floats b) { return _mm512_max_ps(a, b); }
LANES_INLINE unsigned lanes_bits(Ints mask) { return _mm512_movepi32_mask((__m512i)mask); }
#elif LANES == 8
LANES_INLINE Floats floats_sqrt(Floats a) { return _mm256_sqrt_ps(a); }
LANES_INLINE Floats floats_min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
LANES_INLINE Floats floats_max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
LANES_INLINE unsigned lanes_bits(Ints mask) { return (unsigned)_mm256_movemask_ps((Floats)mask); }
#else
LANES_INLINE Floats floats_sqrt(Floats a) { return (Floats){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])}; }
LANES_INLINE Floats floats_min(Floats a, Floats b) { return floats_select(a < b, a, b); }
LANES_INLINE Floats floats_max(Floats a, Floats b) { return floats_select(a > b, a, b); }
LANES_INLINE unsigned lanes_bits(Ints mask) { return (mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8); }
#endif

LANES_INLINE Floats floats_clamp(Floats a, Floats low, Floats high) { return floats_min(floats_max(a, low), high); }

LANES_INLINE Vec3s vec3s_all(Vec3 a) { return (Vec3s){floats_all(a.x), floats_all(a.y), floats_all(a.z)}; }
LANES_INLINE Vec3s vec3s_add(Vec3s a, Vec3s b) { return (Vec3s){a.x + b.x, a.y + b.y, a.z + b.z}; }
LANES_INLINE Vec3s vec3s_sub(Vec3s a, Vec3s b) { return (Vec3s){a.x - b.x, a.y - b.y, a.z - b.z}; }
LANES_INLINE Vec3s vec3s_scale(Vec3s a, Floats s) { return (Vec3s){a.x * s, a.y * s, a.z * s}; }
LANES_INLINE Vec3s vec3s_add_scaled(Vec3s a, Vec3s b, Floats s) { return vec3s_add(a, vec3s_scale(b, s)); }
LANES_INLINE Floats vec3s_dot(Vec3s a, Vec3s b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

LANES_INLINE Vec3s vec3s_cross(Vec3s a, Vec3s b)
{
    return (Vec3s){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

LANES_INLINE Vec3s vec3s_select(Ints mask, Vec3s a, Vec3s b)
{
    return (Vec3s){floats_select(mask, a.x, b.x), floats_select(mask, a.y, b.y), floats_select(mask, a.z, b.z)};
}
