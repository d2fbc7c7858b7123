// One frame of a cloth solve, as its stages share it. Points go by the model's numbers, and lie in a frame of
// reference that sits on the cloth and drifts with it, where floats are finest and speeds are lowest.
#pragma once

#include "sim/cloth/model.h"
#include "sim/cloth/quad.h"

// How far one step moves a triangle's points for each unit of strain.
typedef struct {
    float weft[BLOCK], warp[BLOCK], shear[BLOCK];
    float lock[BLOCK];      // What shear adds once the threads have closed up.
    float coupling[BLOCK];  // How much pulling on a thread shears the triangle.
    float recent[3][BLOCK]; // Running means of the three strains.
} FaceGains;

// The impulse on each of a triangle's folds for each unit of each, as a symmetric matrix.
typedef struct {
    float at[6][BLOCK];
} BendGains;

typedef struct {
    Vec3Block start, travel; // Of the targets, over the frame.
    float pull[BLOCK];       // The share of its distance from the target that a point loses in a step.
    float drag[BLOCK];       // The same for its speed against the target.
    float hold[BLOCK];       // The share of the pull that acts in this substep: less in a pinch.
} PinBlock;

// A collider as one point sees it for one substep: dot(normal, point) stays above level + rise * progress.
typedef struct {
    Vec3Block normal; // Zero if there is no contact.
    Vec3Block slide;  // How far the surface moves in a step.
    float level[BLOCK], rise[BLOCK], friction[BLOCK];
    float strength[BLOCK]; // The furthest that it pushes the point in a step.
} PlaneBlock;

enum { PLANES = 2 }; // The nearest surface, and another that faces it.

// Cloth against cloth for one substep: the weighted sum of four points, which runs from a place on one sheet to a place
// on the other, stays above level + rise * progress along the normal.
typedef struct {
    int32_t at[4];
    Quad weights; // Positive on the side that the normal points to.
    Quad shares;  // How far each point moves to open the gap by one.
    Quad normal;
    Quad last; // The sum when it was last relaxed, from which friction measures sliding.
    float level, rise, friction;
    int32_t zone;
} Contact;

typedef LIST(Contact) ContactList;

typedef struct {
    const ClothModel *model;
    const ClothFrame *frame;
    PlushArena *arena;   // Lasts for the frame.
    PlushArena *scratch; // Lasts for the substep.
    Vec3 centre, drift;  // Where the frame of reference starts, and its velocity.
    Vec3 gravity;
    size_t count, block_count;

    ClothMaterial *materials;
    float thickest; // Metres.
    bool layered;
    Quad *points;         // With the inverse mass: 0 at a hard pin.
    Quad *velocities;     // With how far a collider is about to knock the point off that course.
    Vec3Block *predicted; // Where the points would be if this step had no constraints.
    float *depths;
    Vec3 *normals; // Only with air or layers.

    int substeps, steps; // In the frame, and in a substep.
    float substep_seconds, step_seconds;
    float longest_step; // Seconds. It caps stiffness, which so stays the same when the substeps adapt.
    int bend_stride;    // Soft bending is relaxed only once in this many steps.

    int substep;
    bool bending;     // In this step.
    float effort;     // The share of the triangles' gains that this step uses.
    float forgetting; // The share of a recent strain that this step replaces.

    FaceGains *face_gains;
    BendGains *bend_gains;
    PinBlock **pins; // For each block of points; NULL if none is pinned.

    PlaneBlock (*planes)[PLANES];
    uint8_t *plane_counts;   // For each block: how many of its planes are in use.
    uint8_t *pinched;        // For each point.
    uint8_t *tangled;        // For each point: whether it has been at a crossing in this frame.
    Contact *contacts;       // Sorted by zone.
    int32_t *contact_starts; // NULL without self contact.
} Solver;

static inline float solver_mass(const Solver *solver, size_t point)
{
    return solver->materials[point].density * solver->model->areas[point];
}

// How fast an overlap may open, in m/s. It scales as falling does, so cloth of any size behaves alike.
static inline float solver_parting_speed(const Solver *solver) { return 0.5F * sqrtf(solver->model->size); }

// Whether the point lies against a collider; if so, which way is out.
static inline bool solver_outward(const Solver *solver, size_t point, Vec3 *outward)
{
    if (!solver->plane_counts[point / BLOCK])
        return false;
    *outward = block_get(&solver->planes[point / BLOCK][0].normal, point % BLOCK);
    return vec3_length2(*outward) > 0;
}
