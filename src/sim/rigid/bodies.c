// Glued pieces as single bodies: gathering them, pushing them and moving them.
#include "sim/rigid/world.h"

// Of a symmetric matrix, times `scale`.
static Mat3 inverse_of(Mat3 m, float scale)
{
    float unit = 1 / (m.x.x + m.y.y + m.z.z); // Keeps the determinant within a float's range.
    m = mat3_add_scaled((Mat3){0}, m, unit);
    Mat3 adjugate = {vec3_cross(m.y, m.z), vec3_cross(m.z, m.x), vec3_cross(m.x, m.y)};
    return mat3_add_scaled((Mat3){0}, adjugate, scale * unit / vec3_dot(m.x, adjugate.x));
}

static void turn_inertia(Body *body)
{
    Mat3 axes = quat_matrix(body->turn), turned = mat3_mul(axes, body->inverse_inertia);
    for (int k = 0; k < 3; k++)
        body->motion.inverse_inertia[k] =
            mat3_apply(turned, (Vec3){vec3_axis(axes.x, k), vec3_axis(axes.y, k), vec3_axis(axes.z, k)});
}

// Means by mass, each taken about the first piece so that a body of one is exactly its piece.
static Body body_of(const World *world, const int32_t *pieces, int32_t count)
{
    const RigidState *state = world->state;
    const RigidFrame *frame = world->frame;
    const RigidShape *shapes = world->model->shapes;
    Body body = {.turn = state->turns[*pieces], .still = INFINITY};
    for (int32_t k = 0; k < count; k++)
        body.mass += frame->masses[pieces[k]];
    Vec3 offset = {0};
    for (const int32_t *piece = pieces; piece < pieces + count; piece++) {
        float share = frame->masses[*piece] / body.mass;
        offset = vec3_add_scaled(offset, vec3_sub(shapes[*piece].centre, shapes[*pieces].centre), share);
        body.motion.velocity = vec3_add_scaled(body.motion.velocity, state->velocities[*piece], share);
        body.motion.spin = vec3_add_scaled(body.motion.spin, state->spins[*piece], share);
        body.still = minf(body.still, vec3_length2(frame->forces[*piece]) > 0 ? 0 : state->still[*piece]);
        body.is_anchored |= frame->anchored[*piece];
    }
    body.rest_centre = vec3_add(shapes[*pieces].centre, offset);
    body.motion.centre = vec3_add(state->centres[*pieces], quat_apply(body.turn, offset));
    if (body.is_anchored)
        body.motion.velocity = body.motion.spin = (Vec3){0};
    return body;
}

static void spread_mass(const World *world, const int32_t *pieces, int32_t count, Body *body)
{
    // A needle would otherwise spin without limit about its length.
    Mat3 gyration = mat3_add_scaled((Mat3){0}, MAT3_IDENTITY, world->model->margin * world->model->margin);
    for (const int32_t *piece = pieces; piece < pieces + count; piece++) {
        const RigidShape *shape = &world->model->shapes[*piece];
        Vec3 offset = vec3_sub(shape->centre, body->rest_centre), force = world->frame->forces[*piece];
        float share = world->frame->masses[*piece] / body->mass;
        gyration = gyration_add_point(mat3_add_scaled(gyration, shape->gyration, share), offset, share);
        body->radius = maxf(body->radius, vec3_length(offset) + shape->radius);
        body->force = vec3_add(body->force, force);
        body->torque = vec3_add(body->torque, vec3_cross(quat_apply(body->turn, offset), force));
    }
    body->inverse_inertia = inverse_of(gyration, 1 / body->mass);
    body->motion.inverse_mass = 1 / body->mass;
    turn_inertia(body);
}

static Placement placement_of(Mat3 axes, Vec3 place) { return (Placement){axes.x, axes.y, axes.z, place}; }

size_t rigid_number_bodies(const RigidModel *model, RigidState *state)
{
    for (size_t i = 0; i < model->piece_count; i++)
        state->bodies[i] = (int32_t)i;
    for (size_t i = 0; i < model->bond_count; i++)
        if (!state->broken[i])
            sets_join(state->bodies, model->bond_ends[2 * i], model->bond_ends[2 * i + 1]);
    return sets_number(state->bodies, model->piece_count);
}

void bodies_gather(World *world)
{
    const RigidModel *model = world->model;
    RigidState *state = world->state;
    for (size_t i = 0; i < model->piece_count; i++)
        world->placements[i] = placement_of(quat_matrix(state->turns[i]), state->centres[i]);
    world->body_count = rigid_number_bodies(model, state);
    world->body_pieces = adjacency_invert(world->arena, state->bodies, model->piece_count, world->body_count);
    for (size_t i = 0; i < world->body_count; i++) {
        const int32_t *pieces = world->body_pieces.items + world->body_pieces.starts[i];
        world->bodies[i] = body_of(world, pieces, adjacency_count(&world->body_pieces, i));
        spread_mass(world, pieces, adjacency_count(&world->body_pieces, i), &world->bodies[i]);
    }
}

static Vec3 limited(Vec3 a, float most) { return vec3_length2(a) > most * most ? vec3_scale(vec3_unit(a), most) : a; }

static void limit_speeds(const RigidFrame *frame, BulletBody *motion)
{
    motion->velocity = limited(motion->velocity, frame->max_speed);
    motion->spin = limited(motion->spin, frame->max_spin);
}

void bodies_accelerate(World *world)
{
    const RigidFrame *frame = world->frame;
    float dt = world->seconds, kept = expf(-frame->drag * dt);
    for (Body *body = world->bodies; body < world->bodies + world->body_count; body++) {
        if (!body_is_awake(body))
            continue;
        BulletBody *motion = &body->motion;
        const Vec3 *inertia = motion->inverse_inertia;
        Vec3 pull = vec3_add_scaled(frame->gravity, body->force, motion->inverse_mass);
        motion->velocity = vec3_add_scaled(vec3_lerp(frame->wind, motion->velocity, kept), pull, dt);
        motion->spin = vec3_add_scaled(vec3_scale(motion->spin, kept),
                                       vec3_blend(inertia[0], inertia[1], inertia[2], body->torque), dt);
        limit_speeds(frame, motion);
    }
}

static void publish(World *world, size_t index)
{
    const Body *body = &world->bodies[index];
    RigidState *state = world->state;
    Mat3 axes = quat_matrix(body->turn);
    for (int32_t k = world->body_pieces.starts[index]; k < world->body_pieces.starts[index + 1]; k++) {
        int32_t piece = world->body_pieces.items[k];
        Vec3 offset = mat3_apply(axes, vec3_sub(world->model->shapes[piece].centre, body->rest_centre));
        state->centres[piece] = vec3_add(body->motion.centre, offset);
        state->turns[piece] = body->turn;
        state->velocities[piece] = motion_at(&body->motion, state->centres[piece]);
        state->spins[piece] = body->motion.spin;
        state->still[piece] = body->still;
        world->placements[piece] = placement_of(axes, state->centres[piece]);
    }
}

void bodies_publish(World *world)
{
    for (size_t i = 0; i < world->body_count; i++)
        if (body_is_awake(&world->bodies[i]))
            publish(world, i);
}

void bodies_move(World *world)
{
    for (size_t i = 0; i < world->body_count; i++) {
        Body *body = &world->bodies[i];
        BulletBody *motion = &body->motion;
        if (!body_is_awake(body))
            continue;
        limit_speeds(world->frame, motion);
        Vec3 turn = vec3_add_scaled(motion->turn, motion->spin, world->seconds);
        motion->centre = vec3_add_scaled(vec3_add(motion->centre, motion->shift), motion->velocity, world->seconds);
        body->turn = quat_unit(quat_mul(quat_from_axis(vec3_unit(turn), vec3_length(turn)), body->turn));
        motion->shift = motion->turn = (Vec3){0};
        turn_inertia(body);
        body->still = body_speed(body) < world->frame->sleep_speed ? body->still + world->seconds : 0;
        if (!body_is_awake(body))
            motion->velocity = motion->spin = (Vec3){0};
        publish(world, i);
    }
}
