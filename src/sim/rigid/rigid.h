// Rigid pieces that are glued together, collide and break apart. Pieces that bonds join move as one body.
#pragma once

#include "geo/adjacency.h"
#include "sim/rigid/shape.h"

typedef struct {
    const Hull *hull;
    int32_t piece;
} PieceHull;

// What does not change.
typedef struct {
    const Bullet *bullet;
    size_t piece_count, hull_count, bond_count;
    const RigidShape *shapes;
    const PieceHull *hulls;
    const int32_t *bond_ends; // Two pieces for each bond.
    Adjacency piece_ends;     // For each piece, its places in `bond_ends`.
    float margin;
} RigidModel;

typedef struct {
    Vec3 on_a, on_b; // Each in the axes of its own piece, or triangle.
    float gap, impulse;
} ContactPoint;

// Between hull `a` and `b`, which is a later hull, `hull_count` for the ground, or more for a collider's triangle.
typedef struct {
    int32_t a, b;
    Vec3 normal; // From b to a.
    int count;
    ContactPoint points[CONTACT_MOST_POINTS];
} Contact;

typedef LIST(Contact) ContactList;

// All that changes. Nothing else passes from one frame to the next.
typedef struct {
    // For each piece.
    Vec3 *centres, *velocities, *spins;
    Quat *turns;     // From rest.
    float *still;    // Seconds for which it has hardly moved.
    int32_t *bodies; // Pieces with one number move as one.
    // For each bond.
    uint8_t *broken;
    ContactList contacts;
} RigidState;

typedef struct {
    float seconds;
    int substeps, iterations;

    // For each piece.
    const float *masses, *frictions, *bounces;
    const uint8_t *anchored;
    const Vec3 *forces;     // Newtons, throughout the frame.
    const float *strengths; // For each bond, in newtons.

    Vec3 gravity, wind;
    float drag;                // 1/s
    float max_speed, max_spin; // m/s, radians/s
    float sleep_speed;
    float impact_spread; // The distance at which an impact has half its force.

    bool has_ground;
    float ground;     // Its height.
    TriMesh collider; // At the frame's start.
    const Vec3 *collider_after;
    bool collider_is_new; // It is not the last frame's, so what slept on that wakes.
} RigidFrame;

RigidModel rigid_model(PlushArena *arena, const Bullet *bullet, const Stock *stocks, size_t count,
                       ShapeOptions options);
void rigid_set_bonds(PlushArena *arena, RigidModel *model, const int32_t *ends, size_t count);
// Fills in `bodies` from the bonds that hold, and returns how many there are.
size_t rigid_number_bodies(const RigidModel *model, RigidState *state);
// Wakes the pieces that it held.
void rigid_break(const RigidModel *model, RigidState *state, size_t bond);
// Advances the state by one frame. Its new contacts live in the arena.
void rigid_step(PlushArena *arena, const RigidModel *model, const RigidFrame *frame, RigidState *state);
