// The order of work, which lets threads and lanes relax constraints side by side with one result.
//
// Points are numbered so that each leaf of a binary tree holds a run of neighbours. A constraint belongs to the
// smallest zone, or node of that tree, that holds all its points. Zones of one level share no point, so threads take
// them together; within a zone, constraints go in batches that share no point, one to a lane.
#pragma once

#include "base/block.h"
#include "base/simd.h"
#include "base/vec.h"

enum { LONGEST_RUN = 8 };

// Zones are numbered like a heap: the root is 1 and the leaves begin at `leaf_count`.
typedef struct {
    size_t point_count;
    size_t leaf_count; // A power of two.
    size_t leaf_size;  // A multiple of BLOCK.
} Zones;

// Fills `order` with the old number of each point.
Zones zones_arrange(PlushArena *arena, const Vec3 *points, size_t count, int32_t *order);

static inline size_t zones_count(const Zones *zones) { return 2 * zones->leaf_count; }

// A slot past the points for a zone's empty lanes to work on, in a cache line of its own.
static inline size_t zones_spare_slot(const Zones *zones, size_t zone)
{
    return zones->leaf_count * zones->leaf_size + 4 * zone;
}

static inline size_t zones_slot_count(const Zones *zones) { return zones_spare_slot(zones, zones_count(zones)); }

static inline int32_t zone_of(const Zones *zones, const int32_t *points, int count)
{
    int32_t low = points[0], high = points[0];
    for (int i = 1; i < count; i++) {
        low = points[i] < low ? points[i] : low;
        high = points[i] > high ? points[i] : high;
    }
    uint32_t first = (uint32_t)low / (uint32_t)zones->leaf_size, last = (uint32_t)high / (uint32_t)zones->leaf_size;
    int level = first == last ? 0 : 32 - __builtin_clz(first ^ last);
    return (int32_t)((zones->leaf_count + first) >> level);
}

typedef struct {
    size_t count;
    const int32_t *starts; // The batches of each zone.
    const int32_t *lanes;  // BLOCK for each batch: a constraint, or the negated zone if the lane is empty.
    const int32_t *runs;   // For each batch: how many from it on, up to LONGEST_RUN, share no point.
} Batches;

// `points` holds `arity` for each constraint.
Batches zones_batch(PlushArena *arena, const Zones *zones, const int32_t *points, int arity, size_t count);
