#include "geo/cut/polyhedron.h"

void plane_axes(Vec3d normal, Vec3d *across, Vec3d *up)
{
    Vec3d side = fabs(normal.y) < 0.9 ? (Vec3d){normal.z, 0, -normal.x} : (Vec3d){normal.y, -normal.x, 0};
    double length = vec3d_length(side);
    *across = length > 0 ? vec3d_scale(side, 1 / length) : (Vec3d){1, 0, 0};
    *up = vec3d_cross(normal, *across);
}

void polyhedron_end_facet(PlushArena *arena, Polyhedron *solid, Vec3d normal, int32_t source)
{
    int32_t begin = solid->facets.count ? solid->facets.items[solid->facets.count - 1].end : 0;
    if ((size_t)begin < solid->sides.count)
        LIST_PUSH(arena, &solid->facets, (Facet){normal, source, begin, (int32_t)solid->sides.count});
}

Polyhedron polyhedron_copy(PlushArena *arena, const Polyhedron *solid)
{
    size_t points = solid->points.count, sides = solid->sides.count, facets = solid->facets.count;
    return (Polyhedron){{PLUSH_COPY(arena, Vec3d, solid->points.items, points), points, points},
                        {PLUSH_COPY(arena, Side, solid->sides.items, sides), sides, sides},
                        {PLUSH_COPY(arena, Facet, solid->facets.items, facets), facets, facets}};
}

Box polyhedron_bounds(const Polyhedron *solid)
{
    Box box = BOX_EMPTY;
    for (size_t i = 0; i < solid->points.count; i++)
        box = box_add(box, vec3_from(solid->points.items[i]));
    return box;
}

Vec3d polyhedron_mean(const Polyhedron *solid)
{
    Vec3d sum = {0};
    for (size_t i = 0; i < solid->points.count; i++)
        sum = vec3d_add(sum, solid->points.items[i]);
    return vec3d_scale(sum, 1 / (double)max_size(solid->points.count, 1));
}

// Whether any point lies outside.
static bool measure(Clipper *clipper, const Polyhedron *solid, Plane plane)
{
    clipper->points.count = 0;
    LIST_RESERVE(clipper->arena, &clipper->points, solid->points.count);
    bool cuts = false;
    for (size_t i = 0; i < solid->points.count; i++) {
        double height = plane_height(plane, solid->points.items[i]);
        clipper->points.items[i].height = height;
        cuts |= height > clipper->tolerance;
    }
    return cuts;
}

// Points on the plane go, and come back as cut points: that leaves no film where a face lies in the plane.
static void keep_inner_points(Clipper *clipper, const Polyhedron *solid, Polyhedron *result)
{
    LIST_RESERVE(clipper->arena, &result->points, solid->points.count);
    int32_t count = 0;
    for (size_t i = 0; i < solid->points.count; i++) {
        ClipPoint *point = &clipper->points.items[i];
        bool inner = point->height < -clipper->tolerance;
        result->points.items[count] = solid->points.items[i];
        point->renamed = inner ? count : -1;
        point->cuts = -1;
        count += inner;
    }
    result->points.count = (size_t)count;
}

// The facets on both sides of an edge get the same point.
static int32_t cut_point(Clipper *clipper, const Polyhedron *solid, Polyhedron *result, int32_t inner, int32_t outer)
{
    ClipPoint *from = &clipper->points.items[inner];
    for (int32_t cut = from->cuts; cut >= 0; cut = clipper->cuts.items[cut].earlier)
        if (clipper->cuts.items[cut].outer == outer)
            return clipper->cuts.items[cut].point;
    double height = clipper->points.items[outer].height;
    Vec3d place = solid->points.items[outer];
    if (height > clipper->tolerance)
        place = vec3d_lerp(solid->points.items[inner], place, from->height / (from->height - height));
    int32_t point = (int32_t)result->points.count;
    LIST_PUSH(clipper->arena, &result->points, place);
    LIST_PUSH(clipper->arena, &clipper->cuts, (ClipCut){outer, point, from->cuts});
    from->cuts = (int32_t)clipper->cuts.count - 1;
    return point;
}

static void sort_along(IndexList *list, const Vec3d *points, Vec3d direction)
{
    for (size_t i = 1; i < list->count; i++) {
        int32_t point = list->items[i];
        size_t k = i;
        for (; k && vec3d_dot(points[list->items[k - 1]], direction) > vec3d_dot(points[point], direction); k--)
            list->items[k] = list->items[k - 1];
        list->items[k] = point;
    }
}

// Along the line of the cut, the nth place where the outline leaves is joined to the nth where it comes back.
static void close_facet(Clipper *clipper, Polyhedron *result, Vec3d normal, Plane plane)
{
    if (clipper->exits.count > 1) {
        Vec3d direction = vec3d_cross(normal, plane.normal);
        sort_along(&clipper->exits, result->points.items, direction);
        sort_along(&clipper->entries, result->points.items, direction);
    }
    for (size_t i = 0; i < clipper->exits.count; i++) {
        int32_t exit = clipper->exits.items[i], entry = clipper->entries.items[i];
        result->sides.items[result->sides.count++] = (Side){exit, entry};
        LIST_PUSH(clipper->arena, &clipper->cap, (Side){entry, exit});
    }
}

static void clip_facet(Clipper *clipper, const Polyhedron *solid, const Facet *facet, Plane plane, Polyhedron *result)
{
    const ClipPoint *points = clipper->points.items;
    clipper->exits.count = clipper->entries.count = 0;
    for (int32_t k = facet->begin; k < facet->end; k++) {
        Side old = solid->sides.items[k], side = {points[old.from].renamed, points[old.to].renamed};
        if ((side.from ^ side.to) < 0) {
            if (side.to < 0) {
                side.to = cut_point(clipper, solid, result, old.from, old.to);
                LIST_PUSH(clipper->arena, &clipper->exits, side.to);
            } else {
                side.from = cut_point(clipper, solid, result, old.to, old.from);
                LIST_PUSH(clipper->arena, &clipper->entries, side.from);
            }
        }
        result->sides.items[result->sides.count] = side;
        result->sides.count += side.from >= 0;
    }
    close_facet(clipper, result, facet->normal, plane);
    polyhedron_end_facet(clipper->arena, result, facet->normal, facet->source);
}

const Polyhedron *polyhedron_clip(Clipper *clipper, const Polyhedron *solid, Plane plane)
{
    if (!measure(clipper, solid, plane))
        return solid;
    Polyhedron *result = &clipper->results[solid == clipper->results];
    result->points.count = result->sides.count = result->facets.count = clipper->cuts.count = clipper->cap.count = 0;
    keep_inner_points(clipper, solid, result);
    // Two cut sides give one new side in their facet, and one in the cap.
    LIST_RESERVE(clipper->arena, &result->sides, 2 * solid->sides.count + 1);
    for (size_t i = 0; result->points.count && i < solid->facets.count; i++)
        clip_facet(clipper, solid, &solid->facets.items[i], plane, result);
    for (size_t i = 0; i < clipper->cap.count; i++)
        result->sides.items[result->sides.count++] = clipper->cap.items[i];
    polyhedron_end_facet(clipper->arena, result, plane.normal, FACET_CUT);
    return result;
}
