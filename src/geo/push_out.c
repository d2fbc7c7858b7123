#include "geo/push_out.h"

enum { GRAIN = 512, MAX_TRIES = 4 };
static const float BEHIND_WINDING = 0.25F; // Enough for a point behind its nearest face, as under an open floor.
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

static Probe probe_at(const Solid *solid, Vec3 point, const Probe *last)
{
    Probe probe = {point, bvh_closest_with(solid->bvh, point, INFINITY, last->nearest.triangle, NULL)};
    Vec3 normal = vec3_unit(trimesh_blend(solid->mesh, solid->normals, probe.nearest.triangle, probe.nearest.weights));
    Vec3 away = vec3_sub(point, probe.nearest.point);
    // Two empty balls that overlap lie on the same side, which spares most winding numbers.
    bool outside = last->clearance > 0 && vec3_distance(point, last->point) < last->clearance + probe.nearest.distance;
    bool behind = vec3_dot(away, normal) < 0;
    bool inside = (behind || !outside) && winding_at(solid->winding, point) > (behind ? BEHIND_WINDING : 0.5F);
    probe.clearance = inside ? -probe.nearest.distance : probe.nearest.distance;
    bool on_surface = probe.nearest.distance <= 1e-5F * vec3_length(point);
    probe.outwards = on_surface || inside != behind ? normal : vec3_scale(away, 1 / probe.clearance);
    return probe;
}

// Rises with the clearance, from the distance (for points deep inside) to where it changes nothing.
static float clearance_wanted(PushOptions options, float clearance)
{
    float lack = options.distance + options.softness - clearance;
    return options.distance + options.softness * options.softness / (options.softness + lack);
}

// In a narrow place one wall pushes the point towards the other: the roomiest try wins.
static Vec3 escape(const Solid *solid, PushOptions options, Probe probe)
{
    float wanted = clearance_wanted(options, probe.clearance);
    Vec3 best = probe.point;
    float most = maxf(probe.clearance, 0);
    for (int attempt = 0; attempt < MAX_TRIES && most < CLOSE_ENOUGH * wanted; attempt++) {
        probe = probe_at(solid, vec3_add_scaled(probe.nearest.point, probe.outwards, wanted), &probe);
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
    const bool *chosen; // NULL for all.
} Push;

static void push_points(void *context, PlushChunk chunk)
{
    const Push *push = context;
    float reach = push->options.distance + push->options.softness;
    Probe last = {.nearest.triangle = -1};
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        if ((push->chosen && !push->chosen[i]) || last.clearance - vec3_distance(push->points[i], last.point) > reach)
            continue;
        last = probe_at(push->solid, push->points[i], &last);
        if (last.clearance < reach)
            push->points[i] = escape(push->solid, push->options, last);
    }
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

void push_out(PlushArena *arena, const Solid *solid, PushOptions options, Vec3 *points, size_t count)
{
    if (solid->mesh->triangle_count == 0)
        return;
    const Vec3 *before = PLUSH_COPY(arena, Vec3, points, count);
    Push push = {solid, options, points};
    plush_parallel(count, GRAIN, push_points, &push);
    if (options.spread == 0)
        return;
    push.chosen = spread_moves(arena, options, before, points, count);
    push.options.softness = 0;
    plush_parallel(count, GRAIN, push_points, &push);
}
