#include "geo/contact/push_out.h"

#include "geo/contact/cuts.h"

enum { GRAIN = 512, MAX_TRIES = 4, REMEMBERED = 4, MOST_RETREATS = 4, EASINGS = 12 };
static const float BEHIND_WINDING = 0.25F; // Enough for a point behind its nearest face, as under an open floor.
static const float TRAPPED_DEPTH = 6.5F;   // In distances.
static const float CLOSE_ENOUGH = 0.99F;   // Of the distance.

Solid solid_of(PlushArena *arena, const TriMesh *mesh, const Bvh *bvh)
{
    return (Solid){mesh, trimesh_point_normals(arena, mesh), bvh, winding_build(arena, bvh)};
}

// What is known of the space around a point.
typedef struct {
    Vec3 point;
    SurfaceHit nearest;
    float clearance; // Negative inside.
    Vec3 outwards;
} Probe;

static Probe probe_at(const Solid *solid, Vec3 point, int32_t hint)
{
    Probe probe = {point, bvh_closest_with(solid->bvh, point, INFINITY, hint, NULL)};
    Vec3 normal = vec3_unit(trimesh_blend(solid->mesh, solid->normals, probe.nearest.triangle, probe.nearest.weights));
    Vec3 away = vec3_sub(point, probe.nearest.point);
    bool behind = vec3_dot(away, normal) < 0;
    bool inside = winding_at(solid->winding, point) > (behind ? BEHIND_WINDING : 0.5F);
    probe.clearance = inside ? -probe.nearest.distance : probe.nearest.distance;
    bool on_surface = probe.nearest.distance <= 1e-6F * vec3_length(point);
    probe.outwards = on_surface || (inside && !behind) ? normal : vec3_scale(away, 1 / probe.clearance);
    return probe;
}

// Rises with the clearance, from the distance (for points deep inside) to where it changes nothing.
static float clearance_wanted(PushOptions options, float clearance)
{
    float lack = options.distance + options.softness - clearance;
    return options.distance + options.softness * options.softness / (options.softness + lack);
}

// Where the solid runs through itself, cloth belongs between the two surfaces: a point deep in just one is brought
// near.
static Vec3 trapped_place(const Solid *solid, PushOptions options, Probe probe)
{
    float deepest = TRAPPED_DEPTH * options.distance;
    if (probe.clearance >= -deepest || winding_at(solid->winding, probe.point) > 1.5F)
        return probe.point;
    return vec3_lerp(probe.nearest.point, probe.point, deepest / probe.nearest.distance);
}

// In a narrow place one wall pushes the point towards the other: the roomiest try wins.
static Vec3 escape(const Solid *solid, PushOptions options, Probe probe)
{
    float wanted = clearance_wanted(options, probe.clearance);
    Vec3 best = trapped_place(solid, options, probe);
    float most = maxf(probe.clearance, 0);
    for (int attempt = 0; attempt < MAX_TRIES && most < CLOSE_ENOUGH * wanted; attempt++) {
        probe = probe_at(solid, vec3_add_scaled(probe.nearest.point, probe.outwards, wanted), probe.nearest.triangle);
        if (probe.clearance > most) {
            best = probe.point;
            most = probe.clearance;
        }
    }
    return best;
}

typedef struct {
    const Solid *solid;
    PushOptions options;
    Vec3 *points;
    const int32_t *order; // Neighbours in space follow one another.
    const bool *chosen;   // NULL for all.
} Push;

// The room that was found around the last few points vouches for most of the rest.
static void push_points(void *context, PlushChunk chunk)
{
    const Push *push = context;
    float reach = push->options.distance + push->options.softness;
    Vec3 centres[REMEMBERED] = {0};
    float rooms[REMEMBERED] = {0}; // Squared.
    int32_t hint = -1;
    for (size_t n = chunk.begin, probes = 0; n < chunk.end; n++) {
        Vec3 *point = &push->points[push->order[n]];
        bool clear = push->chosen && !push->chosen[push->order[n]];
        for (int k = 0; k < REMEMBERED; k++)
            clear |= vec3_length2(vec3_sub(*point, centres[k])) < rooms[k];
        if (clear)
            continue;
        Probe probe = probe_at(push->solid, *point, hint);
        hint = probe.nearest.triangle;
        if (probe.clearance < reach) {
            *point = escape(push->solid, push->options, probe);
        } else {
            centres[probes % REMEMBERED] = *point;
            rooms[probes++ % REMEMBERED] = (probe.clearance - reach) * (probe.clearance - reach);
        }
    }
}

static const int32_t *morton_order(PlushArena *arena, const Vec3 *points, size_t count)
{
    Box box = box_of_points(points, count);
    float scale = 1023 / maxf(vec3_length(box_size(box)), 1e-9F);
    uint64_t *keys = PLUSH_NEW_RAW(arena, uint64_t, count);
    int32_t *order = PLUSH_NEW_RAW(arena, int32_t, count);
    for (size_t i = 0; i < count; i++) {
        Vec3 cell = vec3_scale(vec3_sub(points[i], box.low), scale);
        keys[i] = morton_spread((uint64_t)cell.x) | morton_spread((uint64_t)cell.y) << 1 |
                  morton_spread((uint64_t)cell.z) << 2;
        order[i] = (int32_t)i;
    }
    sort_keys(arena, keys, order, count);
    return order;
}

// Each point takes the mean of its neighbours' moves if that is longer than its own. Flags those that did.
static const bool *spread_moves(PlushArena *arena, PushOptions options, const Vec3 *before, Vec3 *points, size_t count)
{
    const Adjacency *neighbours = options.neighbours;
    bool *taken = PLUSH_NEW(arena, bool, count);
    Vec3 *moves = PLUSH_NEW_RAW(arena, Vec3, count);
    for (int ring = 0; ring < options.spread; ring++) {
        for (size_t i = 0; i < count; i++)
            moves[i] = vec3_sub(points[i], before[i]);
        for (size_t i = 0; i < count; i++) {
            Vec3 mean = {0};
            for (int32_t k = neighbours->starts[i]; k < neighbours->starts[i + 1]; k++)
                mean = vec3_add(mean, moves[neighbours->items[k]]);
            mean = vec3_scale(mean, 1 / maxf((float)adjacency_count(neighbours, i), 1));
            if (vec3_length2(mean) > vec3_length2(moves[i])) {
                points[i] = vec3_add(before[i], mean);
                taken[i] = true;
            }
        }
    }
    return taken;
}

// Moves both ends of an edge that has stretched or shrunk too far. Returns whether it had.
static bool ease_edge(Vec3 *first, Vec3 *second, float rest, float stretch_error)
{
    Vec3 edge = vec3_sub(*second, *first);
    float length = vec3_length(edge);
    float excess = length - clampf(length, rest * (1 - stretch_error), rest * (1 + stretch_error));
    if (excess == 0 || length == 0)
        return false;
    *first = vec3_add_scaled(*first, edge, excess / length / 2);
    *second = vec3_add_scaled(*second, edge, -excess / length / 2);
    return true;
}

// In a crease, neighbours are pushed opposite ways. This gives up just the part of that which changes lengths.
static void ease_edges(PlushArena *arena, PushOptions options, const Vec3 *before, Vec3 *points, size_t count)
{
    const Adjacency *neighbours = options.neighbours;
    bool *moved = PLUSH_NEW_RAW(arena, bool, count);
    for (size_t i = 0; i < count; i++)
        moved[i] = vec3_distance(points[i], before[i]) > 0;
    for (int pass = 0; pass < EASINGS; pass++)
        for (size_t i = 0; i < count; i++) {
            if (!moved[i])
                continue;
            moved[i] = false;
            for (int32_t k = neighbours->starts[i]; k < neighbours->starts[i + 1]; k++) {
                int32_t other = neighbours->items[k];
                if (ease_edge(&points[i], &points[other], vec3_distance(before[i], before[other]),
                              options.stretch_error))
                    moved[i] = moved[other] = true;
            }
        }
}

void push_out(PlushArena *arena, const Solid *solid, PushOptions options, Vec3 *points, size_t count)
{
    if (solid->mesh->triangle_count == 0)
        return;
    const Vec3 *before = PLUSH_COPY(arena, Vec3, points, count);
    Push push = {solid, options, points, morton_order(arena, points, count)};
    plush_parallel(count, GRAIN, push_points, &push);
    if (options.spread > 0) {
        push.chosen = spread_moves(arena, options, before, points, count);
        push.options.softness = 0;
        plush_parallel(count, GRAIN, push_points, &push);
    }
    for (size_t i = 0; i < count && options.limit > 0; i++) {
        float moved = vec3_distance(points[i], before[i]);
        if (moved > options.limit)
            points[i] = vec3_lerp(before[i], points[i], options.limit / moved);
    }
    if (options.stretch_error > 0)
        ease_edges(arena, options, before, points, count);
}

void push_take_back(PlushArena *arena, const TriMesh *before, Vec3 *points)
{
    bool *moved = PLUSH_NEW_RAW(arena, bool, before->point_count), any = false;
    for (size_t i = 0; i < before->point_count; i++)
        any |= moved[i] = vec3_distance(points[i], before->points[i]) > 0;
    TriMesh after = *before;
    after.points = points;
    Bvh *bvh = any ? bvh_of_triangles(arena, &after) : NULL;
    for (int round = 0; round < MOST_RETREATS && any; round++) {
        PairList cuts = cuts_within(arena, &after, bvh, moved);
        moved = PLUSH_NEW(arena, bool, before->point_count);
        any = false;
        for (size_t i = 0; i < 6 * cuts.count; i++) {
            int32_t triangle = i % 2 ? cuts.items[i / 6].first : cuts.items[i / 6].second;
            int32_t point = after.triangles[triangle].at[i % 3];
            any |= moved[point] |= vec3_distance(points[point], before->points[point]) > 0;
            points[point] = before->points[point];
        }
        bvh_refit_triangles(bvh, points);
    }
}
