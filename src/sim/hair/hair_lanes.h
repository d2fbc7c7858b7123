// A hair in each lane: rotations, and moving between lanes and arrays of points. For *_simd.c files.
#pragma once

#include "base/lanes.h"
#include "sim/hair/coat.h"

typedef struct {
    Vec3s axis;
    Floats w;
} Quats;

typedef struct {
    Vec3s x, y, z;
} Mat3s;

// An array of vectors, aligned as the widest need however few they are.
#define LANES_NEW(arena, Type, count) PLUSH_NEW_RAW(arena, Type, max_size(count, 16))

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

// Point k of hairs that have two points or more. The row that is read never leaves the hair.
LANES_INLINE Vec3s gather_points(const Vec3 *points, const int32_t *firsts, size_t k)
{
    if (k == 0)
        return gather_rows(points, sizeof *points, firsts).axis;
    Quats row = gather_rows(&points[k - 1].z, sizeof *points, firsts);
    return (Vec3s){row.axis.y, row.axis.z, row.w};
}

LANES_INLINE Quats quats_scale(Quats q, Floats s) { return (Quats){vec3s_scale(q.axis, s), q.w * s}; }

LANES_INLINE Quats quats_add_scaled(Quats a, Quats b, Floats s)
{
    return (Quats){vec3s_add_scaled(a.axis, b.axis, s), a.w + b.w * s};
}

LANES_INLINE Floats quats_length2(Quats q) { return vec3s_dot(q.axis, q.axis) + q.w * q.w; }
LANES_INLINE Quats quats_inverse(Quats q) { return (Quats){q.axis, -q.w}; }

// b first.
LANES_INLINE Quats quats_mul(Quats a, Quats b)
{
    return (Quats){vec3s_add_scaled(vec3s_add_scaled(vec3s_cross(a.axis, b.axis), a.axis, b.w), b.axis, a.w),
                   a.w * b.w - vec3s_dot(a.axis, b.axis)};
}

// Zero becomes the identity.
LANES_INLINE Quats quats_unit(Quats q)
{
    q.w += 1e-18F;
    return quats_scale(q, 1 / floats_sqrt(floats_max(quats_length2(q), floats_all(1e-36F))));
}

// In the next two, `q` may have any length.

LANES_INLINE Vec3s quats_apply(Quats q, Vec3s a)
{
    Vec3s twice = vec3s_scale(vec3s_cross(q.axis, a), 2 / (quats_length2(q) + 1e-30F));
    return vec3s_add(vec3s_add_scaled(a, twice, q.w), vec3s_cross(q.axis, twice));
}

LANES_INLINE Mat3s quats_matrix(Quats q)
{
    Vec3s a = q.axis, s = vec3s_scale(a, 2 / (quats_length2(q) + 1e-30F)), w = vec3s_scale(s, q.w);
    Floats xx = a.x * s.x, yy = a.y * s.y, zz = a.z * s.z, xy = a.x * s.y, xz = a.x * s.z, yz = a.y * s.z;
    return (Mat3s){
        {1 - (yy + zz), xy + w.z, xz - w.y}, {xy - w.z, 1 - (xx + zz), yz + w.x}, {xz + w.y, yz - w.x, 1 - (xx + yy)}};
}

LANES_INLINE Vec3s mat3s_apply(const Mat3s *m, Vec3s a)
{
    return vec3s_add_scaled(vec3s_add_scaled(vec3s_scale(m->x, a.x), m->y, a.y), m->z, a.z);
}

LANES_INLINE Vec3s mat3s_unapply(const Mat3s *m, Vec3s a)
{
    return (Vec3s){vec3s_dot(m->x, a), vec3s_dot(m->y, a), vec3s_dot(m->z, a)};
}

// Two rows. Blending whole rows, and transposing only the result, is less work than blending lanes.
typedef float RowPair __attribute__((vector_size(32), aligned(4), may_alias));

// One row from each of the first LANES items of an array.
LANES_INLINE Quats gather_column(const void *base, size_t stride)
{
    static const int32_t in_order[BLOCK] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return gather_rows(base, stride, in_order);
}

// Fills a corner for each lane of a block with the skin under its root.
LANES_INLINE void blend_corners(const SkinPose *pose, const RootBlock *roots, size_t first, size_t count,
                                PosedCorner *feet)
{
    for (size_t i = 0; i < count; i++) {
        const RowPair *corners = (const RowPair *)pose->triangles[roots->triangles[first + i]].corners;
        ((RowPair *)feet)[i] = corners[0] + (corners[1] - corners[0]) * roots->u[first + i] +
                               (corners[2] - corners[0]) * roots->v[first + i];
    }
}

typedef struct {
    Vec3s place;
    Quats turn; // Not of unit length.
    Mat3s matrix;
} RootLanes;

LANES_INLINE RootLanes roots_on(const PosedCorner *feet, const RootBlock *roots, size_t lane)
{
    RootLanes posed = {.turn = gather_column(&feet->turn, sizeof *feet)};
    posed.matrix = quats_matrix(posed.turn);
    posed.place = vec3s_add(gather_column(&feet->place, sizeof *feet).axis,
                            mat3s_apply(&posed.matrix, block_load(&roots->offsets, lane)));
    return posed;
}

LANES_INLINE RootLanes roots_posed(const SkinPose *pose, const RootBlock *roots, size_t lane)
{
    PosedCorner feet[LANES];
    blend_corners(pose, roots, lane, LANES, feet);
    return roots_on(feet, roots, lane);
}
