// An impact is judged before it is solved, so that what breaks through goes on through. Its force is the impulse that
// would stop it, over a short time, and falls off with the square of the distance within the body that is hit.
#include "sim/rigid/world.h"

static const float IMPACT_SECONDS = 0.01F;

typedef struct {
    World *world;
    float weakest;   // Of the bonds that hold.
    int32_t *visits; // The last impact to reach each piece.
    int32_t impact;
    IndexList queue;
    bool has_broken;
} Shock;

// How readily the body gives way at a place: the inverse of the mass that is felt there.
static float give(const Body *body, Vec3 place, Vec3 normal)
{
    if (!body || body->is_anchored)
        return 0;
    const Vec3 *inertia = body->motion.inverse_inertia;
    Vec3 lever = vec3_cross(vec3_sub(place, body->motion.centre), normal);
    return body->motion.inverse_mass + vec3_dot(lever, vec3_blend(inertia[0], inertia[1], inertia[2], lever));
}

static void spread(Shock *shock, int32_t struck, Vec3 place, float force)
{
    World *world = shock->world;
    const RigidModel *model = world->model;
    float spread2 = world->frame->impact_spread * world->frame->impact_spread;
    shock->visits[struck] = ++shock->impact;
    shock->queue.count = 0;
    LIST_PUSH(world->scratch, &shock->queue, struck);
    for (size_t next = 0; next < shock->queue.count; next++) {
        int32_t piece = shock->queue.items[next];
        float distance2 = next ? vec3_length2(vec3_sub(world->state->centres[piece], place)) : 0;
        float load = force * spread2 / (spread2 + distance2);
        for (int32_t k = model->piece_ends.starts[piece];
             load > shock->weakest && k < model->piece_ends.starts[piece + 1]; k++) {
            int32_t end = model->piece_ends.items[k], other = model->bond_ends[end ^ 1];
            if (world->state->broken[end / 2])
                continue;
            if (load > world->frame->strengths[end / 2]) {
                rigid_break(model, world->state, (size_t)end / 2);
                shock->has_broken = true;
            }
            if (shock->visits[other] != shock->impact)
                LIST_PUSH(world->scratch, &shock->queue, other);
            shock->visits[other] = shock->impact;
        }
    }
}

static void judge_approach(Shock *shock, const Contact *contact)
{
    const World *world = shock->world;
    const Body *a = hull_body(world, contact->a), *b = hull_body(world, contact->b);
    float force = 0;
    Vec3 where = {0};
    for (int i = 0; i < contact->count; i++) {
        Vec3 place = contact_place(world, contact, i);
        float speed = closing_speed(world, contact, place);
        if (speed < IMPACT_SPEED || contact->points[i].gap > speed * world->seconds)
            continue;
        // Nothing gives when a collider meets what is anchored, so its whole mass is felt.
        float both = give(a, place, contact->normal) + give(b, place, contact->normal);
        float own = speed / (both > 0 ? both : 1 / a->mass) / IMPACT_SECONDS;
        where = own > force ? place : where;
        force = maxf(force, own);
    }
    if (force > shock->weakest)
        spread(shock, world->model->hulls[contact->a].piece, where, force);
    if (force > shock->weakest && b)
        spread(shock, world->model->hulls[contact->b].piece, where, force);
}

// A slab that lands on chips meets nothing heavy, and is stopped all the same.
static void judge_stop(Shock *shock, const Contact *contact, int32_t side, const BulletBody *before)
{
    const World *world = shock->world;
    const Body *body = hull_body(world, side);
    if (!body || !body_is_awake(body) || adjacency_count(&world->body_pieces, (size_t)(body - world->bodies)) == 1)
        return;
    for (int i = 0; i < contact->count; i++) {
        Vec3 place = contact_place(world, contact, i);
        Vec3 change = vec3_sub(motion_at(&body->motion, place), motion_at(&before[body - world->bodies], place));
        float speed = vec3_dot(change, contact->normal) * (side == contact->a ? 1 : -1);
        if (contact->points[i].impulse > 0 && speed > IMPACT_SPEED)
            spread(shock, world->model->hulls[side].piece, place,
                   speed / give(body, place, contact->normal) / IMPACT_SECONDS);
    }
}

bool impacts_break(World *world, const BulletBody *before)
{
    Shock shock = {world, INFINITY, PLUSH_NEW(world->scratch, int32_t, world->model->piece_count)};
    for (size_t i = 0; i < world->model->bond_count; i++)
        shock.weakest = minf(shock.weakest, world->state->broken[i] ? INFINITY : world->frame->strengths[i]);
    if (shock.weakest == INFINITY || world->frame->impact_spread == 0)
        return false;
    for (size_t i = 0; i < world->state->contacts.count; i++) {
        const Contact *contact = &world->state->contacts.items[i];
        if (before) {
            judge_stop(&shock, contact, contact->a, before);
            judge_stop(&shock, contact, contact->b, before);
        } else {
            judge_approach(&shock, contact);
        }
    }
    return shock.has_broken;
}
