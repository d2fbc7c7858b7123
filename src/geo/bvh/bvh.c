// Hands each query to the kernel for this processor, and spreads the large ones over threads.
#include "geo/bvh/bvh_tree.h"

#include <string.h>

enum { POINTS_PER_CHUNK = 512, LEAVES_PER_CHUNK = 32 };

Box bvh_bounds(const Bvh *bvh) { return bvh->bounds; }
size_t bvh_leaf_count(const Bvh *bvh) { return plush_chunk_count(bvh->counts[0], FAN); }
const int32_t *bvh_leaves(const Bvh *bvh) { return bvh->leaf_of; }

SurfaceHit bvh_closest(const Bvh *bvh, Vec3 point, float radius)
{
    return bvh_closest_with(bvh, point, radius, -1, NULL);
}

SurfaceHit bvh_closest_with(const Bvh *bvh, Vec3 point, float radius, int32_t hint, const BvhFilter *filter)
{
    return SIMD_CALL(tree_closest)(bvh, point, radius, hint, filter);
}

typedef struct {
    const Bvh *bvh;
    const Vec3 *points;
    float radius;
    SurfaceHit *hits;
} ClosestJob;

static void find_closest(void *context, PlushChunk chunk)
{
    const ClosestJob *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        job->hits[i] = bvh_closest(job->bvh, job->points[i], job->radius);
}

SurfaceHit *bvh_closest_each(PlushArena *arena, const Bvh *bvh, const Vec3 *points, size_t count, float radius)
{
    ClosestJob job = {bvh, points, radius, PLUSH_NEW_RAW(arena, SurfaceHit, count)};
    plush_parallel(count, POINTS_PER_CHUNK, find_closest, &job);
    return job.hits;
}

void bvh_closest_all(PlushArena *arena, const Bvh *bvh, Vec3 point, float radius, SurfaceHitList *hits)
{
    SIMD_CALL(tree_closest_all)(arena, bvh, point, radius, hits);
}

SurfaceHit bvh_ray(const Bvh *bvh, Vec3 from, Vec3 direction, float limit, const BvhFilter *filter)
{
    return SIMD_CALL(tree_ray)(bvh, from, direction, limit, filter);
}

void bvh_ray_all(PlushArena *arena, const Bvh *bvh, Vec3 from, Vec3 direction, float limit, SurfaceHitList *hits)
{
    SIMD_CALL(tree_ray_all)(arena, bvh, from, direction, limit, hits);
}

void bvh_overlap(PlushArena *arena, const Bvh *bvh, Box box, IndexList *items)
{
    SIMD_CALL(tree_overlap)(arena, bvh, box, items);
}

typedef struct {
    PairQuery query;
    PlushArena *arena;
    PairList *found; // For each chunk.
} PairJob;

static void find_pairs(void *context, PlushChunk chunk)
{
    const PairJob *job = context;
    PairList pairs = {0};
    for (size_t leaf = chunk.begin; leaf < chunk.end; leaf++)
        SIMD_CALL(tree_leaf_pairs)(job->arena, &job->query, leaf, &pairs);
    job->found[chunk.index] = pairs;
}

PairList bvh_self_pairs(PlushArena *arena, const Bvh *bvh, float margin, const PairFilter *filter)
{
    size_t leaf_count = bvh->counts[1], chunk_count = plush_chunk_count(leaf_count, LEAVES_PER_CHUNK);
    PlushArena *scratch = plush_arena_create(arena);
    PairJob job = {{bvh, margin, filter}, scratch, PLUSH_NEW(scratch, PairList, chunk_count)};
    plush_parallel(leaf_count, LEAVES_PER_CHUNK, find_pairs, &job);
    PairList pairs = {0};
    for (size_t i = 0; i < chunk_count; i++)
        pairs.capacity += job.found[i].count;
    pairs.items = PLUSH_NEW_RAW(arena, IndexPair, pairs.capacity);
    for (size_t i = 0; i < chunk_count; pairs.count += job.found[i++].count)
        if (job.found[i].count)
            memcpy(pairs.items + pairs.count, job.found[i].items, job.found[i].count * sizeof(IndexPair));
    plush_arena_destroy(scratch);
    return pairs;
}

Neighbour nearest_point(const Bvh *bvh, Vec3 point, float radius, const BvhFilter *filter)
{
    Neighbour found = {-1, radius};
    nearest_points(bvh, point, radius, filter, 1, &found);
    return found;
}

size_t nearest_points(const Bvh *bvh, Vec3 point, float radius, const BvhFilter *filter, size_t wanted,
                      Neighbour *found)
{
    return wanted ? SIMD_CALL(tree_nearest)(bvh, point, radius, filter, wanted, found) : 0;
}

void nearest_within(PlushArena *arena, const Bvh *bvh, Vec3 point, float radius, IndexList *found)
{
    SIMD_CALL(tree_within)(arena, bvh, point, radius, found);
}
