// Sends rings of waves across a surface.

#include <plush/node.h>

struct PlushParams {
    PlushPainted amplitude;
    float wavelength, speed;
};

static const double TURN = 6.283185307179586; // Radians.

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    double travelled = params->speed ? params->speed * plush_time(cook) : 0; // Still waves need not ask the time.
    for (size_t p = 0; p < in->part_count; p++) {
        PlushPart part = in->parts[p];
        const float *amplitudes = plush_painted(cook, &part, params->amplitude);
        if (!amplitudes)
            return false;
        PlushVec3 *points = plush_part_new_points(arena, &part, part.point_count);
        for (size_t i = 0; i < part.point_count; i++) {
            points[i] = in->parts[p].points[i];
            double radius = hypot(part.origin.x + points[i].x, part.origin.z + points[i].z);
            points[i].y += amplitudes[i] * (float)cos(TURN * (radius - travelled) / params->wavelength);
        }
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return true;
}

PLUSH_NODE(ripple) = {
    .doc = "Moves points up and down, in rings that spread from the world's Y axis.",
    .inputs = {{"in", PLUSH_GEOMETRY, "What to move."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "The same, rippled.", .like = "in"}},
    .params =
        {
            PLUSH_PAINTED(amplitude, .value = 0.05, .unit = "m", .doc = "The height of a crest."),
            PLUSH_FLOAT(wavelength, .value = 0.25, .range = {0.001, 1000}, .unit = "m", .doc = "From crest to crest."),
            PLUSH_FLOAT(speed, .value = 1, .unit = "m/s", .doc = "How fast the rings spread."),
        },
    .cook = cook,
};
