// Holds a region in the shape that it has at one frame, riding on the body.
#include "geo/deform/capture.h"
#include "nodes/geometry/edit.h"

struct PlushParams {
    double frame;
    int samples;
    Region region;
    float weight;
};

// The frozen frame comes first.
static void needs(PlushNeeds *needs, const PlushParams *params)
{
    if (params->weight > 0) {
        plush_need(needs, "in", 0, params->frame);
        plush_need(needs, "body", PLUSH_EVERY_WIRE, params->frame);
        plush_need_now(needs, "body", PLUSH_EVERY_WIRE);
    }
    plush_need_now(needs, "in", 0);
}

// Bound at rest, since at the frozen frame a sleeve may lie nearer the chest than its own arm.
static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *rest = plush_input(cook, "rest"), *body = plush_input(cook, "body_rest");
    Capture capture = capture_bind(arena, body, value_origin(rest), value_points_about(arena, rest, value_origin(rest)),
                                   value_point_count(rest), (size_t)params->samples, INFINITY);
    return PLUSH_COPY(arena, Capture, &capture, 1);
}

static bool change(Edit *edit)
{
    const PlushValue *frozen = plush_needed(edit->cook, "in", 0);
    const Motion *motions = edit->context;
    motions += value_point_count(&(PlushValue){edit->index, frozen->parts});
    edit_move(edit,
              motions_apply(edit->arena, motions, &frozen->parts[edit->index], value_origin(frozen), edit->part.origin),
              edit->params->weight);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    if (params->weight == 0) {
        *plush_output(cook, "out") = *plush_input(cook, "in");
        return true;
    }
    const PlushValue *frozen = plush_needed(cook, "in", 0), *body = plush_input(cook, "body");
    const PlushValue *frozen_body = plush_wire_count(cook, "body") ? plush_needed(cook, "body", 0) : body;
    if (!check_same_points(cook, plush_input(cook, "in"), "`in`", frozen, "the frozen frame") ||
        !check_same_points(cook, frozen, "`in`", plush_input(cook, "rest"), "`rest`") ||
        !check_same_points(cook, body, "`body`", frozen_body, "the frozen frame") ||
        !check_same_points(cook, body, "`body`", plush_input(cook, "body_rest"), "`body_rest`"))
        return false;
    const Capture *capture = plush_prepared(cook);
    Vec3d origin = value_origin(frozen);
    return capture && edit_parts(cook, params, &params->region,
                                 capture_motions(arena, capture, value_points_about(arena, frozen_body, origin),
                                                 value_points_about(arena, body, origin)),
                                 change);
}

PLUSH_NODE(freeze) = {
    .doc = "Holds a region in the shape that it has at a good frame, and carries that shape with the body.",
    .inputs = {{"in", PLUSH_GEOMETRY, "The simulation."},
               {"body", PLUSH_GEOMETRY, "What carries it. Without one it stays still in the world.", .optional = true},
               {"rest", PLUSH_GEOMETRY, "`in`, where it is bound to the body.", .optional = true, .at_start = true,
                .like = "in"},
               {"body_rest", PLUSH_GEOMETRY, "`body`, in that pose.", .optional = true, .at_start = true,
                .like = "body"}},
    .outputs = {{"out", PLUSH_GEOMETRY, "Blended into the simulation by the group and `weight`.", .like = "in"}},
    .params =
        {
            PLUSH_DOUBLE(frame, .required = true, .doc = "The frame whose shape is held."),
            PLUSH_INT(samples, .value = 16, .range = {1, CAPTURE_MOST_DRIVERS}, .prepared = true,
                      .doc = "How many of the body's points each point follows. More are smoother."),
            REGION_PARAMS,
            WEIGHT_PARAM,
        },
    .needs = needs,
    .prepare = prepare,
    .cook = cook,
};
