// The box is cut by the planes of the nearest sites. A corner that a farther site could still reach then asks for the
// site nearest to itself, until each is nearest to the cell's own.
#include "geo/cut/cell.h"

#include "geo/bvh/nearest.h"

enum { BOX_CORNERS = 8, BOX_PLANES = 6, NEIGHBOURS = 36, MOST_NEIGHBOURS = 4 * NEIGHBOURS, SHELLS = 32 };

static const float ADAPTING = 0.05F; // How quickly the radius of the search follows the density of the sites.

static CellCorner *corner_of(const Cell *cell, int32_t edge) { return &cell->corners.items[edge >> 2]; }
static int32_t *twin_of(const Cell *cell, int32_t edge) { return &corner_of(cell, edge)->twins[edge & 3]; }
static int32_t turned(int32_t edge) { return (edge & 3) == 2 ? edge - 2 : edge + 1; }

// The next edge round the same face.
static int32_t edge_after(const Cell *cell, int32_t edge) { return turned(*twin_of(cell, edge)); }

// The bits of a corner's number say on which side of each axis it lies, and their parity which way round its slots go.
static int box_axis(int corner, int slot) { return __builtin_parity((unsigned)corner) ? 2 - slot : slot; }

static void start_as_box(Cell *cell, Box box, Vec3d site)
{
    cell->corners.count = cell->places.count = cell->planes.count = cell->unused.count = 0;
    for (int i = 0; i < BOX_PLANES; i++) {
        double sign = i & 1 ? 1 : -1;
        LIST_PUSH(cell->arena, &cell->planes, (Plane){{sign * (i / 2 == 0), sign * (i / 2 == 1), sign * (i / 2 == 2)}});
    }
    for (int i = 0; i < BOX_CORNERS; i++) {
        CellCorner corner = {0};
        for (int slot = 0; slot < 3; slot++) {
            int across = box_axis(i, (slot + 1) % 3);
            corner.twins[slot] = 4 * (i ^ 1 << box_axis(i, slot)) + 2 - slot;
            corner.planes[slot] = 2 * across + (i >> across & 1);
        }
        Vec3d place = {i & 1 ? box.high.x : box.low.x, i & 2 ? box.high.y : box.low.y, i & 4 ? box.high.z : box.low.z};
        LIST_PUSH(cell->arena, &cell->corners, corner);
        LIST_PUSH(cell->arena, &cell->places, vec3d_sub(place, site));
    }
}

// Lists the corners that lie outside, and leaves room for the new ones.
static void find_doomed(Cell *cell, Plane plane, double tolerance)
{
    size_t count = cell->corners.count, doomed = 0;
    LIST_RESERVE(cell->arena, &cell->heights, count);
    LIST_RESERVE(cell->arena, &cell->doomed, count);
    const Vec3d *places = cell->places.items;
    double *heights = cell->heights.items;
    int32_t *list = cell->doomed.items;
    for (size_t i = 0; i < count; i++) {
        heights[i] = plane_height(plane, places[i]);
        list[doomed] = (int32_t)i;
        doomed += heights[i] > tolerance;
    }
    cell->doomed.count = doomed;
    LIST_RESERVE(cell->arena, &cell->corners, count + 3 * doomed);
    LIST_RESERVE(cell->arena, &cell->places, count + 3 * doomed);
}

// Lists the edges from corners that are outside to those that are not.
static void find_crossings(Cell *cell, double tolerance)
{
    size_t count = 0;
    LIST_RESERVE(cell->arena, &cell->crossings, 3 * cell->doomed.count);
    for (size_t i = 0; i < cell->doomed.count; i++)
        for (int32_t edge = 4 * cell->doomed.items[i]; (edge & 3) < 3; edge++) {
            corner_of(cell, edge)->cuts[edge & 3] = -1;
            cell->crossings.items[count] = edge;
            count += cell->heights.items[*twin_of(cell, edge) >> 2] <= tolerance;
        }
    cell->crossings.count = count;
}

static void cut_edge(Cell *cell, int32_t edge)
{
    int32_t back = *twin_of(cell, edge);
    int32_t made = cell->unused.count ? cell->unused.items[--cell->unused.count] : (int32_t)cell->corners.count++;
    double inner = cell->heights.items[back >> 2], outer = cell->heights.items[edge >> 2];
    cell->places.count = cell->corners.count;
    cell->places.items[made] = vec3d_lerp(cell->places.items[back >> 2], cell->places.items[edge >> 2],
                                          inner < 0 ? inner / (inner - outer) : 0);
    cell->corners.items[made] = (CellCorner){
        .twins = {back},
        .planes = {corner_of(cell, edge)->planes[edge & 3], corner_of(cell, back)->planes[back & 3],
                   (int32_t)cell->planes.count},
    };
    *twin_of(cell, back) = 4 * made;
    corner_of(cell, edge)->cuts[edge & 3] = made;
}

// Joins the new corner on an edge to the one where the same face comes back in.
static void join_cut(Cell *cell, int32_t edge)
{
    int32_t back_in = turned(edge);
    while (corner_of(cell, back_in)->cuts[back_in & 3] < 0)
        back_in = edge_after(cell, back_in);
    int32_t from = corner_of(cell, edge)->cuts[edge & 3], to = corner_of(cell, back_in)->cuts[back_in & 3];
    cell->corners.items[from].twins[1] = 4 * to + 2;
    cell->corners.items[to].twins[2] = 4 * from + 1;
}

// By the plane half way to another site. Returns whether that changed it.
static bool cut(Cell *cell, Vec3d other, double tolerance)
{
    double distance = vec3d_length(other);
    if (distance == 0)
        return false;
    Plane plane = {vec3d_scale(other, 1 / distance), distance / 2};
    find_doomed(cell, plane, tolerance);
    if (!cell->doomed.count)
        return false;
    find_crossings(cell, tolerance);
    for (size_t i = 0; i < cell->crossings.count; i++)
        cut_edge(cell, cell->crossings.items[i]);
    for (size_t i = 0; i < cell->crossings.count; i++)
        join_cut(cell, cell->crossings.items[i]);
    for (size_t i = 0; i < cell->doomed.count; i++) {
        cell->corners.items[cell->doomed.items[i]].is_gone = true;
        cell->places.items[cell->doomed.items[i]] = (Vec3d){0};
        LIST_PUSH(cell->arena, &cell->unused, cell->doomed.items[i]);
    }
    LIST_PUSH(cell->arena, &cell->planes, plane);
    return true;
}

// Every site within `covered` has had its turn.
static void settle_corners(Cell *cell, const Sites *sites, Vec3d site, double covered)
{
    for (size_t i = 0; i < cell->corners.count; i++) {
        Vec3d place = cell->places.items[i];
        if (4 * vec3d_dot(place, place) <= covered * covered || cell->corners.items[i].is_settled)
            continue;
        cell->corners.items[i].is_settled = true;
        Neighbour rival =
            nearest_point(sites->tree, vec3_from(vec3d_add(site, place)), (float)vec3d_length(place), NULL);
        if (rival.index >= 0 && cut(cell, vec3d_sub(vec3d_from(sites->points[rival.index]), site), sites->tolerance))
            i = (size_t)-1;
    }
}

// Takes each edge's plane from it, which marks it as done. `cuts[0]` holds a corner's number in the shell.
static void trace_face(Cell *cell, int32_t first)
{
    Polyhedron *shell = &cell->shell;
    int32_t plane = corner_of(cell, first)->planes[first & 3], edge = first;
    do {
        int32_t next = edge_after(cell, edge);
        corner_of(cell, edge)->planes[edge & 3] = -1;
        shell->sides.items[shell->sides.count++] =
            (Side){corner_of(cell, edge)->cuts[0], corner_of(cell, next)->cuts[0]};
        Vec3d along = vec3d_sub(cell->places.items[next >> 2], cell->places.items[edge >> 2]);
        double length2 = vec3d_dot(along, along);
        cell->shortest = length2 < cell->shortest ? length2 : cell->shortest;
        edge = next;
    } while (edge != first);
    polyhedron_end_facet(cell->arena, shell, cell->planes.items[plane].normal, FACET_CUT);
    cell->has_face.items[plane] = true;
}

static void trace(Cell *cell, Vec3d site)
{
    Polyhedron *shell = &cell->shell;
    shell->points.count = shell->sides.count = shell->facets.count = cell->borders.count = 0;
    LIST_RESERVE(cell->arena, &shell->sides, 3 * cell->corners.count);
    LIST_RESERVE(cell->arena, &cell->has_face, cell->planes.count);
    bool *has_face = cell->has_face.items;
    for (size_t i = 0; i < cell->planes.count; i++)
        has_face[i] = false;
    for (size_t i = 0; i < cell->corners.count; i++) {
        cell->corners.items[i].cuts[0] = (int32_t)shell->points.count;
        if (!cell->corners.items[i].is_gone)
            LIST_PUSH(cell->arena, &shell->points, vec3d_add(site, cell->places.items[i]));
    }
    cell->shortest = INFINITY;
    for (int32_t i = 0; (size_t)i < cell->corners.count; i++)
        for (int32_t slot = 0; slot < 3 && !cell->corners.items[i].is_gone; slot++)
            if (cell->corners.items[i].planes[slot] >= 0)
                trace_face(cell, 4 * i + slot);
    cell->shortest = sqrt(cell->shortest);
    for (size_t i = BOX_PLANES; i < cell->planes.count; i++) {
        Plane plane = cell->planes.items[i];
        if (has_face[i])
            LIST_PUSH(cell->arena, &cell->borders, (Plane){plane.normal, plane.offset + vec3d_dot(plane.normal, site)});
    }
}

// Roughly, by counting them into shells of distance.
static void sort_near(Cell *cell, const Sites *sites, Vec3 site)
{
    uint8_t shells[MOST_NEIGHBOURS], starts[SHELLS + 1] = {0};
    for (size_t i = 0; i < cell->near.count; i++) {
        float distance = vec3_distance(sites->points[cell->near.items[i]], site) / cell->reach;
        shells[i] = (uint8_t)minf(distance * distance * SHELLS, SHELLS - 1);
        starts[shells[i] + 1]++;
    }
    for (int i = 0; i < SHELLS; i++)
        starts[i + 1] += starts[i];
    for (size_t i = 0; i < cell->near.count; i++)
        cell->sorted.items[starts[shells[i]]++] = cell->near.items[i];
    cell->sorted.count = cell->near.count;
}

// Lists all the sites within the distance that it returns, nearest first. Asking for those within a radius is several
// times quicker than asking for the nearest few, so that is tried first.
static float find_neighbours(Cell *cell, const Sites *sites, Vec3 site)
{
    float reach = cell->reach;
    cell->near.count = 0;
    LIST_RESERVE(cell->arena, &cell->sorted, MOST_NEIGHBOURS);
    if (reach > 0)
        nearest_within(cell->arena, sites->tree, site, reach, &cell->near);
    if (cell->near.count > NEIGHBOURS / 4 && cell->near.count <= MOST_NEIGHBOURS) {
        sort_near(cell, sites, site);
        cell->reach *= 1 + ADAPTING * (1 - (float)cell->near.count / NEIGHBOURS);
        return reach;
    }
    Neighbour nearest[NEIGHBOURS];
    cell->sorted.count = nearest_points(sites->tree, site, INFINITY, NULL, NEIGHBOURS, nearest);
    for (size_t i = 0; i < cell->sorted.count; i++)
        cell->sorted.items[i] = nearest[i].index;
    return cell->reach = nearest[cell->sorted.count - 1].distance;
}

bool cell_find(Cell *cell, const Sites *sites, size_t site)
{
    Vec3d own = vec3d_from(sites->points[site]);
    float covered = find_neighbours(cell, sites, sites->points[site]);
    size_t count = cell->sorted.count;
    start_as_box(cell, sites->bounds, own);
    for (size_t i = 0; i < count; i++) {
        Vec3d other = vec3d_from(sites->points[cell->sorted.items[i]]);
        if ((size_t)cell->sorted.items[i] < site && vec3d_equal(other, own))
            return false;
        cut(cell, vec3d_sub(other, own), sites->tolerance);
    }
    if (count < sites->count)
        settle_corners(cell, sites, own, covered);
    trace(cell, own);
    return cell->shell.facets.count > 0;
}
