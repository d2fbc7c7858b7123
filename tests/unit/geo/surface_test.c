// Triangulation, adjacency, nearest places, anchors, sampling and noise.
#include "geo/adjacency.h"
#include "geo/closest.h"
#include "geo/deform/anchor.h"
#include "geo/noise.h"
#include "geo/sample.h"
#include "tests/support/shapes.h"
#include "tests/support/support.h"

#include <stdlib.h>

static void a_sphere_has_its_area_volume_and_topology(void **state)
{
    (void)state;
    TriMesh sphere = test_sphere((Vec3){3, 0, 0}, 1, 40);
    assert_near(trimesh_area(&sphere), 4 * PI, 0.03);
    assert_near(trimesh_volume(&sphere), 4 * PI / 3, 0.02);
    assert_near(trimesh_point_normals(test_arena(), &sphere)[0].y, 1, 1e-5);
    Edges edges = trimesh_edges(test_arena(), &sphere);
    assert_int_equal(sphere.point_count + sphere.triangle_count - edges.count, 2);
    for (size_t i = 0; i < edges.count; i++)
        assert_true(edges.items[i].uses == 2 && edges.items[i].balance == 0);
    assert_int_equal(edges_neighbours(test_arena(), &edges, sphere.point_count).starts[1], 80);
    assert_int_equal(trimesh_point_triangles(test_arena(), &sphere).starts[1], 80);
    TriMesh both = test_join(sphere, sphere);
    size_t count;
    assert_int_equal(trimesh_components(test_arena(), &both, &count)[both.point_count - 1], 1);
    assert_int_equal(count, 2);
    assert_int_equal(trimesh_part_of(&both, (int32_t)sphere.triangle_count), 1);
}

static void a_dented_face_is_cut_within_its_outline(void **state)
{
    (void)state;
    const Vec3 points[] = {{0, 0}, {3, 0}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}};
    PlushPart part = {"/u", PLUSH_MESH, {0}, 8, 1, 8, points, (int32_t[]){0, 8}, sets_create(test_arena(), 8)};
    TriMesh mesh = trimesh_of_part(test_arena(), &part);
    assert_int_equal(mesh.triangle_count, 6);
    assert_near(trimesh_area(&mesh), 7, 1e-6);
    assert_int_equal(mesh_edges(test_arena(), &part).count, 8);
}

static void no_sampled_place_is_nearer_than_the_nearest(void **state)
{
    (void)state;
    for (size_t i = 0; i < 300; i++) {
        Vec3 a = test_place(1, i), b = i % 7 ? test_place(2, i) : a, c = test_place(3, i);
        Vec3 d = i % 5 ? test_place(4, i) : vec3_add(c, vec3_sub(b, a));
        Vec2 along = closest_between_segments(a, b, c, d);
        float between = vec3_distance(vec3_lerp(a, b, along.x), vec3_lerp(c, d, along.y));
        float to_face = vec3_distance(d, vec3_blend(a, b, c, closest_on_triangle(d, a, b, c)));
        for (int k = 0; k < 21 * 21; k++) {
            div_t step = div(k, 21);
            float s = (float)step.quot / 20, t = (float)step.rem / 20;
            assert_true(between <= vec3_distance(vec3_lerp(a, b, s), vec3_lerp(c, d, t)) + 1e-5F);
            assert_true(to_face <= vec3_distance(d, vec3_lerp(vec3_lerp(a, b, s), c, t)) + 1e-5F);
        }
    }
}

static void anchors_follow_a_rigid_motion(void **state)
{
    (void)state;
    TriMesh rest = test_sphere((Vec3){0}, 0.5F, 12), pose = rest;
    Quat turn = quat_from_axis(vec3_unit((Vec3){1, 2, 3}), 2);
    Vec3 *turned = PLUSH_NEW(test_arena(), Vec3, rest.point_count), points[100], carried[100];
    for (size_t i = 0; i < rest.point_count; i++)
        turned[i] = quat_apply(turn, rest.points[i]);
    pose.points = turned;
    for (size_t i = 0; i < 100; i++)
        points[i] = test_place(1, i);
    Anchor *anchors = anchors_bind(test_arena(), &rest, trimesh_point_normals(test_arena(), &rest),
                                   bvh_of_triangles(test_arena(), &rest), points, 100, INFINITY);
    anchors_carry(&pose, trimesh_point_normals(test_arena(), &pose), anchors, 100, carried, NULL);
    for (size_t i = 0; i < 100; i++)
        assert_near(vec3_distance(carried[i], quat_apply(turn, points[i])), 0, 1e-5);
}

static void draws_follow_the_density(void **state)
{
    (void)state;
    TriMesh square = {4, 2, (Vec3[]){{0, 0}, {1, 0}, {1, 1}, {0, 1}}, (Triangle[]){{{0, 1, 2}}, {{0, 2, 3}}}};
    const float density[] = {0, 1, 1, 0};
    SurfaceSampler sampler = sampler_create(test_arena(), &square, density);
    assert_near(sampler.total, 0.5, 1e-6);
    Vec3 mean = {0};
    for (size_t i = 0; i < 20000; i++)
        mean = vec3_add_scaled(mean, sampler_draw(&sampler, 1, i, 20000).point, 1.0F / 20000);
    assert_near(mean.x, 2.0 / 3, 0.005);
    assert_near(mean.y, 0.5, 0.005);
}

static void noise_is_smooth_centred_and_seeded(void **state)
{
    (void)state;
    Noise noise = {.seed = 1, .octaves = 2, .roughness = 0.5F}, other = noise;
    other.seed = 257;
    double sum = 0, spread = 0, change = 0;
    for (size_t i = 0; i < 4000; i++) {
        Vec3 place = vec3_scale(test_place(1, i), 50);
        float value = noise_value(noise, place);
        assert_near(noise_value(noise, vec3_add(place, (Vec3){0.001F, 0, 0})), value, 0.01);
        sum += value;
        spread += fabsf(value);
        change += fabsf(value - noise_value(other, place));
    }
    assert_near(sum / 4000, 0, 0.02);
    assert_true(spread / 4000 > 0.1 && change > spread);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_sphere_has_its_area_volume_and_topology),
        TEST(a_dented_face_is_cut_within_its_outline),
        TEST(no_sampled_place_is_nearer_than_the_nearest),
        TEST(anchors_follow_a_rigid_motion),
        TEST(draws_follow_the_density),
        TEST(noise_is_smooth_centred_and_seeded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
