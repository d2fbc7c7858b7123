// Carries hair on an animated skin, and parts it where the pose crowds it.
#include "nodes/fur/pelt.h"
#include "sim/hair/avoid.h"

struct PlushParams {
    float avoid, normal_weight, smoothing;
};

typedef struct {
    const Pelt *pelt;
    Avoidance *avoidances; // For each part.
} Prepared;

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const Pelt *pelt = pelt_bind(cook, "in");
    if (!pelt)
        return NULL;
    Prepared prepared = {pelt, PLUSH_NEW(arena, Avoidance, pelt->groom->part_count)};
    for (size_t i = 0; i < pelt->groom->part_count; i++)
        prepared.avoidances[i] = avoidance_create(arena, &pelt->coats[i]);
    return PLUSH_COPY(arena, Prepared, &prepared, 1);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    if (!plush_input(cook, "in")->part_count)
        return true;
    PlushArena *arena = plush_scratch(cook);
    const Prepared *prepared = plush_prepared(cook);
    SkinPose pose;
    if (!prepared || !pelt_begin(cook, prepared->pelt, &pose))
        return false;

    for (size_t i = 0; i < prepared->pelt->groom->part_count; i++) {
        PlushPart part;
        Vec3 *points = pelt_new_part(cook, prepared->pelt, i, &pose, &part);
        coat_carry(&prepared->pelt->coats[i], &pose, points);
        params = plush_params_for(cook, part.name);
        AvoidOptions options = {params->avoid, params->normal_weight, params->smoothing};
        if (options.amount > 0 &&
            !avoidance_apply(arena, &prepared->avoidances[i], &pose, options, points, plush_error(cook)))
            return false;
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return true;
}

PLUSH_NODE(bind) = {
    .doc =
        "Carries hair on an animated skin. Where the pose crowds it, as in a bent joint, each hair is grown again to "
        "its own length through a smooth field of the hair's directions and the skin's normals.",
    .inputs = {{"in", PLUSH_CURVES, "The hair at rest.", .at_start = true}, PELT_SKIN_PORTS},
    .outputs = {{"out", PLUSH_CURVES, "The hair on the moving skin."}},
    .params =
        {
            PLUSH_FLOAT(avoid, .value = 1, .range = {0, 1}, .doc = "How far crowded hair follows the field."),
            PLUSH_FLOAT(normal_weight, .value = 0.5, .range = {0, 10},
                        .doc = "The weight of the skin's normals in the field."),
            PLUSH_FLOAT(smoothing, .value = 1, .range = {0.25, 10}, .doc = "The field's blur, in mean hair lengths."),
        },
    .per_part = true,
    .prepare = prepare,
    .cook = cook,
};
