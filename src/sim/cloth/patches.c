#include "sim/cloth/patches.h"

#include "sim/cloth/split.h"
#include "sim/cloth/zones.h"

#include <string.h>

enum { MOST_NEAR = 64 }; // Leaving some out costs only time.

typedef struct {
    PlushArena *arena;
    const TriMesh *mesh;
    int32_t *last_user; // For each point, a site that uses it, or -1 between searches.
    int32_t *owners;    // For each triangle, its patch.
    size_t count;
} Cutting;

// Sorts the sites by connected piece, and returns where each piece begins.
static Adjacency sort_by_piece(Cutting *job, PlushArena *scratch, Site *sites, size_t count)
{
    int32_t *pieces = sets_create(scratch, count);
    for (size_t i = 0; i < count; i++)
        for (int k = 0; k < 3; k++) {
            int32_t *user = &job->last_user[job->mesh->triangles[sites[i].id].at[k]];
            if (*user >= 0)
                sets_join(pieces, *user, (int32_t)i);
            *user = (int32_t)i;
        }
    for (size_t i = 0; i < count; i++)
        for (int k = 0; k < 3; k++)
            job->last_user[job->mesh->triangles[sites[i].id].at[k]] = -1;

    Adjacency members = adjacency_invert(scratch, pieces, count, sets_number(pieces, count));
    const Site *unsorted = PLUSH_COPY(scratch, Site, sites, count);
    for (size_t i = 0; i < count; i++)
        sites[i] = unsorted[members.items[i]];
    return members;
}

static void cut(Cutting *job, Site *sites, size_t count)
{
    Adjacency pieces = sort_by_piece(job, job->arena, sites, count);
    for (size_t piece = 0; piece < pieces.count; piece++) {
        Site *first = sites + pieces.starts[piece];
        size_t size = (size_t)(pieces.starts[piece + 1] - pieces.starts[piece]);
        if (size > BLOCK) {
            size_t half = half_in_runs(size, BLOCK);
            sites_split(first, size, half);
            cut(job, first, half);
            cut(job, first + half, size - half);
            continue;
        }
        for (size_t i = 0; i < size; i++)
            job->owners[first[i].id] = (int32_t)job->count;
        job->count++;
    }
}

// `points` has `stride` numbers for each item, of which the first `arity` are its points.
static PatchItems sort_items(PlushArena *arena, const int32_t *owners, size_t count, size_t patch_count,
                             const int32_t *points, size_t stride, int arity)
{
    Adjacency owned = adjacency_invert(arena, owners, count, patch_count);
    PatchItems items = {(size_t)owned.starts[patch_count], owned.starts, owned.items};
    for (int k = 0; k < arity; k++) {
        int32_t *at = PLUSH_NEW(arena, int32_t, items.count + BLOCK);
        for (size_t i = 0; i < items.count; i++)
            at[i] = points ? points[stride * (size_t)owned.items[i] + (size_t)k] : owned.items[i];
        items.at[k] = at;
    }
    return items;
}

static void note(PlushArena *arena, IndexList *list, size_t first, int32_t patch)
{
    for (size_t i = first; i < list->count; i++)
        if (list->items[i] == patch)
            return;
    if (list->count - first < MOST_NEAR)
        LIST_PUSH(arena, list, patch);
}

static Adjacency touching_patches(PlushArena *arena, const TriMesh *mesh, const Patches *patches, const int32_t *owners)
{
    Adjacency users = trimesh_point_triangles(arena, mesh);
    const PatchItems *triangles = &patches->items[ITEM_TRIANGLE];
    int32_t *starts = PLUSH_NEW(arena, int32_t, patches->count + 1);
    IndexList found = {0};
    for (size_t patch = 0; patch < patches->count; patch++) {
        for (int32_t i = triangles->starts[patch]; i < triangles->starts[patch + 1]; i++)
            for (int k = 0; k < 3; k++) {
                int32_t first = users.starts[triangles->at[k][i]], end = users.starts[triangles->at[k][i] + 1];
                for (int32_t user = first; user < end && user < first + MOST_NEAR; user++)
                    note(arena, &found, (size_t)starts[patch], owners[users.items[user]]);
            }
        starts[patch + 1] = (int32_t)found.count;
    }
    return (Adjacency){patches->count, starts, found.items};
}

static Adjacency second_ring(PlushArena *arena, Adjacency ring)
{
    int32_t *starts = PLUSH_NEW(arena, int32_t, ring.count + 1);
    IndexList found = {0};
    for (size_t patch = 0; patch < ring.count; patch++) {
        for (int32_t i = ring.starts[patch]; i < ring.starts[patch + 1]; i++)
            for (int32_t k = ring.starts[ring.items[i]]; k < ring.starts[ring.items[i] + 1]; k++)
                note(arena, &found, (size_t)starts[patch], ring.items[k]);
        starts[patch + 1] = (int32_t)found.count;
    }
    return (Adjacency){ring.count, starts, found.items};
}

Patches patches_build(PlushArena *arena, const TriMesh *mesh, const Edges *edges)
{
    Site *sites = PLUSH_NEW_RAW(arena, Site, mesh->triangle_count);
    for (size_t i = 0; i < mesh->triangle_count; i++)
        sites[i] = site_at(trimesh_blend(mesh, mesh->points, i, (Vec3){1, 1, 1}), i);
    int32_t *point_owners = PLUSH_NEW_RAW(arena, int32_t, mesh->point_count);
    memset(point_owners, -1, mesh->point_count * sizeof *point_owners);
    Cutting job = {plush_arena_create(arena), mesh, point_owners, PLUSH_NEW_RAW(arena, int32_t, mesh->triangle_count)};
    cut(&job, sites, mesh->triangle_count);
    plush_arena_destroy(job.arena);

    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int k = 0; k < 3; k++)
            point_owners[mesh->triangles[i].at[k]] = job.owners[i];
    int32_t *edge_owners = PLUSH_NEW_RAW(arena, int32_t, edges->count);
    for (size_t i = 0; i < edges->count; i++)
        edge_owners[i] = job.owners[edges->items[i].faces[0]];

    Patches patches = {.count = job.count};
    patches.items[ITEM_POINT] = sort_items(arena, point_owners, mesh->point_count, job.count, NULL, 1, 1);
    patches.items[ITEM_EDGE] = sort_items(arena, edge_owners, edges->count, job.count, (const int32_t *)edges->items,
                                          sizeof(Edge) / sizeof(int32_t), 2);
    patches.items[ITEM_TRIANGLE] =
        sort_items(arena, job.owners, mesh->triangle_count, job.count, (const int32_t *)mesh->triangles, 3, 3);
    patches.near = second_ring(arena, touching_patches(arena, mesh, &patches, job.owners));
    return patches;
}
