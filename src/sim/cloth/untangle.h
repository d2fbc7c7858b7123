// Undoing crossings from their shape alone. Each curve along which the cloth cuts itself is pulled in the direction
// that shortens it most (Volino and Magnenat-Thalmann, intersection contour minimisation), unless layers say otherwise.
#pragma once

#include "sim/cloth/solver.h"

typedef struct {
    ContactList pulls;
    Quad *directions; // For each point, the way that it is pulled; the fourth number is 0 if it is not.
} Untangling;

// Each crossing is an edge and a triangle. The result lasts for the substep.
Untangling untangle(const Solver *solver, const PairList *crossings);
// Removes the contacts that would hold a tangle in place.
void untangle_release(const Untangling *untangling, ContactList *contacts);
// Turns a contact's normal round if it holds an outer layer beneath an inner one.
void untangle_layers(const Solver *solver, Contact *contact);
