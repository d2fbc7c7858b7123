// Carrying parts between a file's space and ours.
#pragma once

#include "base/vec.h"
#include "plush/value.h"

// Transforms a part that has no origin yet, about the origin that then suits it. What does not change stays shared.
void space_place(PlushArena *arena, PlushPart *part, const Transform *t);
// The way back: transforms a part into a space with no origin.
void space_unplace(PlushArena *arena, PlushPart *part, const Transform *t);
// Gives a part these points, about the origin that suits them.
void space_place_doubles(PlushArena *arena, PlushPart *part, const Vec3d *points, size_t count);
void space_move(const Vec3 *from, Vec3 *to, size_t count, const Transform *t);
// Transforms vectors, normals, positions and `width`, sharing those that do not change.
void space_move_attributes(PlushArena *arena, PlushPart *part, const Transform *t);
Box space_bounds(PlushArena *arena, const Vec3 *points, size_t count);
// -INFINITY if there are none.
float space_greatest(PlushArena *arena, const float *numbers, size_t count);
