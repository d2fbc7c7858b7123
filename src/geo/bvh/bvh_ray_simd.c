// Rays, by the watertight test of Woop, Benthin and Wald: corners are sheared so that the ray runs along an axis, and
// then two triangles compute exactly opposite areas for the edge that they share.
#include "geo/bvh/bvh_walk.h"

// Rounding must not let a ray miss the box of a triangle that it hits.
#define ENTRY_SLACK (1 - 1e-6F)

typedef struct {
    float from[3], inverse[3];
    int main_axis, side_axes[2];
    float shears[2];
} Ray;

LANES_INLINE Ray ray_of(Vec3 from, Vec3 direction)
{
    float along[3] = {direction.x, direction.y, direction.z};
    Ray ray = {{from.x, from.y, from.z}, {1 / along[0], 1 / along[1], 1 / along[2]}};
    for (int axis = 1; axis < 3; axis++)
        if (fabsf(along[axis]) > fabsf(along[ray.main_axis]))
            ray.main_axis = axis;
    for (int side = 0; side < 2; side++) {
        ray.side_axes[side] = (ray.main_axis + 1 + side) % 3;
        ray.shears[side] = along[ray.side_axes[side]] * ray.inverse[ray.main_axis];
    }
    return ray;
}

// A ray that runs in a box's side gives NaN on that axis, which the order of the operands here discards.
LANES_INLINE Floats box_entry(const void *query, const BoxPack *pack, int first)
{
    const Ray *ray = query;
    Floats enter = floats_all(0), leave = floats_all(FLT_MAX);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        bool backwards = ray->inverse[axis] < 0;
        Floats front = floats_load((backwards ? pack->high : pack->low)[axis] + first);
        Floats back = floats_load((backwards ? pack->low : pack->high)[axis] + first);
        enter = floats_max((front - ray->from[axis]) * ray->inverse[axis], enter);
        leave = floats_min((back - ray->from[axis]) * ray->inverse[axis], leave);
    }
    enter *= ENTRY_SLACK;
    return floats_select(enter <= leave, enter, floats_all(INFINITY));
}

LANES_INLINE Vec3s sheared_corner(const Ray *ray, const float axes[3][FAN], int first)
{
    int x = ray->side_axes[0], y = ray->side_axes[1], z = ray->main_axis;
    Floats depth = floats_load(axes[z] + first) - ray->from[z];
    return (Vec3s){floats_load(axes[x] + first) - ray->from[x] - depth * ray->shears[0],
                   floats_load(axes[y] + first) - ray->from[y] - depth * ray->shears[1], depth * ray->inverse[z]};
}

typedef struct {
    float distances[FAN], weights[3][FAN];
} LeafCrossings;

// Fills in `crossings` for the lanes that it returns.
LANES_INLINE unsigned cross_leaf(const Bvh *bvh, size_t leaf, const Ray *ray, float limit, LeafCrossings *crossings)
{
    const TrianglePack *pack = &bvh->leaves[leaf];
    unsigned bits = 0;
    for (int first = 0; first < FAN; first += LANES) {
        Vec3s a = sheared_corner(ray, pack->corners[0], first), b = sheared_corner(ray, pack->corners[1], first);
        Vec3s c = sheared_corner(ray, pack->corners[2], first);
        Floats u = b.x * c.y - b.y * c.x, v = c.x * a.y - c.y * a.x, w = a.x * b.y - a.y * b.x;
        Ints inside = (floats_min(u, floats_min(v, w)) >= 0) | (floats_max(u, floats_max(v, w)) <= 0);
        if (!lanes_bits(inside))
            continue;
        Floats whole = u + v + w, distance = (u * a.z + v * b.z + w * c.z) / whole;
        // A triangle seen edge on has areas that are all rounding; its box says whether the ray is near it at all.
        inside &= box_entry(ray, &bvh->levels[0][leaf], first) <= limit;
        bits |= lanes_bits(inside & (distance >= 0) & (distance <= limit)) << first;
        floats_store(crossings->distances + first, distance);
        floats_store(crossings->weights[0] + first, u / whole);
        floats_store(crossings->weights[1] + first, v / whole);
        floats_store(crossings->weights[2] + first, w / whole);
    }
    return bits & bvh_used_lanes(bvh, 0, leaf);
}

LANES_INLINE SurfaceHit crossing_hit(const Bvh *bvh, size_t leaf, size_t lane, const LeafCrossings *crossings)
{
    SurfaceHit hit = leaf_hit(bvh, leaf, lane, pack_vector(crossings->weights, lane));
    hit.distance = crossings->distances[lane];
    return hit;
}

SurfaceHit SIMD_NAME(tree_ray)(const Bvh *bvh, Vec3 from, Vec3 direction, float limit, const BvhFilter *filter)
{
    Ray ray = ray_of(from, direction);
    SurfaceHit best = {.triangle = -1, .distance = limit};
    float bound = minf(limit, FLT_MAX);
    Search search;
    search_start(&search, bvh, box_entry, &ray);
    while (search_next(&search, bvh, box_entry, &ray, bound)) {
        LeafCrossings crossings;
        for (unsigned bits = cross_leaf(bvh, search.leaf, &ray, bound, &crossings); bits;) {
            SurfaceHit hit = crossing_hit(bvh, search.leaf, take_lane(&bits), &crossings);
            bool is_better =
                best.triangle < 0 || hit.distance < bound || (hit.distance == bound && hit.triangle < best.triangle);
            if (is_better && filter_accepts(filter, hit.triangle)) {
                best = hit;
                bound = hit.distance;
            }
        }
    }
    return best;
}

void SIMD_NAME(tree_ray_all)(PlushArena *arena, const Bvh *bvh, Vec3 from, Vec3 direction, float limit,
                             SurfaceHitList *hits)
{
    Ray ray = ray_of(from, direction);
    float bound = minf(limit, FLT_MAX);
    Sweep sweep;
    sweep_start(&sweep, bvh, box_entry, &ray, bound);
    while (sweep_next(&sweep, bvh, box_entry, &ray, bound)) {
        LeafCrossings crossings;
        for (unsigned bits = cross_leaf(bvh, sweep.leaf, &ray, bound, &crossings); bits;)
            LIST_PUSH(arena, hits, crossing_hit(bvh, sweep.leaf, take_lane(&bits), &crossings));
    }
}
