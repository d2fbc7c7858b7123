// What plush takes from Bullet: convex hulls, the distance between two of them, and the contact solver. No call keeps
// any state, so a simulation resumes exactly from its own arrays, and any thread may make any call.
//
// bullet.cpp is built as a shared object, embedded in the program and loaded when it is first needed: Bullet and the
// C++ library would otherwise slow every start.
#pragma once

#include "plush/base.h"

enum { HULL_MOST_POINTS = 64, CONTACT_MOST_POINTS = 4 };

// Everything within `margin` of the convex hull of the points, whose w is 0.
typedef struct {
    const PlushVec4 *points;
    int count;
    float margin;
} Hull;

// Where a rigid thing is: the images of its axes, and of its origin.
typedef struct {
    PlushVec3 x, y, z, place;
} Placement;

typedef struct {
    PlushVec3 on_b;
    PlushVec3 normal; // From b to a.
    float gap;        // Negative if they overlap.
} Approach;

typedef struct {
    float inverse_mass;           // 0 if contacts do not move it.
    PlushVec3 inverse_inertia[3]; // In the world's axes.
    PlushVec3 centre, velocity, spin;
    PlushVec3 shift, turn; // Set by the solver: a nudge out of overlaps that adds no speed. `turn` is in radians.
} BulletBody;

typedef struct {
    PlushVec3 place;
    float gap, bounce;
    float impulse; // The last step's on the way in, and this one's on the way out.
} BulletPoint;

typedef struct {
    int32_t a, b; // Bodies.
    PlushVec3 normal;
    float friction;
    int count;
    BulletPoint points[CONTACT_MOST_POINTS];
} BulletContact;

typedef struct {
    BulletBody *bodies;
    BulletContact *contacts;
    size_t body_count, contact_count;
    float seconds;
    float slop; // The overlap that is left alone.
    int iterations;
} BulletProblem;

typedef struct {
    float (*hull_volume)(const PlushVec3 *points, size_t count);
    // A hull that fills nearly all of the points' own, with no more than this margin. It is kept in `core`.
    Hull (*hull_of)(const PlushVec3 *points, size_t count, float margin, PlushVec4 core[HULL_MOST_POINTS]);
    // Where they come nearest, or overlap most. False if that cannot be found.
    bool (*approach)(const Hull *a, const Placement *at_a, const Hull *b, const Placement *at_b, Approach *found);
    void (*solve)(const BulletProblem *problem);
} Bullet;

// NULL, with the error set, if Bullet is not installed.
const Bullet *bullet_load(PlushError *error);
