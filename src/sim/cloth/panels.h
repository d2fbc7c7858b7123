// Telling a garment's flat panels from a texture's coordinates.
#pragma once

#include "geo/trimesh.h"

// `st` holds three corners for each triangle. Returns the metres in one of its units if it is the mesh laid flat, and 0
// if it is stretched too unevenly for that, or just fills the unit square. Panels that are roughly in metres are taken
// to be exactly so: the cloth may start stretched or gathered.
float panels_unit(PlushArena *arena, const TriMesh *mesh, const Vec2 *st);
