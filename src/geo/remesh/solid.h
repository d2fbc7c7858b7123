// Mending a mesh so that it has an inside.
#pragma once

#include "geo/trimesh.h"

// A mesh round which every point has a whole winding number: border points that coincide are joined, faces that run
// against their neighbours are turned, and each hole gets a fan. One that is already so is returned as it is.
TriMesh solid_close(PlushArena *arena, const TriMesh *mesh);
