// Lets flesh lag behind the animation, on a damped spring.
#include "nodes/body/body.h"

static const float LIMIT_SHARE = 0.02F; // Of the body's size.

struct PlushParams {
    PlushPainted amplitude;
    float frequency, damping_ratio, max_offset;
};

// What one frame does to a spring's offset and speed, exactly.
typedef struct {
    float offset_by_offset, offset_by_speed, speed_by_offset, speed_by_speed;
} Swing;

static Swing swing_of(const PlushParams *params, double seconds)
{
    double natural = 2 * PI * params->frequency, decay = params->damping_ratio * natural;
    double rate = sqrt(natural * natural - decay * decay), fade = exp(-decay * seconds);
    double cosine = fade * cos(rate * seconds), sine = fade * sin(rate * seconds) / rate;
    return (Swing){(float)(cosine + decay * sine), (float)sine, (float)(-natural * natural * sine),
                   (float)(cosine - decay * sine)};
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    *plush_output(cook, "out") = *in;
    TriMesh body = trimesh_of_value(arena, in, value_origin(in));
    for (size_t p = 0; p < in->part_count; p++) {
        PlushPart springs = {in->parts[p].name, PLUSH_POINTS};
        Vec3 *offsets = plush_part_new_points(arena, &springs, in->parts[p].point_count);
        for (size_t i = 0; i < springs.point_count; i++)
            offsets[i] = (Vec3){0};
        plush_part_new_attribute(arena, &springs, "v", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
        *(float *)plush_part_new_attribute(arena, &springs, "limit", PLUSH_ON_PART, PLUSH_TYPE_FLOAT) =
            body_length(&body, params->max_offset, LIMIT_SHARE);
        plush_value_add(arena, plush_output(cook, "springs"), &springs);
    }
    return true;
}

static bool step_part(PlushCook *cook, const PlushParams *params, size_t index)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushPart *now = &plush_input(cook, "in")->parts[index],
                    *old = &plush_previous(cook, "springs")->parts[index];
    const float *amounts = plush_painted(cook, now, params->amplitude);
    if (!amounts)
        return false;
    const Vec3 *before = plush_part_points_about(arena, &plush_input_before(cook, "in")->parts[index], now->origin);
    const Vec3 *old_speeds = plush_part_items(old, "v", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
    float limit = params->max_offset > 0
                      ? params->max_offset
                      : *(const float *)plush_part_items(old, "limit", PLUSH_ON_PART, PLUSH_TYPE_FLOAT);
    PlushPart part = *now, springs = *old;
    Vec3 *points = plush_part_new_points(arena, &part, now->point_count);
    Vec3 *offsets = plush_part_new_points(arena, &springs, now->point_count);
    Vec3 *speeds = plush_part_new_attribute(arena, &springs, "v", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
    float fps = (float)plush_fps(cook);
    Swing swing = swing_of(params, 1 / fps);
    for (size_t i = 0; i < now->point_count; i++) {
        Vec3 pace = vec3_scale(vec3_sub(now->points[i], before[i]), fps), speed = vec3_sub(old_speeds[i], pace);
        offsets[i] = vec3_add_scaled(vec3_scale(old->points[i], swing.offset_by_offset), speed, swing.offset_by_speed);
        speeds[i] =
            vec3_add_scaled(vec3_add_scaled(pace, old->points[i], swing.speed_by_offset), speed, swing.speed_by_speed);
        float eased = limit > 0 ? limit / hypotf(limit, amounts[i] * vec3_length(offsets[i])) : 1;
        points[i] = vec3_add_scaled(now->points[i], offsets[i], amounts[i] * eased);
    }
    plush_value_add(arena, plush_output(cook, "out"), &part);
    plush_value_add(arena, plush_output(cook, "springs"), &springs);
    return true;
}

static bool step(PlushCook *cook, const PlushParams *params)
{
    const PlushValue *in = plush_input(cook, "in");
    if (!value_is_pose_of(in, plush_input_before(cook, "in")))
        return plush_fail(cook, "`in` has other points or faces than on the frame before: they must stay the same");
    for (size_t p = 0; p < in->part_count; p++)
        if (!step_part(cook, params, p))
            return false;
    return true;
}

PLUSH_NODE(jiggle) = {
    .doc = "Hangs each point on a damped spring, so that it lags when the body speeds up and overshoots when it stops.",
    .inputs = {{"in", PLUSH_GEOMETRY, "The animated body."}},
    .outputs =
        {
            {"out", PLUSH_GEOMETRY, "The body, jiggling.", .like = "in"},
            {"springs", PLUSH_POINTS, "Each spring's offset as a point, with its velocity `v`."},
        },
    .params =
        {
            PLUSH_PAINTED(amplitude, .value = 1, .range = {0, 100},
                          .doc = "How much of the swing shows. Paint it on flesh."),
            PLUSH_FLOAT(frequency, .value = 5, .range = {0.01, 1000}, .unit = "Hz", .doc = "Lower is softer."),
            PLUSH_FLOAT(damping_ratio, .value = 0.3, .range = {0, 0.99},
                        .doc = "Share of the damping that would stop all overshoot."),
            PLUSH_FLOAT(max_offset, .range = {0, 1000}, .unit = "m",
                        .doc = "Offsets ease off towards this. 0 scales with the body: 27 mm on an adult."),
        },
    .cook = cook,
    .step = step,
};
