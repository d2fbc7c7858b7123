// From a polyhedron that has been cut to meshes.
#pragma once

#include "geo/cut/polyhedron.h"

// A shell is a connected polyhedron whose facets are convex polygons, with their sides in order.
typedef LIST(Polyhedron) ShellList;

// Appends the islands of `solid`, each with the hollows inside it. Edges shorter than `grain` shrink to points, and
// islands that are thinner are left out.
void polyhedron_shells(PlushArena *arena, const Polyhedron *solid, double grain, ShellList *shells);
// Negative if it is inside out. `area` may be NULL.
double shell_volume(const Polyhedron *shell, double *area);
