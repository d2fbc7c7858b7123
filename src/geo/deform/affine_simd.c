// Points stay interleaved: each float of the result is a weighted sum of the five floats around its place, with
// weights that repeat every three. That needs no shuffles.

#include "base/lanes.h"
#include "geo/deform/affine.h"

enum { REACH = 2, TAPS = 2 * REACH + 1, BLOCK_FLOATS = 3 * LANES };

static Vec3 move_point(const Mat3 *axes, Vec3 offset, Vec3 point) { return vec3_add(mat3_apply(*axes, point), offset); }

void SIMD_NAME(affine_kernel)(const Mat3 *axes, Vec3 offset, const Vec3 *from, Vec3 *to, size_t count)
{
    const Vec3 columns[] = {axes->x, axes->y, axes->z};
    offset = vec3_add(offset, (Vec3){0}); // With no -0 in it, taps of zero weight cannot change the sign of a zero.
    float weights[TAPS][BLOCK_FLOATS], offsets[BLOCK_FLOATS];
    for (int i = 0; i < BLOCK_FLOATS; i++) {
        offsets[i] = vec3_axis(offset, i % 3);
        for (int tap = 0, source = i % 3 - REACH; tap < TAPS; tap++, source++)
            weights[tap][i] = source >= 0 && source < 3 ? vec3_axis(columns[source], i % 3) : 0;
    }

    // The first and last points have no neighbours to load.
    size_t done = min_size(count, 1);
    if (done)
        to[0] = move_point(axes, offset, from[0]);
    for (; done + LANES < count; done += LANES)
        for (int i = 0; i < BLOCK_FLOATS; i += LANES) {
            const float *around = (const float *)(from + done) + i - REACH;
            Floats sum = floats_load(around) * floats_load(&weights[0][i]);
#pragma GCC unroll 4
            for (int tap = 1; tap < TAPS; tap++)
                sum += floats_load(around + tap) * floats_load(&weights[tap][i]);
            floats_store((float *)(to + done) + i, sum + floats_load(&offsets[i]));
        }
    for (; done < count; done++)
        to[done] = move_point(axes, offset, from[done]);
}
