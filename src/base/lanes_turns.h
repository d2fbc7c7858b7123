// A rotation or a matrix in each lane. For *_simd.c files.
#pragma once

#include "base/lanes.h"

typedef struct {
    Vec3s axis;
    Floats w;
} Quats;

// Columns.
typedef struct {
    Vec3s x, y, z;
} Mat3s;

LANES_INLINE Quats quats_scale(Quats q, Floats s) { return (Quats){vec3s_scale(q.axis, s), q.w * s}; }

LANES_INLINE Quats quats_add_scaled(Quats a, Quats b, Floats s)
{
    return (Quats){vec3s_add_scaled(a.axis, b.axis, s), a.w + b.w * s};
}

LANES_INLINE Floats quats_length2(Quats q) { return vec3s_dot(q.axis, q.axis) + q.w * q.w; }
LANES_INLINE Quats quats_inverse(Quats q) { return (Quats){q.axis, -q.w}; }

// b first.
LANES_INLINE Quats quats_mul(Quats a, Quats b)
{
    return (Quats){vec3s_add_scaled(vec3s_add_scaled(vec3s_cross(a.axis, b.axis), a.axis, b.w), b.axis, a.w),
                   a.w * b.w - vec3s_dot(a.axis, b.axis)};
}

// Zero becomes the identity.
LANES_INLINE Quats quats_unit(Quats q)
{
    q.w += 1e-18F;
    return quats_scale(q, 1 / floats_sqrt(floats_max(quats_length2(q), floats_all(1e-36F))));
}

// In the next two, `q` may have any length.

LANES_INLINE Vec3s quats_apply(Quats q, Vec3s a)
{
    Vec3s twice = vec3s_scale(vec3s_cross(q.axis, a), 2 / (quats_length2(q) + 1e-30F));
    return vec3s_add(vec3s_add_scaled(a, twice, q.w), vec3s_cross(q.axis, twice));
}

LANES_INLINE Mat3s quats_matrix(Quats q)
{
    Vec3s a = q.axis, s = vec3s_scale(a, 2 / (quats_length2(q) + 1e-30F)), w = vec3s_scale(s, q.w);
    Floats xx = a.x * s.x, yy = a.y * s.y, zz = a.z * s.z, xy = a.x * s.y, xz = a.x * s.z, yz = a.y * s.z;
    return (Mat3s){
        {1 - (yy + zz), xy + w.z, xz - w.y}, {xy - w.z, 1 - (xx + zz), yz + w.x}, {xz + w.y, yz - w.x, 1 - (xx + yy)}};
}

LANES_INLINE Vec3s mat3s_apply(const Mat3s *m, Vec3s a)
{
    return vec3s_add_scaled(vec3s_add_scaled(vec3s_scale(m->x, a.x), m->y, a.y), m->z, a.z);
}

LANES_INLINE Vec3s mat3s_unapply(const Mat3s *m, Vec3s a)
{
    return (Vec3s){vec3s_dot(m->x, a), vec3s_dot(m->y, a), vec3s_dot(m->z, a)};
}

LANES_INLINE Mat3s mat3s_add(Mat3s a, Mat3s b)
{
    return (Mat3s){vec3s_add(a.x, b.x), vec3s_add(a.y, b.y), vec3s_add(a.z, b.z)};
}

LANES_INLINE Mat3s mat3s_scale(Mat3s m, Floats s)
{
    return (Mat3s){vec3s_scale(m.x, s), vec3s_scale(m.y, s), vec3s_scale(m.z, s)};
}

LANES_INLINE Mat3s mat3s_transpose(Mat3s m)
{
    return (Mat3s){{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}
