#include "tests/support/shapes.h"

#include "base/random.h"
#include "tests/support/support.h"

// Ring 0 and ring `rings` are the poles.
static int32_t sphere_point(int rings, int ring, int segment)
{
    return ring == 0 ? 0 : 1 + (ring - 1) * 2 * rings + (ring == rings ? 0 : segment % (2 * rings));
}

TriMesh test_sphere(Vec3 centre, float radius, int rings)
{
    size_t point_count = (size_t)sphere_point(rings, rings, 0) + 1, count = 0;
    Vec3 *points = PLUSH_NEW(test_arena(), Vec3, point_count);
    Triangle *triangles = PLUSH_NEW(test_arena(), Triangle, 2 * point_count);
    for (int ring = 0; ring <= rings; ring++)
        for (int segment = 0; segment < 2 * rings; segment++) {
            double down = PI * ring / rings, round = PI * segment / rings;
            Vec3 direction = vec3_from((Vec3d){sin(down) * cos(round), cos(down), sin(down) * sin(round)});
            int32_t here = sphere_point(rings, ring, segment), next = sphere_point(rings, ring, segment + 1);
            points[here] = vec3_add_scaled(centre, direction, radius);
            if (ring > 0 && ring < rings) {
                triangles[count++] = (Triangle){{next, here, sphere_point(rings, ring - 1, segment + 1)}};
                triangles[count++] = (Triangle){{here, next, sphere_point(rings, ring + 1, segment)}};
            }
        }
    return (TriMesh){point_count, count, points, triangles};
}

TriMesh test_join(TriMesh a, TriMesh b)
{
    PlushPart parts[] = {trimesh_to_part(test_arena(), &a, "/a"), trimesh_to_part(test_arena(), &b, "/b")};
    return trimesh_of_value(test_arena(), &(PlushValue){2, parts}, a.origin);
}

Vec3 test_place(uint64_t seed, size_t index)
{
    return (Vec3){2 * random_unit(seed, 3 * index) - 1, 2 * random_unit(seed, 3 * index + 1) - 1,
                  2 * random_unit(seed, 3 * index + 2) - 1};
}

Vec3 test_point(const PlushPart *part, size_t index)
{
    assert_true(index < part->point_count);
    return vec3_from(vec3d_add(part->origin, vec3d_from(part->points[index])));
}

float test_gap(const PlushValue *a, const PlushValue *b)
{
    assert_int_equal(value_point_count(a), value_point_count(b));
    const Vec3 *first = value_points_about(test_arena(), a, value_origin(a));
    const Vec3 *second = value_points_about(test_arena(), b, value_origin(a));
    float gap = 0;
    for (size_t i = 0; i < value_point_count(a); i++)
        gap = maxf(gap, vec3_distance(first[i], second[i]));
    return gap;
}
