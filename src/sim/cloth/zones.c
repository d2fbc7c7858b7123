#include "sim/cloth/zones.h"

#include "base/list.h"
#include "geo/adjacency.h"
#include "sim/cloth/split.h"

enum { MOST_LEAF_POINTS = 2048, FEWEST_SHARED_POINTS = 512, COLOURS = 64 };

static void arrange_leaves(Site *sites, size_t count, size_t leaves, size_t leaf_size)
{
    if (leaves == 1) {
        sites_group(sites, count, BLOCK);
        return;
    }
    size_t half = min_size(leaves / 2 * leaf_size, count);
    sites_split(sites, count, half);
    arrange_leaves(sites, half, leaves / 2, leaf_size);
    arrange_leaves(sites + half, count - half, leaves / 2, leaf_size);
}

Zones zones_arrange(PlushArena *arena, const Vec3 *points, size_t count, int32_t *order)
{
    Zones zones = {.point_count = count, .leaf_count = count < FEWEST_SHARED_POINTS ? 1 : 2};
    while (zones.leaf_count * MOST_LEAF_POINTS < count)
        zones.leaf_count *= 2;
    zones.leaf_size = BLOCK * max_size(plush_chunk_count(count, zones.leaf_count * BLOCK), 1);

    Site *sites = PLUSH_NEW_RAW(arena, Site, count);
    for (size_t i = 0; i < count; i++)
        sites[i] = site_at(points[i], i);
    arrange_leaves(sites, count, zones.leaf_count, zones.leaf_size);
    for (size_t i = 0; i < count; i++)
        order[i] = sites[i].id;
    return zones;
}

typedef struct {
    PlushArena *arena;
    const int32_t *points;
    size_t arity;
    uint64_t *taken; // For each point, the colours of its constraints.
    int32_t *colours;
    IndexList lanes, runs;
} Colouring;

// The first colour that none of the constraint's points has, which they then take; COLOURS if there is none.
static int32_t take_colour(Colouring *job, int32_t constraint)
{
    const int32_t *at = job->points + job->arity * (size_t)constraint;
    uint64_t taken = 0;
    for (size_t k = 0; k < job->arity; k++)
        taken |= job->taken[at[k]];
    if (taken == UINT64_MAX)
        return COLOURS;
    int32_t colour = __builtin_ctzll(~taken);
    for (size_t k = 0; k < job->arity; k++)
        job->taken[at[k]] |= (uint64_t)1 << colour;
    return colour;
}

static void end_run(Colouring *job, int32_t zone)
{
    while (job->lanes.count % BLOCK)
        LIST_PUSH(job->arena, &job->lanes, -zone);
    while (job->runs.count < job->lanes.count / BLOCK)
        LIST_PUSH(job->arena, &job->runs, (int32_t)min_size(job->lanes.count / BLOCK - job->runs.count, LONGEST_RUN));
}

static void batch_zone(Colouring *job, int32_t zone, const int32_t *constraints, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < job->arity; k++)
            job->taken[job->points[job->arity * (size_t)constraints[i] + k]] = 0;
    for (size_t i = 0; i < count; i++)
        job->colours[i] = take_colour(job, constraints[i]);
    Adjacency by_colour = adjacency_invert(job->arena, job->colours, count, COLOURS + 1);
    for (int colour = 0; colour <= COLOURS; colour++) {
        for (int32_t k = by_colour.starts[colour]; k < by_colour.starts[colour + 1]; k++) {
            LIST_PUSH(job->arena, &job->lanes, constraints[by_colour.items[k]]);
            if (colour == COLOURS)
                end_run(job, zone);
        }
        end_run(job, zone);
    }
}

Batches zones_batch(PlushArena *arena, const Zones *zones, const int32_t *points, int arity, size_t count)
{
    // In order of their first point, a colour's constraints sweep through memory.
    uint64_t *firsts = PLUSH_NEW_RAW(arena, uint64_t, count);
    int32_t *order = PLUSH_NEW_RAW(arena, int32_t, count), *homes = PLUSH_NEW_RAW(arena, int32_t, count);
    for (size_t i = 0; i < count; i++) {
        firsts[i] = (uint64_t)points[i * (size_t)arity];
        order[i] = (int32_t)i;
    }
    sort_keys(arena, firsts, order, count);
    for (size_t i = 0; i < count; i++)
        homes[i] = zone_of(zones, points + (size_t)order[i] * (size_t)arity, arity);
    Adjacency members = adjacency_invert(arena, homes, count, zones_count(zones));
    int32_t *constraints = PLUSH_NEW_RAW(arena, int32_t, count);
    for (size_t i = 0; i < count; i++)
        constraints[i] = order[members.items[i]];

    Colouring job = {arena, points, (size_t)arity, PLUSH_NEW(arena, uint64_t, zones->point_count), homes};
    int32_t *starts = PLUSH_NEW(arena, int32_t, zones_count(zones) + 1);
    for (int32_t zone = 1; zone < (int32_t)zones_count(zones); zone++) {
        int32_t first = members.starts[zone];
        batch_zone(&job, zone, constraints + first, (size_t)(members.starts[zone + 1] - first));
        starts[zone + 1] = (int32_t)(job.lanes.count / BLOCK);
    }
    return (Batches){job.lanes.count / BLOCK, starts, job.lanes.items, job.runs.items};
}
