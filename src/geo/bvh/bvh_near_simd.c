// Queries by distance from a point.
#include "geo/bvh/bvh_walk.h"
#include "geo/closest.h"
#include "geo/closest_lanes.h"

// Rounding must not put a box beyond the triangle that it holds, or ties would depend on the order of the search.
#define BOX_SLACK (1 + 1e-5F)

LANES_INLINE Floats box_distance2(const void *query, const BoxPack *pack, int first)
{
    Vec3s point = *(const Vec3s *)query, low = pack_load(pack->low, first), high = pack_load(pack->high, first);
    Vec3s nearest = {floats_clamp(point.x, low.x, high.x), floats_clamp(point.y, low.y, high.y),
                     floats_clamp(point.z, low.z, high.z)};
    Vec3s offset = vec3s_sub(point, nearest);
    return vec3s_dot(offset, offset);
}

static float squared_bound(float radius) { return minf(radius * radius, FLT_MAX / 2); }

// Fills in the squared distances to a leaf's triangles, for the lanes that it returns: those within `bound`.
LANES_INLINE unsigned leaf_distances(const Bvh *bvh, size_t leaf, const Vec3s *point, float bound, float *distances2)
{
    const TrianglePack *pack = &bvh->leaves[leaf];
    unsigned bits = 0;
    for (int first = 0; first < FAN; first += LANES) {
        Floats distance2 = floats_all(INFINITY);
        if (lanes_bits(box_distance2(point, &bvh->levels[0][leaf], first) <= bound * BOX_SLACK)) {
            TriangleLanes triangles =
                triangle_lanes(pack_load(pack->corners[0], first), pack_load(pack->corners[1], first),
                               pack_load(pack->corners[2], first));
            distance2 = triangle_distance2(&triangles, *point);
            bits |= lanes_bits(distance2 <= bound) << first;
        }
        floats_store(distances2 + first, distance2);
    }
    return bits & bvh_used_lanes(bvh, 0, leaf);
}

LANES_INLINE SurfaceHit closest_hit(const Bvh *bvh, size_t leaf, size_t lane, Vec3 point, float distance2)
{
    const TrianglePack *pack = &bvh->leaves[leaf];
    Vec3 weights = closest_on_triangle(point, pack_vector(pack->corners[0], lane), pack_vector(pack->corners[1], lane),
                                       pack_vector(pack->corners[2], lane));
    SurfaceHit hit = leaf_hit(bvh, leaf, lane, weights);
    hit.distance = sqrtf(distance2);
    return hit;
}

typedef struct {
    float distance2;
    int32_t item;
    size_t slot;
} Best;

// The lanes that hold the least of a pack's squared distances.
LANES_INLINE unsigned least_lanes(const float *distances2)
{
    uint32_t keys[FAN];
    memcpy(keys, distances2, sizeof keys);
    int32_t least = (int32_t)least_step(keys, 0);
    unsigned bits = 0;
    FOR_LANES (first) {
        bits |= lanes_bits((Ints)floats_load(distances2 + first) == least) << first;
    }
    return bits;
}

LANES_INLINE void improve_best(const Bvh *bvh, size_t leaf, const Vec3s *point, const BvhFilter *filter, Best *best)
{
    if (filter && filter->may_accept && !filter->may_accept(filter->context, leaf))
        return;
    float distances2[FAN];
    unsigned bits = leaf_distances(bvh, leaf, point, best->distance2, distances2);
    if (bits && !filter)
        bits &= least_lanes(distances2);
    while (bits) {
        unsigned lane = take_lane(&bits);
        Best next = {distances2[lane], bvh->items[leaf * FAN + lane], leaf * FAN + lane};
        bool is_better =
            next.distance2 < best->distance2 || (next.distance2 == best->distance2 && next.item < best->item);
        if (is_better && filter_accepts(filter, next.item))
            *best = next;
    }
}

SurfaceHit SIMD_NAME(tree_closest)(const Bvh *bvh, Vec3 point, float radius, int32_t hint, const BvhFilter *filter)
{
    Vec3s query = vec3s_all(point);
    Best best = {squared_bound(radius), INT32_MAX};
    size_t hinted = hint >= 0 && (size_t)hint < bvh->counts[0] ? (size_t)bvh->leaf_of[hint] : SIZE_MAX;
    if (hinted != SIZE_MAX)
        improve_best(bvh, hinted, &query, filter, &best);
    Search search;
    search_start(&search, bvh, box_distance2, &query);
    while (search_next(&search, bvh, box_distance2, &query, best.distance2 * BOX_SLACK))
        if (search.leaf != hinted)
            improve_best(bvh, search.leaf, &query, filter, &best);
    if (best.item == INT32_MAX)
        return (SurfaceHit){.triangle = -1, .distance = radius};
    return closest_hit(bvh, best.slot / FAN, best.slot % FAN, point, best.distance2);
}

void SIMD_NAME(tree_closest_all)(PlushArena *arena, const Bvh *bvh, Vec3 point, float radius, SurfaceHitList *hits)
{
    Vec3s query = vec3s_all(point);
    float bound = squared_bound(radius), distances2[FAN];
    Sweep sweep;
    sweep_start(&sweep, bvh, box_distance2, &query, bound * BOX_SLACK);
    while (sweep_next(&sweep, bvh, box_distance2, &query, bound * BOX_SLACK))
        for (unsigned bits = leaf_distances(bvh, sweep.leaf, &query, bound, distances2); bits;) {
            unsigned lane = take_lane(&bits);
            LIST_PUSH(arena, hits, closest_hit(bvh, sweep.leaf, lane, point, distances2[lane]));
        }
}

static bool is_nearer(Neighbour a, Neighbour b)
{
    return a.distance < b.distance || (a.distance == b.distance && a.index < b.index);
}

// `found` holds squared distances until the end.
size_t SIMD_NAME(tree_nearest)(const Bvh *bvh, Vec3 point, float radius, const BvhFilter *filter, size_t wanted,
                               Neighbour *found)
{
    Vec3s query = vec3s_all(point);
    Neighbour worst = {INT32_MAX, squared_bound(radius)};
    size_t count = 0;
    Search search;
    search_start(&search, bvh, box_distance2, &query);
    while (search_next(&search, bvh, box_distance2, &query, worst.distance)) {
        float distances2[FAN];
        unsigned bits = 0;
        FOR_LANES (first) {
            Floats distance2 = box_distance2(&query, &bvh->levels[0][search.leaf], first);
            floats_store(distances2 + first, distance2);
            bits |= lanes_bits(distance2 <= worst.distance) << first;
        }
        if (bits && wanted == 1 && !filter)
            bits &= least_lanes(distances2);
        for (bits &= bvh_used_lanes(bvh, 0, search.leaf); bits;) {
            unsigned lane = take_lane(&bits);
            Neighbour next = {bvh->items[search.leaf * FAN + lane], distances2[lane]};
            if (!is_nearer(next, worst) || !filter_accepts(filter, next.index))
                continue;
            size_t place = count < wanted ? count++ : count - 1;
            for (; place > 0 && is_nearer(next, found[place - 1]); place--)
                found[place] = found[place - 1];
            found[place] = next;
            if (count == wanted)
                worst = found[count - 1];
        }
    }
    for (size_t i = 0; i < count; i++)
        found[i].distance = sqrtf(found[i].distance);
    return count;
}

void SIMD_NAME(tree_within)(PlushArena *arena, const Bvh *bvh, Vec3 point, float radius, IndexList *found)
{
    Vec3s query = vec3s_all(point);
    float bound = squared_bound(radius);
    Sweep sweep;
    sweep_start(&sweep, bvh, box_distance2, &query, bound);
    while (sweep_next(&sweep, bvh, box_distance2, &query, bound))
        for (unsigned bits = pack_within(bvh, 0, sweep.leaf, box_distance2, &query, bound); bits;)
            LIST_PUSH(arena, found, bvh->items[sweep.leaf * FAN + take_lane(&bits)]);
}
