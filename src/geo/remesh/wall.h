// Finding one sheet in cloth that was modelled with thickness.
#pragma once

#include "geo/trimesh.h"

// Flags the triangles of the outer wall: not the inner wall, the rims, or small pieces such as buttons. Of a mesh with
// no thickness, only the small pieces are left out.
const uint8_t *wall_outer(PlushArena *arena, const TriMesh *mesh);
