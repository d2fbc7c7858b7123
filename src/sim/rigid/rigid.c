#include "sim/rigid/world.h"

enum { SHAPES_PER_CHUNK = 8 };

static const float SLOP = 0.05F; // Margins of overlap that are left alone.
static const float DEEPEST = 4;  // Margins of overlap that one substep works on.
static const float WAKING = 3;   // Times the speed of sleep, at which a body wakes what it touches.

typedef struct {
    PlushArena *arena;
    const Bullet *bullet;
    const Stock *stocks;
    ShapeOptions options;
    RigidShape *shapes;
} Shaping;

static void shape_chunk(void *context, PlushChunk chunk)
{
    const Shaping *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        job->shapes[i] = rigid_shape(job->arena, chunk.scratch, job->bullet, &job->stocks[i], job->options);
}

RigidModel rigid_model(PlushArena *arena, const Bullet *bullet, const Stock *stocks, size_t count, ShapeOptions options)
{
    Shaping job = {arena, bullet, stocks, options, PLUSH_NEW_RAW(arena, RigidShape, count)};
    plush_parallel(count, SHAPES_PER_CHUNK, shape_chunk, &job);
    LIST(PieceHull) hulls = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < job.shapes[i].hull_count; k++)
            LIST_PUSH(arena, &hulls, (PieceHull){&job.shapes[i].hulls[k], (int32_t)i});
    return (RigidModel){
        bullet, count, hulls.count, .shapes = job.shapes, .hulls = hulls.items, .margin = options.margin};
}

void rigid_set_bonds(PlushArena *arena, RigidModel *model, const int32_t *ends, size_t count)
{
    model->bond_ends = ends;
    model->bond_count = count;
    model->piece_ends = adjacency_invert(arena, ends, 2 * count, model->piece_count);
}

void rigid_break(const RigidModel *model, RigidState *state, size_t bond)
{
    state->broken[bond] = true;
    state->still[model->bond_ends[2 * bond]] = state->still[model->bond_ends[2 * bond + 1]] = 0;
}

static bool is_asleep(const Body *body) { return body && !body->is_anchored && !body_is_awake(body); }

static void wake_touched(World *world, float waking_speed)
{
    const ContactList *contacts = &world->state->contacts;
    for (const Contact *contact = contacts->items; contact < contacts->items + contacts->count; contact++) {
        Body *a = hull_body(world, contact->a), *b = hull_body(world, contact->b);
        if (!contact->count || is_asleep(a) == is_asleep(b))
            continue;
        Vec3 place = contact_place(world, contact, 0);
        const Body *mover = is_asleep(a) ? b : a;
        BulletBody motion = side_motion(world, is_asleep(a) ? contact->b : contact->a, place);
        if (vec3_length(motion_at(&motion, place)) > (mover ? waking_speed : 0))
            (is_asleep(a) ? a : b)->still = 0;
    }
}

typedef struct {
    LIST(BulletBody) bodies;
    LIST(BulletContact) contacts;
    LIST(Contact *) sources;
    int32_t *slots; // Each body's place among `bodies`, the first of which is all that stands still.
} Problem;

static int32_t slot_for(World *world, Problem *problem, int32_t side, Vec3 place)
{
    const Body *body = hull_body(world, side);
    if (body ? !body_is_awake(body) : (size_t)side == world->model->hull_count)
        return 0;
    if (body && problem->slots[body - world->bodies])
        return problem->slots[body - world->bodies];
    int32_t slot = (int32_t)problem->bodies.count;
    LIST_PUSH(world->scratch, &problem->bodies, side_motion(world, side, place));
    if (body)
        problem->slots[body - world->bodies] = slot;
    return slot;
}

// The ground and colliders take on the surface of what touches them.
static BulletContact posed_contact(World *world, Problem *problem, const Contact *contact)
{
    const RigidFrame *frame = world->frame;
    int32_t a = world->model->hulls[contact->a].piece;
    int32_t b = hull_body(world, contact->b) ? world->model->hulls[contact->b].piece : a;
    Vec3 first = contact_place(world, contact, 0);
    BulletContact posed = {.normal = contact->normal, sqrtf(frame->frictions[a] * frame->frictions[b]), contact->count};
    posed.a = slot_for(world, problem, contact->a, first);
    posed.b = slot_for(world, problem, contact->b, first);
    float bounce = (frame->bounces[a] + frame->bounces[b]) / 2;
    for (int i = 0; i < contact->count; i++) {
        BulletPoint *point = &posed.points[i];
        *point = (BulletPoint){contact_place(world, contact, i),
                               maxf(contact->points[i].gap, -DEEPEST * world->model->margin),
                               .impulse = contact->points[i].impulse};
        float speed = closing_speed(world, contact, point->place);
        if (fabsf(speed) > IMPACT_SPEED) // Only what rests has a steady load to start from.
            point->impulse = 0;
        // What would land within this substep bounces now, since it could only be slowed to a stop at the surface.
        if (speed > IMPACT_SPEED && point->gap < speed * world->seconds && bounce > 0)
            *point = (BulletPoint){point->place, minf(point->gap, -SLOP * world->model->margin), bounce};
    }
    return posed;
}

static void solve_contacts(World *world)
{
    const ContactList *contacts = &world->state->contacts;
    Problem problem = {.slots = PLUSH_NEW(world->scratch, int32_t, world->body_count)};
    LIST_PUSH(world->scratch, &problem.bodies, (BulletBody){0});
    for (Contact *contact = contacts->items; contact < contacts->items + contacts->count; contact++) {
        const Body *b = hull_body(world, contact->b);
        if (contact->count && (body_is_awake(hull_body(world, contact->a)) || (b && body_is_awake(b)))) {
            LIST_PUSH(world->scratch, &problem.contacts, posed_contact(world, &problem, contact));
            LIST_PUSH(world->scratch, &problem.sources, contact);
        }
    }
    if (!problem.contacts.count)
        return;
    world->model->bullet->solve(&(BulletProblem){problem.bodies.items, problem.contacts.items, problem.bodies.count,
                                                 problem.contacts.count, world->seconds, SLOP * world->model->margin,
                                                 world->frame->iterations});
    for (size_t i = 0; i < world->body_count; i++)
        if (problem.slots[i])
            world->bodies[i].motion = problem.bodies.items[problem.slots[i]];
    for (size_t i = 0; i < problem.contacts.count; i++)
        for (int k = 0; k < problem.contacts.items[i].count; k++)
            problem.sources.items[i]->points[k].impulse = problem.contacts.items[i].points[k].impulse;
}

static void regroup(World *world)
{
    bodies_publish(world);
    bodies_gather(world);
    contacts_renew(world);
}

// If the solution breaks anything, it is thrown away, and found again for the new bodies.
static void solve_and_break(World *world)
{
    BulletBody *before = PLUSH_NEW_RAW(world->scratch, BulletBody, world->body_count);
    for (size_t i = 0; i < world->body_count; i++)
        before[i] = world->bodies[i].motion;
    solve_contacts(world);
    if (!impacts_break(world, before))
        return;
    for (size_t i = 0; i < world->body_count; i++)
        world->bodies[i].motion = before[i];
    for (size_t i = 0; i < world->state->contacts.count; i++)
        for (int k = 0; k < CONTACT_MOST_POINTS; k++)
            world->state->contacts.items[i].points[k].impulse = 0;
    regroup(world);
    solve_contacts(world);
}

static void substep(World *world, float share)
{
    collider_place(world, share);
    bodies_accelerate(world);
    contacts_renew(world);
    if (impacts_break(world, NULL))
        regroup(world);
    // Until contacts are solved, even a body at rest has the speed that gravity has just given it.
    float waking_speed = WAKING * world->frame->sleep_speed;
    wake_touched(world, waking_speed + vec3_length(world->frame->gravity) * world->seconds);
    solve_and_break(world);
    wake_touched(world, waking_speed);
    bodies_move(world);
}

static void wake_from_collider(const RigidModel *model, RigidState *state)
{
    for (size_t i = 0; i < state->contacts.count; i++)
        if ((size_t)state->contacts.items[i].b > model->hull_count)
            state->still[model->hulls[state->contacts.items[i].a].piece] = 0;
}

void rigid_step(PlushArena *arena, const RigidModel *model, const RigidFrame *frame, RigidState *state)
{
    World world = {arena,
                   NULL,
                   model,
                   frame,
                   state,
                   frame->seconds / (float)frame->substeps,
                   .bodies = PLUSH_NEW_RAW(arena, Body, model->piece_count),
                   .placements = PLUSH_NEW_RAW(arena, Placement, model->piece_count),
                   .boxes = PLUSH_NEW_RAW(arena, Box, model->hull_count),
                   .collider_points = PLUSH_NEW_RAW(arena, Vec3, frame->collider.point_count),
                   .collider_velocities = PLUSH_NEW_RAW(arena, Vec3, frame->collider.point_count)};
    if (frame->collider_is_new)
        wake_from_collider(model, state);
    bodies_gather(&world);
    for (int i = 0; i < frame->substeps; i++) {
        plush_poll();
        PlushArena *before = world.scratch;
        world.scratch = plush_arena_create(arena);
        substep(&world, (float)i / (float)frame->substeps);
        plush_arena_destroy(before);
    }
}
