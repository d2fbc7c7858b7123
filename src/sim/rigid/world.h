// The working state of one frame, shared by the stages of a step.
#pragma once

#include "sim/rigid/rigid.h"

#define SLEEP_SECONDS 0.3F
#define IMPACT_SPEED 0.5F // m/s. Slower contacts neither bounce nor break anything.

typedef struct {
    BulletBody motion;
    Quat turn;
    Vec3 rest_centre;
    Vec3 force, torque;
    Mat3 inverse_inertia; // At rest.
    float mass, radius, still;
    bool is_anchored;
} Body;

typedef struct {
    PlushArena *arena;   // Lasts for the frame.
    PlushArena *scratch; // Lasts for this substep and the next.
    const RigidModel *model;
    const RigidFrame *frame;
    RigidState *state;
    float seconds; // Of a substep.

    Body *bodies;
    size_t body_count;
    Adjacency body_pieces;
    Placement *placements; // Of each piece.

    Box *boxes; // Of each hull, over the substep.
    Bvh *tree;
    Vec3 *collider_points, *collider_velocities;
    Bvh *collider_tree;
} World;

static inline Vec3 hull_point(const Hull *hull, int index)
{
    return (Vec3){hull->points[index].x, hull->points[index].y, hull->points[index].z};
}

static inline Mat3 placement_axes(const Placement *at) { return (Mat3){at->x, at->y, at->z}; }

static inline Vec3 placement_apply(const Placement *at, Vec3 own)
{
    return vec3_add(mat3_apply(placement_axes(at), own), at->place);
}

static inline Vec3 placement_unapply(const Placement *at, Vec3 place)
{
    return mat3_unapply(placement_axes(at), vec3_sub(place, at->place));
}

// bodies.c

static inline bool body_is_awake(const Body *body) { return !body->is_anchored && body->still < SLEEP_SECONDS; }

static inline Vec3 motion_at(const BulletBody *motion, Vec3 place)
{
    return vec3_add(motion->velocity, vec3_cross(motion->spin, vec3_sub(place, motion->centre)));
}

// That of its fastest point, or more.
static inline float body_speed(const Body *body)
{
    return vec3_length(body->motion.velocity) + vec3_length(body->motion.spin) * body->radius;
}

// NULL for the ground and for triangles.
static inline Body *hull_body(const World *world, int32_t hull)
{
    const RigidModel *model = world->model;
    return (size_t)hull < model->hull_count ? &world->bodies[world->state->bodies[model->hulls[hull].piece]] : NULL;
}

// Makes a body of each set of pieces that bonds still join.
void bodies_gather(World *world);
void bodies_accelerate(World *world);
// Moves the bodies, and their pieces, through the substep.
void bodies_move(World *world);
// Gives the pieces their bodies' places and velocities.
void bodies_publish(World *world);

// contacts.c

// `share` of the way through the frame.
void collider_place(World *world, float share);
// Replaces the state's contacts by all that could close in this substep.
void contacts_renew(World *world);
// How either side of a contact moves, be it a hull, the ground or a triangle.
BulletBody side_motion(const World *world, int32_t side, Vec3 place);
Vec3 contact_place(const World *world, const Contact *contact, int point);
float closing_speed(const World *world, const Contact *contact, Vec3 place);

// impacts.c

// Breaks the bonds that the coming impacts would overload or, given each body's motion `before` the contacts were
// solved, those that solving them has. Returns whether there were any.
bool impacts_break(World *world, const BulletBody *before);
