// Vector instructions, chosen at run time.
//
// A file named *_simd.c is compiled once for each level. It defines `SIMD_NAME(kernel)` with the types of lanes.h; a
// header declares it with SIMD_DECLARE; callers write `SIMD_CALL(kernel)(arguments)`.
#pragma once

typedef enum { SIMD_BASELINE, SIMD_AVX2, SIMD_AVX512 } SimdLevel;

// Pad arrays to a multiple of this, so that one layout serves every level.
enum { SIMD_MAX_LANES = 16 };

// The best that the processor has, capped by PLUSH_SIMD (baseline, avx2 or avx512).
SimdLevel simd_level(void);
// Caps the level, for tests that compare them.
void simd_limit(SimdLevel level);

#define SIMD_DECLARE(Result, name, parameters)                                                                         \
    Result name##_baseline parameters;                                                                                 \
    Result name##_avx2 parameters;                                                                                     \
    Result name##_avx512 parameters

#define SIMD_CALL(name)                                                                                                \
    (simd_level() == SIMD_AVX512 ? name##_avx512 : simd_level() == SIMD_AVX2 ? name##_avx2 : name##_baseline)
