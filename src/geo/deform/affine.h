// Moving a part by an affine transform.
#pragma once

#include "base/simd.h"
#include "base/vec.h"
#include "plush/value.h"

// to[i] = axes * from[i] + offset. The arrays must not overlap.
SIMD_DECLARE(void, affine_kernel, (const Mat3 *axes, Vec3 offset, const Vec3 *from, Vec3 *to, size_t count));

// `transform` acts on world positions. Positions, vectors and normals among the attributes follow. A mirrored mesh has
// its faces turned, so that they still look outwards.
PlushPart part_transformed(PlushArena *arena, const PlushPart *part, const Transform *transform);
// Keeps each face's first corner and reverses the others, which turns a tet inside out too.
void part_turn_faces(PlushArena *arena, PlushPart *part);
