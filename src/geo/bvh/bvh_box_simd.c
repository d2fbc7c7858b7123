// Fitting boxes, and finding those that overlap.
#include "geo/bvh/bvh_walk.h"

void SIMD_NAME(tree_bound_triangles)(const TrianglePack *triangles, BoxPack *boxes)
{
    for (int axis = 0; axis < 3; axis++)
        FOR_LANES (first) {
            Floats a = floats_load(triangles->corners[0][axis] + first);
            Floats b = floats_load(triangles->corners[1][axis] + first);
            Floats c = floats_load(triangles->corners[2][axis] + first);
            floats_store(boxes->low[axis] + first, floats_min(a, floats_min(b, c)));
            floats_store(boxes->high[axis] + first, floats_max(a, floats_max(b, c)));
        }
}

// Folds a pack in halves, which the compiler turns into vector instructions.
LANES_INLINE float pack_fold(const float *lanes, float (*pick)(float, float))
{
    float half[FAN / 2], quarter[FAN / 4];
    for (int i = 0; i < FAN / 2; i++)
        half[i] = pick(lanes[i], lanes[i + FAN / 2]);
    for (int i = 0; i < FAN / 4; i++)
        quarter[i] = pick(half[i], half[i + FAN / 4]);
    return pick(pick(quarter[0], quarter[2]), pick(quarter[1], quarter[3]));
}

Box SIMD_NAME(tree_bound_pack)(const BoxPack *boxes)
{
    return (Box){{pack_fold(boxes->low[0], minf), pack_fold(boxes->low[1], minf), pack_fold(boxes->low[2], minf)},
                 {pack_fold(boxes->high[0], maxf), pack_fold(boxes->high[1], maxf), pack_fold(boxes->high[2], maxf)}};
}

// The widest gap on any axis; zero or less where boxes touch.
LANES_INLINE Floats box_gap(const void *query, const BoxPack *pack, int first)
{
    const Box *box = query;
    Vec3s above = vec3s_sub(pack_load(pack->low, first), vec3s_all(box->high));
    Vec3s below = vec3s_sub(vec3s_all(box->low), pack_load(pack->high, first));
    return floats_max(floats_max(floats_max(above.x, below.x), floats_max(above.y, below.y)),
                      floats_max(above.z, below.z));
}

void SIMD_NAME(tree_overlap)(PlushArena *arena, const Bvh *bvh, Box box, IndexList *items)
{
    Sweep sweep;
    sweep_start(&sweep, bvh, box_gap, &box, 0);
    while (sweep_next(&sweep, bvh, box_gap, &box, 0))
        for (unsigned bits = pack_within(bvh, 0, sweep.leaf, box_gap, &box, 0); bits;)
            LIST_PUSH(arena, items, bvh->items[sweep.leaf * FAN + take_lane(&bits)]);
}

LANES_INLINE void pair_leaves(PlushArena *arena, const PairQuery *query, size_t leaf, size_t other, PairList *pairs)
{
    const PairFilter *filter = query->filter;
    Box other_box = bvh_entry_box(query->bvh, 1, other);
    for (unsigned near = pack_within(query->bvh, 0, leaf, box_gap, &other_box, query->margin); near;) {
        unsigned lane = take_lane(&near);
        int32_t item = query->bvh->items[leaf * FAN + lane];
        Box box = pack_box(&query->bvh->levels[0][leaf], lane);
        unsigned bits = pack_within(query->bvh, 0, other, box_gap, &box, query->margin);
        if (leaf == other)
            bits &= ~1U << lane;
        while (bits) {
            int32_t partner = query->bvh->items[other * FAN + take_lane(&bits)];
            bool swapped = partner < item;
            IndexPair pair = {swapped ? partner : item, swapped ? item : partner};
            if (!filter || filter->accept(filter->context, pair.first, pair.second))
                LIST_PUSH(arena, pairs, pair);
        }
    }
}

void SIMD_NAME(tree_leaf_pairs)(PlushArena *arena, const PairQuery *query, size_t leaf, PairList *pairs)
{
    Box box = bvh_entry_box(query->bvh, 1, leaf);
    Sweep sweep;
    sweep_start(&sweep, query->bvh, box_gap, &box, query->margin);
    while (sweep_next(&sweep, query->bvh, box_gap, &box, query->margin))
        if (sweep.leaf >= leaf)
            pair_leaves(arena, query, leaf, sweep.leaf, pairs);
}
