// Vectors, boxes, rotations and transforms.
#pragma once

#include "plush/base.h"

#include <math.h>

#define PI 3.14159265358979323846
#define RADIANS_PER_DEGREE (PI / 180)

typedef PlushVec2 Vec2;
typedef PlushVec3 Vec3;
typedef PlushVec4 Vec4;
typedef PlushVec3d Vec3d;
typedef PlushVec4 Quat; // w is the real part.

// Unlike fminf and fmaxf, these compile to one instruction.
static inline float minf(float a, float b) { return a < b ? a : b; }
static inline float maxf(float a, float b) { return a > b ? a : b; }
static inline float clampf(float x, float low, float high) { return minf(maxf(x, low), high); }
static inline float lerpf(float a, float b, float t) { return a + (b - a) * t; }
static inline size_t min_size(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t max_size(size_t a, size_t b) { return a > b ? a : b; }

// 0 up to `low`, 1 from `high`, and an S between.
static inline float smoothstepf(float low, float high, float x)
{
    float t = clampf((x - low) / (high - low), 0, 1);
    return t * t * (3 - 2 * t);
}

static inline Vec2 vec2_add(Vec2 a, Vec2 b) { return (Vec2){a.x + b.x, a.y + b.y}; }
static inline Vec2 vec2_sub(Vec2 a, Vec2 b) { return (Vec2){a.x - b.x, a.y - b.y}; }
static inline Vec2 vec2_scale(Vec2 a, float s) { return (Vec2){a.x * s, a.y * s}; }
static inline float vec2_dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
static inline float vec2_cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }
static inline float vec2_length(Vec2 a) { return sqrtf(vec2_dot(a, a)); }
static inline Vec2 vec2_lerp(Vec2 a, Vec2 b, float t) { return vec2_add(a, vec2_scale(vec2_sub(b, a), t)); }

static inline Vec3 vec3_add(Vec3 a, Vec3 b) { return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vec3 vec3_sub(Vec3 a, Vec3 b) { return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vec3 vec3_mul(Vec3 a, Vec3 b) { return (Vec3){a.x * b.x, a.y * b.y, a.z * b.z}; }
static inline Vec3 vec3_scale(Vec3 a, float s) { return (Vec3){a.x * s, a.y * s, a.z * s}; }
static inline Vec3 vec3_add_scaled(Vec3 a, Vec3 b, float s) { return vec3_add(a, vec3_scale(b, s)); }
static inline Vec3 vec3_lerp(Vec3 a, Vec3 b, float t) { return vec3_add_scaled(a, vec3_sub(b, a), t); }
static inline Vec3 vec3_min(Vec3 a, Vec3 b) { return (Vec3){minf(a.x, b.x), minf(a.y, b.y), minf(a.z, b.z)}; }
static inline Vec3 vec3_max(Vec3 a, Vec3 b) { return (Vec3){maxf(a.x, b.x), maxf(a.y, b.y), maxf(a.z, b.z)}; }
static inline float vec3_dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline float vec3_length2(Vec3 a) { return vec3_dot(a, a); }
static inline float vec3_length(Vec3 a) { return sqrtf(vec3_dot(a, a)); }
static inline float vec3_distance(Vec3 a, Vec3 b) { return vec3_length(vec3_sub(a, b)); }
static inline float vec3_axis(Vec3 a, int axis) { return axis == 0 ? a.x : axis == 1 ? a.y : a.z; }

static inline Vec3 vec3_cross(Vec3 a, Vec3 b)
{
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Zero stays zero.
static inline Vec3 vec3_unit(Vec3 a)
{
    float length2 = vec3_length2(a);
    return length2 > 1e-36F ? vec3_scale(a, 1 / sqrtf(length2)) : (Vec3){0};
}

// a, b and c, weighted by the three components of `weights`.
static inline Vec3 vec3_blend(Vec3 a, Vec3 b, Vec3 c, Vec3 weights)
{
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(a, weights.x), b, weights.y), c, weights.z);
}

// Some unit vector square to `a`.
static inline Vec3 vec3_perpendicular(Vec3 a)
{
    return vec3_unit(fabsf(a.x) > fabsf(a.z) ? (Vec3){-a.y, a.x, 0} : (Vec3){0, -a.z, a.y});
}

static inline Vec3d vec3d_from(Vec3 a) { return (Vec3d){a.x, a.y, a.z}; }
static inline Vec3 vec3_from(Vec3d a) { return (Vec3){(float)a.x, (float)a.y, (float)a.z}; }
static inline Vec3d vec3d_add(Vec3d a, Vec3d b) { return (Vec3d){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vec3d vec3d_sub(Vec3d a, Vec3d b) { return (Vec3d){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vec3d vec3d_scale(Vec3d a, double s) { return (Vec3d){a.x * s, a.y * s, a.z * s}; }
static inline double vec3d_dot(Vec3d a, Vec3d b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double vec3d_length(Vec3d a) { return sqrt(vec3d_dot(a, a)); }
static inline bool vec3d_equal(Vec3d a, Vec3d b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

static inline Vec3d vec3d_cross(Vec3d a, Vec3d b)
{
    return (Vec3d){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// The origin for a part that lies around `place`: the nearest point of a 64 m lattice, so that neighbours share one.
Vec3d origin_near(Vec3d place);

typedef struct {
    Vec3 low, high;
} Box;

#define BOX_EMPTY ((Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline Box box_add(Box box, Vec3 point) { return (Box){vec3_min(box.low, point), vec3_max(box.high, point)}; }
static inline Box box_join(Box a, Box b) { return (Box){vec3_min(a.low, b.low), vec3_max(a.high, b.high)}; }
static inline Vec3 box_centre(Box box) { return vec3_lerp(box.low, box.high, 0.5F); }
static inline Vec3 box_size(Box box) { return vec3_sub(box.high, box.low); }

static inline Box box_pad(Box box, float margin)
{
    Vec3 pad = {margin, margin, margin};
    return (Box){vec3_sub(box.low, pad), vec3_add(box.high, pad)};
}

static inline bool box_overlaps(Box a, Box b)
{
    return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y && b.low.y <= a.high.y &&
           a.low.z <= b.high.z && b.low.z <= a.high.z;
}

Box box_of_points(const Vec3 *points, size_t count);
// Summed in double precision. Zero if there are none.
Vec3 mean_of_points(const Vec3 *points, size_t count);

// Three axes: the columns of a matrix.
typedef struct {
    Vec3 x, y, z;
} Mat3;

#define MAT3_IDENTITY ((Mat3){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}})

static inline Vec3 mat3_apply(Mat3 m, Vec3 a) { return vec3_blend(m.x, m.y, m.z, a); }

// By the transpose: into the axes of a rotation.
static inline Vec3 mat3_unapply(Mat3 m, Vec3 a) { return (Vec3){vec3_dot(m.x, a), vec3_dot(m.y, a), vec3_dot(m.z, a)}; }

static inline Mat3 mat3_mul(Mat3 a, Mat3 b)
{
    return (Mat3){mat3_apply(a, b.x), mat3_apply(a, b.y), mat3_apply(a, b.z)};
}

static inline Mat3 mat3_add_scaled(Mat3 a, Mat3 b, float s)
{
    return (Mat3){vec3_add_scaled(a.x, b.x, s), vec3_add_scaled(a.y, b.y, s), vec3_add_scaled(a.z, b.z, s)};
}

#define QUAT_IDENTITY ((Quat){0, 0, 0, 1})

static inline float quat_dot(Quat a, Quat b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
static inline Quat quat_inverse(Quat unit) { return (Quat){-unit.x, -unit.y, -unit.z, unit.w}; }

Quat quat_from_axis(Vec3 unit_axis, float radians);
Quat quat_between(Vec3 unit_from, Vec3 unit_to); // The shortest turn.
Quat quat_mul(Quat a, Quat b);                   // b first.
Quat quat_unit(Quat q);
Quat quat_slerp(Quat a, Quat b, float t); // The short way.
Vec3 quat_apply(Quat q, Vec3 a);
Mat3 quat_matrix(Quat q);

// An affine transform in double precision: the images of the three axes, and of the origin.
typedef struct {
    Vec3d x, y, z, offset;
} Transform;

#define TRANSFORM_IDENTITY ((Transform){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}})

static inline Vec3d transform_vector(const Transform *t, Vec3d a)
{
    return vec3d_add(vec3d_add(vec3d_scale(t->x, a.x), vec3d_scale(t->y, a.y)), vec3d_scale(t->z, a.z));
}

static inline Vec3d transform_point(const Transform *t, Vec3d a)
{
    return vec3d_add(transform_vector(t, a), t->offset);
}

static inline Mat3 transform_axes(const Transform *t)
{
    return (Mat3){vec3_from(t->x), vec3_from(t->y), vec3_from(t->z)};
}

Transform transform_mul(const Transform *a, const Transform *b); // b first.
Transform transform_translation(Vec3d offset);
Transform transform_scaling(Vec3d scale);
Transform transform_rotation(int axis, double degrees); // Exact at multiples of 90.
double transform_determinant(const Transform *t);
bool transform_invert(const Transform *t, Transform *inverse); // False if it is flat.
// What carries normals, up to their length. It is defined for a flat transform too.
Transform transform_for_normals(const Transform *t);
// With no offset. That of a mirror is its opposite's, and that of a flat transform is the identity.
Transform transform_nearest_rotation(const Transform *t);
Quat quat_of_rotation(const Transform *rotation);
