// Each hole is joined to the loop round it by a bridge, and then ears are clipped.
#include "geo/cut/outline.h"

#include <stdlib.h>

typedef struct Corner {
    double x, y;
    int32_t point;
    struct Corner *before, *after;
} Corner;

typedef struct {
    Corner *rightmost;
    double area;
} Loop;

static double turn(const Corner *a, const Corner *b, const Corner *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double span(const Corner *a, const Corner *b) { return fabs(a->x - b->x) + fabs(a->y - b->y); }

static void join(Corner *before, Corner *after)
{
    before->after = after;
    after->before = before;
}

bool outline_is_convex(const Outline *outline)
{
    const int32_t *corners = outline->corners + outline->starts[0];
    int32_t count = outline->starts[1] - outline->starts[0];
    if (outline->loop_count > 1 || count == 3)
        return outline->loop_count == 1;
    Vec3d at = outline->points[corners[count - 1]], in = vec3d_sub(at, outline->points[corners[count - 2]]);
    for (int32_t i = 0; i < count; i++) {
        Vec3d out = vec3d_sub(outline->points[corners[i]], at);
        double bend = vec3d_dot(vec3d_cross(in, out), outline->normal);
        if (bend <= 0 && (bend < -outline->tolerance * vec3d_length(vec3d_add(in, out)) || vec3d_dot(in, out) < 0))
            return false;
        at = outline->points[corners[i]];
        in = out;
    }
    return true;
}

static Loop lay_flat(PlushArena *arena, const Outline *outline, size_t index)
{
    Vec3d across, up;
    plane_axes(outline->normal, &across, &up);
    int32_t count = outline->starts[index + 1] - outline->starts[index];
    Corner *ring = PLUSH_NEW_RAW(arena, Corner, (size_t)count);
    Loop loop = {ring};
    for (int32_t i = 0; i < count; i++) {
        int32_t point = outline->corners[outline->starts[index] + i];
        ring[i] = (Corner){vec3d_dot(outline->points[point], across), vec3d_dot(outline->points[point], up), point,
                           &ring[i ? i - 1 : count - 1], &ring[(i + 1) % count]};
        loop.rightmost = ring[i].x > loop.rightmost->x ? &ring[i] : loop.rightmost;
        loop.area += i > 1 ? turn(ring, &ring[i - 1], &ring[i]) : 0;
    }
    return loop;
}

static bool surrounds(const Corner *ring, const Corner *hole)
{
    Corner probe = {(hole->x + hole->after->x) / 2, (hole->y + hole->after->y) / 2};
    bool inside = false;
    const Corner *a = ring;
    do {
        if ((a->y > probe.y) != (a->after->y > probe.y))
            inside ^= (turn(a, a->after, &probe) > 0) == (a->after->y > a->y);
    } while ((a = a->after) != ring);
    return inside;
}

// The smallest loop round the hole; NULL if there is none.
static const Loop *loop_round(const Loop *loops, size_t count, const Loop *hole)
{
    const Loop *best = NULL;
    for (const Loop *loop = loops; loop < loops + count; loop++)
        if (loop->area >= -hole->area && (!best || loop->area < best->area) &&
            surrounds(loop->rightmost, hole->rightmost))
            best = loop;
    return best;
}

static bool opens_towards(const Corner *corner, const Corner *place)
{
    bool left_of_in = turn(corner->before, corner, place) > 0, left_of_out = turn(corner, corner->after, place) > 0;
    return turn(corner->before, corner, corner->after) > 0 ? left_of_in && left_of_out : left_of_in || left_of_out;
}

static bool is_in_sight(const Corner *target, const Corner *eye)
{
    for (const Corner *a = target->after; a->after != target; a = a->after)
        if (a->point != target->point && a->after->point != target->point &&
            turn(eye, target, a) * turn(eye, target, a->after) <= 0 &&
            turn(a, a->after, eye) * turn(a, a->after, target) < 0)
            return false;
    return true;
}

// Holes come from right to left, so a bridge that runs to the right crosses none that is still to come.
static void bridge(PlushArena *arena, Corner *ring, Corner *hole)
{
    Corner *best = NULL, *corner = ring;
    do {
        if (corner->x >= hole->x && (!best || span(corner, hole) < span(best, hole)) &&
            (span(corner, hole) == 0 || (opens_towards(corner, hole) && is_in_sight(corner, hole))))
            best = corner;
    } while ((corner = corner->after) != ring);
    best = best ? best : ring;
    Corner *hole_again = PLUSH_COPY(arena, Corner, hole, 1), *best_again = PLUSH_COPY(arena, Corner, best, 1);
    join(hole->before, hole_again);
    join(hole_again, best_again);
    join(best_again, best->after);
    join(best, hole);
}

static bool is_ear(const Corner *tip, double tolerance)
{
    const Corner *a = tip->before, *c = tip->after;
    double slack = tolerance * span(a, c);
    if (turn(a, tip, c) <= slack)
        return false;
    for (const Corner *p = c->after; p != a; p = p->after)
        if (turn(c, a, p) >= -slack && turn(a, tip, p) >= 0 && turn(tip, c, p) >= 0 && span(p, a) > tolerance &&
            span(p, tip) > tolerance && span(p, c) > tolerance)
            return false;
    return true;
}

// What does least harm when there is no ear.
static Corner *flattest(Corner *ring)
{
    Corner *best = ring;
    for (Corner *p = ring->after; p != ring; p = p->after)
        if (fabs(turn(p->before, p, p->after)) < fabs(turn(best->before, best, best->after)))
            best = p;
    return best;
}

static void clip_ears(PlushArena *arena, Corner *tip, double tolerance, TriangleList *triangles)
{
    while (tip->after != tip->before) {
        plush_poll();
        Corner *first = tip;
        while (!is_ear(tip, tolerance))
            if ((tip = tip->after) == first) {
                tip = flattest(first);
                break;
            }
        int32_t a = tip->before->point, b = tip->point, c = tip->after->point;
        if (a != b && b != c && c != a)
            LIST_PUSH(arena, triangles, (Triangle){{a, b, c}});
        join(tip->before, tip->after);
        tip = tip->after->after; // Skipping one keeps the triangles from fanning out of one corner.
    }
}

static int rightmost_first(const void *first, const void *second)
{
    const Corner *a = ((const Loop *)first)->rightmost, *b = ((const Loop *)second)->rightmost;
    return a->x != b->x ? (a->x < b->x) - (a->x > b->x) : a->point - b->point;
}

void outline_triangulate(PlushArena *arena, const Outline *outline, TriangleList *triangles)
{
    size_t count = outline->loop_count;
    Loop *loops = PLUSH_NEW_RAW(arena, Loop, count);
    for (size_t i = 0; i < count; i++)
        loops[i] = lay_flat(arena, outline, i);
    qsort(loops, count, sizeof *loops, rightmost_first);
    for (Loop *loop = loops; loop < loops + count; loop++) {
        const Loop *outer = loop->area < 0 ? loop_round(loops, count, loop) : NULL;
        if (outer) {
            bridge(arena, outer->rightmost, loop->rightmost);
            loop->rightmost = NULL;
        }
    }
    for (const Loop *loop = loops; loop < loops + count; loop++)
        if (loop->rightmost)
            clip_ears(arena, loop->rightmost, outline->tolerance, triangles);
}
