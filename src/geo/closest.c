#include "geo/closest.h"

// Below this squared sine of the angle at its first corner, a triangle's plane is lost in rounding.
#define FLAT_SINE2 1e-12F

static Vec3 closest_on_outline(Vec3 point, Vec3 a, Vec3 b, Vec3 c)
{
    float ab = closest_on_segment(point, a, b), bc = closest_on_segment(point, b, c);
    float ca = closest_on_segment(point, c, a);
    a = vec3_sub(a, point);
    b = vec3_sub(b, point);
    c = vec3_sub(c, point);
    float to_ab = vec3_length2(vec3_lerp(a, b, ab)), to_bc = vec3_length2(vec3_lerp(b, c, bc));
    float to_ca = vec3_length2(vec3_lerp(c, a, ca));
    if (to_ab <= to_bc && to_ab <= to_ca)
        return (Vec3){1 - ab, ab, 0};
    return to_bc <= to_ca ? (Vec3){0, 1 - bc, bc} : (Vec3){ca, 0, 1 - ca};
}

Vec3 closest_on_triangle(Vec3 point, Vec3 a, Vec3 b, Vec3 c)
{
    Vec3 ab = vec3_sub(b, a), ac = vec3_sub(c, a), normal = vec3_cross(ab, ac);
    Vec3 sideways = vec3_cross(vec3_sub(point, a), normal);
    float whole = vec3_length2(normal), of_b = -vec3_dot(ac, sideways), of_c = vec3_dot(ab, sideways);
    if (of_b > 0 && of_c > 0 && of_b + of_c < whole && whole > FLAT_SINE2 * vec3_length2(ab) * vec3_length2(ac))
        return (Vec3){(whole - (of_b + of_c)) / whole, of_b / whole, of_c / whole};
    return closest_on_outline(point, a, b, c);
}

Vec2 closest_between_segments(Vec3 a, Vec3 b, Vec3 c, Vec3 d)
{
    Vec3 first = vec3_sub(b, a), second = vec3_sub(d, c), between = vec3_sub(c, a);
    Vec3 normal = vec3_cross(first, second);
    float skew = vec3_length2(normal), first2 = vec3_length2(first), second2 = vec3_length2(second);
    float cosine = vec3_dot(first, second);
    // Start from where the lines come nearest; projecting onto each segment in turn then settles the ends.
    float s = skew > 0 ? clampf(vec3_dot(vec3_cross(between, second), normal) / skew, 0, 1) : 0.5F;
    float t = second2 > 0 ? clampf((s * cosine - vec3_dot(between, second)) / second2, 0, 1) : 0;
    return (Vec2){first2 > 0 ? clampf((t * cosine + vec3_dot(between, first)) / first2, 0, 1) : 0, t};
}

bool segment_crosses_triangle(Vec3 from, Vec3 to, Vec3 a, Vec3 b, Vec3 c, float *along, Vec3 *weights)
{
    Vec3 normal = vec3_cross(vec3_sub(b, a), vec3_sub(c, a));
    float start = vec3_dot(vec3_sub(from, a), normal), end = vec3_dot(vec3_sub(to, a), normal);
    if ((start > 0 && end > 0) || (start < 0 && end < 0) || start == end)
        return false;
    // Two triangles get exactly opposite volumes for the edge that they share, so nothing slips between them.
    Vec3 direction = vec3_sub(to, from);
    a = vec3_sub(a, from);
    b = vec3_sub(b, from);
    c = vec3_sub(c, from);
    Vec3 volumes = {vec3_dot(direction, vec3_cross(b, c)), vec3_dot(direction, vec3_cross(c, a)),
                    vec3_dot(direction, vec3_cross(a, b))};
    float least = minf(volumes.x, minf(volumes.y, volumes.z)), most = maxf(volumes.x, maxf(volumes.y, volumes.z));
    if ((least < 0) == (most > 0))
        return false;
    float whole = volumes.x + volumes.y + volumes.z;
    if (along)
        *along = start / (start - end);
    if (weights)
        *weights = (Vec3){volumes.x / whole, volumes.y / whole, volumes.z / whole};
    return true;
}
