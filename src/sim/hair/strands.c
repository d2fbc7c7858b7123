#include "sim/hair/strands.h"

#include "base/list.h"

enum { AXIS_BITS = 11, PLACE_BITS = 3 * AXIS_BITS, GRAIN = 1 << 14 };

typedef struct {
    const Strands *strands;
    const int32_t *hairs;
    bool by_point_count;
    Vec3 low;
    float cells_per_metre;
    uint64_t *keys;
} Keying;

static void key_hairs(void *context, PlushChunk chunk)
{
    const Keying *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        size_t hair = (size_t)job->hairs[i];
        Vec3 cell =
            vec3_scale(vec3_sub(job->strands->points[job->strands->starts[hair]], job->low), job->cells_per_metre);
        uint64_t key = job->by_point_count ? (uint64_t)strand_point_count(job->strands, hair) << PLACE_BITS : 0;
        for (int axis = 0; axis < 3; axis++)
            key |= morton_spread((uint64_t)clampf(vec3_axis(cell, axis), 0, (1 << AXIS_BITS) - 1)) << axis;
        job->keys[i] = key;
    }
}

// The order is that of a Morton curve through the roots.
HairList strands_order(PlushArena *arena, const Strands *strands, bool by_point_count)
{
    HairList order = {.items = PLUSH_NEW_RAW(arena, int32_t, strands->count)};
    Box bounds = BOX_EMPTY;
    for (size_t hair = 0; hair < strands->count; hair++) {
        if (strand_point_count(strands, hair)) {
            order.items[order.count++] = (int32_t)hair;
            bounds = box_add(bounds, strands->points[strands->starts[hair]]);
        }
    }
    Vec3 size = box_size(bounds);
    float side = maxf(maxf(size.x, size.y), maxf(size.z, 1e-9F));

    PlushArena *scratch = plush_arena_create(arena);
    Keying job = {strands,
                  order.items,
                  by_point_count,
                  bounds.low,
                  (1 << AXIS_BITS) / side,
                  PLUSH_NEW_RAW(scratch, uint64_t, order.count)};
    plush_parallel(order.count, GRAIN, key_hairs, &job);
    sort_keys(scratch, job.keys, order.items, order.count);
    plush_arena_destroy(scratch);
    return order;
}

typedef struct {
    const Strands *strands;
    HairList order, picked;
    uint64_t *keys;
} Picking;

static void pick_from_runs(void *context, PlushChunk chunk)
{
    const Picking *job = context;
    for (size_t run = chunk.begin; run < chunk.end; run++) {
        size_t end = (run + 1) * job->order.count / job->picked.count;
        float longest = -1;
        for (size_t i = run * job->order.count / job->picked.count; i < end; i++) {
            float length = strand_length(job->strands, (size_t)job->order.items[i]);
            if (length > longest) {
                longest = length;
                job->picked.items[run] = job->order.items[i];
            }
        }
        job->keys[run] = (uint64_t)job->picked.items[run];
    }
}

HairList strands_pick_longest(PlushArena *arena, const Strands *strands, double share)
{
    PlushArena *scratch = plush_arena_create(arena);
    Picking job = {.strands = strands, .order = strands_order(scratch, strands, false)};
    size_t count = min_size(max_size((size_t)(share * (double)job.order.count + 0.5), 1), job.order.count);
    job.picked = (HairList){count, PLUSH_NEW_RAW(arena, int32_t, count)};
    job.keys = PLUSH_NEW_RAW(scratch, uint64_t, count);
    plush_parallel(count, GRAIN / 16, pick_from_runs, &job);
    sort_keys(scratch, job.keys, job.picked.items, count);
    plush_arena_destroy(scratch);
    return job.picked;
}
