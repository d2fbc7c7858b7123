// Gives points a force, for rigid_solve.
#include "geo/noise.h"
#include "geo/trimesh.h"
#include "plush/node.h"

struct PlushParams {
    float strength;
    PlushRamp ramp;
    float outward, onward, turbulence, turbulence_size;
    PlushVec3 direction;
    int seed;
};

static Vec3 force_at(const PlushParams *params, Vec3 place, Vec3 outwards, Vec3 velocity, float reach)
{
    Vec3 swirl = noise_vector((Noise){params->seed, 2, 0.5F}, vec3_scale(place, 1 / params->turbulence_size));
    Vec3 push = vec3_add_scaled(params->direction, vec3_unit(outwards), params->outward);
    push = vec3_add_scaled(vec3_add_scaled(push, vec3_unit(velocity), params->onward), swirl, params->turbulence);
    return vec3_scale(push, params->strength *
                                (float)plush_ramp_at(&params->ramp, reach > 0 ? vec3_length(outwards) / reach : 0, 0));
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    const Vec3 *places = value_points_about(arena, in, value_origin(in));
    size_t count = value_point_count(in);
    Vec3 middle = mean_of_points(places, count);
    float reach = 0;
    for (size_t i = 0; i < count; i++)
        reach = maxf(reach, vec3_distance(places[i], middle));
    for (size_t p = 0; p < in->part_count; p++) {
        PlushPart part = in->parts[p];
        const Vec3 *velocities = plush_part_items(&part, "v", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
        if (params->onward != 0 && !velocities && part.point_count)
            return plush_fail(cook, "`onward` needs `v`, which %s lacks: add a velocity node", part.name);
        Vec3 *forces = plush_part_new_attribute(arena, &part, "force", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
        for (size_t i = 0; i < part.point_count; i++, places++)
            forces[i] =
                force_at(params, *places, vec3_sub(*places, middle), velocities ? velocities[i] : (Vec3){0}, reach);
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return true;
}

// clang-format off
PLUSH_NODE(force_points) = {
    .doc = "Gives points a `force` for rigid_solve: `strength` times `ramp` times the sum of four pushes.",
    .inputs = {{"in", PLUSH_GEOMETRY, "Points on or in what strikes, such as a blade or a blast."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "The same, with `force`.", .like = "in"}},
    .params = {
        PLUSH_FLOAT(strength, .value = 1000, .range = {-1e12, 1e12}, .unit = "N", .doc = "The force of a push of 1."),
        PLUSH_RAMP(ramp, .text = "{keys: {0: 1}}",
                   .doc = "Scales it, by distance from the middle of the points: 1 is the furthest."),
        PLUSH_FLOAT(outward, .value = 1, .range = {-1e3, 1e3}, .doc = "A push away from the middle."),
        PLUSH_FLOAT(onward, .range = {-1e3, 1e3}, .doc = "A push the way that each point moves, by its `v`."),
        PLUSH_VEC3(direction, .range = {-1e3, 1e3}, .doc = "A push that is the same everywhere."),
        PLUSH_FLOAT(turbulence, .value = 0.5, .range = {0, 1e3}, .doc = "A push by noise."),
        PLUSH_FLOAT(turbulence_size, .value = 0.1, .range = {1e-6, 1e6}, .unit = "m", .doc = "Its swirls' width."),
        PLUSH_INT(seed, .doc = "Picks other noise."),
    },
    .cook = cook,
};
// clang-format on
