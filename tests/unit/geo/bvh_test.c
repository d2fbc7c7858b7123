// Every query against brute force, at every vector level.
#include "base/simd.h"
#include "geo/bvh/nearest.h"
#include "geo/closest.h"
#include "tests/support/shapes.h"
#include "tests/support/support.h"

// Either side of where the tree gains a leaf or a level.
static const size_t SIZES[] = {0, 1, 16, 17, 256, 257, 4200};

// Small loose triangles, among them needles and specks.
static TriMesh soup(size_t count, uint64_t seed)
{
    Vec3 *points = PLUSH_NEW(test_arena(), Vec3, 3 * count);
    Triangle *triangles = PLUSH_NEW(test_arena(), Triangle, count);
    for (int32_t i = 0; i < (int32_t)(3 * count); i++) {
        points[i] = vec3_add_scaled(test_place(seed, i / 3), test_place(seed + 1, i), 0.08F);
        triangles[i / 3].at[i % 3] = i / 3 % 50 == 7 ? i / 3 * 3 : i / 3 % 50 == 9 && i % 3 ? i / 3 * 3 + 1 : i;
    }
    return (TriMesh){3 * count, count, points, triangles};
}

static float distance_to(const TriMesh *mesh, size_t triangle, Vec3 point)
{
    const int32_t *at = mesh->triangles[triangle].at;
    Vec3 weights = closest_on_triangle(point, mesh->points[at[0]], mesh->points[at[1]], mesh->points[at[2]]);
    return vec3_distance(point, trimesh_blend(mesh, mesh->points, triangle, weights));
}

static bool is_even(const void *context, int32_t item)
{
    (void)context;
    return item % 2 == 0;
}

static bool is_odd_leaf(const void *bvh, size_t leaf) { return leaf < bvh_leaf_count(bvh) && leaf % 2; }
static bool is_in_odd_leaf(const void *bvh, int32_t triangle) { return bvh_leaves(bvh)[triangle] % 2; }

static void check_closest(const TriMesh *mesh, const Bvh *bvh, Vec3 point)
{
    float least[2] = {9, 9};
    size_t within = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        float distance = distance_to(mesh, t, point);
        least[t % 2] = minf(least[t % 2], distance);
        within += distance <= 0.2F;
    }
    SurfaceHit hit = bvh_closest(bvh, point, 9);
    assert_near(hit.distance, minf(least[0], least[1]), 1e-5);
    if (hit.triangle >= 0)
        assert_near(vec3_distance(point, trimesh_blend(mesh, mesh->points, hit.triangle, hit.weights)), hit.distance,
                    1e-5);
    assert_int_equal(bvh_closest_with(bvh, point, INFINITY, 13, NULL).triangle, hit.triangle);
    assert_near(bvh_closest_with(bvh, point, 9, -1, &(BvhFilter){is_even}).distance, least[0], 1e-5);
    assert_int_equal(bvh_closest_with(bvh, point, 9, -1, &(BvhFilter){is_in_odd_leaf, bvh}).triangle,
                     bvh_closest_with(bvh, point, 9, -1, &(BvhFilter){is_in_odd_leaf, bvh, is_odd_leaf}).triangle);
    assert_int_equal(bvh_closest(bvh, point, hit.distance * 0.99F).triangle, -1);
    SurfaceHitList hits = {0};
    bvh_closest_all(test_arena(), bvh, point, 0.2F, &hits);
    assert_int_equal(hits.count, within);
}

static void check_ray(const TriMesh *mesh, const Bvh *bvh, Vec3 from, Vec3 to)
{
    float first = 1, along;
    size_t crossings = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const int32_t *at = mesh->triangles[t].at;
        if (segment_crosses_triangle(from, to, mesh->points[at[0]], mesh->points[at[1]], mesh->points[at[2]], &along,
                                     NULL)) {
            first = minf(first, along);
            crossings++;
        }
    }
    assert_near(bvh_ray(bvh, from, vec3_sub(to, from), 1, NULL).distance, first, 1e-4);
    SurfaceHitList hits = {0};
    bvh_ray_all(test_arena(), bvh, from, vec3_sub(to, from), 1, &hits);
    assert_int_equal(hits.count, crossings);
}

static void triangle_queries_match_brute_force(void **state)
{
    (void)state;
    for (SimdLevel level = SIMD_BASELINE; level <= SIMD_AVX512; level++)
        for (size_t s = 0; s < COUNT_OF(SIZES); s++) {
            simd_limit(level);
            TriMesh rest = soup(SIZES[s], 1), pose = soup(SIZES[s], 5);
            Bvh *bvh = bvh_of_triangles(test_arena(), &rest), *posed = bvh_posed(test_arena(), bvh, pose.points);
            for (size_t i = 0; i < 40; i++) {
                check_closest(i % 2 ? &rest : &pose, i % 2 ? bvh : posed, test_place(9, i));
                check_ray(i % 2 ? &rest : &pose, i % 2 ? bvh : posed, test_place(9, i), test_place(10, i));
            }
        }
}

static void vector_levels_give_the_same_bits(void **state)
{
    (void)state;
    TriMesh sphere = test_sphere((Vec3){0}, 0.7F, 20);
    const Bvh *bvh = bvh_of_triangles(test_arena(), &sphere);
    const Winding *winding = winding_build(test_arena(), bvh);
    for (size_t i = 0; i < 500; i++) {
        Vec3 point = test_place(2, i);
        SurfaceHit hits[2];
        float windings[2];
        for (int k = 0; k < 2; k++) {
            simd_limit(k ? SIMD_AVX512 : SIMD_BASELINE);
            hits[k] = bvh_closest(bvh, point, INFINITY);
            windings[k] = winding_at(winding, point);
        }
        assert_memory_equal(&hits[0], &hits[1], sizeof hits[0]);
        assert_memory_equal(&windings[0], &windings[1], sizeof windings[0]);
    }
}

static void no_ray_slips_through_a_corner(void **state)
{
    (void)state;
    TriMesh sphere = test_sphere((Vec3){0}, 1, 24);
    const Bvh *bvh = bvh_of_triangles(test_arena(), &sphere);
    for (size_t i = 0; i < 4 * sphere.point_count; i++) {
        Vec3 from = i % 4 ? vec3_scale(test_place(3, i), 0.3F) : (Vec3){0};
        assert_near(bvh_ray(bvh, from, vec3_sub(sphere.points[i / 4], from), INFINITY, NULL).distance, 1, 1e-5);
    }
}

static void winding_counts_the_layers_round_a_point(void **state)
{
    (void)state;
    TriMesh both = test_join(test_sphere((Vec3){0}, 1, 24), test_sphere((Vec3){1, 0, 0}, 1, 24));
    const Winding *winding = winding_build(test_arena(), bvh_of_triangles(test_arena(), &both));
    assert_near(winding_at(winding, (Vec3){-0.5F, 0, 0}), 1, 0.08);
    assert_near(winding_at(winding, (Vec3){0.5F, 0, 0}), 2, 0.16);
    assert_near(winding_at(winding, (Vec3){0, 1.01F, 0}), 0, 0.08);
    TriMesh dome = test_sphere((Vec3){0}, 1, 24);
    dome.triangle_count /= 2;
    assert_near(winding_at(winding_build(test_arena(), bvh_of_triangles(test_arena(), &dome)), (Vec3){0}), 0.5, 0.05);
}

static void pairs_and_overlaps_match_brute_force(void **state)
{
    (void)state;
    TriMesh mesh = soup(900, 4);
    const Bvh *bvh = bvh_of_triangles(test_arena(), &mesh);
    size_t expected = 0;
    for (size_t a = 0; a < mesh.triangle_count; a++) {
        Box box = box_pad(trimesh_box(&mesh, a), 0.03125F);
        IndexList found = {0};
        bvh_overlap(test_arena(), bvh, box, &found);
        size_t touching = 0;
        for (size_t b = 0; b < mesh.triangle_count; b++)
            touching += box_overlaps(box, trimesh_box(&mesh, b));
        assert_int_equal(found.count, touching);
        expected += touching;
    }
    PairList pairs = bvh_self_pairs(test_arena(), bvh, 0.03125F, NULL);
    assert_int_equal(2 * pairs.count + mesh.triangle_count, expected);
    for (size_t i = 0; i < pairs.count; i++)
        assert_true(pairs.items[i].first < pairs.items[i].second);
}

static void nearest_points_come_in_order(void **state)
{
    (void)state;
    TriMesh mesh = soup(1500, 6);
    const Bvh *bvh = bvh_of_points(test_arena(), mesh.points, mesh.point_count);
    for (size_t i = 0; i < 30; i++) {
        Vec3 point = test_place(7, i);
        Neighbour found[5];
        assert_int_equal(nearest_points(bvh, point, INFINITY, NULL, 5, found), 5);
        for (size_t rank = 0; rank < 5; rank++) {
            size_t nearer = 0;
            for (size_t p = 0; p < mesh.point_count; p++)
                nearer += vec3_distance(point, mesh.points[p]) < vec3_distance(point, mesh.points[found[rank].index]);
            assert_int_equal(nearer, rank);
        }
        IndexList within = {0};
        nearest_within(test_arena(), bvh, point, (found[3].distance + found[4].distance) / 2, &within);
        assert_int_equal(within.count, 4);
    }
}

static void ties_go_to_the_lower_index(void **state)
{
    (void)state;
    const Bvh *bvh = bvh_of_points(test_arena(), PLUSH_NEW(test_arena(), Vec3, 5000), 5000);
    assert_int_equal(nearest_point(bvh, (Vec3){1, 2, 3}, INFINITY, NULL).index, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(triangle_queries_match_brute_force),   TEST(vector_levels_give_the_same_bits),
        TEST(no_ray_slips_through_a_corner),        TEST(winding_counts_the_layers_round_a_point),
        TEST(pairs_and_overlaps_match_brute_force), TEST(nearest_points_come_in_order),
        TEST(ties_go_to_the_lower_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
