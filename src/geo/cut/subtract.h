// Taking closed meshes away from another.
#pragma once

#include "geo/cut/stock.h"

// What is left of the stock outside the cutters, as closed blocks that fit together. `cutters` is a closed mesh about
// the stock's origin, which may overlap itself, and `winding` is its own.
PartList subtract_blocks(PlushArena *arena, const Stock *stock, const TriMesh *cutters, const Winding *winding);
