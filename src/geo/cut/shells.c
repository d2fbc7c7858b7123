#include "geo/cut/shells.h"

#include "base/map.h"
#include "geo/adjacency.h"
#include "geo/cut/outline.h"

#include <string.h>

typedef struct {
    PlushArena *arena;
    const Polyhedron *solid;
    double grain;
    int32_t *welded;           // The point that stands for each.
    int32_t *leaving, *others; // A point's sides in this facet that no loop has taken yet, as a linked list.
    IndexList starts, corners; // This facet's loops.
    TriangleList triangles;
    Polyhedron polygons;
} Tracer;

double shell_volume(const Polyhedron *shell, double *area)
{
    const Vec3d *points = shell->points.items;
    double volume = 0, surface = 0;
    for (const Facet *facet = shell->facets.items; facet < shell->facets.items + shell->facets.count; facet++) {
        Vec3d hub = points[shell->sides.items[facet->begin].from], sum = {0};
        for (const Side *side = shell->sides.items + facet->begin + 1; side < shell->sides.items + facet->end - 1;
             side++)
            sum = vec3d_add(sum, vec3d_cross(vec3d_sub(points[side->from], hub), vec3d_sub(points[side->to], hub)));
        volume += vec3d_dot(sum, vec3d_sub(hub, points[0])) / 6;
        surface += vec3d_length(sum) / 2;
    }
    if (area)
        *area = surface;
    return volume;
}

static int32_t *weld_short_sides(PlushArena *arena, const Polyhedron *solid, double grain)
{
    int32_t *sets = sets_create(arena, solid->points.count);
    for (const Side *side = solid->sides.items; side < solid->sides.items + solid->sides.count; side++) {
        Vec3d along = vec3d_sub(solid->points.items[side->to], solid->points.items[side->from]);
        if (vec3d_dot(along, along) < grain * grain)
            sets_join(sets, side->from, side->to);
    }
    for (size_t i = 0; i < solid->points.count; i++)
        sets[i] = sets[sets[i]];
    return sets;
}

// Leaves out repeated points, and spikes that go out and straight back. Returns how many corners are left.
static size_t tidy_loop(int32_t *corners, size_t count)
{
    size_t kept = 0, first = 0;
    for (size_t i = 0; i < count; i++)
        if (kept > 1 && corners[kept - 2] == corners[i])
            kept--;
        else if (!kept || corners[kept - 1] != corners[i])
            corners[kept++] = corners[i];
    while (kept - first > 2)
        if (corners[kept - 1] == corners[first] || corners[kept - 2] == corners[first])
            kept--;
        else if (corners[kept - 1] == corners[first + 1])
            first++;
        else
            break;
    if (first)
        memmove(corners, corners + first, (kept - first) * sizeof *corners);
    return kept - first > 2 ? kept - first : 0;
}

static void trace_loops(Tracer *tracer, const Facet *facet)
{
    const Side *sides = tracer->solid->sides.items;
    IndexList *corners = &tracer->corners;
    tracer->starts.count = corners->count = 0;
    LIST_PUSH(tracer->arena, &tracer->starts, 0);
    LIST_RESERVE(tracer->arena, corners, (size_t)(facet->end - facet->begin));
    for (int32_t k = facet->begin; k < facet->end; k++) {
        tracer->others[k] = tracer->leaving[sides[k].from];
        tracer->leaving[sides[k].from] = k;
    }
    for (int32_t k = facet->begin; k < facet->end; k++) {
        size_t begin = corners->count;
        for (int32_t at = sides[k].from, side; (side = tracer->leaving[at]) >= 0; at = sides[side].to) {
            tracer->leaving[at] = tracer->others[side];
            corners->items[corners->count++] = tracer->welded[at];
        }
        corners->count = begin + tidy_loop(corners->items + begin, corners->count - begin);
        if (corners->count > begin)
            LIST_PUSH(tracer->arena, &tracer->starts, (int32_t)corners->count);
    }
}

static void add_polygon(Tracer *tracer, const Facet *facet, const int32_t *corners, size_t count)
{
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(tracer->arena, &tracer->polygons.sides, (Side){corners[i], corners[i + 1 < count ? i + 1 : 0]});
    polyhedron_end_facet(tracer->arena, &tracer->polygons, facet->normal, facet->source);
}

static void add_facet(Tracer *tracer, const Facet *facet)
{
    trace_loops(tracer, facet);
    Outline outline = {tracer->solid->points.items, tracer->starts.items, tracer->corners.items,
                       tracer->starts.count - 1,    facet->normal,        tracer->grain};
    if (!outline.loop_count)
        return;
    if (outline_is_convex(&outline)) {
        add_polygon(tracer, facet, outline.corners, tracer->corners.count);
        return;
    }
    tracer->triangles.count = 0;
    outline_triangulate(tracer->arena, &outline, &tracer->triangles);
    for (size_t i = 0; i < tracer->triangles.count; i++)
        add_polygon(tracer, facet, tracer->triangles.items[i].at, 3);
}

// One polyhedron for each number in `owners`, which has one for each point.
static Polyhedron *deal_out(PlushArena *arena, const Polyhedron *whole, const int32_t *owners, size_t count)
{
    Polyhedron *shares = PLUSH_NEW(arena, Polyhedron, count);
    int32_t *renamed =
        memset(PLUSH_NEW_RAW(arena, int32_t, whole->points.count), -1, whole->points.count * sizeof *renamed);
    for (const Facet *facet = whole->facets.items; facet < whole->facets.items + whole->facets.count; facet++) {
        const Side *sides = whole->sides.items;
        Polyhedron *share = &shares[owners[sides[facet->begin].from]];
        for (int32_t k = facet->begin; k < facet->end; k++)
            if (renamed[sides[k].from] < 0) {
                renamed[sides[k].from] = (int32_t)share->points.count;
                LIST_PUSH(arena, &share->points, whole->points.items[sides[k].from]);
            }
        for (int32_t k = facet->begin; k < facet->end; k++)
            LIST_PUSH(arena, &share->sides, (Side){renamed[sides[k].from], renamed[sides[k].to]});
        polyhedron_end_facet(arena, share, facet->normal, facet->source);
    }
    return shares;
}

// By the solid angles of its triangles (Van Oosterom and Strackee).
static bool encloses(const Polyhedron *shell, Vec3d place)
{
    double angle = 0;
    for (const Facet *facet = shell->facets.items; facet < shell->facets.items + shell->facets.count; facet++)
        for (int32_t k = facet->begin + 1; k < facet->end - 1; k++) {
            Vec3d a = vec3d_sub(shell->points.items[shell->sides.items[facet->begin].from], place);
            Vec3d b = vec3d_sub(shell->points.items[shell->sides.items[k].from], place);
            Vec3d c = vec3d_sub(shell->points.items[shell->sides.items[k].to], place);
            double la = vec3d_length(a), lb = vec3d_length(b), lc = vec3d_length(c);
            angle += 2 * atan2(vec3d_dot(a, vec3d_cross(b, c)),
                               la * lb * lc + vec3d_dot(a, b) * lc + vec3d_dot(b, c) * la + vec3d_dot(c, a) * lb);
        }
    return angle > 2 * PI;
}

// The smallest island round the hollow or, where a surface crosses itself and there is none, the largest of all.
static int32_t host_of(const Polyhedron *islands, const double *volumes, size_t count, size_t hollow)
{
    size_t largest = hollow, host = hollow;
    for (size_t i = 0; i < count; i++) {
        largest = volumes[i] > volumes[largest] ? i : largest;
        if (volumes[i] > 0 && (host == hollow || volumes[i] < volumes[host]) &&
            encloses(&islands[i], islands[hollow].points.items[0]))
            host = i;
    }
    return (int32_t)(host == hollow ? largest : host);
}

static void split_islands(PlushArena *arena, const Polyhedron *polygons, double grain, ShellList *shells)
{
    int32_t *owners = sets_create(arena, polygons->points.count);
    for (size_t k = 0; k < polygons->sides.count; k++)
        if (polygons->sides.items[k].from < polygons->sides.items[k].to)
            sets_join(owners, polygons->sides.items[k].from, polygons->sides.items[k].to);
    size_t count = sets_number(owners, polygons->points.count);
    const Polyhedron *islands = count == 1 ? polygons : deal_out(arena, polygons, owners, count);
    double *volumes = PLUSH_NEW_RAW(arena, double, count);
    bool hollow = false;
    for (size_t i = 0; i < count; i++) {
        double area, volume = shell_volume(&islands[i], &area);
        volumes[i] = fabs(volume) > grain * area / 2 ? volume : 0;
        hollow |= volumes[i] < 0;
    }
    if (hollow) {
        int32_t *hosts = PLUSH_NEW_RAW(arena, int32_t, count);
        for (size_t i = 0; i < count; i++)
            hosts[i] = volumes[i] < 0 ? host_of(islands, volumes, count, i) : (int32_t)i;
        for (size_t i = 0; i < polygons->points.count; i++)
            owners[i] = hosts[owners[i]];
        islands = deal_out(arena, polygons, owners, count);
    }
    for (size_t i = 0; i < count; i++)
        if (volumes[i] != 0 && islands[i].facets.count)
            LIST_PUSH(arena, shells, islands[i]);
}

static bool is_manifold(PlushArena *arena, const Polyhedron *polygons)
{
    IndexMap seen = {0};
    for (const Side *side = polygons->sides.items; side < polygons->sides.items + polygons->sides.count; side++)
        if ((*index_map_slot(arena, &seen, (uint64_t)side->from << 32 | (uint32_t)side->to))++ >= 0)
            return false;
    return true;
}

// Returns whether that has left the surface sound.
static bool make_polygons(PlushArena *arena, const Polyhedron *solid, double grain, Polyhedron *polygons)
{
    Tracer tracer = {arena,
                     solid,
                     grain,
                     weld_short_sides(arena, solid, grain),
                     PLUSH_NEW_RAW(arena, int32_t, solid->points.count),
                     PLUSH_NEW_RAW(arena, int32_t, solid->sides.count)};
    memset(tracer.leaving, -1, solid->points.count * sizeof *tracer.leaving);
    tracer.polygons.points.items = PLUSH_COPY(arena, Vec3d, solid->points.items, solid->points.count);
    tracer.polygons.points.count = solid->points.count;
    LIST_RESERVE(arena, &tracer.polygons.sides, solid->sides.count);
    LIST_RESERVE(arena, &tracer.polygons.facets, solid->facets.count);
    for (size_t i = 0; i < solid->facets.count; i++)
        add_facet(&tracer, &solid->facets.items[i]);
    *polygons = tracer.polygons;
    bool has_welds = false;
    for (size_t i = 0; i < solid->points.count; i++)
        has_welds |= tracer.welded[i] != (int32_t)i;
    return !has_welds || is_manifold(arena, polygons);
}

// Where many planes meet, welding some of a knot of tiny faces can pinch the surface. Welding more undoes the knot,
// and welding nothing keeps a neck of no width open.
void polyhedron_shells(PlushArena *arena, const Polyhedron *solid, double grain, ShellList *shells)
{
    static const double WELDS[] = {1, 3, 9, 0}; // Grains.
    if (!solid->facets.count)
        return;
    Polyhedron polygons;
    for (size_t i = 0; i < COUNT_OF(WELDS) && !make_polygons(arena, solid, WELDS[i] * grain, &polygons);)
        i++;
    split_islands(arena, &polygons, grain, shells);
}
