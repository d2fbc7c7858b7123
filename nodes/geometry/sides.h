// Cutting geometry in two along a region, for `split` and `delete`.
#pragma once

#include "nodes/geometry/edit.h"

enum { CUT_FACES, CUT_POINTS };

#define CUT_NAMES PLUSH_NAMES("face", "point")

// Adds what is in the region to `inside` and the rest to `outside`; either may be NULL. Parts left empty are dropped.
// With no group the region is whole parts, and `invert` turns that choice round.
bool cut_sides(PlushCook *cook, const Region *region, int over, PlushValue *inside, PlushValue *outside);
