// Walking a Bvh, leaf by leaf. For *_simd.c files.
#pragma once

#include "base/lanes.h"
#include "geo/bvh/bvh_tree.h"

#include <float.h>

// Runs over a pack in as many steps as this processor needs.
#define FOR_LANES(first) _Pragma("GCC unroll 4") for (int first = 0; first < FAN; first += LANES)

LANES_INLINE Vec3s pack_load(const float axes[3][FAN], int first)
{
    return (Vec3s){floats_load(axes[0] + first), floats_load(axes[1] + first), floats_load(axes[2] + first)};
}

LANES_INLINE Ints lane_numbers(int first)
{
    static const int32_t numbers[FAN] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return ints_load(numbers + first);
}

LANES_INLINE bool filter_accepts(const BvhFilter *filter, int32_t item)
{
    return !filter || filter->accept(filter->context, item);
}

// How far a query is from some boxes of a pack. For a Search it is never negative.
typedef Floats (*Measure)(const void *query, const BoxPack *pack, int first);

// The lanes of a pack that measure no more than `bound`, which is finite.
LANES_INLINE unsigned pack_within(const Bvh *bvh, int level, size_t pack, Measure measure, const void *query,
                                  float bound)
{
    unsigned bits = 0;
    FOR_LANES (first) {
        bits |= lanes_bits(measure(query, &bvh->levels[level][pack], first) <= bound) << first;
    }
    return bits & bvh_used_lanes(bvh, level, pack);
}

// Visits the leaves within a fixed bound, in order. Begin with sweep_start, and go on while sweep_next holds.
typedef struct {
    size_t leaf;
    size_t pack;
    int level;
    unsigned waiting[BVH_MAX_LEVELS];
} Sweep;

LANES_INLINE void sweep_start(Sweep *sweep, const Bvh *bvh, Measure measure, const void *query, float bound)
{
    sweep->pack = 0;
    sweep->level = bvh->top;
    sweep->waiting[bvh->top] = pack_within(bvh, bvh->top, 0, measure, query, bound);
}

LANES_INLINE bool sweep_next(Sweep *sweep, const Bvh *bvh, Measure measure, const void *query, float bound)
{
    while (sweep->level <= bvh->top) {
        if (!sweep->waiting[sweep->level]) {
            sweep->level++;
            sweep->pack /= FAN;
            continue;
        }
        size_t entry = sweep->pack * FAN + take_lane(&sweep->waiting[sweep->level]);
        if (sweep->level == 1) {
            sweep->leaf = entry;
            return true;
        }
        sweep->pack = entry;
        sweep->level--;
        sweep->waiting[sweep->level] = pack_within(bvh, sweep->level, entry, measure, query, bound);
    }
    return false;
}

// Visits leaves nearest first, under a bound that may shrink. A key is a measure's bits, which sort as it does, with
// the lane in the lowest: so one minimum says both which entry is next and whether it is worth entering.
typedef struct {
    size_t leaf;
    size_t pack;
    int level;
    uint32_t floors[BVH_MAX_LEVELS]; // Keys below these have been visited.
    uint32_t keys[BVH_MAX_LEVELS][FAN];
} Search;

LANES_INLINE void search_enter(Search *search, const Bvh *bvh, int level, size_t pack, Measure measure,
                               const void *query)
{
    int32_t used = (int32_t)min_size(bvh->counts[level] - pack * FAN, FAN);
    FOR_LANES (first) {
        Ints lanes = lane_numbers(first), bits = (Ints)measure(query, &bvh->levels[level][pack], first);
        Ints keys = ((bits | (lanes >= used)) & (INT32_MAX & -FAN)) | lanes;
        memcpy(search->keys[level] + first, &keys, sizeof keys);
    }
    search->floors[level] = 0;
    search->level = level;
    search->pack = pack;
}

LANES_INLINE void search_start(Search *search, const Bvh *bvh, Measure measure, const void *query)
{
    search_enter(search, bvh, bvh->top, 0, measure, query);
}

// How far above `floor` the next key lies. Keys below it wrap round to above INT32_MAX.
LANES_INLINE uint32_t least_step(const uint32_t *keys, uint32_t floor)
{
    uint32_t least = UINT32_MAX;
    for (int lane = 0; lane < FAN; lane++)
        least = keys[lane] - floor < least ? keys[lane] - floor : least;
    return least;
}

// `bound` is finite and not negative.
LANES_INLINE bool search_next(Search *search, const Bvh *bvh, Measure measure, const void *query, float bound)
{
    uint32_t ceiling;
    memcpy(&ceiling, &bound, sizeof ceiling);
    ceiling = (ceiling & INT32_MAX) | (FAN - 1);
    while (search->level <= bvh->top) {
        uint32_t *floor = &search->floors[search->level];
        uint64_t key = (uint64_t)*floor + least_step(search->keys[search->level], *floor);
        if (key > ceiling) {
            search->level++;
            search->pack /= FAN;
            continue;
        }
        *floor = (uint32_t)key + 1;
        size_t entry = search->pack * FAN + key % FAN;
        if (search->level == 1) {
            search->leaf = entry;
            return true;
        }
        search_enter(search, bvh, search->level - 1, entry, measure, query);
    }
    return false;
}

LANES_INLINE SurfaceHit leaf_hit(const Bvh *bvh, size_t leaf, size_t lane, Vec3 weights)
{
    const TrianglePack *pack = &bvh->leaves[leaf];
    Vec3 point = vec3_blend(pack_vector(pack->corners[0], lane), pack_vector(pack->corners[1], lane),
                            pack_vector(pack->corners[2], lane), weights);
    return (SurfaceHit){.triangle = bvh->items[leaf * FAN + lane], .point = point, .weights = weights};
}
