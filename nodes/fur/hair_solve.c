// The advanced hair solve.
#include "nodes/fur/pelt.h"
#include "nodes/weather.h"
#include "sim/hair/rods.h"

#include <string.h>

struct PlushParams {
    int substeps, seed;
    float radius, youngs_modulus, density, twist, damping_ratio, sag, drag, thickness, friction, gust, gust_size;
    PlushVec3 gravity, wind;
    bool self_contact;
};

typedef struct {
    Pelt *pelt;
    Rods *rods; // For each part.
} Prepared;

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    Pelt *pelt = pelt_bind_clothed(cook, "in");
    if (!pelt)
        return NULL;
    Prepared prepared = {pelt, PLUSH_NEW(arena, Rods, pelt->groom->part_count)};
    for (size_t i = 0; i < pelt->groom->part_count; i++)
        prepared.rods[i] = rods_create(arena, &pelt->coats[i]);
    return PLUSH_COPY(arena, Prepared, &prepared, 1);
}

static RodOptions rod_options(const PlushParams *params)
{
    return (RodOptions){.substeps = params->substeps,
                        .radius = params->radius,
                        .youngs = params->youngs_modulus,
                        .density = params->density,
                        .twist = params->twist,
                        .damping = params->damping_ratio,
                        .sag = params->sag,
                        .gravity = params->gravity,
                        .drag = params->drag,
                        .thickness = params->thickness,
                        .friction = params->friction,
                        .self_contact = params->self_contact};
}

// Adds a point attribute, as it was in `previous` if there is one.
static void *renew(PlushArena *arena, PlushPart *part, const PlushPart *previous, const char *name, PlushType type)
{
    void *items = plush_part_new_attribute(arena, part, name, PLUSH_ON_POINT, type);
    const void *old = previous ? plush_part_items(previous, name, PLUSH_ON_POINT, type) : NULL;
    return old ? memcpy(items, old, part->point_count * plush_type_size(type)) : items;
}

static RodState new_state(PlushCook *cook, const Pelt *pelt, size_t index, const SkinPose *pose,
                          const PlushPart *previous, PlushPart *part)
{
    PlushArena *arena = plush_scratch(cook);
    RodState state = {.points = pelt_new_part(cook, pelt, index, pose, part)};
    if (previous)
        memcpy(state.points, plush_part_points_about(arena, previous, part->origin), part->point_count * sizeof(Vec3));
    state.velocities = renew(arena, part, previous, "v", PLUSH_TYPE_VECTOR);
    state.turns = renew(arena, part, previous, ".turn", PLUSH_TYPE_VEC4);
    state.spins = renew(arena, part, previous, ".spin", PLUSH_TYPE_VEC3);
    return state;
}

static bool start(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    if (!plush_input(cook, "in")->part_count)
        return true;
    const Prepared *prepared = plush_prepared(cook);
    SkinPose pose;
    if (!prepared || !pelt_begin(cook, prepared->pelt, &pose))
        return false;
    Surroundings around = pelt_surroundings(cook, prepared->pelt, &pose);
    for (size_t i = 0; i < prepared->pelt->groom->part_count; i++) {
        PlushPart part;
        rods_start(&prepared->rods[i], &around, new_state(cook, prepared->pelt, i, &pose, NULL, &part));
        plush_value_add(plush_scratch(cook), plush_output(cook, "out"), &part);
    }
    return true;
}

static bool step(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *previous = plush_previous(cook, "out"), *skin = plush_input(cook, "skin");
    if (!previous->part_count)
        return true;
    const Prepared *prepared = plush_prepared(cook);
    Vec3d origin = value_origin(skin);
    SkinPose pose, before;
    Wind wind = {0};
    if (!prepared || !pelt_pose(cook, prepared->pelt, skin, origin, &pose) ||
        !pelt_pose(cook, prepared->pelt, plush_input_before(cook, "skin"), origin, &before) ||
        !wind_set_volumes(arena, &wind, plush_input(cook, "wind_field"), plush_error(cook)))
        return false;
    Surroundings around = pelt_surroundings(cook, prepared->pelt, &pose);
    RodFrame frame = {&around, &before,          around.cloth.mesh.points,
                      &wind,   plush_time(cook), (float)(1 / plush_fps(cook))};
    const PlushValue *cloth_before = plush_input_before(cook, "cloth");
    if (value_is_pose_of(cloth_before, plush_input(cook, "cloth")))
        frame.cloth_before = value_points_about(arena, cloth_before, origin);

    for (size_t i = 0; i < previous->part_count; i++) {
        PlushPart part;
        RodState state = new_state(cook, prepared->pelt, i, &pose, &previous->parts[i], &part);
        params = plush_params_for(cook, part.name);
        wind = (Wind){params->wind, params->gust, params->gust_size, params->seed, wind.volumes, wind.volume_count};
        RodOptions options = rod_options(params);
        rods_step(arena, &prepared->rods[i], &options, &frame, state);
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return true;
}

PLUSH_NODE(hair_solve) = {
    .doc = "Simulates guides as elastic rods, with inertia, bend and twist, wind, and contact with skin, cloth and "
           "each other. The groom keeps its shape under gravity. The defaults are those of a real hair.",
    .inputs =
        {
            {"in", PLUSH_CURVES, "The guides at rest.", .at_start = true},
            PELT_SKIN_PORTS,
            PELT_CLOTH_PORTS,
            {"wind_field", PLUSH_VOLUME, "Velocity volumes, in m/s, that add to `wind`.", .optional = true},
        },
    .outputs = {{"out", PLUSH_CURVES, "The moving guides, with their velocities in `v`."}},
    .params =
        {
            PLUSH_INT(substeps, .value = 6, .range = {1, 1000},
                      .doc = "Steps in a frame. More keep more of the swing."),
            PLUSH_FLOAT(radius, .value = 4e-5, .range = {1e-6, 1}, .unit = "m",
                        .doc = "The fibre's radius, whatever its drawn width. Thicker hair is far stiffer."),
            PLUSH_FLOAT(youngs_modulus, .value = 4e9, .range = {1e3, 1e13}, .unit = "Pa", .doc = "Young's modulus."),
            PLUSH_FLOAT(density, .value = 1300, .range = {1, 1e5}, .unit = "kg/m^3", .doc = "The fibre's density."),
            PLUSH_FLOAT(twist, .value = 0.75, .range = {0.01, 100}, .doc = "Stiffness in twist, against that in bend."),
            PLUSH_FLOAT(damping_ratio, .value = 0.2, .range = {0, 10},
                        .doc = "The damping ratio of a hair's slowest swing."),
            PLUSH_FLOAT(sag, .range = {0, 1},
                        .doc = "At 0 the groom is the shape under gravity; at 1 it droops fully."),
            GRAVITY_PARAM,
            PLUSH_FLOAT(drag, .value = 0.3, .range = {0, 100},
                        .doc = "Air drag, as a share of that on a lone hair: hairs shelter each other."),
            WIND_PARAM,
            GUST_PARAMS,
            PLUSH_FLOAT(thickness, .value = 0.002, .range = {0, 10}, .unit = "m",
                        .doc = "The radius, in contacts, of the wisp that a guide stands for."),
            PLUSH_FLOAT(friction, .value = 0.2, .range = {0, 10}, .doc = "Against skin, cloth and other hair."),
            PLUSH_BOOL(self_contact, .value = true, .doc = "Whether the guides of a part push on each other."),
        },
    .presets =
        {
            {"whisker", "{radius: 0.00015, damping_ratio: 0.1, drag: 1, self_contact: false}"},
            {"down", "{radius: 0.000015, damping_ratio: 0.5}"},
            WIND_PRESETS,
        },
    .per_part = true,
    .prepare = prepare,
    .cook = start,
    .step = step,
};
