#include "sim/rigid/footprint.h"

#include "sim/rigid/world.h"

typedef struct {
    Vec2 corners[FOOTPRINT_MOST_CORNERS];
    size_t count;
} Polygon;

// Counter-clockwise, by insertion.
static void order_corners(Polygon *face)
{
    Vec2 middle = {0};
    for (size_t i = 0; i < face->count; i++)
        middle = vec2_add(middle, vec2_scale(face->corners[i], 1 / (float)face->count));
    float angles[HULL_MOST_POINTS];
    for (size_t i = 0; i < face->count; i++) {
        Vec2 corner = face->corners[i];
        float angle = atan2f(corner.y - middle.y, corner.x - middle.x);
        size_t k = i;
        for (; k && angles[k - 1] > angle; k--) {
            angles[k] = angles[k - 1];
            face->corners[k] = face->corners[k - 1];
        }
        angles[k] = angle;
        face->corners[k] = corner;
    }
}

// The hull's furthest points along the plane's z axis, times `sign`, in that plane. Returns whether they make a face.
static bool find_face(const Hull *hull, const Placement *at, const Placement *plane, float sign, float flatness,
                      Polygon *face)
{
    Vec3 direction = mat3_unapply(placement_axes(at), vec3_scale(plane->z, sign));
    float furthest = -INFINITY;
    for (int k = 0; k < hull->count; k++)
        furthest = maxf(furthest, vec3_dot(hull_point(hull, k), direction));
    face->count = 0;
    for (int k = 0; k < hull->count; k++)
        if (vec3_dot(hull_point(hull, k), direction) > furthest - flatness) {
            Vec3 place = placement_unapply(plane, placement_apply(at, hull_point(hull, k)));
            face->corners[face->count++] = (Vec2){place.x, place.y};
        }
    return face->count > 2;
}

static void keep_left_of(Polygon *polygon, Vec2 from, Vec2 to)
{
    Polygon kept;
    kept.count = 0;
    for (size_t i = 0; i < polygon->count && kept.count + 2 <= FOOTPRINT_MOST_CORNERS; i++) {
        Vec2 a = polygon->corners[i], b = polygon->corners[(i + 1) % polygon->count];
        float start = vec2_cross(vec2_sub(to, from), vec2_sub(a, from)),
              end = vec2_cross(vec2_sub(to, from), vec2_sub(b, from));
        if (start >= 0)
            kept.corners[kept.count++] = a;
        if (start * end < 0)
            kept.corners[kept.count++] = vec2_lerp(a, b, start / (start - end));
    }
    for (polygon->count = 0; polygon->count < kept.count; polygon->count++)
        polygon->corners[polygon->count] = kept.corners[polygon->count];
}

size_t hulls_footprint(const Hull *a, const Placement *at_a, const Hull *b, const Placement *at_b,
                       const Approach *approach, float flatness, Vec3 corners[FOOTPRINT_MOST_CORNERS])
{
    Vec3 across = vec3_perpendicular(approach->normal);
    Placement plane = {across, vec3_cross(approach->normal, across), approach->normal, approach->on_b};
    Polygon shared, other;
    if (!find_face(a, at_a, &plane, -1, flatness, &shared) || !find_face(b, at_b, &plane, 1, flatness, &other))
        return 0;
    order_corners(&shared);
    order_corners(&other);
    for (size_t i = 0; i < other.count; i++)
        keep_left_of(&shared, other.corners[i], other.corners[(i + 1) % other.count]);
    for (size_t i = 0; i < shared.count; i++)
        corners[i] = placement_apply(&plane, (Vec3){shared.corners[i].x, shared.corners[i].y, 0});
    return shared.count;
}
