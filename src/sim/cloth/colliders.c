#include "sim/cloth/colliders.h"

#include "geo/closest.h"

#include <string.h>

enum { SHARDS_PER_CHUNK = 64, BLOCKS_PER_CHUNK = 16 };
static const float REACH = 4;           // In thicknesses: how far a point at rest looks.
static const float OPPOSED = -0.3F;     // The cosine between two surfaces, below which they pinch.
static const float PINCH_ROOM = 6;      // In thicknesses: the narrowest gap that is not a pinch.
static const float TANGLE_ROOM = 3;     // In thicknesses: how much further walls give way to a tangle.
static const float DEEPEST_FACING = 3;  // In thicknesses: how far inside a second surface a point still meets it.
static const float SHEET_OFFSET = 0.2F; // In thicknesses. An open collider has no inside to give way into.
static const float PINCHED_HOLD = 0.1F; // Of a pin's pull.
static const float YIELDING_PUSH = 300; // m/s^2, at a yield of 1: enough to sweep cloth aside, but not to stretch it.
static const float BLOW_DEPTH = 0.001F; // m. A quick blow pushes harder too, so as to stop a point in about this far.

// A surface as one point meets it.
typedef struct {
    Vec3 normal;
    Vec3 travel;    // Over the substep.
    float distance; // Negative inside.
    bool solid;
    float yield;
    Inside *inside;
} Surface;

static Surface surface_at(const Colliders *colliders, int32_t triangle, Vec3 point)
{
    const Solver *solver = colliders->solver;
    const Shard *shard = &colliders->shards[triangle / BLOCK];
    size_t lane = (size_t)triangle % BLOCK;
    float share = 1 / (float)solver->substeps;
    Vec3 corners[3], travels[3];
    for (int k = 0; k < 3; k++) {
        travels[k] = block_get(&shard->travels[k], lane);
        corners[k] = vec3_add_scaled(block_get(&shard->corners[k], lane), travels[k], (float)solver->substep * share);
    }
    Vec3 weights = closest_on_triangle(point, corners[0], corners[1], corners[2]);
    Vec3 away = vec3_sub(point, vec3_blend(corners[0], corners[1], corners[2], weights));
    Surface surface = {.normal = block_get(&colliders->facets[triangle / BLOCK].normal, lane),
                       .travel = vec3_scale(vec3_blend(travels[0], travels[1], travels[2], weights), share),
                       .solid = shard->solid[lane],
                       .yield = shard->yield[lane],
                       .inside = shard->inside[lane]};
    surface.distance = vec3_dot(away, surface.normal);
    float length = vec3_length(away);
    if (weights.x * weights.y * weights.z == 0 && length > 0.1F * solver->thickest) {
        surface.distance = copysignf(length, surface.distance);
        surface.normal = vec3_scale(away, 1 / surface.distance);
    }
    if (surface.distance < 0 && !surface.solid) {
        surface.distance = -surface.distance;
        surface.normal = vec3_scale(surface.normal, -1);
    }
    return surface;
}

static void set_plane(const Solver *solver, size_t point, int slot, Surface surface, float offset, float friction)
{
    size_t block = point / BLOCK, lane = point % BLOCK;
    for (; solver->plane_counts[block] <= slot; solver->plane_counts[block]++)
        solver->planes[block][solver->plane_counts[block]] = (PlaneBlock){0};
    PlaneBlock *planes = &solver->planes[block][slot];
    if (!surface.solid)
        offset = maxf(offset, SHEET_OFFSET * solver->materials[point].thickness);
    float from = minf(surface.distance, offset);
    float to = minf(surface.distance + solver_parting_speed(solver) * solver->substep_seconds, offset);
    block_set(&planes->normal, lane, surface.normal);
    block_set(&planes->slide, lane, vec3_scale(surface.travel, 1 / (float)solver->steps));
    planes->level[lane] = vec3_dot(surface.normal, quad_vec3(solver->points[point])) - surface.distance + from;
    planes->rise[lane] = vec3_dot(surface.normal, surface.travel) + to - from;
    planes->friction[lane] = friction;
    Quad *velocity = &solver->velocities[point];
    float course = vec3_dot(surface.normal, quad_vec3(*velocity)) * solver->substep_seconds;
    float closing = maxf(vec3_dot(surface.normal, surface.travel) - course, 0) / solver->substep_seconds;
    float seconds = surface.yield > 0 ? solver->step_seconds / surface.yield : INFINITY;
    planes->strength[lane] = (YIELDING_PUSH + closing * closing / (2 * BLOW_DEPTH)) * seconds * seconds;
    (*velocity)[3] = maxf((*velocity)[3], vec3_dot(surface.normal, surface.travel) + to - surface.distance - course);
}

static void hold_pin(const Solver *solver, size_t point, float hold)
{
    if (solver->pins[point / BLOCK])
        solver->pins[point / BLOCK]->hold[point % BLOCK] = hold;
}

// Two surfaces that close on cloth give way, like flesh, to leave room for its layers and for tangles to come undone.
// There it also slips and its pins slacken, so that limbs which rub together do not tear it.
static void set_planes(const Solver *solver, size_t point, Surface nearest, Surface facing)
{
    float offset = solver->materials[point].thickness, friction = solver->materials[point].friction;
    if (vec3_dot(nearest.normal, facing.normal) < OPPOSED) {
        float closing = vec3_dot(vec3_sub(nearest.travel, facing.travel), nearest.normal);
        float gap = nearest.distance + facing.distance - closing;
        solver->pinched[point] = gap < PINCH_ROOM * offset;
        hold_pin(solver, point, lerpf(PINCHED_HOLD, 1, smoothstepf(PINCH_ROOM * offset, 2 * PINCH_ROOM * offset, gap)));
        friction *= smoothstepf(PINCH_ROOM * offset / 2, PINCH_ROOM * offset, gap);
        offset = minf(offset, (gap - PINCH_ROOM * offset) / 2);
    }
    if (solver->tangled[point])
        offset -= TANGLE_ROOM * solver->materials[point].thickness;
    set_plane(solver, point, 0, nearest, offset, friction);
    set_plane(solver, point, 1, facing, offset, friction);
}

// Whether a point is behind a surface and yet outside its solid, as it is over a thin wall or beside a sharp edge.
static bool is_far_side(const Solver *solver, size_t point, Surface nearest, Surface facing)
{
    if (facing.distance >= 0 || !facing.inside)
        return false;
    float lift = maxf(solver->materials[point].thickness / 2 - nearest.distance, 0);
    Vec3 place = vec3_add_scaled(quad_vec3(solver->points[point]), nearest.normal, lift);
    float remaining = (float)(solver->substeps - solver->substep);
    return inside_excludes(facing.inside, vec3_add_scaled(place, facing.travel, remaining));
}

static void touch_point(const Colliders *colliders, size_t point, float reach, Measures *measures, size_t count)
{
    const Solver *solver = colliders->solver;
    const ClothMaterial *material = &solver->materials[point];
    Vec3 place = quad_vec3(solver->points[point]);
    Touches touches = SIMD_CALL(cloth_touches)(colliders, place, DEEPEST_FACING * material->thickness, measures, count);
    if (touches.nearest < 0)
        return;
    Surface nearest = surface_at(colliders, touches.nearest, place);
    if (nearest.distance < -reach) // Nearer triangles may have been left out, so this need not be the inside.
        return;
    solver->depths[point] = maxf(-nearest.distance, 0);
    Surface facing = touches.facing < 0 ? (Surface){0} : surface_at(colliders, touches.facing, place);
    if (is_far_side(solver, point, nearest, facing)) {
        touches = SIMD_CALL(cloth_touches)(colliders, place, 0, measures, count);
        facing = touches.facing < 0 ? (Surface){0} : surface_at(colliders, touches.facing, place);
    }
    if (touches.facing < 0)
        set_plane(solver, point, 0, nearest, material->thickness, material->friction);
    else
        set_planes(solver, point, nearest, facing);
}

// Sets how far each point of the block looks, forgets what it last found, and returns the box of the search.
static Box begin_block(const Solver *solver, size_t block, float reaches[BLOCK])
{
    Box box = BOX_EMPTY;
    float furthest = 0, fall = vec3_length(solver->frame->gravity) * solver->substep_seconds * solver->substep_seconds;
    solver->plane_counts[block] = 0;
    for (size_t i = block * BLOCK; i < min_size((block + 1) * BLOCK, solver->count); i++) {
        box = box_add(box, quad_vec3(solver->points[i]));
        box = box_add(box, quad_vec3(solver->points[i] + solver->velocities[i] * solver->substep_seconds));
        reaches[i % BLOCK] = REACH * solver->materials[i].thickness + solver->depths[i] + fall;
        furthest = maxf(furthest, reaches[i % BLOCK]);
        solver->depths[i] = 0;
        solver->pinched[i] = false;
        hold_pin(solver, i, 1);
    }
    return box_pad(box, furthest);
}

static void touch_blocks(void *context, PlushChunk chunk)
{
    const Colliders *colliders = context;
    const Solver *solver = colliders->solver;
    IndexList shards = {0};
    LIST(unsigned) near = {0};
    LIST(Measures) measures = {0};
    for (size_t block = chunk.begin; block < chunk.end; block++) {
        float reaches[BLOCK] = {0};
        shards.count = 0;
        bvh_overlap(chunk.scratch, colliders->tree, begin_block(solver, block, reaches), &shards);
        LIST_RESERVE(chunk.scratch, &near, shards.count);
        LIST_RESERVE(chunk.scratch, &measures, shards.count);
        unsigned any = 0;
        for (size_t k = 0; k < shards.count; k++)
            any |= near.items[k] = SIMD_CALL(cloth_near_shard)(colliders, (size_t)shards.items[k], block, reaches);
        for (; any; any &= any - 1) {
            size_t lane = (size_t)__builtin_ctz(any), point = block * BLOCK + lane, count = 0;
            if (solver->points[point][3] == 0) // A hard pin, or past the last point.
                continue;
            for (size_t k = 0; k < shards.count; k++) {
                measures.items[count].shard = shards.items[k];
                count += near.items[k] >> lane & 1;
            }
            touch_point(colliders, point, reaches[lane], measures.items, count);
        }
    }
}

static Box box_between(const Shard *shard, float progress)
{
    return (Box){vec3_lerp(shard->before.low, shard->after.low, progress),
                 vec3_lerp(shard->before.high, shard->after.high, progress)};
}

static void pose_shards(void *context, PlushChunk chunk)
{
    const Colliders *colliders = context;
    float share = 1 / (float)colliders->solver->substeps, progress = (float)colliders->solver->substep * share;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        SIMD_CALL(cloth_pose_facets)(&colliders->shards[i], progress, &colliders->facets[i]);
        colliders->swept[i] = box_join(colliders->facets[i].box, box_between(&colliders->shards[i], progress + share));
    }
}

void colliders_find(Colliders *colliders)
{
    const Solver *solver = colliders->solver;
    if (colliders->count == 0) {
        memset(solver->depths, 0, solver->count * sizeof *solver->depths);
        return;
    }
    plush_parallel(colliders->count, SHARDS_PER_CHUNK, pose_shards, colliders);
    if (colliders->tree)
        bvh_refit_boxes(colliders->tree, colliders->swept);
    else
        colliders->tree = bvh_of_boxes(solver->arena, colliders->swept, colliders->count);
    const float *depths = PLUSH_COPY(solver->scratch, float, solver->depths, solver->count);
    plush_parallel(solver->block_count, BLOCKS_PER_CHUNK, touch_blocks, colliders);
    if (!insides_learn(solver->arena, colliders->insides, solver->frame->collider_count))
        return;
    memcpy(solver->depths, depths, solver->count * sizeof *depths);
    plush_parallel(solver->block_count, BLOCKS_PER_CHUNK, touch_blocks, colliders);
}
