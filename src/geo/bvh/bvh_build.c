// Groups items by splitting them along their longest extent, at counts that leave every pack full.
#include "geo/bvh/bvh_tree.h"

#include "base/random.h"

#include <string.h>

enum { LEAVES_PER_CHUNK = 256, LEAST_TO_SPLIT_IN_PARALLEL = 4096 };

// An item and its centre, as integers that sort as the coordinates do. With the index to break ties, no two are equal.
typedef struct {
    int32_t centre[3];
    int32_t index;
} Entry;

typedef struct {
    Entry *entries;
    size_t count;
} Span;

// It is its own inverse.
static int32_t flip_negative(int32_t bits) { return bits < 0 ? bits ^ INT32_MAX : bits; }

static Entry entry_at(Vec3 centre, size_t index)
{
    Entry entry = {.index = (int32_t)index};
    memcpy(entry.centre, &centre, sizeof centre);
    for (int axis = 0; axis < 3; axis++)
        entry.centre[axis] = flip_negative(entry.centre[axis]);
    return entry;
}

static float entry_coordinate(int32_t ordered)
{
    float coordinate;
    ordered = flip_negative(ordered);
    memcpy(&coordinate, &ordered, sizeof coordinate);
    return coordinate;
}

static int64_t entry_key(const Entry *entry, int axis)
{
    return entry->centre[axis] * ((int64_t)1 << 32) + entry->index;
}

static int longest_axis(Span span)
{
    int32_t low[3] = {INT32_MAX, INT32_MAX, INT32_MAX}, high[3] = {INT32_MIN, INT32_MIN, INT32_MIN};
    size_t stride = 1 + span.count / 1024;
    for (size_t i = 0; i < span.count; i += stride)
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            int32_t at = span.entries[i].centre[axis];
            low[axis] = at < low[axis] ? at : low[axis];
            high[axis] = at > high[axis] ? at : high[axis];
        }
    float size[3];
    for (int axis = 0; axis < 3; axis++)
        size[axis] = entry_coordinate(high[axis]) - entry_coordinate(low[axis]);
    return size[0] >= size[1] && size[0] >= size[2] ? 0 : size[1] >= size[2] ? 1 : 2;
}

// The median key of three entries, one from each third.
static int64_t pick_pivot(Span span, int axis)
{
    size_t third = span.count / 3, first = (size_t)((random_mix(span.count) >> 32) * third >> 32);
    int64_t a = entry_key(&span.entries[first], axis), b = entry_key(&span.entries[span.count / 2], axis);
    int64_t c = entry_key(&span.entries[span.count - 1 - first], axis), low = a < b ? a : b, high = a < b ? b : a;
    int64_t median = c < low ? low : c > high ? high : c;
    return span.count == 2 ? high : median;
}

// Quickselect, with no branch on the keys: brings the `wanted` lowest entries to the front.
static void select_lowest(Span span, int axis, size_t wanted)
{
    while (wanted > 0 && wanted < span.count) {
        int64_t pivot = pick_pivot(span, axis);
        size_t below = 0;
        for (size_t i = 0; i < span.count; i++) {
            bool is_below = entry_key(&span.entries[i], axis) < pivot;
            Entry moved = span.entries[i];
            span.entries[i] = span.entries[below];
            span.entries[below] = moved;
            below += is_below;
        }
        if (wanted < below) {
            span.count = below;
        } else {
            span = (Span){span.entries + below, span.count - below};
            wanted -= below;
        }
    }
}

static void group_half(void *halves, PlushChunk chunk);

static void group_span(Span span)
{
    if (span.count <= FAN)
        return;
    size_t child_size = FAN;
    while (child_size * FAN < span.count)
        child_size *= FAN;
    size_t left = plush_chunk_count(span.count, child_size) / 2 * child_size;
    select_lowest(span, longest_axis(span), left);
    Span halves[2] = {{span.entries, left}, {span.entries + left, span.count - left}};
    if (span.count >= LEAST_TO_SPLIT_IN_PARALLEL) {
        plush_parallel(2, 1, group_half, halves);
    } else {
        group_span(halves[0]);
        group_span(halves[1]);
    }
}

static void group_half(void *halves, PlushChunk chunk) { group_span(((Span *)halves)[chunk.index]); }

// The geometry of the items: triangles if the tree has them, else boxes if there are any, else points.
typedef struct {
    Bvh *bvh;
    const Vec3 *points;
    const Box *boxes;
} Fit;

static void entry_set_box(Bvh *bvh, int level, size_t entry, Box box)
{
    pack_set_vector(bvh->levels[level][entry / FAN].low, entry % FAN, box.low);
    pack_set_vector(bvh->levels[level][entry / FAN].high, entry % FAN, box.high);
}

static void fit_leaves(void *context, PlushChunk chunk)
{
    const Fit *fit = context;
    Bvh *bvh = fit->bvh;
    for (size_t leaf = chunk.begin; leaf < chunk.end; leaf++) {
        const int32_t *items = bvh->items + leaf * FAN;
        if (bvh->triangles) {
            for (size_t lane = 0; lane < FAN; lane++)
#pragma GCC unroll 3
                for (int k = 0; k < 3; k++)
                    pack_set_vector(bvh->leaves[leaf].corners[k], lane, fit->points[bvh->triangles[items[lane]].at[k]]);
            SIMD_CALL(tree_bound_triangles)(&bvh->leaves[leaf], &bvh->levels[0][leaf]);
        } else {
            for (size_t lane = 0; lane < FAN; lane++) {
                int32_t i = items[lane];
                entry_set_box(bvh, 0, leaf * FAN + lane,
                              fit->boxes ? fit->boxes[i] : (Box){fit->points[i], fit->points[i]});
            }
        }
        entry_set_box(bvh, 1, leaf, SIMD_CALL(tree_bound_pack)(&bvh->levels[0][leaf]));
    }
}

static void fit_tree(Fit fit)
{
    Bvh *bvh = fit.bvh;
    plush_parallel(bvh->counts[1], LEAVES_PER_CHUNK, fit_leaves, &fit);
    for (int level = 2; level <= bvh->top; level++)
        for (size_t i = 0; i < bvh->counts[level]; i++)
            entry_set_box(bvh, level, i, SIMD_CALL(tree_bound_pack)(&bvh->levels[level - 1][i]));
    bvh->bounds = SIMD_CALL(tree_bound_pack)(bvh->levels[bvh->top]);
}

static void allocate_packs(PlushArena *arena, Bvh *bvh)
{
    for (int level = 0; level <= bvh->top; level++) {
        size_t pack_count = max_size(plush_chunk_count(bvh->counts[level], FAN), 1);
        bvh->levels[level] = PLUSH_NEW_RAW(arena, BoxPack, pack_count);
        for (size_t i = bvh->counts[level]; i < pack_count * FAN; i++)
            entry_set_box(bvh, level, i, BOX_EMPTY);
    }
    if (bvh->triangles)
        bvh->leaves = PLUSH_NEW_RAW(arena, TrianglePack, bvh->counts[1]);
}

static Bvh *build_tree(PlushArena *arena, const TriMesh *mesh, Fit fit, size_t count)
{
    Bvh *bvh = fit.bvh = PLUSH_NEW(arena, Bvh, 1);
    bvh->counts[0] = count;
    while (bvh->top == 0 || bvh->counts[bvh->top] > FAN) {
        bvh->counts[bvh->top + 1] = plush_chunk_count(bvh->counts[bvh->top], FAN);
        bvh->top++;
    }
    int32_t *items = PLUSH_NEW_RAW(arena, int32_t, bvh->counts[1] * FAN);
    PlushArena *scratch = plush_arena_create(arena);
    Entry *entries = PLUSH_NEW_RAW(scratch, Entry, count);
    for (size_t i = 0; i < count; i++)
        entries[i] = entry_at(mesh        ? box_centre(trimesh_box(mesh, i))
                              : fit.boxes ? box_centre(fit.boxes[i])
                                          : fit.points[i],
                              i);
    group_span((Span){entries, count});
    for (size_t i = 0; i < bvh->counts[1] * FAN; i++)
        items[i] = entries[min_size(i, count - 1)].index;
    plush_arena_destroy(scratch);
    bvh->items = items;
    if (mesh) {
        int32_t *leaf_of = PLUSH_NEW_RAW(arena, int32_t, count);
        for (size_t i = 0; i < count; i++)
            leaf_of[items[i]] = (int32_t)(i / FAN);
        bvh->leaf_of = leaf_of;
        bvh->triangles = mesh->triangles;
    }
    allocate_packs(arena, bvh);
    fit_tree(fit);
    return bvh;
}

Bvh *bvh_of_triangles(PlushArena *arena, const TriMesh *mesh)
{
    return build_tree(arena, mesh, (Fit){.points = mesh->points}, mesh->triangle_count);
}

Bvh *bvh_of_boxes(PlushArena *arena, const Box *boxes, size_t count)
{
    return build_tree(arena, NULL, (Fit){.boxes = boxes}, count);
}

Bvh *bvh_of_points(PlushArena *arena, const Vec3 *points, size_t count)
{
    return build_tree(arena, NULL, (Fit){.points = points}, count);
}

void bvh_refit_triangles(Bvh *bvh, const Vec3 *points) { fit_tree((Fit){bvh, .points = points}); }

void bvh_refit_boxes(Bvh *bvh, const Box *boxes) { fit_tree((Fit){bvh, .boxes = boxes}); }

Bvh *bvh_posed(PlushArena *arena, const Bvh *bvh, const Vec3 *points)
{
    Bvh *posed = PLUSH_COPY(arena, Bvh, bvh, 1);
    allocate_packs(arena, posed);
    bvh_refit_triangles(posed, points);
    return posed;
}
