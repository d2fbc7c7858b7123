// Simulates garments.
#include "nodes/body/body.h"
#include "nodes/cloth/garments.h"
#include "nodes/cloth/surroundings.h"
#include "nodes/weather.h"

#include <string.h>

static const float LIGHTEST = 1e-4F; // kg/m^2

struct PlushParams {
    PlushPainted density, warp, weft, stretch, shear, bend, damping, friction, thickness, drag, lift, pin_strength;
    const char *pin;
    int layer, rest_shape;
    Vec3 gravity, wind;
    float gust, gust_size;
    int seed;
    bool still_air, self_contact;
    int substeps, max_substeps;
    float doll_size, whip_damping, pin_give, stretch_error, max_acceleration, max_spin;
    const PlushBody *each_step;
};

typedef struct {
    const ClothModel *model;
    Attachment attachment;
} Rest;

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *parts = plush_input(cook, "rest");
    TriMesh mesh = trimesh_of_value(arena, parts, value_origin(parts));
    RestShape *shapes = PLUSH_NEW(arena, RestShape, parts->part_count);
    for (size_t p = 0; p < parts->part_count; p++)
        shapes[p] = (RestShape)plush_params_for(cook, parts->parts[p].name)->rest_shape;
    const Vec2 *panels = garments_panels(cook, parts, &mesh, shapes);
    if (!panels)
        return NULL;
    Rest rest = {cloth_model_build(arena, &mesh, panels),
                 attachment_bind(arena, plush_input(cook, "attach_rest"), &mesh)};
    return PLUSH_COPY(arena, Rest, &rest, 1);
}

static bool paint_part(PlushCook *cook, const PlushPart *part, float size, ClothMaterial *materials)
{
    enum { DENSITY, WARP, WEFT, STRETCH, SHEAR, BEND, DAMPING, FRICTION, THICKNESS, DRAG, LIFT, PIN, HOLD, MAPS };
    const PlushParams *own = plush_params_for(cook, part->name);
    PlushPainted pin = plush_part_find(part, own->pin) ? (PlushPainted){1, own->pin} : (PlushPainted){0};
    const PlushPainted painted[MAPS] = {own->density, own->warp,    own->weft,        own->stretch,   own->shear,
                                        own->bend,    own->damping, own->friction,    own->thickness, own->drag,
                                        own->lift,    pin,          own->pin_strength};
    const float *maps[MAPS];
    for (size_t k = 0; k < MAPS; k++)
        if (!(maps[k] = plush_painted(cook, part, painted[k])))
            return false;
    float smallness = size < own->doll_size ? size / own->doll_size : 1;
    for (size_t i = 0; i < part->point_count; i++) {
        float at[MAPS];
        for (size_t k = 0; k < MAPS; k++)
            at[k] = maxf(maps[k][i], 0);
        materials[i] = (ClothMaterial){.density = maxf(at[DENSITY], LIGHTEST),
                                       .warp = at[WARP] * at[STRETCH],
                                       .weft = at[WEFT] * at[STRETCH],
                                       .shear = at[SHEAR] * at[STRETCH],
                                       .bend = at[BEND] * smallness * smallness * smallness,
                                       .damping = at[DAMPING],
                                       .friction = at[FRICTION],
                                       .thickness = at[THICKNESS],
                                       .drag = at[DRAG],
                                       .lift = at[LIFT],
                                       .pin = minf(at[PIN], 1) * at[HOLD],
                                       .layer = own->layer};
    }
    return true;
}

static const ClothMaterial *paint(PlushCook *cook, const PlushParams *params, const Rest *rest, const PlushValue *value)
{
    ClothMaterial *materials = PLUSH_NEW_RAW(plush_scratch(cook), ClothMaterial, value_point_count(value));
    bool pin_found = !*params->pin || strcmp(params->pin, "pin") == 0;
    for (size_t p = 0, first = 0; p < value->part_count; first += value->parts[p++].point_count) {
        pin_found |= plush_part_find(&value->parts[p], params->pin) != NULL;
        if (!paint_part(cook, &value->parts[p], cloth_model_size(rest->model), materials + first))
            return NULL;
    }
    if (!pin_found)
        plush_fail(cook, "no part has the attribute `%s` that `pin` names", params->pin);
    return pin_found ? materials : NULL;
}

static bool start(PlushCook *cook, const PlushParams *params)
{
    const PlushValue *in = plush_input(cook, "in");
    if (value_point_count(in) == 0) {
        *plush_output(cook, "out") = *in;
        return true;
    }
    const Rest *rest = plush_prepared(cook);
    if (!rest || !check_pose_of(cook, "in", "rest") || !paint(cook, params, rest, in))
        return false;
    ClothState state = garments_state(plush_scratch(cook), in, value_origin(in));
    cloth_doubt_depths(rest->model, &state);
    surroundings_check_start(cook, rest->model, &state, value_origin(in));
    *plush_output(cook, "out") = garments_posed(plush_scratch(cook), in, value_origin(in), &state, (Vec3){0});
    return true;
}

static ClothFrame frame_of(PlushCook *cook, const PlushParams *params)
{
    float seconds = (float)(1 / plush_fps(cook));
    bool gusty = params->gust > 0 && vec3_length2(params->wind) > 0;
    return (ClothFrame){.seconds = seconds,
                        .time = gusty ? plush_time(cook) - seconds : 0,
                        .gravity = params->gravity,
                        .wind = {params->wind, params->gust, params->gust_size, params->seed},
                        .self_contact = params->self_contact,
                        .substeps = params->substeps,
                        .max_substeps = params->max_substeps,
                        .stretch_error = params->stretch_error,
                        .whip_damping = params->whip_damping,
                        .pin_give = params->pin_give};
}

static bool finish_step(PlushCook *cook, const PlushParams *params, const PlushValue *solved)
{
    const PlushValue *out = solved;
    if (params->each_step) {
        const PlushValue *inputs[] = {solved, plush_input(cook, "in")};
        if (!(out = plush_cook_body(cook, params->each_step, inputs, 0)))
            return false;
        if (!value_is_pose_of(out, solved))
            return plush_fail(cook, "`each_step` must keep the parts, points and faces that it is given");
    }
    *plush_output(cook, "out") = *out;
    return true;
}

static bool step(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in"), *previous = plush_previous(cook, "out");
    if (!check_pose_of(cook, "in", "rest"))
        return false;
    if (value_point_count(in) == 0)
        return start(cook, params);
    const Rest *rest = plush_prepared(cook);
    const PlushValue *shapes = params->each_step ? previous : in;
    ClothFrame frame = frame_of(cook, params);
    if (!rest || !(frame.materials = paint(cook, params, rest, shapes)) ||
        !wind_set_volumes(arena, &frame.wind, plush_input(cook, "wind_field"), plush_error(cook)))
        return false;
    frame.air = params->still_air || wind_blows(&frame.wind);
    frame.origin = surroundings_origin(previous);

    ClothState state = garments_state(arena, previous, frame.origin);
    Vec3 carrier = garments_carrier(previous);
    JumpLimits limits = {params->max_acceleration, params->max_spin * (float)RADIANS_PER_DEGREE};
    if (!surroundings_gather(cook, rest->model, &rest->attachment, limits, &carrier, &frame, &state))
        return false;
    if (cloth_step(arena, rest->model, &frame, &state).crowded)
        plush_warn(cook, "too much cloth lies in one place, so it went without self contact");
    PlushValue solved = garments_posed(arena, shapes, frame.origin, &state, carrier);
    return finish_step(cook, params, &solved);
}

PLUSH_NODE(cloth_solve) = {
    .doc = "Simulates cloth against colliders and itself. It undoes tangles, slips out of pinches and takes more "
           "substeps when things move fast. The defaults are cotton.",
    .inputs =
        {
            {"in", PLUSH_MESH, "The garments: any polygons. Pins follow it as it moves, unless `attach` is wired."},
            {"collider", PLUSH_MESH,
             "Closed meshes keep cloth outside; open and `hollow` ones keep it on its own side. Where a closed one has "
             "`yield` "
             "painted towards 1, cloth that is caught on it pulls through.",
             .optional = true, .many = true},
            {"attach", PLUSH_MESH, "The body on which the pins ride.", .optional = true},
            {"wind_field", PLUSH_VOLUME, "Velocities that add to `wind`.", .optional = true},
            {"rest", PLUSH_MESH, "The garments at rest.", .optional = true, .at_start = true, .like = "in"},
            {"attach_rest", PLUSH_MESH, "The body, in the pose that fits `rest`.", .optional = true, .at_start = true,
             .like = "attach"},
        },
    .outputs = {{"out", PLUSH_MESH, "The same parts, moved, with their velocities in `v`."}},
    .params =
        {
            PLUSH_PAINTED(density, .value = 0.15, .range = {1e-4, 1e3}, .unit = "kg/m^2", .doc = "Mass over area."),
            PLUSH_PAINTED(warp, .value = 1500, .range = {0, 1e9}, .unit = "N/m",
                          .doc = "Tension over strain along the panels' t."),
            PLUSH_PAINTED(weft, .value = 1000, .range = {0, 1e9}, .unit = "N/m",
                          .doc = "The same along their s; without panels, along X."),
            PLUSH_PAINTED(shear, .value = 60, .range = {0, 1e9}, .unit = "N/m",
                          .doc = "Stiffness on the bias, until the weave locks."),
            PLUSH_PAINTED(stretch, .value = 1, .range = {0, 1e6}, .doc = "Multiplies `warp`, `weft` and `shear`."),
            PLUSH_PAINTED(bend, .value = 2.5e-5, .range = {0, 1e6}, .unit = "N m",
                          .doc = "Bending moment over width and curvature."),
            PLUSH_FLOAT(
                doll_size, .range = {0, 1e3}, .unit = "m",
                .doc = "Cloth that is smaller than this gets less `bend`, so that it folds as it would at this size."),
            PLUSH_PAINTED(damping, .value = 120, .range = {0, 1e4}, .unit = "1/s",
                          .doc = "How fast ripples a tenth of the cloth's size die. Rigid motion is not slowed."),
            PLUSH_FLOAT(whip_damping, .range = {0, 100},
                        .doc = "Adds up to this many times `damping` where folds turn fast, so that hems do not "
                               "crack like whips. Slow motion keeps its life."),
            PLUSH_PAINTED(friction, .value = 0.2, .range = {0, 100}, .doc = "Against colliders and other cloth."),
            PLUSH_PAINTED(
                thickness, .range = {0, 100}, .unit = "m",
                .doc = "Distance kept from colliders and other cloth. 0 scales with the cloth: 2 mm on a shirt."),
            PLUSH_STRING(pin, .text = "pin",
                         .doc = "A point group or attribute: 1 holds a point, and less is a spring."),
            PLUSH_PAINTED(pin_strength, .value = 1, .range = {0, 1}, .doc = "Scales the pins. At 0 they let go."),
            PLUSH_FLOAT(pin_give, .range = {0, 1},
                        .doc =
                            "How far pins sag under their garment's weight, as a share of its size. Above 0 they also "
                            "give way to contacts."),
            PLUSH_INT(layer, .range = {-1000, 1000}, .doc = "Where garments cross, the higher layer goes outside."),
            PLUSH_ENUM(rest_shape, .choices = PLUSH_NAMES("auto", "panels", "start"), .prepared = true,
                       .doc = "Rest as the flat panels in `st`, or as on the start frame. auto takes `st` if it is "
                              "true to shape."),
            GRAVITY_PARAM,
            WIND_PARAM,
            GUST_PARAMS,
            PLUSH_PAINTED(drag, .value = 1, .range = {0, 100}, .doc = "Scales the air's push along its flow."),
            PLUSH_PAINTED(lift, .value = 1, .range = {0, 100}, .doc = "Scales its push across the flow."),
            PLUSH_BOOL(still_air, .doc = "Drag and lift act even when there is no wind."),
            PLUSH_BOOL(self_contact, .value = true, .doc = "Cloth collides with itself and with other garments."),
            PLUSH_INT(substeps, .value = 10, .range = {1, 1000}, .doc = "The fewest searches for contact in a frame."),
            PLUSH_INT(max_substeps, .value = 40, .range = {1, 1000},
                      .doc = "How far fast motion may raise `substeps`."),
            PLUSH_FLOAT(stretch_error, .value = 0.005, .range = {0, 1},
                        .doc = "Strain that may be added to hanging cloth for the sake of speed. 0 makes stiffness "
                               "exact."),
            PLUSH_FLOAT(max_acceleration, .value = 100, .range = {1e-3, 1e9}, .unit = "m/s^2",
                        .doc = "If `attach` jumps harder than this, the cloth is carried along."),
            PLUSH_FLOAT(max_spin, .value = 1080, .range = {1e-3, 1e9}, .unit = "degrees/s",
                        .doc = "The same if it turns faster than this."),
            PLUSH_BODY(each_step, .choices = PLUSH_NAMES("in", "source"),
                       .doc =
                           "Runs on each frame's result, `input.in`. It may change points, `v`, pins and painted maps. "
                           "`input.source` is the solver's own input."),
        },
    .presets =
        {
            {"cotton", "{density: 0.15, warp: 1500, weft: 1000, shear: 60, bend: 2.5e-5, damping: 120, friction: 0.2}"},
            {"denim", "{density: 0.45, warp: 5000, weft: 3000, shear: 400, bend: 4.0e-4, damping: 160, friction: 0.3}"},
            {"silk", "{density: 0.05, warp: 800, weft: 600, shear: 4, bend: 1.0e-6, damping: 40, friction: 0.1}"},
            {"wool", "{density: 0.28, warp: 500, weft: 350, shear: 30, bend: 9.0e-5, damping: 200, friction: 0.35}"},
            {"leather",
             "{density: 0.9, warp: 8000, weft: 8000, shear: 3000, bend: 3.0e-3, damping: 250, friction: 0.4}"},
            WIND_PRESETS,
        },
    .cached = true,
    .per_part = true,
    .prepare = prepare,
    .cook = start,
    .step = step,
};
