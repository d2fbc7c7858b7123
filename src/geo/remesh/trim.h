// A body with no more detail than a collider needs.
#pragma once

#include "geo/trimesh.h"

// Merges points that an edge shorter than `detail` joins, and cuts off and caps whatever is thinner than that, such as
// fingers and ears. No point moves, a closed mesh stays closed, and borders and points flagged in `keep` stay.
// The result has the mesh's points, some now unused, and `faces`.
TriMesh trim(PlushArena *arena, const TriMesh *mesh, const bool *keep, float detail);
