// A vector and a fourth number in one register: how the solver stores whatever constraints pick out by index.
#pragma once

#include "base/vec.h"

typedef float Quad __attribute__((vector_size(16)));

static inline Quad quad_of(Vec3 a, float fourth) { return (Quad){a.x, a.y, a.z, fourth}; }
static inline Vec3 quad_vec3(Quad a) { return (Vec3){a[0], a[1], a[2]}; }

// Both leave out the fourth numbers.
static inline float quad_dot(Quad a, Quad b)
{
    Quad product = a * b;
    return product[0] + product[1] + product[2];
}

static inline Quad quad_cross(Quad a, Quad b)
{
    Quad turned = a * __builtin_shufflevector(b, b, 1, 2, 0, 3) - __builtin_shufflevector(a, a, 1, 2, 0, 3) * b;
    return __builtin_shufflevector(turned, turned, 1, 2, 0, 3);
}

static inline Quad quad_blend(const Quad *values, const int32_t at[4], Quad weights)
{
    return (values[at[0]] * weights[0] + values[at[1]] * weights[1]) +
           (values[at[2]] * weights[2] + values[at[3]] * weights[3]);
}
