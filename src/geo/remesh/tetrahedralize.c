#include "geo/remesh/tetrahedralize.h"

#include "geo/bvh/bvh.h"
#include "geo/remesh/solid.h"

// Lengths are in cells.
static const float CORE_DEPTH = 0.2F; // A site this far inside keeps all its tets.
static const float PROBE_DEPTH = 0.45F, PROBE_SPACING = 0.3F, PROBE_START = 1e-3F;
static const float LEAST_TIP = 0.15F;
static const float POINTS_PER_SURFACE_CELL = 1.1F;
static const double MOST_CELLS = 5e7, MOST_POINTS = 2e6;
enum { MARGIN = 2, TETS_PER_CELL = 12, FIT_ROUNDS = 8, FIT_TRIES = 3, TIP_ROUNDS = 2, SITE_GRAIN = 1024 };

// Each cell has two sites, its low corner and its centre. It has twelve tets: for each axis, four round the line from
// its centre to the next cell's.
typedef struct {
    Vec3 low;
    float cell;
    size_t sides[3], strides[3], cell_count;
    TriMesh solid;
    const Bvh *tree;
    const Winding *winding;
    uint8_t *is_core; // For each site.
    uint16_t *kept;   // For each cell, a bit for each tet.
} Grid;

static Vec3 site_place(const Grid *grid, size_t site)
{
    size_t cell = site / 2, row = cell / grid->strides[1], slab = cell / grid->strides[2];
    Vec3 corner = {(float)(cell % grid->sides[0]), (float)(row % grid->sides[1]), (float)slab};
    float half = site % 2 ? 0.5F : 0;
    return vec3_add_scaled(grid->low, vec3_add(corner, (Vec3){half, half, half}), grid->cell);
}

static Tet cell_tet(const Grid *grid, size_t cell, int which)
{
    int axis = which / 4, side = which % 4;
    size_t next = cell + grid->strides[axis], u = grid->strides[(axis + 1) % 3], v = grid->strides[(axis + 2) % 3];
    size_t square[] = {next, next + u, next + u + v, next + v, next};
    return (Tet){{(int32_t)(2 * cell + 1), (int32_t)(2 * next + 1), (int32_t)(2 * square[side]),
                  (int32_t)(2 * square[side + 1])}};
}

static void find_core(void *context, PlushChunk chunk)
{
    Grid *grid = context;
    for (size_t site = chunk.begin; site < chunk.end; site++) {
        Vec3 place = site_place(grid, site);
        grid->is_core[site] = fabsf(winding_at(grid->winding, place)) > 0.5F &&
                              bvh_closest(grid->tree, place, CORE_DEPTH * grid->cell).triangle < 0;
    }
}

// The margin keeps core sites away from the last cells, whose tets would leave the grid.
static void keep_core(Grid *grid)
{
    size_t end = grid->cell_count - grid->strides[0] - grid->strides[1] - grid->strides[2];
    for (size_t cell = 0; cell < end; cell++)
        for (int which = 0; which < TETS_PER_CELL; which++) {
            const Tet tet = cell_tet(grid, cell, which);
            const uint8_t *core = grid->is_core;
            if (core[tet.at[0]] | core[tet.at[1]] | core[tet.at[2]] | core[tet.at[3]])
                grid->kept[cell] |= (uint16_t)(1 << which);
        }
}

static void keep_tet_at(Grid *grid, Vec3 place)
{
    Vec3 scaled = vec3_scale(vec3_sub(place, grid->low), 1 / grid->cell);
    size_t cell = 0;
    float offset[3];
    int axis = 0;
    for (int k = 0; k < 3; k++) {
        float at = clampf(vec3_axis(scaled, k), 1, (float)grid->sides[k] - 1.5F);
        cell += (size_t)at * grid->strides[k];
        offset[k] = at - floorf(at) - 0.5F;
        axis = fabsf(offset[k]) > fabsf(offset[axis]) ? k : axis;
    }
    float u = offset[(axis + 1) % 3], v = offset[(axis + 2) % 3];
    int side = fabsf(u) > fabsf(v) ? (u > 0 ? 1 : 3) : (v > 0 ? 2 : 0);
    if (offset[axis] < 0)
        cell -= grid->strides[axis];
    grid->kept[cell] |= (uint16_t)(1 << (4 * axis + side));
}

// Keeps the tet a little under a place on the surface, or halfway through the solid where that is thin.
static void probe(Grid *grid, Vec3 place, Vec3 inward)
{
    Vec3 step = vec3_scale(inward, grid->cell), from = vec3_add_scaled(place, step, PROBE_START);
    float depth = bvh_ray(grid->tree, from, step, 2 * PROBE_DEPTH, NULL).distance / 2;
    Vec3 under = vec3_add_scaled(from, step, depth);
    keep_tet_at(grid, fabsf(winding_at(grid->winding, under)) > 0.5F ? under : place);
}

// Rows of probes run from a triangle's shortest side to its far corner, so that a sliver needs few.
static void probe_triangle(Grid *grid, size_t triangle, float outward)
{
    const int32_t *at = grid->solid.triangles[triangle].at;
    Vec3 tip = grid->solid.points[at[0]], b = grid->solid.points[at[1]], c = grid->solid.points[at[2]];
    for (int turn = 0; turn < 2 && vec3_distance(b, c) > minf(vec3_distance(tip, b), vec3_distance(tip, c)); turn++) {
        Vec3 old = tip;
        tip = b, b = c, c = old;
    }
    Vec3 inward = vec3_scale(trimesh_normal(&grid->solid, triangle), -outward);
    float spacing = PROBE_SPACING * grid->cell;
    int rows = 1 + (int)(maxf(vec3_distance(tip, b), vec3_distance(tip, c)) / spacing);
    for (int row = 0; row < rows && vec3_length2(inward) > 0; row++) {
        float share = ((float)row + 0.5F) / (float)rows;
        Vec3 left = vec3_lerp(tip, b, share), right = vec3_lerp(tip, c, share);
        int count = 1 + (int)(vec3_distance(left, right) / spacing);
        for (int i = 0; i < count; i++)
            probe(grid, vec3_lerp(left, right, ((float)i + 0.5F) / (float)count), inward);
        plush_poll();
    }
}

static TetMesh gather_kept(PlushArena *arena, const Grid *grid)
{
    int32_t *numbers = PLUSH_NEW(arena, int32_t, 2 * grid->cell_count); // From 1.
    LIST(Vec3) points = {0};
    LIST(Tet) tets = {0};
    for (size_t cell = 0; cell < grid->cell_count; cell++)
        for (int which = 0; grid->kept[cell] >> which; which++) {
            if (!(grid->kept[cell] >> which & 1))
                continue;
            Tet tet = cell_tet(grid, cell, which);
            for (int k = 0; k < 4; k++) {
                if (!numbers[tet.at[k]]) {
                    LIST_PUSH(arena, &points, site_place(grid, (size_t)tet.at[k]));
                    numbers[tet.at[k]] = (int32_t)points.count;
                }
                tet.at[k] = numbers[tet.at[k]] - 1;
            }
            LIST_PUSH(arena, &tets, tet);
        }
    return (TetMesh){points.count, tets.count, points.items, tets.items};
}

typedef struct {
    Vec3 *points;
    const Tet *tets;
    Adjacency corners, neighbours;
} Fitting;

static float worst_quality(const Fitting *fitting, size_t point)
{
    float worst = 1;
    for (int32_t k = fitting->corners.starts[point]; k < fitting->corners.starts[point + 1]; k++)
        worst = minf(worst, tet_quality(fitting->points, fitting->tets[fitting->corners.items[k] / 4]));
    return worst;
}

// Moves a point as much of the way as leaves its tets no worse than `least`.
static void move_towards(Fitting *fitting, size_t point, Vec3 target, float least)
{
    Vec3 from = fitting->points[point];
    for (int tries = 0; tries < FIT_TRIES; tries++) {
        fitting->points[point] = vec3_lerp(from, target, 1 / (float)(1 << tries));
        if (worst_quality(fitting, point) >= least)
            return;
    }
    fitting->points[point] = from;
}

static Vec3 ring_centre(const Fitting *fitting, size_t point)
{
    Vec3 sum = {0}, own = fitting->points[point];
    for (int32_t k = fitting->neighbours.starts[point]; k < fitting->neighbours.starts[point + 1]; k++)
        sum = vec3_add(sum, vec3_sub(fitting->points[fitting->neighbours.items[k]], own));
    return vec3_add_scaled(own, sum, 1 / (float)adjacency_count(&fitting->neighbours, point));
}

// Going to the nearest surface rounds off tips and corners, so each that sticks out draws an outer point to it.
static void reach_tips(PlushArena *arena, const Grid *grid, const TriMesh *outer, Fitting *fitting)
{
    const uint8_t *is_used = tets_surface_points(arena, &grid->solid);
    const SurfaceHit *hits =
        bvh_closest_each(arena, bvh_of_triangles(arena, outer), grid->solid.points, grid->solid.point_count, INFINITY);
    float *furthest = PLUSH_NEW(arena, float, outer->point_count);
    size_t *tips = PLUSH_NEW(arena, size_t, outer->point_count);
    for (size_t i = 0; i < grid->solid.point_count; i++) {
        Vec3 weights = hits[i].weights, offset = vec3_sub(grid->solid.points[i], hits[i].point);
        int corner = weights.x >= maxf(weights.y, weights.z) ? 0 : weights.y >= weights.z ? 1 : 2;
        int32_t point = outer->triangles[hits[i].triangle].at[corner];
        if (is_used[i] && hits[i].distance > furthest[point] &&
            vec3_dot(offset, trimesh_cross(outer, (size_t)hits[i].triangle)) > 0) {
            furthest[point] = hits[i].distance;
            tips[point] = i;
        }
    }
    for (size_t i = 0; i < outer->point_count; i++)
        if (furthest[i] > LEAST_TIP * grid->cell)
            move_towards(fitting, i, grid->solid.points[tips[i]], TETS_LEAST_QUALITY);
}

// Outer points go to the surface in steps, and the layer under them makes room.
static void fit_to_surface(PlushArena *arena, const Grid *grid, TetMesh *mesh)
{
    TriMesh surface = tets_surface(arena, mesh);
    const uint8_t *is_outer = tets_surface_points(arena, &surface);
    Fitting fitting = {PLUSH_COPY(arena, Vec3, mesh->points, mesh->point_count), mesh->tets,
                       adjacency_invert(arena, (const int32_t *)mesh->tets, 4 * mesh->tet_count, mesh->point_count),
                       tets_neighbours(arena, mesh)};
    for (int round = 0; round < FIT_ROUNDS; round++)
        for (size_t i = 0; i < mesh->point_count; i++) {
            Vec3 own = fitting.points[i];
            Vec3 target = is_outer[i] ? bvh_closest(grid->tree, own, INFINITY).point : ring_centre(&fitting, i);
            if (vec3_distance(own, target) < PROBE_START * grid->cell)
                continue;
            if (is_outer[i])
                move_towards(&fitting, i, vec3_lerp(own, target, minf((float)(round + 2) / FIT_ROUNDS, 1)),
                             TETS_LEAST_QUALITY);
            else
                move_towards(&fitting, i, target, worst_quality(&fitting, i));
            plush_poll();
        }
    mesh->points = surface.points = fitting.points;
    for (int round = 0; round < TIP_ROUNDS; round++)
        reach_tips(arena, grid, &surface, &fitting);
}

static double expected_points(double volume, double area, double cell)
{
    return (2 * volume / cell + POINTS_PER_SURFACE_CELL * area) / (cell * cell);
}

float tets_edge_for(const TriMesh *surface, size_t point_count)
{
    double volume = fabs(trimesh_volume(surface)), area = trimesh_area(surface), cell = sqrt(area);
    for (int i = 0; i < 20 && cell > 0; i++)
        cell *= cbrt(expected_points(volume, area, cell) / (double)point_count);
    return (float)cell;
}

static bool lay_out(Grid *grid, PlushError *error)
{
    double area = trimesh_area(&grid->solid), cells = 1;
    if (!(area > 0))
        return plush_error_set(error, "it has no area, so there is nothing to fill");
    Box box = bvh_bounds(grid->tree);
    double sides[3];
    for (int k = 0; k < 3; k++)
        cells *= sides[k] = ceil((double)vec3_axis(box_size(box), k) / grid->cell) + 2 * MARGIN;
    double excess =
        fmax(cells / MOST_CELLS, expected_points(fabs(trimesh_volume(&grid->solid)), area, grid->cell) / MOST_POINTS);
    if (!(excess <= 1))
        return plush_error_set(error,
                               "an edge of %g m is too short for something %g m across: the limits are %.0f "
                               "points and %.0f cells in its box",
                               grid->cell, vec3_length(box_size(box)), MOST_POINTS, MOST_CELLS);
    grid->cell_count = 1;
    for (int k = 0; k < 3; k++) {
        grid->strides[k] = grid->cell_count;
        grid->cell_count *= grid->sides[k] = (size_t)sides[k];
    }
    // Centred, so that a symmetric solid gets symmetric tets.
    Vec3 span = vec3_from((Vec3d){sides[0], sides[1], sides[2]});
    grid->low = vec3_add_scaled(box_centre(box), span, -grid->cell / 2);
    return true;
}

bool tetrahedralize(PlushArena *arena, const TriMesh *surface, float edge, TetMesh *mesh, PlushError *error)
{
    Grid grid = {.cell = edge, .solid = solid_close(arena, surface)};
    grid.tree = bvh_of_triangles(arena, &grid.solid);
    if (!lay_out(&grid, error))
        return false;
    grid.winding = winding_build(arena, grid.tree);
    grid.is_core = PLUSH_NEW(arena, uint8_t, 2 * grid.cell_count);
    grid.kept = PLUSH_NEW(arena, uint16_t, grid.cell_count);
    plush_parallel(2 * grid.cell_count, SITE_GRAIN, find_core, &grid);
    keep_core(&grid);
    float outward = trimesh_volume(&grid.solid) < 0 ? -1 : 1;
    for (size_t t = 0; t < grid.solid.triangle_count; t++)
        probe_triangle(&grid, t, outward);
    *mesh = gather_kept(arena, &grid);
    fit_to_surface(arena, &grid, mesh);
    return true;
}
