// The pieces of rigid_solve before anything moves: their shapes, bonds and materials.
#include "geo/attribute.h"
#include "nodes/fracture/cutting.h"
#include "nodes/fracture/rigid_solve.h"

const void *rigid_prepare(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook), *scratch = plush_arena_create(arena);
    const PlushValue pieces = cutting_meshes(arena, plush_input(cook, "in"));
    RigidRest *rest = PLUSH_NEW(arena, RigidRest, 1);
    const Bullet *bullet = bullet_load(plush_error(cook));
    const int32_t *ends =
        bullet ? bonds_of_constraints(cook, plush_input(cook, "constraints"), &pieces, &rest->bonds) : NULL;
    const Stock *stocks = ends ? stocks_of_value(scratch, &pieces) : NULL;
    for (size_t i = 0; stocks && i < pieces.part_count; i++)
        if (!(trimesh_volume(&stocks[i].closed) > 0)) {
            plush_fail(cook, "%s encloses nothing, so it has no mass: give it some thickness", pieces.parts[i].name);
            return NULL;
        }
    if (!stocks)
        return NULL;
    rest->model = rigid_model(arena, bullet, stocks, pieces.part_count,
                              (ShapeOptions){params->margin, params->concavity, params->max_hulls});
    rigid_set_bonds(arena, &rest->model, ends, rest->bonds.face_count);
    plush_arena_destroy(scratch);
    return rest;
}

void rigid_output(PlushCook *cook, const RigidRest *rest, const RigidState *state, const PlushPart *pieces,
                  PlushPart *bonds)
{
    PlushArena *arena = plush_scratch(cook);
    PlushPart contacts = contacts_to_part(arena, &rest->model, state, pieces->origin);
    state_place_bonds(arena, &rest->model, state->centres, bonds);
    plush_value_add(arena, plush_output(cook, "out"), pieces);
    plush_value_add(arena, plush_output(cook, "constraints"), bonds);
    plush_value_add(arena, plush_output(cook, "contacts"), &contacts);
}

static bool is_in_footing(const PlushParams *params, const PlushPart *piece)
{
    double lowest = piece->origin.y + box_of_points(piece->points, piece->point_count).low.y;
    return params->footing > 0 && lowest < params->ground_height + params->footing;
}

static void set_materials(PlushCook *cook, const PlushValue *in, const RigidRest *rest, PlushPart *pieces,
                          RigidState *state)
{
    PlushArena *arena = plush_scratch(cook);
    float *masses = state_renew(arena, pieces, "mass", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT), heaviest = 0;
    float *frictions = state_renew(arena, pieces, "friction", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    float *bounces = state_renew(arena, pieces, "bounce", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    uint8_t *anchored = state_renew(arena, pieces, "anchored", PLUSH_ON_POINT, PLUSH_TYPE_BOOL);
    float *ratios = PLUSH_NEW_RAW(arena, float, in->part_count);
    for (size_t i = 0; i < in->part_count; i++) {
        const PlushParams *own = plush_params_for(cook, in->parts[i].name);
        masses[i] = own->density * rest->model.shapes[i].volume;
        frictions[i] = own->friction;
        bounces[i] = own->bounce;
        anchored[i] = own->anchored || is_in_footing(own, &in->parts[i]);
        ratios[i] = own->mass_ratio;
        heaviest = maxf(heaviest, anchored[i] ? 0 : masses[i]);
        state->velocities[i] = anchored[i] ? (Vec3){0} : own->velocity;
        state->spins[i] = vec3_scale(own->spin, anchored[i] ? 0 : (float)RADIANS_PER_DEGREE);
        state->turns[i] = QUAT_IDENTITY;
    }
    for (size_t i = 0; i < in->part_count; i++)
        masses[i] = maxf(masses[i], heaviest / ratios[i]);
}

bool rigid_start(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue in = cutting_meshes(arena, plush_input(cook, "in"));
    if (!in.part_count)
        return true;
    const RigidRest *rest = plush_prepared(cook);
    if (!rest)
        return false;
    PlushPart pieces = {"/pieces", PLUSH_POINTS, value_origin(&in)}, bonds = rest->bonds;
    Vec3 *centres = plush_part_new_points(arena, &pieces, in.part_count);
    Vec3 *rests = plush_part_new_attribute(arena, &pieces, "rest", PLUSH_ON_POINT, PLUSH_TYPE_POSITION);
    for (size_t i = 0; i < in.part_count; i++)
        centres[i] = rests[i] = rest->model.shapes[i].centre;
    plush_part_set_text(arena, &pieces, "name", PLUSH_ON_POINT, part_names(arena, &in));
    plush_part_new_attribute(arena, &pieces, "force", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
    RigidState state = state_open(arena, &pieces, &bonds);
    set_materials(cook, &in, rest, &pieces, &state);
    rigid_number_bodies(&rest->model, &state);
    rigid_output(cook, rest, &state, &pieces, &bonds);
    return true;
}
