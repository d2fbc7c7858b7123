// Where two hulls lie flat against each other.
#pragma once

#include "base/vec.h"
#include "sim/rigid/bullet.h"

enum { FOOTPRINT_MOST_CORNERS = 2 * HULL_MOST_POINTS };

// Fills in the corners of the area that a face of `a` shares with a face of `b`, in the plane of the approach, and
// returns how many there are: none unless both hulls are flat there to within `flatness`.
size_t hulls_footprint(const Hull *a, const Placement *at_a, const Hull *b, const Placement *at_b,
                       const Approach *approach, float flatness, Vec3 corners[FOOTPRINT_MOST_CORNERS]);
