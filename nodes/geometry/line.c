// One straight curve.

#include "base/vec.h"
#include "geo/lattice.h"
#include "plush/node.h"

struct PlushParams {
    PlushVec3d from, to;
    int points;
    const char *name;
};

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    PlushPart line = {.name = params->name, .kind = PLUSH_CURVES, .origin = origin_near(params->from)};
    Vec3d root = vec3d_sub(params->from, line.origin), span = vec3d_sub(params->to, params->from);
    Vec3 *points = plush_part_new_points(arena, &line, (size_t)params->points);
    for (int i = 0; i < params->points; i++)
        points[i] = vec3_from(vec3d_add(root, vec3d_scale(span, (double)i / (params->points - 1))));
    plush_part_new_starts(arena, &line, 1)[1] = params->points;
    plush_value_add(arena, plush_output(cook, "out"), &line);
    return true;
}

PLUSH_NODE(line) = {
    .doc = "A straight curve with evenly spaced points.",
    .outputs = {{"out", PLUSH_CURVES, "The curve."}},
    .params =
        {
            PLUSH_VEC3D(from, .unit = "m", .doc = "Its root."),
            PLUSH_VEC3D(to, .vector = {0, 1, 0}, .unit = "m", .doc = "Its tip."),
            PLUSH_INT(points, .value = 2, .range = {2, PRIMITIVE_MOST_POINTS}, .doc = "How many, with both ends."),
            PLUSH_STRING(name, .text = "/line", .doc = "The part's name."),
        },
    .cook = cook,
};
