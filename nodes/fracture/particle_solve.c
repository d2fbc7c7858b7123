// Emits particles from points, and lets them fall and bounce.
#include "base/random.h"
#include "geo/attribute.h"
#include "nodes/fracture/rigid_state.h"
#include "nodes/weather.h"
#include "sim/rigid/particles.h"
#include "value/select.h"

enum { MOST_PARTICLES = 50000000 };

struct PlushParams {
    float rate, lifetime, inherit, random_speed;
    PlushVec2 width_range;
    PlushVec3 gravity, wind;
    float drag_rate, bounce, friction;
    bool ground;
    double ground_height;
    int substeps, seed;
    const char *name;
};

static const float *floats_of(const PlushPart *part, const char *name)
{
    return plush_part_items(part, name, PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
}

// The source point of each new particle. A point with an `age` and a `life` emits less as it grows old.
static IndexList choose_parents(PlushArena *arena, const PlushPart *source, float each, uint64_t stream)
{
    const float *ages = floats_of(source, "age"), *lives = floats_of(source, "life");
    IndexList parents = {0};
    for (size_t i = 0; i < source->point_count; i++) {
        float youth = ages && lives && lives[i] > 0 ? clampf(1 - ages[i] / lives[i], 0, 1) : 1;
        for (int count = (int)(each * youth + random_unit(stream, i)); count > 0; count--)
            LIST_PUSH(arena, &parents, (int32_t)i);
    }
    return parents;
}

// They are strewn along the path that their parents took in the last frame. Most are small.
static PlushPart give_birth(PlushArena *arena, const PlushParams *params, const PlushPart *source, IndexList parents,
                            int32_t first_id, float seconds)
{
    PlushPart born = {params->name, PLUSH_POINTS, source->origin};
    Vec3 *places = plush_part_new_points(arena, &born, parents.count);
    part_gather_attributes(arena, &born, source, PLUSH_ON_POINT, parents.items);
    Vec3 *velocities = state_renew(arena, &born, "v", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
    float *widths = plush_part_new_attribute(arena, &born, "width", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    float *lives = plush_part_new_attribute(arena, &born, "life", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    int32_t *ids = plush_part_new_attribute(arena, &born, "id", PLUSH_ON_POINT, PLUSH_TYPE_INT);
    plush_part_new_attribute(arena, &born, "age", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    for (size_t i = 0; i < parents.count; i++) {
        ids[i] = (int32_t)(((size_t)first_id + i) & INT32_MAX);
        uint64_t own = random_bits((uint64_t)params->seed, (uint64_t)ids[i]);
        Vec3 stray = {2 * random_unit(own, 0) - 1, 2 * random_unit(own, 1) - 1, 2 * random_unit(own, 2) - 1};
        places[i] = vec3_add_scaled(source->points[parents.items[i]], velocities[i], -seconds * random_unit(own, 3));
        velocities[i] = vec3_add_scaled(vec3_scale(velocities[i], params->inherit), vec3_unit(stray),
                                        params->random_speed * random_unit(own, 4));
        widths[i] = lerpf(params->width_range.x, params->width_range.y, powf(random_unit(own, 5), 4));
        lives[i] = params->lifetime;
    }
    return born;
}

static PlushPart grow_older(PlushCook *cook, const PlushParams *params, const PlushPart *before, float seconds)
{
    PlushArena *arena = plush_scratch(cook);
    const float *ages = floats_of(before, "age"), *lives = floats_of(before, "life");
    uint8_t *living = PLUSH_NEW_RAW(arena, uint8_t, before->point_count);
    for (size_t i = 0; i < before->point_count; i++)
        living[i] = ages[i] + seconds < lives[i];
    PlushPart part = part_keep_points(arena, before, living);
    const Vec3 *places = part.points;
    Particles particles = {plush_part_new_points(arena, &part, part.point_count), .count = part.point_count};
    for (size_t i = 0; i < particles.count; i++)
        particles.places[i] = places[i];
    particles.velocities = state_renew(arena, &part, "v", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
    particles.widths = floats_of(&part, "width");
    float *older = state_renew(arena, &part, "age", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    for (size_t i = 0; i < particles.count; i++)
        older[i] += seconds;
    TriMesh collider = trimesh_of_value(arena, plush_input(cook, "collider"), part.origin);
    particles_step(arena,
                   &(ParticleFrame){seconds, params->substeps, params->gravity, params->wind, params->drag_rate,
                                    params->bounce, params->friction, params->ground,
                                    (float)(params->ground_height - part.origin.y), &collider},
                   &particles);
    return part;
}

// `before` is NULL until there has been a source.
static bool advance(PlushCook *cook, const PlushParams *params, const PlushPart *before)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    if (!before && !in->part_count)
        return true;
    float seconds = (float)(1 / plush_fps(cook)), each = params->rate * seconds;
    PlushPart source = in->part_count ? value_as_points(arena, in) : (PlushPart){.origin = before->origin};
    if ((double)each * (double)source.point_count + (double)(before ? before->point_count : 0) > MOST_PARTICLES)
        return plush_fail(cook, "there would be over %d particles: lower `rate` or `lifetime`", MOST_PARTICLES);
    int32_t born = before ? *(const int32_t *)plush_part_items(before, ".born", PLUSH_ON_PART, PLUSH_TYPE_INT) : 0;
    uint64_t stream = random_bits((uint64_t)params->seed, (uint64_t)llround(plush_frame(cook)));
    PlushPart young = give_birth(arena, params, &source, choose_parents(arena, &source, each, stream), born, seconds);
    PlushPart all =
        before ? part_join(arena, (PlushPart[]){grow_older(cook, params, before, seconds), young}, 2) : young;
    *(int32_t *)plush_part_new_attribute(arena, &all, ".born", PLUSH_ON_PART, PLUSH_TYPE_INT) =
        (int32_t)(((size_t)born + young.point_count) & INT32_MAX);
    plush_value_add(arena, plush_output(cook, "out"), &all);
    return true;
}

static bool start(PlushCook *cook, const PlushParams *params) { return advance(cook, params, NULL); }

static bool step(PlushCook *cook, const PlushParams *params)
{
    const PlushValue *before = plush_previous(cook, "out");
    return advance(cook, params, before->part_count ? before->parts : NULL);
}

// clang-format off
PLUSH_NODE(particle_solve) = {
    .doc = "Emits particles from points. They take on those points' attributes, then fall, bounce and slide.",
    .inputs = {{"in", PLUSH_GEOMETRY, "Where they are born. A point with `age` and `life` emits less as it ages."},
               {"collider", PLUSH_MESH, "Its fronts bounce them, but do not carry them.", .optional = true}},
    .outputs = {{"out", PLUSH_POINTS, "The particles, with `v`, `width`, `age`, `life` and `id`."}},
    .params = {
        PLUSH_FLOAT(rate, .value = 24, .range = {0, 1e8}, .unit = "1/s", .doc = "Births for each point of `in`."),
        PLUSH_FLOAT(lifetime, .value = 10, .range = {0, 1e9}, .unit = "s", .doc = "How long each lasts."),
        PLUSH_FLOAT(inherit, .value = 0.5, .range = {-10, 10}, .doc = "The share of its parent's `v` that it gets."),
        PLUSH_FLOAT(random_speed, .value = 0.3, .range = {0, 1e4}, .unit = "m/s",
                    .doc = "The most speed added at random."),
        PLUSH_VEC2(width_range, .vector = {0.002, 0.01}, .range = {0, 1e3}, .unit = "m",
                   .doc = "Of the smallest and the largest. Most are small."),
        GRAVITY_PARAM,
        WIND_PARAM,
        PLUSH_FLOAT(drag_rate, .value = 1, .range = {0, 1e3}, .unit = "1/s", .doc = "How fast the air slows them."),
        PLUSH_FLOAT(bounce, .value = 0.3, .range = {0, 1}, .doc = "The share of an impact's speed that comes back."),
        PLUSH_FLOAT(friction, .value = 0.6, .range = {0, 10}, .doc = "The coefficient of sliding."),
        GROUND_PARAMS,
        PLUSH_INT(substeps, .value = 3, .range = {1, 1000}, .doc = "Steps in each frame."),
        PLUSH_INT(seed, .doc = "Picks other births."),
        PLUSH_STRING(name, .text = "/particles", .doc = "The part's name."),
    },
    .cached = true,
    .cook = start,
    .step = step,
};
// clang-format on
