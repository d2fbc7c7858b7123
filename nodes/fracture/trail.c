// Everywhere that some points go.
#include "geo/trimesh.h"
#include "plush/node.h"

enum { MOST_FRAMES = 10000, MOST_POINTS = 50000000 };

struct PlushParams {
    double from, to;
    int substeps;
};

static void needs(PlushNeeds *needs, const PlushParams *params)
{
    for (int i = 0; params->to - params->from < MOST_FRAMES && params->from + i <= params->to; i++)
        plush_need(needs, "in", 0, params->from + i);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    if (params->to < params->from || params->to - params->from >= MOST_FRAMES)
        return plush_fail(cook, "frames %g to %g are not a range of 1 to %d frames", params->from, params->to,
                          MOST_FRAMES);
    size_t total = 0, steps = (size_t)params->substeps, count = 0;
    for (size_t i = 0; plush_needed(cook, "in", i); i++)
        total += value_point_count(plush_needed(cook, "in", i)) * steps;
    if (total > MOST_POINTS)
        return plush_fail(cook, "the trail would have %zu points: the limit is %d", total, MOST_POINTS);
    PlushPart trail = {"/trail", PLUSH_POINTS, value_origin(plush_needed(cook, "in", 0))};
    Vec3 *points = plush_part_new_points(arena, &trail, total);
    for (size_t i = 0; plush_needed(cook, "in", i); i++) {
        const PlushValue *now = plush_needed(cook, "in", i), *next = plush_needed(cook, "in", i + 1);
        size_t each = value_point_count(now);
        bool goes_on = next && value_point_count(next) == each;
        const Vec3 *from = value_points_about(arena, now, trail.origin);
        const Vec3 *to = goes_on ? value_points_about(arena, next, trail.origin) : from;
        for (size_t k = 0; k < each; k++)
            for (size_t step = 0; step < (vec3_distance(from[k], to[k]) > 0 ? steps : 1); step++)
                points[count++] = vec3_lerp(from[k], to[k], (float)step / (float)steps);
    }
    trail.point_count = count;
    if (count)
        plush_value_add(arena, plush_output(cook, "out"), &trail);
    return true;
}

PLUSH_NODE(trail) = {
    .doc = "Gathers the places that some points pass through over a range of frames. The result holds still.",
    .inputs = {{"in", PLUSH_GEOMETRY, "What moves."}},
    .outputs = {{"out", PLUSH_POINTS, "The places, with no attributes."}},
    .params =
        {
            PLUSH_DOUBLE(from, .value = 1, .doc = "The first frame."),
            PLUSH_DOUBLE(to, .value = 24, .doc = "The last."),
            PLUSH_INT(substeps, .value = 4, .range = {1, 1000},
                      .doc = "Places for each frame, on straight lines between them."),
        },
    .needs = needs,
    .cook = cook,
};
