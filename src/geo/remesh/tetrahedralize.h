// Filling a surface with well-shaped tets: a body-centred cubic lattice, cut to the solid and pressed onto its surface.
#pragma once

#include "geo/tets.h"

// No tet has a lower tet_quality.
#define TETS_LEAST_QUALITY 0.3F

// The edge length that gives about this many points.
float tets_edge_for(const TriMesh *surface, size_t point_count);
// Holes are capped. What is thinner than an edge gets a single layer or string of tets, and a gap that is narrower
// than one may be bridged. Fails if the surface has no area, or the lattice would be absurdly large.
bool tetrahedralize(PlushArena *arena, const TriMesh *surface, float edge, TetMesh *mesh, PlushError *error);
