// From a volume to a mesh.
#pragma once

#include "value/volume.h"

// The surface on which a scalar volume equals `level`, facing the background: closed, manifold and nearly all
// quads.
PlushPart contour_volume(PlushArena *arena, const Volume *volume, float level, const char *name);
