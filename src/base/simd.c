#include "base/simd.h"

#include "base/text.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { UNKNOWN = -1 };
static atomic_int chosen = UNKNOWN;

static SimdLevel best_level(void)
{
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return SIMD_BASELINE;
    bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    return wide ? SIMD_AVX512 : SIMD_AVX2;
#else
    return SIMD_BASELINE;
#endif
}

void simd_limit(SimdLevel level) { chosen = (int)(level < best_level() ? level : best_level()); }

SimdLevel simd_level(void)
{
    if (chosen == UNKNOWN) {
        const char *cap = getenv("PLUSH_SIMD");
        cap = cap ? cap : "";
        simd_limit(string_equal(cap, "baseline") ? SIMD_BASELINE : string_equal(cap, "avx2") ? SIMD_AVX2 : SIMD_AVX512);
    }
    return (SimdLevel)chosen;
}
