#include "base/vec.h"

static const double ORIGIN_STEP = 64; // Metres. Within half of this, a float is good to 2 micrometres.

static double snap(double x) { return round(x / ORIGIN_STEP) * ORIGIN_STEP + 0.0; } // Never -0.

Vec3d origin_near(Vec3d place) { return (Vec3d){snap(place.x), snap(place.y), snap(place.z)}; }

Box box_of_points(const Vec3 *points, size_t count)
{
    Box box = BOX_EMPTY;
    for (size_t i = 0; i < count; i++)
        box = box_add(box, points[i]);
    return box;
}

Vec3 mean_of_points(const Vec3 *points, size_t count)
{
    Vec3d sum = {0};
    for (size_t i = 0; i < count; i++)
        sum = vec3d_add(sum, vec3d_from(points[i]));
    return vec3_from(vec3d_scale(sum, count ? 1 / (double)count : 0));
}

static Vec3 imaginary(Quat q) { return (Vec3){q.x, q.y, q.z}; }
static Quat quat_of(Vec3 v, float w) { return (Quat){v.x, v.y, v.z, w}; }

Quat quat_from_axis(Vec3 unit_axis, float radians)
{
    return quat_of(vec3_scale(unit_axis, sinf(radians / 2)), cosf(radians / 2));
}

Quat quat_between(Vec3 unit_from, Vec3 unit_to)
{
    float w = 1 + vec3_dot(unit_from, unit_to);
    if (w < 1e-6F)
        return quat_of(vec3_perpendicular(unit_from), 0);
    return quat_unit(quat_of(vec3_cross(unit_from, unit_to), w));
}

Quat quat_mul(Quat a, Quat b)
{
    Vec3 u = imaginary(a), v = imaginary(b);
    return quat_of(vec3_add_scaled(vec3_add_scaled(vec3_cross(u, v), v, a.w), u, b.w), a.w * b.w - vec3_dot(u, v));
}

Quat quat_unit(Quat q)
{
    float length = sqrtf(quat_dot(q, q));
    return length > 0 ? quat_of(vec3_scale(imaginary(q), 1 / length), q.w / length) : QUAT_IDENTITY;
}

Quat quat_slerp(Quat a, Quat b, float t)
{
    double cosine = quat_dot(a, b), from = 1 - t, to = t;
    if (fabs(cosine) < 0.99999) {
        double angle = acos(fabs(cosine));
        from = sin(from * angle) / sin(angle);
        to = sin(to * angle) / sin(angle);
    }
    to = cosine < 0 ? -to : to;
    Vec3 v = vec3_add_scaled(vec3_scale(imaginary(a), (float)from), imaginary(b), (float)to);
    return quat_unit(quat_of(v, (float)(a.w * from + b.w * to)));
}

Vec3 quat_apply(Quat q, Vec3 a)
{
    Vec3 twice = vec3_scale(vec3_cross(imaginary(q), a), 2);
    return vec3_add(vec3_add_scaled(a, twice, q.w), vec3_cross(imaginary(q), twice));
}

Mat3 quat_matrix(Quat q)
{
    return (Mat3){quat_apply(q, (Vec3){1, 0, 0}), quat_apply(q, (Vec3){0, 1, 0}), quat_apply(q, (Vec3){0, 0, 1})};
}

Transform transform_mul(const Transform *a, const Transform *b)
{
    return (Transform){transform_vector(a, b->x), transform_vector(a, b->y), transform_vector(a, b->z),
                       transform_point(a, b->offset)};
}

Transform transform_translation(Vec3d offset) { return (Transform){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, offset}; }
Transform transform_scaling(Vec3d scale) { return (Transform){{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}}; }

Transform transform_rotation(int axis, double degrees)
{
    double turn = fmod(degrees, 360), c = cos(turn * RADIANS_PER_DEGREE), s = sin(turn * RADIANS_PER_DEGREE);
    if (fmod(turn, 90) == 0) {
        c = round(c);
        s = round(s);
    }
    if (axis == 0)
        return (Transform){{1, 0, 0}, {0, c, s}, {0, -s, c}};
    if (axis == 1)
        return (Transform){{c, 0, -s}, {0, 1, 0}, {s, 0, c}};
    return (Transform){{c, s, 0}, {-s, c, 0}, {0, 0, 1}};
}

double transform_determinant(const Transform *t) { return vec3d_dot(t->x, vec3d_cross(t->y, t->z)); }

static Transform scaled_cofactors(const Transform *t, double scale)
{
    return (Transform){vec3d_scale(vec3d_cross(t->y, t->z), scale), vec3d_scale(vec3d_cross(t->z, t->x), scale),
                       vec3d_scale(vec3d_cross(t->x, t->y), scale)};
}

Transform transform_for_normals(const Transform *t)
{
    return scaled_cofactors(t, transform_determinant(t) < 0 ? -1 : 1);
}

bool transform_invert(const Transform *t, Transform *inverse)
{
    double scale = 1 / transform_determinant(t);
    if (!isfinite(scale))
        return false;
    Transform c = scaled_cofactors(t, scale);
    Transform result = {{c.x.x, c.y.x, c.z.x}, {c.x.y, c.y.y, c.z.y}, {c.x.z, c.y.z, c.z.z}};
    result.offset = vec3d_scale(transform_vector(&result, t->offset), -1);
    *inverse = result;
    return true;
}

static Transform axes_mixed(const Transform *a, double of_a, const Transform *b, double of_b)
{
    return (Transform){vec3d_add(vec3d_scale(a->x, of_a), vec3d_scale(b->x, of_b)),
                       vec3d_add(vec3d_scale(a->y, of_a), vec3d_scale(b->y, of_b)),
                       vec3d_add(vec3d_scale(a->z, of_a), vec3d_scale(b->z, of_b))};
}

// Higham's iteration: the mean of a matrix and its inverse transpose, both scaled to unit volume.
Transform transform_nearest_rotation(const Transform *t)
{
    enum { MOST_ROUNDS = 20 };
    Transform turn = axes_mixed(t, transform_determinant(t) < 0 ? -1 : 1, t, 0);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double volume = transform_determinant(&turn), side = cbrt(volume);
        if (!(volume > 0) || !isfinite(volume))
            return TRANSFORM_IDENTITY;
        Transform cofactors = scaled_cofactors(&turn, 1);
        turn = axes_mixed(&turn, 0.5 / side, &cofactors, 0.5 * side / volume);
        if (vec3d_dot(turn.x, turn.x) + vec3d_dot(turn.y, turn.y) + vec3d_dot(turn.z, turn.z) < 3 + 1e-14)
            break;
    }
    return turn;
}

Quat quat_of_rotation(const Transform *r)
{
    // Each row is the quaternion times one of its components: the longest is the most exact.
    const double rows[4][4] = {{1 + r->x.x - r->y.y - r->z.z, r->x.y + r->y.x, r->x.z + r->z.x, r->y.z - r->z.y},
                               {r->x.y + r->y.x, 1 - r->x.x + r->y.y - r->z.z, r->y.z + r->z.y, r->z.x - r->x.z},
                               {r->x.z + r->z.x, r->y.z + r->z.y, 1 - r->x.x - r->y.y + r->z.z, r->x.y - r->y.x},
                               {r->y.z - r->z.y, r->z.x - r->x.z, r->x.y - r->y.x, 1 + r->x.x + r->y.y + r->z.z}};
    size_t best = 0;
    for (size_t i = 1; i < 4; i++)
        best = rows[i][i] > rows[best][best] ? i : best;
    const double *q = rows[best], scale = 0.5 / sqrt(q[best]);
    return (Quat){(float)(q[0] * scale), (float)(q[1] * scale), (float)(q[2] * scale), (float)(q[3] * scale)};
}
