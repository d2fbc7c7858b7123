// Distances from points to triangles, a pair in each lane. For *_simd.c files.
#pragma once

#include "base/lanes.h"

// What does not depend on the point.
typedef struct {
    Vec3s a, ab, ac, bc, normal;
    Floats normal2, per_normal2, per_ab2, per_ac2, per_bc2;
} TriangleLanes;

// Stays finite at zero.
LANES_INLINE Floats floats_inverse(Floats a) { return 1 / floats_max(a, floats_all(1e-36F)); }

LANES_INLINE TriangleLanes triangle_lanes(Vec3s a, Vec3s b, Vec3s c)
{
    TriangleLanes t = {.a = a, .ab = vec3s_sub(b, a), .ac = vec3s_sub(c, a), .bc = vec3s_sub(c, b)};
    t.normal = vec3s_cross(t.ab, t.ac);
    t.normal2 = vec3s_dot(t.normal, t.normal);
    t.per_normal2 = floats_inverse(t.normal2);
    t.per_ab2 = floats_inverse(vec3s_dot(t.ab, t.ab));
    t.per_ac2 = floats_inverse(vec3s_dot(t.ac, t.ac));
    t.per_bc2 = floats_inverse(vec3s_dot(t.bc, t.bc));
    return t;
}

// `offset` runs from the segment's start to the point.
LANES_INLINE Floats segment_distance2(Vec3s offset, Vec3s along, Floats per_length2)
{
    Floats share = floats_clamp(vec3s_dot(offset, along) * per_length2, floats_all(0), floats_all(1));
    Vec3s rest = vec3s_sub(offset, vec3s_scale(along, share));
    return vec3s_dot(rest, rest);
}

LANES_INLINE Floats triangle_distance2(const TriangleLanes *t, Vec3s point)
{
    Vec3s offset = vec3s_sub(point, t->a), sideways = vec3s_cross(offset, t->normal);
    Floats outline =
        floats_min(segment_distance2(offset, t->ab, t->per_ab2), segment_distance2(offset, t->ac, t->per_ac2));
    outline = floats_min(outline, segment_distance2(vec3s_sub(offset, t->ab), t->bc, t->per_bc2));
    Floats of_b = -vec3s_dot(t->ac, sideways), of_c = vec3s_dot(t->ab, sideways);
    Floats height = vec3s_dot(offset, t->normal);
    Ints above = floats_min(floats_min(of_b, of_c), t->normal2 - (of_b + of_c)) > 0;
    return floats_select(above, floats_min(height * t->per_normal2 * height, outline), outline);
}
