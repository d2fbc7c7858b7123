// Meshes whose measures are known in closed form, in test_arena().
#pragma once

#include "geo/trimesh.h"

// A closed sphere of `rings` bands, each of twice as many segments, in order from the top.
TriMesh test_sphere(Vec3 centre, float radius, int rings);
// The same triangles in a mesh of their own, one after the other.
TriMesh test_join(TriMesh a, TriMesh b);
// Somewhere in the cube from -1 to 1.
Vec3 test_place(uint64_t seed, size_t index);

// In the world.
Vec3 test_point(const PlushPart *part, size_t index);
// The greatest distance in the world between a point of one and the same point of the other.
float test_gap(const PlushValue *a, const PlushValue *b);
