// A box as a mesh.
#pragma once

#include "base/vec.h"
#include "plush/value.h"

// Six quads on eight points.
PlushPart box_mesh(PlushArena *arena, Box box, const char *name);
