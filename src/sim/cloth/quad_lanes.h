// Moving quads and blocks in and out of lanes. Loading whole quads and transposing them is several times faster than
// the processor's own gathers.
#pragma once

#include "base/lanes_rows.h"
#include "sim/cloth/solver.h"

typedef struct {
    Vec3s at;
    Floats fourth;
} Quads;

LANES_INLINE Quads quads_transpose(Floats a, Floats b, Floats c, Floats d)
{
    Quats rows = transpose_quads(a, b, c, d);
    return (Quads){rows.axis, rows.w};
}

// A row is every fourth of the quads that `at` picks.
#if LANES == 16
LANES_INLINE Floats row_load(const Quad *quads, const int32_t *at)
{
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_set_m128(quads[at[4]], quads[at[0]])),
                              _mm256_set_m128(quads[at[12]], quads[at[8]]), 1);
}

LANES_INLINE void row_store(Quad *quads, const int32_t *at, Floats row)
{
    quads[at[0]] = _mm512_castps512_ps128(row);
    quads[at[4]] = _mm512_extractf32x4_ps(row, 1);
    quads[at[8]] = _mm512_extractf32x4_ps(row, 2);
    quads[at[12]] = _mm512_extractf32x4_ps(row, 3);
}
#elif LANES == 8
LANES_INLINE Floats row_load(const Quad *quads, const int32_t *at)
{
    return _mm256_set_m128(quads[at[4]], quads[at[0]]);
}

LANES_INLINE void row_store(Quad *quads, const int32_t *at, Floats row)
{
    quads[at[0]] = _mm256_castps256_ps128(row);
    quads[at[4]] = _mm256_extractf128_ps(row, 1);
}
#else
LANES_INLINE Floats row_load(const Quad *quads, const int32_t *at) { return quads[at[0]]; }
LANES_INLINE void row_store(Quad *quads, const int32_t *at, Floats row) { quads[at[0]] = row; }
#endif

LANES_INLINE Quads quads_gather(const Quad *quads, const int32_t *at)
{
    return quads_transpose(row_load(quads, at), row_load(quads, at + 1), row_load(quads, at + 2),
                           row_load(quads, at + 3));
}

LANES_INLINE void quads_scatter(Quad *quads, const int32_t *at, Vec3s values, Floats fourth)
{
    Quads rows = quads_transpose(values.x, values.y, values.z, fourth);
    row_store(quads, at, rows.at.x);
    row_store(quads, at + 1, rows.at.y);
    row_store(quads, at + 2, rows.at.z);
    row_store(quads, at + 3, rows.fourth);
}

// From the quads that `from` picks to those that `to` picks.
LANES_INLINE Vec3s quads_gather_offsets(const Quad *quads, const int32_t *to, const int32_t *from)
{
    return quads_transpose(
               row_load(quads, to) - row_load(quads, from), row_load(quads, to + 1) - row_load(quads, from + 1),
               row_load(quads, to + 2) - row_load(quads, from + 2), row_load(quads, to + 3) - row_load(quads, from + 3))
        .at;
}

typedef struct {
    Floats at[4];
} Rows;

LANES_INLINE Rows rows_of(Vec3s values)
{
    Quads rows = quads_transpose(values.x, values.y, values.z, floats_all(0));
    return (Rows){{rows.at.x, rows.at.y, rows.at.z, rows.fourth}};
}

// Takes from each point its impulse times its fourth number, the inverse mass.
LANES_INLINE void row_pull(Quad *points, const int32_t *at, Floats impulses)
{
    int32_t held[LANES]; // Read once: the compiler cannot tell that the stores leave them alone.
#pragma GCC unroll 4
    for (int lane = 0; lane < LANES; lane += 4)
        held[lane] = at[lane];
    Floats row = row_load(points, held);
    row_store(points, held, row - impulses * __builtin_shufflevector(row, row, EACH_QUAD(3, 3, 3, 3)));
}

LANES_INLINE void quads_pull(Quad *points, const int32_t *at, Vec3s impulses)
{
    Rows rows = rows_of(impulses);
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
        row_pull(points, at + k, rows.at[k]);
}

static const int32_t IN_ORDER[BLOCK] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// The bits of the first `count` lanes.
LANES_INLINE unsigned lanes_below(int32_t count) { return count >= LANES ? (1U << LANES) - 1 : (1U << count) - 1; }

// Finite for a vector of no length.
LANES_INLINE Floats vec3s_inverse_length(Vec3s a) { return 1 / floats_sqrt(vec3s_dot(a, a) + 1e-30F); }

LANES_INLINE float floats_least(Floats a)
{
    a = floats_min(a, __builtin_shufflevector(a, a, EACH_QUAD(2, 3, 0, 1)));
    a = floats_min(a, __builtin_shufflevector(a, a, EACH_QUAD(1, 0, 3, 2)));
    float least = a[0];
    for (int lane = 4; lane < LANES; lane += 4)
        least = minf(least, a[lane]);
    return least;
}

LANES_INLINE Box box_of_lanes(Vec3s low, Vec3s high)
{
    return (Box){{floats_least(low.x), floats_least(low.y), floats_least(low.z)},
                 {-floats_least(-high.x), -floats_least(-high.y), -floats_least(-high.z)}};
}

LANES_INLINE void ints_store(int32_t *to, Ints a) { memcpy(to, &a, sizeof a); }

// The numbers of the lanes whose bits are set, packed to the front.
LANES_INLINE Ints lanes_listed(unsigned bits)
{
#if LANES == 16
    return (Ints)_mm512_maskz_compress_epi32((__mmask16)bits, (__m512i)ints_load(IN_ORDER));
#elif LANES == 8
    uint64_t bytes = _pext_u64(0x0706050403020100, _pdep_u64(bits, 0x0101010101010101) * 0xff);
    return (Ints)_mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)bytes));
#else
    static const Ints LISTS[16] = {{0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
                                   {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    return LISTS[bits];
#endif
}
