// Moves a full groom with its guides.
#include "nodes/fur/pelt.h"
#include "sim/hair/crush.h"
#include "sim/hair/follow.h"
#include "value/select.h"

#include <string.h>

enum { TUCK_WITH_CLOTH, TUCK_ALWAYS, TUCK_NEVER };

struct PlushParams {
    int tuck;
};

typedef struct {
    Pelt *pelt;
    const PlushValue *guides_rest;
    Following *followings; // For each part of the groom.
} Prepared;

// The guides of a groom's part: those of the same name or, failing that, all that are named after no part.
static PlushPart guides_for(PlushArena *arena, const PlushValue *guides, const PlushValue *groom, size_t index)
{
    const char *name = groom->parts[index].name;
    size_t earlier = 0; // Parts that share a name pair off in order.
    for (size_t i = 0; i < index; i++)
        earlier += strcmp(groom->parts[i].name, name) == 0;
    for (size_t i = 0; i < guides->part_count; i++)
        if (strcmp(guides->parts[i].name, name) == 0 && earlier-- == 0)
            return guides->parts[i];

    PlushValue spare = {0};
    for (size_t i = 0; i < guides->part_count; i++)
        if (!plush_value_find(groom, guides->parts[i].name))
            plush_value_add(arena, &spare, &guides->parts[i]);
    if (spare.part_count > 1)
        return part_join(arena, spare.parts, spare.part_count);
    return spare.part_count ? spare.parts[0] : (PlushPart){.kind = PLUSH_CURVES};
}

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    Pelt *pelt = pelt_bind_clothed(cook, "in");
    if (!pelt)
        return NULL;
    Prepared prepared = {pelt, plush_input(cook, "guides_rest"), PLUSH_NEW(arena, Following, pelt->groom->part_count)};
    Coat *guides = PLUSH_NEW(arena, Coat, pelt->groom->part_count);
    for (size_t i = 0; i < pelt->groom->part_count; i++) {
        PlushPart part = guides_for(arena, prepared.guides_rest, pelt->groom, i);
        if (!pelt->coats[i].block_count) // There may be no skin to bind them to.
            part.face_count = 0;
        guides[i] = pelt_bind_part(cook, pelt, &part);
        prepared.followings[i] = following_create(arena, &pelt->coats[i], &guides[i]);
    }
    return PLUSH_COPY(arena, Prepared, &prepared, 1);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    if (!plush_input(cook, "in")->part_count)
        return true;
    PlushArena *arena = plush_scratch(cook);
    const Prepared *prepared = plush_prepared(cook);
    const PlushValue *guides = plush_input(cook, "guides");
    SkinPose pose;
    if (!prepared || !pelt_begin(cook, prepared->pelt, &pose) || !check_guides(cook, prepared->guides_rest, guides))
        return false;
    const Pelt *pelt = prepared->pelt;

    PlushValue named = {0}; // Under their names at rest, so that they pair off as they did then.
    for (size_t i = 0; i < guides->part_count; i++) {
        PlushPart part = guides->parts[i];
        part.name = prepared->guides_rest->parts[i].name;
        plush_value_add(arena, &named, &part);
    }
    Surroundings around = {0};
    Burial burial = {0};
    for (size_t i = 0; i < pelt->groom->part_count; i++) {
        PlushPart part, own_guides = guides_for(arena, &named, pelt->groom, i);
        Vec3 *points = pelt_new_part(cook, pelt, i, &pose, &part);
        following_pose(arena, &prepared->followings[i], &pose, own_guides.points, points);
        if (prepared->followings[i].unguided)
            plush_warn(cook, "%s: %zu of %zu hairs have no guide on their piece of skin; they ride on it", part.name,
                       prepared->followings[i].unguided, part.face_count);

        params = plush_params_for(cook, part.name);
        if (params->tuck == TUCK_ALWAYS || (params->tuck == TUCK_WITH_CLOTH && plush_wire_count(cook, "cloth"))) {
            if (!around.skin) {
                around = pelt_surroundings(cook, pelt, &pose);
                burial = burial_find(arena, &around);
            }
            coat_tuck(&pelt->coats[i], &around, points);
            coat_crush(&pelt->coats[i], &burial, points);
        }
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return true;
}

PLUSH_NODE(interpolate) = {
    .doc = "Moves a full groom with its guides. Each hair is rooted on the skin and bends as the three guides that are "
           "nearest over the skin do, keeping its own length, curl and attributes.",
    .inputs =
        {
            {"in", PLUSH_CURVES, "The full groom at rest.", .at_start = true},
            {"guides", PLUSH_CURVES,
             "The moving guides. A part of the groom follows the part of the same name, if any."},
            PELT_SKIN_PORTS,
            PELT_CLOTH_PORTS,
            {"guides_rest", PLUSH_CURVES, "The guides on `rest`. By default, `guides` at the start.", .optional = true,
             .at_start = true, .like = "guides"},
        },
    .outputs = {{"out", PLUSH_CURVES, "The moving groom."}},
    .params =
        {
            PLUSH_ENUM(tuck, .choices = PLUSH_NAMES("with_cloth", "always", "never"),
                       .doc = "When to test every hair, and turn aside those that enter the skin or cross the cloth."),
        },
    .per_part = true,
    .prepare = prepare,
    .cook = cook,
};
