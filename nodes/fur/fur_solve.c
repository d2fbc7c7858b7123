// The basic fur solve.
#include "nodes/fur/pelt.h"
#include "sim/hair/relax.h"

struct PlushParams {
    float recovery, clearance;
    int settle;
};

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    return pelt_bind_clothed(cook, "guides_rest");
}

static bool read_fields(PlushCook *cook, Vec3d origin, Relaxing *relaxing)
{
    const PlushValue *value = plush_input(cook, "field");
    Volume *fields = PLUSH_NEW(plush_scratch(cook), Volume, value->part_count);
    Vec3 *shifts = PLUSH_NEW(plush_scratch(cook), Vec3, value->part_count);
    for (size_t i = 0; i < value->part_count; i++) {
        if (!volume_of_part(&value->parts[i], &fields[i], plush_error(cook)))
            return false;
        if (fields[i].width != 1)
            return plush_fail(cook, "%s holds vectors, but `field` takes distances", value->parts[i].name);
        shifts[i] = vec3_from(vec3d_sub(origin, fields[i].origin));
    }
    relaxing->field_count = value->part_count;
    relaxing->fields = fields;
    relaxing->field_shifts = shifts;
    return true;
}

// `previous` is NULL on the start frame.
static bool solve(PlushCook *cook, const PlushValue *previous)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *goals = plush_input(cook, "in"), *skin = plush_input(cook, "skin");
    if (!goals->part_count)
        return true;
    const Pelt *pelt = plush_prepared(cook);
    Vec3d origin = value_origin(skin);
    SkinPose pose, before;
    Relaxing relaxing = {0};
    if (!pelt || !check_guides(cook, pelt->groom, goals) || !pelt_pose(cook, pelt, skin, origin, &pose) ||
        !read_fields(cook, origin, &relaxing))
        return false;
    if (previous && (!check_guides(cook, pelt->groom, previous) ||
                     !pelt_pose(cook, pelt, plush_input_before(cook, "skin"), origin, &before)))
        return false;
    Surroundings around = pelt_surroundings(cook, pelt, &pose);
    relaxing.around = &around;

    for (size_t i = 0; i < goals->part_count; i++) {
        PlushPart part = goals->parts[i];
        const PlushParams *params = plush_params_for(cook, part.name);
        relaxing.coat = &pelt->coats[i];
        relaxing.goal = plush_part_points_about(arena, &part, origin);
        relaxing.clearance = params->clearance * relaxing.coat->mean_length;
        part.origin = origin;
        Vec3 *points = plush_part_new_points(arena, &part, part.point_count);
        if (previous) {
            float share = params->recovery > 0 ? (float)(1 - exp(-1 / (plush_fps(cook) * params->recovery))) : 1;
            relax_step(&relaxing, &before, previous->parts[i].points, share, points);
        } else {
            relax_start(&relaxing, params->settle, points);
        }
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return true;
}

static bool start(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    return solve(cook, NULL);
}

static bool step(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    return solve(cook, plush_previous(cook, "out"));
}

PLUSH_NODE(fur_solve) = {
    .doc = "The basic fur solve. It lays the guides flat on the start frame, so that they begin under the cloth, and "
           "from then on relaxes them towards their goal. They have no inertia and feel no wind: see `hair_solve`.",
    .inputs =
        {
            {"in", PLUSH_CURVES, "The goal: guides from `bind`."},
            PELT_SKIN_PORTS,
            PELT_CLOTH_PORTS,
            {"field", PLUSH_VOLUME, "Distance fields that the hair shies from, as it does from cloth.",
             .optional = true},
            {"guides_rest", PLUSH_CURVES, "The guides on `rest`. By default, `in` at the start.", .optional = true,
             .at_start = true, .like = "in"},
        },
    .outputs = {{"out", PLUSH_CURVES, "The guides, under the cloth and out of the skin."}},
    .params =
        {
            PLUSH_FLOAT(recovery, .value = 0.06, .range = {0, 1e3}, .unit = "s",
                        .doc = "How long pressed fur takes to rise most of the way again."),
            PLUSH_FLOAT(clearance, .value = 0.12, .range = {0, 2},
                        .doc = "The room kept from the cloth for the hairs between the guides, in mean hair lengths."),
            PLUSH_INT(settle, .value = 4, .range = {0, 100},
                      .doc = "Steps in which the flattened fur rises within the start frame. At 0 it starts flat."),
        },
    .per_part = true,
    .prepare = prepare,
    .cook = start,
    .step = step,
};
