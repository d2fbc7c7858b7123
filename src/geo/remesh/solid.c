#include "geo/remesh/solid.h"

#include "base/map.h"
#include "geo/adjacency.h"

#include <stdlib.h>
#include <string.h>

static size_t count_open(const Edges *edges)
{
    size_t count = 0;
    for (size_t i = 0; i < edges->count; i++)
        count += (size_t)abs(edges->items[i].balance);
    return count;
}

static void weld_borders(PlushArena *arena, const TriMesh *mesh, const Edges *edges, Triangle *triangles)
{
    int32_t *welded = sets_create(arena, mesh->point_count);
    Vec3 *places = PLUSH_NEW_RAW(arena, Vec3, mesh->point_count);
    Map first_at = {0};
    for (size_t i = 0; i < 2 * edges->count; i++) {
        if (edges->items[i / 2].balance == 0)
            continue;
        int32_t point = edges->items[i / 2].points[i % 2];
        places[point] = vec3_add(mesh->points[point], (Vec3){0}); // So that -0 has the bits of 0.
        void **first = map_slot(arena, &first_at, &places[point], sizeof(Vec3));
        if (!*first)
            *first = &places[point];
        welded[point] = (int32_t)((Vec3 *)*first - places);
    }
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (int k = 0; k < 3; k++)
            triangles[t].at[k] = welded[triangles[t].at[k]];
}

// In each connected piece, turns whichever of the two sets of agreeing triangles is the smaller.
static void orient_alike(PlushArena *arena, size_t count, const Edges *edges, Triangle *triangles)
{
    int8_t *sides = PLUSH_NEW(arena, int8_t, count);
    int32_t *queue = PLUSH_NEW_RAW(arena, int32_t, count);
    for (size_t seed = 0; seed < count; seed++) {
        if (sides[seed])
            continue;
        size_t size = 1;
        int32_t vote = 0;
        queue[0] = (int32_t)seed;
        sides[seed] = 1;
        for (size_t next = 0; next < size; vote += sides[queue[next++]])
            for (int k = 0; k < 3; k++) {
                const Edge *edge = &edges->items[edges->of_corner[3 * queue[next] + k]];
                int32_t other = edge->faces[0] ^ edge->faces[1] ^ queue[next];
                if (edge->uses == 2 && !sides[other]) {
                    sides[other] = (int8_t)(edge->balance ? -sides[queue[next]] : sides[queue[next]]);
                    queue[size++] = other;
                }
            }
        for (size_t i = 0; i < size; i++) {
            const int32_t *at = triangles[queue[i]].at;
            if ((sides[queue[i]] < 0) == (vote >= 0))
                triangles[queue[i]] = (Triangle){{at[0], at[2], at[1]}};
        }
    }
}

static TriMesh cap_holes(PlushArena *arena, const TriMesh *mesh, const Edges *edges)
{
    int32_t *holes = sets_create(arena, mesh->point_count);
    for (const Edge *edge = edges->items; edge < edges->items + edges->count; edge++)
        if (edge->balance)
            sets_join(holes, edge->points[0], edge->points[1]);

    // The hub of a hole comes point_count places after the hole's lowest point.
    Vec3 *points = PLUSH_NEW(arena, Vec3, 2 * mesh->point_count), *hubs = points + mesh->point_count;
    float *sizes = PLUSH_NEW(arena, float, mesh->point_count);
    size_t count = mesh->triangle_count;
    Triangle *triangles = PLUSH_NEW_RAW(arena, Triangle, count + count_open(edges));
    memcpy(points, mesh->points, mesh->point_count * sizeof *points);
    memcpy(triangles, mesh->triangles, count * sizeof *triangles);
    for (const Edge *edge = edges->items; edge < edges->items + edges->count; edge++)
        for (int32_t use = 0; use < abs(edge->balance); use++) {
            int32_t from = edge->points[edge->balance > 0], to = edge->points[edge->balance < 0];
            int32_t hole = sets_find(holes, from);
            hubs[hole] = vec3_lerp(hubs[hole], points[from], 1 / ++sizes[hole]);
            triangles[count++] = (Triangle){{from, to, (int32_t)mesh->point_count + hole}};
        }
    return (TriMesh){2 * mesh->point_count, count, points, triangles, mesh->origin};
}

TriMesh solid_close(PlushArena *arena, const TriMesh *mesh)
{
    Edges edges = trimesh_edges(arena, mesh);
    if (count_open(&edges) == 0)
        return *mesh;
    Triangle *triangles = PLUSH_COPY(arena, Triangle, mesh->triangles, mesh->triangle_count);
    TriMesh mended = {mesh->point_count, mesh->triangle_count, mesh->points, triangles, mesh->origin};
    weld_borders(arena, mesh, &edges, triangles);
    edges = trimesh_edges(arena, &mended);
    orient_alike(arena, mesh->triangle_count, &edges, triangles);
    edges = trimesh_edges(arena, &mended);
    return cap_holes(arena, &mended, &edges);
}
