// A hair in each lane: its points, and its root on the posed skin. For *_simd.c files.
#pragma once

#include "base/lanes_rows.h"
#include "sim/hair/coat.h"

// An array of vectors, aligned as the widest need however few they are.
#define LANES_NEW(arena, Type, count) PLUSH_NEW_RAW(arena, Type, max_size(count, 16))

// Point k of hairs that have two points or more. The row that is read never leaves the hair.
LANES_INLINE Vec3s gather_points(const Vec3 *points, const int32_t *firsts, size_t k)
{
    if (k == 0)
        return gather_rows(points, sizeof *points, firsts).axis;
    Quats row = gather_rows(&points[k - 1].z, sizeof *points, firsts);
    return (Vec3s){row.axis.y, row.axis.z, row.w};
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
