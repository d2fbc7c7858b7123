// Shading normals of polygons.
#pragma once

#include "geo/trimesh.h"

// Unit normals of a mesh part on its points, corners or faces, with faces weighted by their angles. A corner's normal
// leaves out the faces that meet its own at more than `cusp` radians.
Vec3 *mesh_normals(PlushArena *arena, const PlushPart *part, PlushDomain domain, float cusp);
// Gives a part new points. On a mesh, each attribute of normals turns with the surface, so hard edges stay hard.
void part_move(PlushArena *arena, PlushPart *part, const Vec3 *points);
