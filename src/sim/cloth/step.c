// One frame of cloth, stage by stage.
#include "sim/cloth/air.h"
#include "sim/cloth/colliders.h"
#include "sim/cloth/contacts.h"
#include "sim/cloth/damping.h"
#include "sim/cloth/fabric.h"
#include "sim/cloth/sweep.h"

enum { MOST_PAUSES = 4 };
static const float THICKNESS_OF_SIZE = 0.003F; // The automatic thickness is the lesser of these two.
static const float THICKNESS_OF_SPACING = 0.25F;
static const float DOUBTED_DEPTH = 0.1F; // Of the cloth's size.
static const float ENCLOSED = 0.9F;      // A winding number.
static const float STRIDE = 0.6F;        // Of the spacing: how far anything should move in a substep.

void cloth_doubt_depths(const ClothModel *model, ClothState *state)
{
    for (size_t i = 0; i < model->mesh.point_count; i++)
        state->depths[i] = DOUBTED_DEPTH * model->size;
}

size_t cloth_count_buried(PlushArena *arena, const ClothModel *model, const ClothState *state, const TriMesh *solid)
{
    if (solid->triangle_count == 0)
        return 0;
    const Bvh *bvh = bvh_of_triangles(arena, solid);
    const Winding *winding = winding_build(arena, bvh);
    size_t buried = 0;
    for (size_t i = 0; i < model->mesh.point_count; i++)
        buried += fabsf(winding_at(winding, state->points[i])) > ENCLOSED &&
                  bvh_closest(bvh, state->points[i], state->depths[i]).triangle < 0;
    return buried;
}

static Vec3 mean_of(const Vec3 *values, size_t count)
{
    Vec3d sum = {0};
    for (size_t i = 0; i < count; i++)
        sum = vec3d_add(sum, vec3d_from(values[i]));
    return vec3_from(vec3d_scale(sum, 1 / (double)count));
}

static Solver begin(PlushArena *arena, const ClothModel *model, const ClothFrame *frame, const ClothState *state)
{
    size_t count = model->mesh.point_count, blocks = plush_chunk_count(count, BLOCK);
    return (Solver){.model = model,
                    .frame = frame,
                    .arena = arena,
                    .scratch = plush_arena_create(arena),
                    .centre = mean_of(state->points, count),
                    .drift = mean_of(state->velocities, count),
                    .gravity = frame->gravity,
                    .count = count,
                    .block_count = blocks,
                    .materials = PLUSH_NEW_RAW(arena, ClothMaterial, count),
                    .points = PLUSH_NEW(arena, Quad, zones_slot_count(&model->zones)),
                    .velocities = PLUSH_NEW(arena, Quad, zones_slot_count(&model->zones)),
                    .predicted = PLUSH_NEW_RAW(arena, Vec3Block, blocks),
                    .depths = PLUSH_NEW_RAW(arena, float, count),
                    .planes = plush_arena_alloc(arena, blocks, sizeof(PlaneBlock[PLANES]), false),
                    .plane_counts = PLUSH_NEW(arena, uint8_t, blocks),
                    .pinched = PLUSH_NEW(arena, uint8_t, count),
                    .tangled = PLUSH_NEW(arena, uint8_t, count)};
}

static void load_state(Solver *solver, const ClothState *state)
{
    const ClothModel *model = solver->model;
    float automatic = minf(THICKNESS_OF_SIZE * model->size, THICKNESS_OF_SPACING * model->spacing);
    for (size_t i = 0; i < solver->count; i++) {
        int32_t source = model->order[i];
        ClothMaterial *material = &solver->materials[i];
        *material = solver->frame->materials[source];
        material->thickness = material->thickness > 0 ? material->thickness : automatic;
        solver->thickest = maxf(solver->thickest, material->thickness);
        solver->layered |= material->layer != solver->materials[0].layer;
        bool held = material->pin >= 1 && solver->frame->pin_give == 0;
        float inverse_mass = held ? 0 : 1 / solver_mass(solver, i);
        solver->points[i] = quad_of(vec3_sub(state->points[source], solver->centre), inverse_mass);
        solver->velocities[i] = quad_of(vec3_sub(state->velocities[source], solver->drift), 0);
        solver->depths[i] = state->depths[source];
    }
}

static void save_state(const Solver *solver, ClothState *state)
{
    Vec3 centre = vec3_add_scaled(solver->centre, solver->drift, solver->frame->seconds);
    for (size_t i = 0; i < solver->count; i++) {
        int32_t source = solver->model->order[i];
        bool held = solver->points[i][3] == 0;
        state->points[source] = held ? solver->frame->targets[source] : vec3_add(quad_vec3(solver->points[i]), centre);
        state->velocities[source] = vec3_add(quad_vec3(solver->velocities[i]), solver->drift);
        state->depths[source] = solver->depths[i];
    }
}

static void choose_substeps(Solver *solver, float collider_travel)
{
    const ClothFrame *frame = solver->frame;
    float speed2 = 0;
    for (size_t i = 0; i < solver->count; i++)
        speed2 = maxf(speed2, quad_dot(solver->velocities[i], solver->velocities[i]));
    float travel = maxf(collider_travel, frame->self_contact ? sqrtf(speed2) * frame->seconds : 0);
    float wanted = ceilf(travel / (STRIDE * solver->model->spacing));
    solver->substeps = (int)maxf(minf(wanted, (float)frame->max_substeps), (float)frame->substeps);
    solver->substep_seconds = frame->seconds / (float)solver->substeps;
}

// Stops time: colliders stay where the frame left them, nothing falls, and soft pins let go.
static void stop_time(Solver *solver)
{
    solver->gravity = (Vec3){0};
    solver->pins = PLUSH_NEW(solver->arena, PinBlock *, solver->block_count);
    for (size_t block = 0; block < solver->block_count; block++)
        for (size_t slot = 0; slot < solver->plane_counts[block]; slot++) {
            PlaneBlock *planes = &solver->planes[block][slot];
            planes->slide = (Vec3Block){0};
            for (size_t lane = 0; lane < BLOCK; lane++) {
                planes->level[lane] += planes->rise[lane];
                planes->rise[lane] = planes->friction[lane] = 0;
            }
        }
}

// A crossing would be undone early in the next frame, but this one is what people see: a few substeps go to it alone.
static void clear_tangles(Solver *solver, Contacts *contacts)
{
    Quad *velocities = solver->velocities;
    stop_time(solver);
    for (int pause = 0; pause <= MOST_PAUSES; pause++) {
        plush_arena_clear(solver->scratch);
        solver->velocities = PLUSH_NEW(solver->scratch, Quad, zones_slot_count(&solver->model->zones));
        contacts_find(contacts);
        if (contacts->crossing_count == 0 || pause == MOST_PAUSES)
            break;
        sweep_substep(solver);
    }
    solver->velocities = velocities;
}

ClothReport cloth_step(PlushArena *arena, const ClothModel *model, const ClothFrame *frame, ClothState *state)
{
    if (model->mesh.point_count == 0)
        return (ClothReport){0};
    Solver solver = begin(plush_arena_create(arena), model, frame, state);
    load_state(&solver, state);
    Colliders colliders = colliders_prepare(&solver);
    choose_substeps(&solver, colliders.travel);
    fabric_choose_steps(&solver);
    fabric_prepare(&solver);
    Damping damping = damping_prepare(&solver);
    Air air = air_prepare(&solver);
    Contacts contacts = contacts_prepare(&solver);

    for (solver.substep = 0; solver.substep < solver.substeps; solver.substep++) {
        plush_arena_clear(solver.scratch);
        damping_apply(&damping);
        air_apply(&air);
        colliders_find(&colliders);
        if (frame->self_contact)
            contacts_find(&contacts);
        sweep_substep(&solver);
    }

    sweep_even_out(&solver);
    if (frame->self_contact)
        clear_tangles(&solver, &contacts);
    save_state(&solver, state);
    ClothReport report = {solver.substeps, solver.substeps * solver.steps, contacts.crossing_count,
                          .crowded = contacts.crowded};
    for (size_t i = 0; i < solver.count; i++)
        report.pinched += solver.pinched[i];
    plush_arena_destroy(solver.arena);
    return report;
}
