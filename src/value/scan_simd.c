// Scans a buffer for NaN, and for the range of its indices.
#include "value/scan.h"

#include "base/lanes.h"

typedef uint32_t Words __attribute__((vector_size(4 * LANES)));

bool SIMD_NAME(scan_finite)(const float *numbers, size_t count)
{
    enum { EXPONENT = 0x7f800000, EXPONENT_UNIT = 0x00800000 };
    Words carries = {0}; // Only an exponent of all ones carries into the sign.
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        carries |= ((Words)floats_load(numbers + i) & EXPONENT) + EXPONENT_UNIT;
    bool finite = !lanes_bits((Ints)carries < 0);
    for (; i < count; i++)
        finite &= isfinite(numbers[i]) != 0;
    return finite;
}

LANES_INLINE Ints least(Ints a, Ints b) { return (Ints)floats_select(a < b, (Floats)a, (Floats)b); }
LANES_INLINE Ints greatest(Ints a, Ints b) { return (Ints)floats_select(a > b, (Floats)a, (Floats)b); }

static void widen(int32_t *low, int32_t *high, int32_t least_seen, int32_t greatest_seen)
{
    *low = least_seen < *low ? least_seen : *low;
    *high = greatest_seen > *high ? greatest_seen : *high;
}

void SIMD_NAME(scan_ints)(const int32_t *numbers, size_t count, bool has_next, BufferFacts *facts)
{
    Ints low = (Ints){0} + INT32_MAX, high = (Ints){0} + INT32_MIN, shortest = low, longest = high;
    size_t i = 0;
    for (; i + LANES < count; i += LANES) {
        Ints here = ints_load(numbers + i), step = (Ints)((Words)ints_load(numbers + i + 1) - (Words)here);
        low = least(low, here);
        high = greatest(high, here);
        shortest = least(shortest, step);
        longest = greatest(longest, step);
    }
    for (int lane = 0; lane < LANES; lane++) {
        widen(&facts->low, &facts->high, low[lane], high[lane]);
        widen(&facts->least_step, &facts->greatest_step, shortest[lane], longest[lane]);
    }
    for (; i < count; i++) {
        widen(&facts->low, &facts->high, numbers[i], numbers[i]);
        if (i + 1 < count || has_next) {
            int32_t step = (int32_t)((uint32_t)numbers[i + 1] - (uint32_t)numbers[i]);
            widen(&facts->least_step, &facts->greatest_step, step, step);
        }
    }
}
