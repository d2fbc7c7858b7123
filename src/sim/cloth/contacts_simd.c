#include "sim/cloth/contacts.h"

#include "sim/cloth/quad_lanes.h"

enum { QUEUE_LENGTH = 256 };
static const float WIDEST_SLANT = 0.5F; // How far beside a triangle a point may be, against its height over it.
static const float OVERHANG = 0.02F;    // Of an edge: how far past its ends it still meets another.
static const float PARALLEL = 1e-3F;    // The squared sine between edges, below which their ends do the work.

// Neighbouring patches are bounded on other threads, so only this patch's own lanes are written.
LANES_INLINE void store_some(float *to, Floats values, int32_t count)
{
#if LANES == 16
    _mm512_mask_storeu_ps(to, (__mmask16)lanes_below(count), values);
#else
    if (count >= LANES)
        floats_store(to, values);
    else
        for (int32_t lane = 0; lane < count; lane++)
            to[lane] = values[lane];
#endif
}

LANES_INLINE Box bound_items(const Contacts *contacts, size_t patch, ItemKind kind)
{
    const Solver *solver = contacts->solver;
    const PatchItems *items = &solver->model->patches.items[kind];
    const ItemBoxes *boxes = &contacts->items[kind];
    Vec3s pad = vec3s_all((Vec3){contacts->margin / 2, contacts->margin / 2, contacts->margin / 2});
    Vec3s all_low = vec3s_all(BOX_EMPTY.low), all_high = vec3s_all(BOX_EMPTY.high);
    for (int32_t i = items->starts[patch], end = items->starts[patch + 1]; i < end; i += LANES) {
        Vec3s low = vec3s_all(BOX_EMPTY.low), high = vec3s_all(BOX_EMPTY.high);
        for (int k = 0; k <= (int)kind; k++) {
            Vec3s from = quads_gather(solver->points, items->at[k] + i).at;
            Quads velocity = quads_gather(solver->velocities, items->at[k] + i);
            Vec3s to = vec3s_add_scaled(from, velocity.at, floats_all(solver->substep_seconds));
            Vec3s knock = {velocity.fourth, velocity.fourth, velocity.fourth};
            low = vec3s_min(low, vec3s_min(from, vec3s_sub(to, knock)));
            high = vec3s_max(high, vec3s_max(from, vec3s_add(to, knock)));
        }
        low = vec3s_sub(low, pad);
        high = vec3s_add(high, pad);
        const Floats lows[3] = {low.x, low.y, low.z}, highs[3] = {high.x, high.y, high.z};
        for (int axis = 0; axis < 3; axis++) {
            store_some(boxes->low[axis] + i, lows[axis], end - i);
            store_some(boxes->high[axis] + i, highs[axis], end - i);
        }
        Ints own = ints_load(IN_ORDER) < end - i;
        all_low = vec3s_select(own, vec3s_min(all_low, low), all_low);
        all_high = vec3s_select(own, vec3s_max(all_high, high), all_high);
    }
    return box_of_lanes(all_low, all_high);
}

LANES_INLINE Cone cone_of(const Solver *solver, size_t patch)
{
    const PatchItems *items = &solver->model->patches.items[ITEM_TRIANGLE];
    int32_t first = items->starts[patch], count = items->starts[patch + 1] - first;
    Vec3Block normals = {0};
    for (int32_t lane = 0; lane < count; lane += LANES) {
        Vec3s a = quads_gather(solver->points, items->at[0] + first + lane).at;
        Vec3s normal = vec3s_cross(vec3s_sub(quads_gather(solver->points, items->at[1] + first + lane).at, a),
                                   vec3s_sub(quads_gather(solver->points, items->at[2] + first + lane).at, a));
        block_store(&normals, (size_t)lane, vec3s_scale(normal, vec3s_inverse_length(normal)));
    }
    Vec3 axis = {0};
    for (size_t lane = 0; lane < (size_t)count; lane++)
        axis = vec3_add(axis, block_get(&normals, lane));
    axis = vec3_unit(axis);
    Floats least = floats_all(1);
    for (int32_t lane = 0; lane < count; lane += LANES) {
        Floats cosine = vec3s_dot(block_load(&normals, (size_t)lane), vec3s_all(axis));
        least = floats_select(ints_load(IN_ORDER) < count - lane, floats_min(least, cosine), least);
    }
    return (Cone){axis, acosf(maxf(floats_least(least), -1))};
}

void SIMD_NAME(cloth_bound_patch)(const Contacts *contacts, size_t patch)
{
    bound_items(contacts, patch, ITEM_POINT);
    bound_items(contacts, patch, ITEM_EDGE);
    contacts->boxes[patch] = bound_items(contacts, patch, ITEM_TRIANGLE);
    contacts->cones[patch] = cone_of(contacts->solver, patch);
}

// Pairs of items whose boxes touch, waiting to be tested together.
typedef struct {
    int32_t first[QUEUE_LENGTH + 2 * BLOCK], second[QUEUE_LENGTH + 2 * BLOCK];
    int32_t count;
} Queue;

typedef enum { POINT_TRIANGLE, EDGE_EDGE, EDGE_TRIANGLE, TEST_KINDS } TestKind;

static const ItemKind FIRST_KIND[TEST_KINDS] = {ITEM_POINT, ITEM_EDGE, ITEM_EDGE};
static const ItemKind SECOND_KIND[TEST_KINDS] = {ITEM_TRIANGLE, ITEM_EDGE, ITEM_TRIANGLE};

typedef struct {
    PlushArena *arena;
    const Contacts *contacts;
    Findings *findings;
    Queue queues[TEST_KINDS];
} Search;

// A register of pairs: the points of the first items, then those of the second.
typedef struct {
    int32_t at[5][LANES];
    Vec3s places[5];
    unsigned used;
} Pairs;

LANES_INLINE void load_pairs(const Search *search, TestKind test, int32_t from, Pairs *pairs)
{
    const Solver *solver = search->contacts->solver;
    const Queue *queue = &search->queues[test];
    int first_arity = (int)FIRST_KIND[test] + 1, arity = first_arity + (int)SECOND_KIND[test] + 1;
#pragma GCC unroll 5
    for (int k = 0; k < arity; k++) {
        const PatchItems *items = solver->model->patches.items;
        const int32_t *at =
            k < first_arity ? items[FIRST_KIND[test]].at[k] : items[SECOND_KIND[test]].at[k - first_arity];
        const int32_t *chosen = (k < first_arity ? queue->first : queue->second) + from;
#pragma GCC unroll 16
        for (int lane = 0; lane < LANES; lane++)
            pairs->at[k][lane] = at[chosen[lane]];
        pairs->places[k] = quads_gather(solver->points, pairs->at[k]).at;
    }
    pairs->used = lanes_below(queue->count - from);
}

// Keeps the pairs that are within the margin, or may be by the end of the substep.
LANES_INLINE void keep_close(Search *search, const Pairs *pairs, Ints meets, const Floats weights[4], Vec3s normal,
                             Floats height)
{
    const Solver *solver = search->contacts->solver;
    if (!(lanes_bits(meets) & pairs->used))
        return;
    normal = vec3s_scale(normal, floats_select(height < 0, floats_all(-1), floats_all(1)));
    Floats parting = {0}, knock = {0};
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        Quads velocity = quads_gather(solver->velocities, pairs->at[k]);
        parting += weights[k] * vec3s_dot(normal, velocity.at);
        knock = floats_max(knock, velocity.fourth);
    }
    Floats least = floats_abs(height) + floats_min(parting * solver->substep_seconds - knock, floats_all(0));
    ContactList *list = &search->findings->contacts;
    LIST_RESERVE(search->arena, list, list->count + LANES);
    for (unsigned bits = lanes_bits(meets & (least < search->contacts->margin)) & pairs->used; bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        Contact *contact = &list->items[list->count++];
        for (int k = 0; k < 4; k++)
            contact->at[k] = pairs->at[k][lane];
        contact->weights = (Quad){weights[0][lane], weights[1][lane], weights[2][lane], weights[3][lane]};
        contact->normal = (Quad){normal.x[lane], normal.y[lane], normal.z[lane], 0};
    }
}

// A point meets a triangle only if it is roughly over it. That leaves out its own neighbours in a smooth sheet.
LANES_INLINE void test_points(Search *search, const Pairs *pairs)
{
    const Vec3s *at = pairs->places;
    Vec3s first = vec3s_sub(at[2], at[1]), second = vec3s_sub(at[3], at[1]), offset = vec3s_sub(at[0], at[1]);
    Vec3s normal = vec3s_cross(first, second);
    Floats inverse = vec3s_inverse_length(normal);
    normal = vec3s_scale(normal, inverse);
    Vec3s turned = vec3s_cross(normal, offset);
    Floats b = vec3s_dot(turned, second) * inverse, c = -vec3s_dot(turned, first) * inverse, a = 1 - b - c;
    a = floats_max(a, floats_all(0));
    b = floats_max(b, floats_all(0));
    c = floats_max(c, floats_all(0));
    Floats scale = -1 / (a + b + c);
    const Floats weights[4] = {floats_all(1), a * scale, b * scale, c * scale};
    Vec3s span = vec3s_add_scaled(vec3s_add_scaled(offset, first, weights[2]), second, weights[3]);
    Floats height = vec3s_dot(offset, normal);
    Ints over = vec3s_dot(span, span) < (1 + WIDEST_SLANT * WIDEST_SLANT) * height * height;
    keep_close(search, pairs, over, weights, normal, height);
}

LANES_INLINE void test_edges(Search *search, const Pairs *pairs)
{
    const Vec3s *at = pairs->places;
    Vec3s first = vec3s_sub(at[1], at[0]), second = vec3s_sub(at[3], at[2]), offset = vec3s_sub(at[0], at[2]);
    Vec3s normal = vec3s_cross(first, second);
    Floats inverse = vec3s_inverse_length(normal);
    Ints skew = vec3s_dot(normal, normal) > PARALLEL * vec3s_dot(first, first) * vec3s_dot(second, second);
    normal = vec3s_scale(normal, inverse);
    Vec3s turned = vec3s_cross(offset, normal);
    Floats s = vec3s_dot(turned, second) * inverse, t = vec3s_dot(turned, first) * inverse;
    Ints within = (floats_abs(s - 0.5F) < 0.5F + OVERHANG) & (floats_abs(t - 0.5F) < 0.5F + OVERHANG);
    s = floats_clamp(s, floats_all(0), floats_all(1));
    t = floats_clamp(t, floats_all(0), floats_all(1));
    const Floats weights[4] = {1 - s, s, t - 1, -t};
    keep_close(search, pairs, skew & within, weights, normal, vec3s_dot(offset, normal));
}

LANES_INLINE void test_crossings(Search *search, const Pairs *pairs, int32_t from)
{
    const Vec3s *at = pairs->places;
    Vec3s first = vec3s_sub(at[3], at[2]), second = vec3s_sub(at[4], at[2]), offset = vec3s_sub(at[0], at[2]);
    Vec3s along = vec3s_sub(at[1], at[0]), normal = vec3s_cross(first, second), turned = vec3s_cross(offset, along);
    Floats rate = vec3s_dot(along, normal), inverse = 1 / rate;
    Floats t = -vec3s_dot(offset, normal) * inverse;
    Floats b = -vec3s_dot(turned, second) * inverse, c = vec3s_dot(turned, first) * inverse;
    Ints slanted = rate * rate > 1e-8F * vec3s_dot(along, along) * vec3s_dot(normal, normal);
    Ints crosses = slanted & (t > 0) & (t < 1) & (b >= 0) & (c >= 0) & (b + c <= 1);
    const PatchItems *items = search->contacts->solver->model->patches.items;
    const Queue *queue = &search->queues[EDGE_TRIANGLE];
    for (unsigned bits = lanes_bits(crosses) & pairs->used; bits; bits &= bits - 1) {
        int32_t i = from + __builtin_ctz(bits);
        IndexPair crossing = {items[ITEM_EDGE].ids[queue->first[i]], items[ITEM_TRIANGLE].ids[queue->second[i]]};
        LIST_PUSH(search->arena, &search->findings->crossings, crossing);
    }
}

LANES_INLINE void drain_as(Search *search, TestKind test)
{
    Queue *queue = &search->queues[test];
    memset(queue->first + queue->count, 0, BLOCK * sizeof(int32_t));
    memset(queue->second + queue->count, 0, BLOCK * sizeof(int32_t));
    for (int32_t from = 0; from < queue->count; from += LANES) {
        Pairs pairs;
        load_pairs(search, test, from, &pairs);
        if (test == POINT_TRIANGLE)
            test_points(search, &pairs);
        else if (test == EDGE_EDGE)
            test_edges(search, &pairs);
        else
            test_crossings(search, &pairs, from);
    }
    queue->count = 0;
}

static void drain(Search *search, TestKind test)
{
    if (test == POINT_TRIANGLE)
        drain_as(search, POINT_TRIANGLE);
    else if (test == EDGE_EDGE)
        drain_as(search, EDGE_EDGE);
    else
        drain_as(search, EDGE_TRIANGLE);
}

LANES_INLINE Ints boxes_touch(const ItemBoxes *boxes, int32_t from, Box box)
{
    return (floats_load(boxes->low[0] + from) <= box.high.x) & (floats_load(boxes->high[0] + from) >= box.low.x) &
           (floats_load(boxes->low[1] + from) <= box.high.y) & (floats_load(boxes->high[1] + from) >= box.low.y) &
           (floats_load(boxes->low[2] + from) <= box.high.z) & (floats_load(boxes->high[2] + from) >= box.low.z);
}

// Queues one item with each of a range of others whose box it touches and with which it shares no point.
LANES_INLINE void queue_item(Search *search, TestKind test, int32_t item, int32_t begin, int32_t end)
{
    const PatchItems *items = search->contacts->solver->model->patches.items;
    const ItemBoxes *own = &search->contacts->items[FIRST_KIND[test]];
    Box box = {{own->low[0][item], own->low[1][item], own->low[2][item]},
               {own->high[0][item], own->high[1][item], own->high[2][item]}};
    if (test == EDGE_TRIANGLE) // To cross, they must touch without their margins.
        box = box_pad(box, -0.99F * search->contacts->margin);
    Queue *queue = &search->queues[test];
    for (int32_t i = begin; i < end; i += LANES) {
        Ints touches = boxes_touch(&search->contacts->items[SECOND_KIND[test]], i, box);
#pragma GCC unroll 3
        for (int k = 0; k <= (int)SECOND_KIND[test]; k++) {
            Ints theirs = ints_load(items[SECOND_KIND[test]].at[k] + i);
            for (int j = 0; j <= (int)FIRST_KIND[test]; j++)
                touches &= theirs != items[FIRST_KIND[test]].at[j][item];
        }
        unsigned bits = lanes_bits(touches) & lanes_below(end - i);
        ints_store(queue->first + queue->count, (Ints){0} + item);
        ints_store(queue->second + queue->count, lanes_listed(bits) + i);
        queue->count += __builtin_popcount(bits);
    }
}

LANES_INLINE void queue_patches(Search *search, TestKind test, int32_t first, int32_t second)
{
    const Contacts *contacts = search->contacts;
    const int32_t *own = contacts->solver->model->patches.items[FIRST_KIND[test]].starts;
    const int32_t *theirs = contacts->solver->model->patches.items[SECOND_KIND[test]].starts;
    Box box = box_pad(contacts->boxes[second], test == EDGE_TRIANGLE ? -0.99F * contacts->margin : 0);
    for (int32_t i = own[first]; i < own[first + 1]; i += LANES) {
        unsigned near = lanes_bits(boxes_touch(&contacts->items[FIRST_KIND[test]], i, box));
        for (near &= lanes_below(own[first + 1] - i); near; near &= near - 1) {
            int32_t item = i + __builtin_ctz(near);
            queue_item(search, test, item, test == EDGE_EDGE && first == second ? item + 1 : theirs[second],
                       theirs[second + 1]);
            if (search->queues[test].count > QUEUE_LENGTH - 3 * BLOCK) // A patch has at most this many edges.
                drain(search, test);
        }
    }
}

void SIMD_NAME(cloth_search_patches)(PlushArena *arena, const Contacts *contacts, const IndexPair *pairs, size_t count,
                                     Findings *findings)
{
    Search search = {arena, contacts, findings};
    for (size_t i = 0; i < count; i++) {
        queue_patches(&search, EDGE_EDGE, pairs[i].first, pairs[i].second);
        for (int way = 0; way < (pairs[i].first == pairs[i].second ? 1 : 2); way++) {
            int32_t first = way ? pairs[i].second : pairs[i].first, second = way ? pairs[i].first : pairs[i].second;
            queue_patches(&search, POINT_TRIANGLE, first, second);
            queue_patches(&search, EDGE_TRIANGLE, first, second);
        }
    }
    for (TestKind test = 0; test < TEST_KINDS; test++)
        drain(&search, test);
}
