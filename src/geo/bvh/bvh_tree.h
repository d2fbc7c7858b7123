// The layout of a Bvh, and its vector kernels. Only the files that implement it include this.
//
// The tree is full and implicit: entry i of a level bounds pack i of the level below, so there are no child pointers.
// Level 0 holds the items' own boxes, and its packs are the leaves.
#pragma once

#include "base/simd.h"
#include "geo/bvh/nearest.h"

enum { FAN = SIMD_MAX_LANES, BVH_MAX_LEVELS = 8 };

typedef struct {
    float low[3][FAN], high[3][FAN];
} BoxPack;

typedef struct {
    float corners[3][3][FAN]; // By corner, then axis.
} TrianglePack;

struct Bvh {
    int top;                       // The level that has one pack; at least 1.
    size_t counts[BVH_MAX_LEVELS]; // Entries on each level.
    BoxPack *levels[BVH_MAX_LEVELS];
    const int32_t *items; // In the tree's order. The last is repeated to fill its leaf.
    Box bounds;

    // In a tree of triangles.
    const Triangle *triangles;
    const int32_t *leaf_of;
    TrianglePack *leaves;
};

// What the triangles under each entry look like from afar.
typedef struct {
    float centre[3][FAN], area[3][FAN];
    float far2[FAN]; // The squared distance from which that is good enough.
} DipolePack;

struct Winding {
    const Bvh *bvh;
    DipolePack *levels[BVH_MAX_LEVELS]; // From level 1.
};

static inline Box pack_box(const BoxPack *pack, size_t lane)
{
    return (Box){{pack->low[0][lane], pack->low[1][lane], pack->low[2][lane]},
                 {pack->high[0][lane], pack->high[1][lane], pack->high[2][lane]}};
}

static inline Box bvh_entry_box(const Bvh *bvh, int level, size_t entry)
{
    return pack_box(&bvh->levels[level][entry / FAN], entry % FAN);
}

static inline Vec3 pack_vector(const float axes[3][FAN], size_t lane)
{
    return (Vec3){axes[0][lane], axes[1][lane], axes[2][lane]};
}

static inline void pack_set_vector(float axes[3][FAN], size_t lane, Vec3 vector)
{
    axes[0][lane] = vector.x;
    axes[1][lane] = vector.y;
    axes[2][lane] = vector.z;
}

// One bit for each lane of a pack that holds an entry.
static inline unsigned bvh_used_lanes(const Bvh *bvh, int level, size_t pack)
{
    return (1U << min_size(bvh->counts[level] - pack * FAN, FAN)) - 1;
}

// Clears the lowest bit and returns its place.
static inline unsigned take_lane(unsigned *bits)
{
    unsigned lane = (unsigned)__builtin_ctz(*bits);
    *bits &= *bits - 1;
    return lane;
}

typedef struct {
    const Bvh *bvh;
    float margin;
    const PairFilter *filter;
} PairQuery;

SIMD_DECLARE(void, tree_bound_triangles, (const TrianglePack *triangles, BoxPack *boxes));
SIMD_DECLARE(Box, tree_bound_pack, (const BoxPack *boxes));
SIMD_DECLARE(SurfaceHit, tree_closest, (const Bvh *, Vec3 point, float radius, int32_t hint, const BvhFilter *));
SIMD_DECLARE(void, tree_closest_all, (PlushArena *, const Bvh *, Vec3 point, float radius, SurfaceHitList *));
SIMD_DECLARE(size_t, tree_nearest, (const Bvh *, Vec3 point, float radius, const BvhFilter *, size_t, Neighbour *));
SIMD_DECLARE(void, tree_within, (PlushArena *, const Bvh *, Vec3 point, float radius, IndexList *));
SIMD_DECLARE(SurfaceHit, tree_ray, (const Bvh *, Vec3 from, Vec3 direction, float limit, const BvhFilter *));
SIMD_DECLARE(void, tree_ray_all, (PlushArena *, const Bvh *, Vec3 from, Vec3 direction, float limit, SurfaceHitList *));
SIMD_DECLARE(void, tree_overlap, (PlushArena *, const Bvh *, Box, IndexList *));
SIMD_DECLARE(void, tree_leaf_pairs, (PlushArena *, const PairQuery *, size_t leaf, PairList *));
SIMD_DECLARE(float, tree_winding, (const Winding *, Vec3 point));
