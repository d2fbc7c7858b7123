// Nearest places and crossings of points, segments and triangles. All cope with zero lengths and areas.
#pragma once

#include "base/vec.h"

// How far along a-b, from 0 to 1, the place nearest to `point` lies.
static inline float closest_on_segment(Vec3 point, Vec3 a, Vec3 b)
{
    Vec3 along = vec3_sub(b, a);
    float length2 = vec3_length2(along);
    return length2 > 0 ? clampf(vec3_dot(vec3_sub(point, a), along) / length2, 0, 1) : 0;
}

// The barycentric weights, for vec3_blend, of the place nearest to `point`. On an edge or a corner the other weights
// are exactly zero.
Vec3 closest_on_triangle(Vec3 point, Vec3 a, Vec3 b, Vec3 c);

// How far along a-b (x) and along c-d (y) the two come nearest.
Vec2 closest_between_segments(Vec3 a, Vec3 b, Vec3 c, Vec3 d);

// Whether from-to passes through the triangle, from either side; if so, how far along it and where. One that lies in
// the triangle's plane does not. `along` and `weights` may be NULL.
bool segment_crosses_triangle(Vec3 from, Vec3 to, Vec3 a, Vec3 b, Vec3 c, float *along, Vec3 *weights);
