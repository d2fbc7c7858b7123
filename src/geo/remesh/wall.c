// A wall is a smooth region with another close behind it, facing the other way. Of two such, the larger is outside.
#include "geo/remesh/wall.h"

#include "geo/adjacency.h"
#include "geo/bvh/bvh.h"

static const float THICKEST = 0.025F; // Of the mesh's diagonal.
static const float SMOOTH_COSINE = 0.5F, OPPOSED_COSINE = -0.7F;
static const double SMALL_SHARE = 0.05; // Of the largest region's area.

typedef struct {
    PlushArena *arena;
    const TriMesh *mesh;
    Edges edges;
    Vec3 *normals;
    double *areas;
    int32_t *behind;  // For each triangle, the one across the thickness; -1 if there is none.
    int32_t *regions; // For each triangle, its region's first triangle; -1 if it has none.
    double *sizes;    // Each region's area.
} Shell;

// Returns whether most of the surface has another behind it.
static bool look_behind(Shell *shell)
{
    const TriMesh *mesh = shell->mesh;
    const Bvh *bvh = bvh_of_triangles(shell->arena, mesh);
    float reach = THICKEST * vec3_length(box_size(bvh_bounds(bvh)));
    double balance = 0;
    SurfaceHitList hits = {0};
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        Vec3 centre = trimesh_blend(mesh, mesh->points, t, (Vec3){1.0F / 3, 1.0F / 3, 1.0F / 3});
        hits.count = 0;
        if (shell->areas[t] > 0)
            bvh_ray_all(shell->arena, bvh, centre, vec3_scale(shell->normals[t], -1), reach, &hits);
        SurfaceHit nearest = {-1, INFINITY};
        for (const SurfaceHit *hit = hits.items; hit < hits.items + hits.count; hit++)
            if (vec3_dot(shell->normals[hit->triangle], shell->normals[t]) < OPPOSED_COSINE &&
                (hit->distance < nearest.distance ||
                 (hit->distance == nearest.distance && hit->triangle < nearest.triangle)))
                nearest = *hit;
        shell->behind[t] = nearest.triangle;
        balance += nearest.triangle < 0 ? -shell->areas[t] : shell->areas[t];
    }
    return balance > 0;
}

static bool is_smooth(const Shell *shell, const Edge *edge)
{
    return edge->uses == 2 && vec3_dot(shell->normals[edge->faces[0]], shell->normals[edge->faces[1]]) > SMOOTH_COSINE;
}

// Small regions count as none.
static void find_regions(Shell *shell, bool thick)
{
    size_t count = shell->mesh->triangle_count;
    int32_t *sets = sets_create(shell->arena, count);
    for (const Edge *edge = shell->edges.items; edge < shell->edges.items + shell->edges.count; edge++)
        if (thick ? is_smooth(shell, edge) && shell->behind[edge->faces[0]] >= 0 && shell->behind[edge->faces[1]] >= 0
                  : edge->uses > 1)
            sets_join(sets, edge->faces[0], edge->faces[1]);
    double largest = 0;
    for (size_t t = 0; t < count; t++) {
        shell->regions[t] = sets_find(sets, (int32_t)t);
        shell->sizes[shell->regions[t]] += shell->areas[t];
        largest = fmax(largest, shell->sizes[shell->regions[t]]);
    }
    for (size_t t = 0; t < count; t++)
        if (shell->sizes[shell->regions[t]] < SMALL_SHARE * largest)
            shell->regions[t] = -1;
}

// Spreads the regions, breadth first, over the patches that saw nothing behind them, so that a wall has no holes.
static void fill_gaps(Shell *shell)
{
    IndexList queue = {0};
    for (size_t t = 0; t < shell->mesh->triangle_count; t++)
        if (shell->regions[t] >= 0)
            LIST_PUSH(shell->arena, &queue, (int32_t)t);
    for (size_t next = 0; next < queue.count; next++)
        for (size_t t = (size_t)queue.items[next], k = 0; k < 3; k++) {
            const Edge *edge = &shell->edges.items[shell->edges.of_corner[3 * t + k]];
            int32_t other = edge->faces[edge->faces[0] == (int32_t)t];
            if (is_smooth(shell, edge) && shell->regions[other] < 0) {
                shell->regions[other] = shell->regions[t];
                LIST_PUSH(shell->arena, &queue, other);
            }
        }
}

// For each region, the area with a larger region behind it, less that with a smaller one.
static const double *inwardness(const Shell *shell)
{
    double *votes = PLUSH_NEW(shell->arena, double, shell->mesh->triangle_count);
    for (size_t t = 0; t < shell->mesh->triangle_count; t++) {
        int32_t own = shell->regions[t], other = shell->behind[t] < 0 ? -1 : shell->regions[shell->behind[t]];
        if (own < 0 || other < 0 || own == other)
            continue;
        double larger = shell->sizes[other] - shell->sizes[own];
        votes[own] += larger > 0 || (larger == 0 && other < own) ? shell->areas[t] : -shell->areas[t];
    }
    return votes;
}

const uint8_t *wall_outer(PlushArena *arena, const TriMesh *mesh)
{
    size_t count = mesh->triangle_count;
    Shell shell = {arena,
                   mesh,
                   trimesh_edges(arena, mesh),
                   PLUSH_NEW(arena, Vec3, count),
                   PLUSH_NEW(arena, double, count),
                   PLUSH_NEW(arena, int32_t, count),
                   PLUSH_NEW(arena, int32_t, count),
                   PLUSH_NEW(arena, double, count)};
    for (size_t t = 0; t < count; t++) {
        shell.normals[t] = trimesh_normal(mesh, t);
        shell.areas[t] = vec3_length(trimesh_cross(mesh, t)) / 2;
    }
    bool thick = look_behind(&shell);
    find_regions(&shell, thick);
    fill_gaps(&shell);
    const double *votes = thick ? inwardness(&shell) : NULL;
    uint8_t *outer = PLUSH_NEW(arena, uint8_t, count);
    for (size_t t = 0; t < count; t++)
        outer[t] = shell.regions[t] >= 0 && !(votes && votes[shell.regions[t]] > 0);
    return outer;
}
