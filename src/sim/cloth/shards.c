// Gathering the colliders' triangles into shards, once a frame.
#include "sim/cloth/colliders.h"
#include "sim/cloth/split.h"

enum { SHARDS_PER_CHUNK = 64 };
static const double MOST_OPEN = 0.1;     // The sum of a solid's area vectors, against its area.
static const double LEAST_VOLUME = 1e-4; // Of a solid, against its area to the power 1.5.
static const float SURPRISE = 0.1F;      // Of the cloth's size: how far it may stray from its course in a frame.

// A triangle near the cloth, in the solver's frame of reference.
typedef struct {
    Vec3 corners[3], travels[3];
    bool solid;
    float yield;
    Inside *inside;
} Nearby;

typedef LIST(Nearby) NearbyList;

// 1 for a solid, -1 for one that is inside out, and 0 for a sheet. A few holes are allowed.
static int enclosure(const TriMesh *mesh)
{
    Vec3d opening = {0};
    double area = 0, volume = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Vec3 cross = trimesh_cross(mesh, i);
        opening = vec3d_add(opening, vec3d_from(cross));
        area += vec3_length(cross);
        volume += vec3_dot(cross, vec3_sub(mesh->points[mesh->triangles[i].at[0]], mesh->points[0]));
    }
    if (vec3d_length(opening) >= MOST_OPEN * area || fabs(volume) / 6 <= LEAST_VOLUME * pow(area / 2, 1.5))
        return 0;
    return volume > 0 ? 1 : -1;
}

// Where the cloth will be in this frame if it keeps its course, and how deep it may lie.
static Box cloth_course(const Solver *solver)
{
    Box box = BOX_EMPTY;
    float deepest = 0;
    for (size_t i = 0; i < solver->count; i++) {
        box = box_add(box, quad_vec3(solver->points[i]));
        box = box_add(box, quad_vec3(solver->points[i] + solver->velocities[i] * solver->frame->seconds));
        deepest = maxf(deepest, solver->depths[i]);
    }
    float seconds = solver->frame->seconds, fall = vec3_length(solver->frame->gravity) * seconds * seconds;
    return box_pad(box, deepest + fall + solver->thickest);
}

static void gather(Colliders *colliders, size_t index, Box course, NearbyList *nearby)
{
    const Solver *solver = colliders->solver;
    const ClothCollider *collider = &solver->frame->colliders[index];
    const TriMesh *mesh = &collider->mesh;
    Vec3 end = vec3_add_scaled(solver->centre, solver->drift, solver->frame->seconds);
    Box reach = box_pad(course, SURPRISE * solver->model->size);
    int side = collider->hollow ? 0 : enclosure(mesh);
    colliders->insides[index] = (Inside){.mesh = mesh, .shift = end};
    Inside *inside = side && collider_is_rigid(collider) ? &colliders->insides[index] : NULL;
    float travel2 = 0;
    LIST_RESERVE(solver->scratch, nearby, nearby->count + mesh->triangle_count);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Nearby *triangle = &nearby->items[nearby->count];
        Box swept = BOX_EMPTY;
        triangle->yield = 0;
        for (int k = 0; k < 3; k++) {
            int32_t point = mesh->triangles[i].at[side < 0 ? 2 - k : k];
            Vec3 from = vec3_sub(collider->before[point], solver->centre), to = vec3_sub(mesh->points[point], end);
            triangle->corners[k] = from;
            triangle->travels[k] = vec3_sub(to, from);
            swept = box_add(box_add(swept, from), to);
            triangle->yield += side && collider->yield ? maxf(collider->yield[point], 0) / 3 : 0;
        }
        triangle->solid = side != 0;
        triangle->inside = inside;
        nearby->count += box_overlaps(swept, reach);
        if (box_overlaps(swept, course))
            travel2 = maxf(travel2, vec3_length2(triangle->travels[0]));
    }
    colliders->travel = maxf(colliders->travel, sqrtf(travel2));
}

typedef struct {
    Shard *shards;
    const NearbyList *nearby;
    const Site *sites;
} Packing;

// The last shard repeats its last triangle to fill up.
static void pack_shards(void *context, PlushChunk chunk)
{
    const Packing *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Shard *shard = &job->shards[i];
        Box before = BOX_EMPTY, after = BOX_EMPTY, travels = BOX_EMPTY;
        for (size_t lane = 0; lane < BLOCK; lane++) {
            const Nearby *triangle =
                &job->nearby->items[job->sites[min_size(i * BLOCK + lane, job->nearby->count - 1)].id];
            shard->solid[lane] = triangle->solid;
            shard->yield[lane] = triangle->yield;
            shard->inside[lane] = triangle->inside;
            for (int k = 0; k < 3; k++) {
                block_set(&shard->corners[k], lane, triangle->corners[k]);
                block_set(&shard->travels[k], lane, triangle->travels[k]);
                before = box_add(before, triangle->corners[k]);
                after = box_add(after, vec3_add(triangle->corners[k], triangle->travels[k]));
                travels = box_add(travels, triangle->travels[k]);
            }
        }
        shard->before = before;
        shard->after = after;
        shard->travel = box_centre(travels);
        shard->spread = vec3_length(box_size(travels)) / 2;
    }
}

Colliders colliders_prepare(Solver *solver)
{
    Colliders colliders = {solver, .insides = PLUSH_NEW(solver->arena, Inside, solver->frame->collider_count)};
    NearbyList nearby = {0};
    Box course = cloth_course(solver);
    for (size_t i = 0; i < solver->frame->collider_count; i++)
        gather(&colliders, i, course, &nearby);

    Site *sites = PLUSH_NEW_RAW(solver->scratch, Site, nearby.count);
    for (size_t i = 0; i < nearby.count; i++) {
        const Nearby *triangle = &nearby.items[i];
        Vec3 sum = vec3_add(vec3_add(triangle->corners[0], triangle->corners[1]), triangle->corners[2]);
        sites[i] = site_at(vec3_add_scaled(sum, triangle->travels[0], 1.5F), i);
    }
    sites_group(sites, nearby.count, BLOCK);

    colliders.count = plush_chunk_count(nearby.count, BLOCK);
    colliders.shards = PLUSH_NEW_RAW(solver->arena, Shard, colliders.count);
    colliders.facets = PLUSH_NEW_RAW(solver->arena, Facets, colliders.count);
    colliders.swept = PLUSH_NEW_RAW(solver->arena, Box, colliders.count);
    plush_parallel(colliders.count, SHARDS_PER_CHUNK, pack_shards, &(Packing){colliders.shards, &nearby, sites});
    return colliders;
}
