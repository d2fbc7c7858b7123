// The delay that makes a motion travel through a body.
#include "nodes/soft/hints.h"

struct PlushParams {
    Region region;
    PlushData hints;
    float wave_speed;
};

static bool change(Edit *edit)
{
    const PlushData *hints = &edit->params->hints;
    if (hints->count == 0)
        return true;
    TetMesh mesh = tets_of_part(&edit->part);
    uint8_t *sources = PLUSH_NEW(edit->arena, uint8_t, mesh.point_count);
    for (size_t h = 0; h < hints->count; h++) {
        Choice choice;
        if (!hint_choose(edit, &hints->items[h], &choice))
            return false;
        for (size_t i = 0; i < mesh.point_count; i++)
            sources[i] |= choice.chosen[i];
    }
    Adjacency neighbours = tets_neighbours(edit->arena, &mesh);
    const float *distances = field_distances(edit->arena, mesh.points, &neighbours, sources);
    float *delays = plush_part_new_attribute(edit->arena, &edit->part, "phase", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    for (size_t i = 0; i < mesh.point_count; i++)
        delays[i] = isfinite(distances[i]) ? distances[i] / edit->params->wave_speed : 0;
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    return edit_parts(cook, params, &params->region, NULL, change);
}

PLUSH_NODE(phase_field) = {
    .doc = "Sets `phase`: the seconds that a wave takes to reach each point, going through the body and never across "
           "a gap. A piece that no wave reaches gets 0.",
    .inputs = {{"in", PLUSH_TETS, "Bodies at rest."}},
    .outputs = {{"out", PLUSH_TETS, "The same, with the field."}},
    .params =
        {
            PLUSH_LIST(hints, .of = RECORDS_OF(HINT_FIELDS), .doc = "Where waves start. With none, nothing changes."),
            PLUSH_FLOAT(wave_speed, .value = 1, .range = {1e-6, 1e6}, .unit = "m/s",
                        .doc = "Through the body at rest."),
            PARTS_PARAMS,
        },
    .cached = true,
    .cook = cook,
};
