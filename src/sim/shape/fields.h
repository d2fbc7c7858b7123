// Fields through a solid, on the points of its tets.
#pragma once

#include "geo/tets.h"

// Fills in the values that are not `held` as smoothly as can be: a harmonic function, so one that is linear is exact.
// A connected piece with no held point keeps its values if they are all alike.
void field_interpolate(PlushArena *arena, const TetMesh *mesh, const uint8_t *held, float *values);
// Rises smoothly from 0 at the deepest point to 1 on the surface.
float *field_layers(PlushArena *arena, const TetMesh *mesh);
// Metres through the solid to the nearest source, at most a few percent too long; INFINITY where there is no way.
float *field_distances(PlushArena *arena, const Vec3 *points, const Adjacency *neighbours, const uint8_t *sources);

// A right-handed frame: x follows `flow` and z follows `rise`, the direction through the layers. One of them gives
// way to make them square: the flow, if it is to lie `in_layer` and does not run nearly straight through it.
Mat3 field_frame(Vec3 flow, Vec3 rise, bool in_layer);
