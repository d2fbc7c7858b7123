#include "sim/rigid/touch.h"

#include "base/random.h"

enum { PARTS_PER_CHUNK = 16, TRIES_PER_PART = 48 };

static const float OPPOSITE = -0.5F; // The cosine between faces that are turned towards one another.

typedef struct {
    PlushArena *arena;
    const TriMesh *mesh;
    const Bvh *bvh;
    float distance, spacing;
    uint64_t seed;
    TouchList *found; // By chunk.
} Search;

typedef struct {
    const TriMesh *mesh;
    size_t part;
    Vec3 normal;
} Outlook;

static bool faces_back(const void *context, int32_t triangle)
{
    const Outlook *from = context;
    const size_t *own = &from->mesh->triangle_starts[from->part];
    return ((size_t)triangle < own[0] || (size_t)triangle >= own[1]) &&
           vec3_dot(trimesh_normal(from->mesh, (size_t)triangle), from->normal) < OPPOSITE;
}

// Rays start behind the face, in case the pieces overlap a little.
static void search_triangle(const Search *search, size_t part, size_t triangle, float area_each, TouchList *found)
{
    const TriMesh *mesh = search->mesh;
    uint64_t stream = random_bits(search->seed, triangle);
    float area = vec3_length(trimesh_cross(mesh, triangle)) / 2;
    if (!isfinite(area))
        return;
    size_t tries = (size_t)(search->spacing > 0 ? area / area_each + random_unit(stream, 0) : ceilf(area / area_each));
    Outlook outlook = {mesh, part, trimesh_normal(mesh, triangle)};
    for (size_t i = 0; i < tries; i++) {
        plush_poll();
        float out = sqrtf(((float)i + random_unit(stream, 2 * i + 1)) / (float)tries),
              along = random_unit(stream, 2 * i + 2);
        Vec3 place = trimesh_blend(mesh, mesh->points, triangle, (Vec3){1 - out, out * along, out * (1 - along)});
        SurfaceHit hit = bvh_ray(search->bvh, vec3_add_scaled(place, outlook.normal, -search->distance), outlook.normal,
                                 2 * search->distance, &(BvhFilter){faces_back, &outlook});
        if (hit.triangle >= 0)
            LIST_PUSH(search->arena, found,
                      (Touch){(int32_t)part, (int32_t)trimesh_part_of(mesh, hit.triangle), (int32_t)triangle, place,
                              search->spacing > 0 ? area_each : area / (float)tries});
    }
}

static void search_chunk(void *context, PlushChunk chunk)
{
    const Search *search = context;
    const size_t *starts = search->mesh->triangle_starts;
    for (size_t part = chunk.begin; part < chunk.end; part++) {
        TriMesh own = {search->mesh->point_count, starts[part + 1] - starts[part], search->mesh->points,
                       search->mesh->triangles + starts[part]};
        float area_each =
            search->spacing > 0 ? search->spacing * search->spacing : (float)trimesh_area(&own) / TRIES_PER_PART;
        for (size_t t = starts[part]; area_each > 0 && t < starts[part + 1]; t++)
            search_triangle(search, part, t, area_each, &search->found[chunk.index]);
    }
}

TouchList touches_find(PlushArena *arena, const TriMesh *mesh, float distance, float spacing, uint64_t seed)
{
    size_t chunks = plush_chunk_count(mesh->part_count, PARTS_PER_CHUNK);
    PlushArena *scratch = plush_arena_create(arena);
    Search search = {scratch, mesh, bvh_of_triangles(scratch, mesh),      distance,
                     spacing, seed, PLUSH_NEW(scratch, TouchList, chunks)};
    plush_parallel(mesh->part_count, PARTS_PER_CHUNK, search_chunk, &search);
    TouchList all = {0};
    for (size_t i = 0; i < chunks; i++)
        for (size_t k = 0; k < search.found[i].count; k++)
            LIST_PUSH(arena, &all, search.found[i].items[k]);
    plush_arena_destroy(scratch);
    return all;
}
