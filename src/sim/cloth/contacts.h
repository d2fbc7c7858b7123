// Cloth against cloth: points against triangles and edges against edges, found afresh on each substep. Patches are
// paired by their boxes, neighbours are passed over unless they fold far enough to meet, and what is left is tested a
// register at a time.
#pragma once

#include "sim/cloth/solver.h"

// The boxes of a kind of item over the substep, in the order of its PatchItems.
typedef struct {
    float *low[3], *high[3];
} ItemBoxes;

// Holds all of a patch's normals.
typedef struct {
    Vec3 axis;
    float angle; // Radians from the axis.
} Cone;

typedef struct {
    Solver *solver;
    float margin; // What comes this near in a substep is a contact.
    ItemBoxes items[ITEM_KINDS];
    Box *boxes; // Of the patches.
    Cone *cones;
    Bvh *tree;
    size_t crossing_count; // As last found.
    bool crowded;          // Whether any search was given up.
} Contacts;

Contacts contacts_prepare(Solver *solver);
// Sets the solver's contacts for its substep.
void contacts_find(Contacts *contacts);

// Completes a contact whose points, weights and normal are set, so that it holds the present gap. False if none of its
// points can move.
bool contact_begin(const Solver *solver, Contact *contact);

// The inner loops.

typedef struct {
    ContactList contacts; // With points, weights and normals alone.
    PairList crossings;   // An edge, and a triangle that it runs through.
} Findings;

SIMD_DECLARE(void, cloth_bound_patch, (const Contacts *contacts, size_t patch));
// A patch may be paired with itself.
SIMD_DECLARE(void, cloth_search_patches,
             (PlushArena * arena, const Contacts *contacts, const IndexPair *pairs, size_t count, Findings *findings));
