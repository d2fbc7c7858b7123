// What the nodes that cut meshes share.
#pragma once

#include "geo/cut/stock.h"
#include "plush/node.h"

#define CAP_PARAM PLUSH_BOOL(cap, .value = true, .doc = "Caps an open mesh, with a warning. Otherwise it is refused.")

// The parts that have faces.
PlushValue cutting_meshes(PlushArena *arena, const PlushValue *value);
// One for each part. NULL, with the error set, if one encloses nothing, or is open and may not be capped.
const Stock *cutting_stocks(PlushCook *cook, const PlushValue *value, bool cap);
// Adds the pieces to `out`, as NAME/STEM_0 and so on.
void cutting_output(PlushCook *cook, const PartList *pieces, const char *stem);
