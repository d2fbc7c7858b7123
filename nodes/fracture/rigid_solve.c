// Simulates glued, breakable rigid pieces.
#include "nodes/fracture/rigid_solve.h"

#include "nodes/fracture/rigid_forces.h"
#include "nodes/weather.h"

static bool apply_rule(PlushCook *cook, const PlushParams *params, const PlushPart *pieces, PlushPart *bonds,
                       const uint8_t **broken)
{
    const PlushValue *inputs[] = {&(PlushValue){1, bonds}, &(PlushValue){1, pieces}};
    const PlushValue *ruled = plush_cook_body(cook, params->each_step, inputs, 0);
    if (!ruled)
        return false;
    const PlushPart *part = ruled->parts;
    if (ruled->part_count != 1 || part->face_count != bonds->face_count || part->point_count != bonds->point_count ||
        !plush_part_items(part, "strength", PLUSH_ON_FACE, PLUSH_TYPE_FLOAT) ||
        !(*broken = plush_part_items(part, "broken", PLUSH_ON_FACE, PLUSH_TYPE_BOOL)))
        return plush_fail(cook, "`each_step` must return every constraint, with `strength` and the group `broken` on "
                                "the curves: break one by adding it to the group");
    const PlushAttribute before = *plush_part_find(bonds, "broken");
    *bonds = *part;
    plush_part_share(plush_scratch(cook), bonds, before);
    return true;
}

// By the user's rule and by force, before anything moves, so that what comes loose is thrown.
static bool open_and_break(PlushCook *cook, const PlushParams *params, const RigidModel *model, PlushPart *pieces,
                           PlushPart *bonds, RigidState *state)
{
    const uint8_t *ruled = NULL;
    if (params->each_step && model->bond_count && !apply_rule(cook, params, pieces, bonds, &ruled))
        return false;
    *state = state_open(plush_scratch(cook), pieces, bonds);
    const Vec3 *forces = plush_part_items(pieces, "force", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
    const float *strengths = plush_part_items(bonds, "strength", PLUSH_ON_FACE, PLUSH_TYPE_FLOAT);
    for (size_t i = 0; i < model->bond_count; i++) {
        const int32_t *ends = &model->bond_ends[2 * i];
        bool overloaded =
            params->break_by_force && maxf(vec3_length(forces[ends[0]]), vec3_length(forces[ends[1]])) > strengths[i];
        if (!state->broken[i] && (overloaded || (ruled && ruled[i])))
            rigid_break(model, state, i);
    }
    return true;
}

static RigidFrame frame_of(PlushCook *cook, const PlushParams *params, const PlushPart *pieces)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *now = plush_input(cook, "collider"), *before = plush_input_before(cook, "collider");
    RigidFrame frame = {(float)(1 / plush_fps(cook)),
                        params->substeps,
                        params->iterations,
                        plush_part_items(pieces, "mass", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT),
                        plush_part_items(pieces, "friction", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT),
                        plush_part_items(pieces, "bounce", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT),
                        plush_part_items(pieces, "anchored", PLUSH_ON_POINT, PLUSH_TYPE_BOOL),
                        .gravity = params->gravity,
                        .wind = params->wind,
                        .drag = params->drag_rate,
                        .max_speed = params->max_speed,
                        .max_spin = params->max_spin * (float)RADIANS_PER_DEGREE,
                        .sleep_speed = params->sleep_speed,
                        .impact_spread = params->impact_spread,
                        .has_ground = params->ground,
                        .ground = (float)(params->ground_height - pieces->origin.y),
                        .collider = trimesh_of_value(arena, now, pieces->origin)};
    frame.collider_after = frame.collider.points;
    frame.collider_is_new = value_point_count(before) != frame.collider.point_count;
    if (!frame.collider_is_new)
        frame.collider.points = value_points_about(arena, before, pieces->origin);
    return frame;
}

static bool step(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    if (!plush_previous(cook, "out")->part_count)
        return true;
    const RigidRest *rest = plush_prepared(cook);
    if (!rest)
        return false;
    PlushPart pieces = *plush_previous(cook, "out")->parts, bonds = *plush_previous(cook, "constraints")->parts;
    RigidFrame frame = frame_of(cook, params, &pieces);
    Vec3 *forces = PLUSH_NEW(arena, Vec3, pieces.point_count);
    Vec3 *peaks = plush_part_new_attribute(arena, &pieces, "force", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
    RigidState state;
    if (!forces_feel(cook, &pieces, (ForceOptions){params->force_radius, params->force_ramp, params->substeps}, forces,
                     peaks) ||
        !open_and_break(cook, params, &rest->model, &pieces, &bonds, &state))
        return false;
    for (size_t i = 0; params->ignore_mass && i < pieces.point_count; i++)
        forces[i] = vec3_scale(forces[i], frame.masses[i]);
    frame.forces = forces;
    frame.strengths = plush_part_items(&bonds, "strength", PLUSH_ON_FACE, PLUSH_TYPE_FLOAT);
    state.contacts = contacts_of_part(arena, plush_previous(cook, "contacts")->parts);
    state_wake_for_weather(arena, &frame, &pieces, &state);
    rigid_step(arena, &rest->model, &frame, &state);
    rigid_output(cook, rest, &state, &pieces, &bonds);
    return true;
}

// clang-format off
PLUSH_NODE(rigid_solve) = {
    .doc = "Simulates rigid pieces. Those that constraints join move as one body, until an impact, a force or a rule "
           "of your own breaks them. transform_pieces turns the result into meshes.",
    .inputs = {
        {"in", PLUSH_MESH, "One closed part for each piece.", .at_start = true},
        {"constraints", PLUSH_CURVES, "Glue: curves of two points that give pieces in `name`, with a `strength` in N.",
         .optional = true, .at_start = true},
        {"collider", PLUSH_MESH, "Surfaces, which may be open, move and deform.", .optional = true},
        {"forces", PLUSH_GEOMETRY, "Points with a `force`, in N. Each piece feels the nearest.", .optional = true},
    },
    .outputs = {
        {"out", PLUSH_POINTS, "A point at each piece's centre, with `name`, `rest`, `orient`, `v`, `w` (radians/s), "
                              "`mass`, `force` and the number of its `body`."},
        {"constraints", PLUSH_CURVES, "All of them, moved, with those that have given way in the group `broken`."},
        {"contacts", PLUSH_POINTS, "Where things touch, with `N`, `gap` and the last substep's `impulse`."},
    },
    .params = {
        PLUSH_FLOAT(density, .value = 1900, .range = {1e-3, 1e6}, .unit = "kg/m^3", .doc = "The default is brick."),
        PLUSH_FLOAT(friction, .value = 0.7, .range = {0, 10}, .doc = "The coefficient of sliding."),
        PLUSH_FLOAT(bounce, .value = 0.15, .range = {0, 1}, .doc = "The share of an impact's speed that comes back."),
        PLUSH_BOOL(anchored, .doc = "Holds a piece still, and so whatever is glued to it. Set it in `per_part`."),
        PLUSH_FLOAT(footing, .range = {0, 1e6}, .unit = "m", .doc = "Pieces this near to the ground are anchored."),
        PLUSH_VEC3(velocity, .range = {-1e4, 1e4}, .unit = "m/s", .doc = "At the start."),
        PLUSH_VEC3(spin, .range = {-1e5, 1e5}, .unit = "degrees/s", .doc = "At the start."),
        PLUSH_FLOAT(mass_ratio, .value = 300, .range = {1, 1e9},
                    .doc = "No piece is more times lighter than the heaviest, so that chips can bear a load."),
        GRAVITY_PARAM,
        WIND_PARAM,
        PLUSH_FLOAT(drag_rate, .value = 0.1, .range = {0, 1e3}, .unit = "1/s", .doc = "How fast the air slows pieces."),
        PLUSH_FLOAT(max_speed, .value = 50, .range = {0, 1e4}, .unit = "m/s", .doc = "Nothing goes faster."),
        PLUSH_FLOAT(max_spin, .value = 2000, .range = {0, 1e5}, .unit = "degrees/s", .doc = "Nothing turns faster."),
        PLUSH_FLOAT(sleep_speed, .value = 0.04, .range = {0, 1e3}, .unit = "m/s",
                    .doc = "A body that stays slower stops until it is touched, pushed or broken, or until the ground, "
                           "gravity or wind changes. 0 for never."),
        GROUND_PARAMS,
        PLUSH_FLOAT(force_radius, .value = 0.2, .range = {1e-6, 1e6}, .unit = "m",
                    .doc = "How far from a piece's centre a point of `forces` is felt."),
        PLUSH_RAMP(force_ramp, .text = "{keys: {0: 1, 1: 0}, interp: smooth}",
                   .doc = "Scales the force, by distance over `force_radius`."),
        PLUSH_BOOL(ignore_mass, .doc = "`forces` move every piece as they would move one of a kilogram."),
        PLUSH_BOOL(break_by_force, .value = true,
                   .doc = "A constraint breaks when the force on either of its pieces passes its strength."),
        PLUSH_FLOAT(impact_spread, .value = 0.05, .range = {0, 1e6}, .unit = "m",
                    .doc = "The distance at which an impact has half its force. At 0, impacts break nothing."),
        PLUSH_BODY(each_step, .choices = PLUSH_NAMES("in", "pieces"),
                   .doc = "Runs on the constraints, `input.in`, before each frame. It may add to `broken` and change "
                          "`strength`. `input.pieces` has the strongest `force` that each piece is about to meet."),
        PLUSH_INT(substeps, .value = 8, .range = {1, 1000}, .doc = "Steps in each frame."),
        PLUSH_INT(iterations, .value = 10, .range = {1, 1000}, .doc = "Passes over the contacts in each step."),
        PLUSH_FLOAT(margin, .value = 0.003, .range = {1e-6, 10}, .unit = "m", .prepared = true,
                    .doc = "How much edges are rounded for collision: about a fiftieth of a typical piece."),
        PLUSH_FLOAT(concavity, .value = 0.05, .range = {0, 100}, .prepared = true,
                    .doc = "A piece collides as convex parts that add no more than this share to its volume."),
        PLUSH_INT(max_hulls, .value = 16, .range = {1, 1000}, .prepared = true,
                  .doc = "A piece is cut no further once it has this many convex parts."),
    },
    .cached = true,
    .per_part = true,
    .prepare = rigid_prepare,
    .cook = rigid_start,
    .step = step,
};
// clang-format on
