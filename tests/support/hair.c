#include "tests/support/hair.h"

#include "base/random.h"
#include "geo/sample.h"
#include "tests/support/support.h"

TriMesh test_square(float size, float height, int side)
{
    Vec3 *points = PLUSH_NEW(test_arena(), Vec3, (size_t)((side + 1) * (side + 1)));
    Triangle *triangles = PLUSH_NEW(test_arena(), Triangle, (size_t)(2 * side * side));
    TriMesh mesh = {.points = points, .triangles = triangles};
    for (int row = 0; row <= side; row++) {
        for (int column = 0; column <= side; column++) {
            int32_t at = (int32_t)mesh.point_count++;
            points[at] =
                (Vec3){size * ((float)column / (float)side - 0.5F), height, size * ((float)row / (float)side - 0.5F)};
            if (row < side && column < side) {
                triangles[mesh.triangle_count++] = (Triangle){{at, at + side + 1, at + side + 2}};
                triangles[mesh.triangle_count++] = (Triangle){{at, at + side + 2, at + 1}};
            }
        }
    }
    return mesh;
}

Strands test_groom(const TriMesh *skin, size_t count, float length, int fewest, int most)
{
    SurfaceSampler sampler = sampler_create(test_arena(), skin, NULL);
    int32_t *starts = PLUSH_NEW(test_arena(), int32_t, count + 1);
    Vec3 *points = PLUSH_NEW(test_arena(), Vec3, count * (size_t)most);
    for (size_t hair = 0; hair < count; hair++) {
        int point_count = fewest + (int)(hair % (size_t)(most - fewest + 1));
        starts[hair + 1] = starts[hair] + point_count;
        SurfaceHit root = sampler_draw(&sampler, 1, hair, count);
        Vec3 normal = trimesh_normal(skin, (size_t)root.triangle), place = root.point;
        for (int k = 0; k < point_count; k++) {
            points[starts[hair] + k] = place;
            float phase = 6.28F * random_unit(2, hair) + 9 * (float)k / (float)point_count;
            Vec3 way = vec3_add(normal, (Vec3){0.3F + 0.2F * cosf(phase), 0, 0.2F * sinf(phase)});
            place = vec3_add_scaled(place, vec3_unit(way), length / maxf((float)point_count - 1, 1));
        }
    }
    return (Strands){count, starts, points};
}

Strands test_take_hairs(const Strands *strands, HairList hairs)
{
    int32_t *starts = PLUSH_NEW(test_arena(), int32_t, hairs.count + 1);
    LIST(Vec3) points = {0};
    for (size_t i = 0; i < hairs.count; i++) {
        for (int32_t k = strands->starts[hairs.items[i]]; k < strands->starts[hairs.items[i] + 1]; k++)
            LIST_PUSH(test_arena(), &points, strands->points[k]);
        starts[i + 1] = (int32_t)points.count;
    }
    return (Strands){hairs.count, starts, points.items};
}

const Coat *test_coat(const TriMesh *skin, Strands hairs)
{
    Skin *own = PLUSH_NEW(test_arena(), Skin, 1);
    *own = skin_create(test_arena(), skin);
    Coat coat = coat_create(test_arena(), own, &hairs);
    return PLUSH_COPY(test_arena(), Coat, &coat, 1);
}

Surroundings test_surroundings(const Coat *coat, const Vec3 *skin_points, const TriMesh *cloth)
{
    TriMesh sheet = cloth ? *cloth : (TriMesh){0};
    return (Surroundings){skin_pose(test_arena(), coat->skin, skin_points),
                          bvh_posed(test_arena(), coat->skin->bvh, skin_points),
                          {sheet, bvh_of_triangles(test_arena(), &sheet)}};
}

Vec3 *test_moved(const Vec3 *points, size_t count, Quat turn, Vec3 shift)
{
    Vec3 *moved = PLUSH_NEW(test_arena(), Vec3, count);
    for (size_t i = 0; i < count; i++)
        moved[i] = vec3_add(quat_apply(turn, points[i]), shift);
    return moved;
}

// Unlike maxf, it keeps a NaN.
static float worse(float worst, float error) { return error <= worst || isnan(worst) ? worst : error; }

float test_farthest(const Vec3 *a, const Vec3 *b, size_t count)
{
    float worst = 0;
    for (size_t i = 0; i < count; i++)
        worst = worse(worst, vec3_distance(a[i], b[i]));
    return worst;
}

float test_stretch(const Coat *coat, const Vec3 *points)
{
    const Strands *rest = &coat->rest;
    float worst = 0;
    for (size_t hair = 0; hair < rest->count; hair++)
        for (int32_t i = rest->starts[hair] + 1; i < rest->starts[hair + 1]; i++)
            worst = worse(worst, fabsf(vec3_distance(points[i - 1], points[i]) -
                                       vec3_distance(rest->points[i - 1], rest->points[i])));
    return worst;
}

size_t test_crossings(const Coat *coat, const Vec3 *points, const TriMesh *mesh)
{
    const Bvh *bvh = bvh_of_triangles(test_arena(), mesh);
    size_t count = 0;
    for (size_t hair = 0; hair < coat->rest.count; hair++) {
        for (int32_t i = coat->rest.starts[hair] + 1; i < coat->rest.starts[hair + 1]; i++)
            count += bvh_ray(bvh, points[i - 1], vec3_sub(points[i], points[i - 1]), 1, NULL).triangle >= 0;
    }
    return count;
}
