// Volumes against the closed forms of spheres, cones and boxes.
#include "base/random.h"
#include "base/simd.h"
#include "geo/adjacency.h"
#include "geo/bvh/bvh.h"
#include "geo/field/contour.h"
#include "geo/field/field.h"
#include "tests/support/shapes.h"
#include "tests/support/support.h"

#include <stdlib.h>

static const FieldOptions OPTIONS = {.voxel = 0.025F, .band = 0.1F};

static Volume solid(TriMesh mesh)
{
    Volume volume;
    PlushError error;
    assert_true(field_of_solid(test_arena(), &mesh, OPTIONS, &volume, &error));
    return volume;
}

static Cell some_voxel(size_t index)
{
    Vec3 place = vec3_scale(test_place(1, index), 1 / OPTIONS.voxel);
    return (Cell){(int32_t)place.x, (int32_t)place.y, (int32_t)place.z};
}

static void check_is_ball(const Volume *volume, float radius, float tolerance)
{
    for (size_t i = 0; i < 20000; i++) {
        float expected = vec3_length(volume_place(volume, some_voxel(i))) - radius;
        assert_near(volume_voxel(volume, some_voxel(i)), clampf(expected, -OPTIONS.band, OPTIONS.band), tolerance);
    }
}

static void a_solid_holds_signed_distances(void **state)
{
    (void)state;
    Volume built = solid(test_sphere((Vec3){0}, 0.8F, 40)), volume;
    PlushPart part = volume_to_part(test_arena(), &built, "/ball");
    PlushError error;
    assert_true(volume_of_part(&part, &volume, &error));
    check_is_ball(&volume, 0.8F, 0.0015F);
    assert_int_equal(volume_tile(&volume, (Cell){0}), TILE_INSIDE);
    for (size_t i = 0; i < 500; i++) {
        Vec3 outward = vec3_unit(test_place(2, i)), gradient;
        assert_near(volume_sample_gradient(&volume, vec3_scale(outward, 0.83F), &gradient), 0.03, 0.002);
        assert_near(vec3_distance(gradient, outward), 0, 0.07);
    }
    assert_near(volume_sample(&volume, (Vec3){1e30F, NAN, -1e30F}), OPTIONS.band, 0);
}

static void a_shell_is_exact_and_the_same_at_every_vector_level(void **state)
{
    (void)state;
    Vec3 points[30];
    for (size_t i = 0; i < 30; i++)
        points[i] = test_place(3, i);
    TriMesh mesh = {30, 10, points, (const Triangle *)sets_create(test_arena(), 30)};
    const Bvh *bvh = bvh_of_triangles(test_arena(), &mesh);
    Volume volumes[2];
    PlushError error;
    for (int k = 0; k < 2; k++) {
        simd_limit(k ? SIMD_AVX512 : SIMD_BASELINE);
        assert_true(field_of_shell(test_arena(), &mesh, 0.04F, OPTIONS, &volumes[k], &error));
    }
    assert_memory_equal(volumes[0].values, volumes[1].values, volumes[0].tile_count * TILE_VOXELS * sizeof(float));
    for (size_t i = 0; i < 20000; i++)
        assert_near(volume_voxel(volumes, some_voxel(i)),
                    bvh_closest(bvh, volume_place(volumes, some_voxel(i)), 0.12F).distance - 0.02F, 2e-5);
}

static void holes_loose_triangles_and_turned_faces_are_mended(void **state)
{
    (void)state;
    TriMesh sphere = test_sphere((Vec3){0}, 0.8F, 40);
    Vec3 *points = PLUSH_NEW(test_arena(), Vec3, 3 * sphere.triangle_count);
    size_t count = 0;
    for (size_t t = 0; t < sphere.triangle_count; t++)
        for (size_t k = 0; t % 97 && k < 3; k++)
            points[count++] = sphere.points[sphere.triangles[t].at[t % 5 ? 2 - k : k]];
    Volume volume = solid((TriMesh){count, count / 3, points, (const Triangle *)sets_create(test_arena(), count)});
    check_is_ball(&volume, 0.8F, 0.003F);

    sphere.triangle_count /= 2;
    volume = solid(sphere);
    assert_near(volume_sample(&volume, (Vec3){0.1F, 0.3F, 0}), -OPTIONS.band, 0);
    assert_near(volume_sample(&volume, (Vec3){0.1F, -0.3F, 0}), OPTIONS.band, 0);
}

static void buried_surface_is_ignored(void **state)
{
    (void)state;
    Volume volume = solid(test_join(test_sphere((Vec3){0}, 0.8F, 40), test_sphere((Vec3){0.2F, 0, 0}, 0.55F, 4)));
    check_is_ball(&volume, 0.8F, 0.0015F);
    volume = solid(test_join(test_sphere((Vec3){-0.3F, 0, 0}, 0.6F, 4), test_sphere((Vec3){0.3F, 0, 0}, 0.6F, 4)));
    for (int step = -10; step <= 10; step++)
        assert_near(volume_sample(&volume, (Vec3){0.05F * (float)step, 0, 0}), -OPTIONS.band, 0);
}

static void rows_through_corners_and_edges_keep_their_count(void **state)
{
    (void)state;
    Volume volume = solid(test_sphere((Vec3){0}, 0.5F, 2)); // An octahedron with its corners on voxels.
    for (int i = 0; i < 45 * 45 * 45; i++) {
        Cell voxel = {i % 45 - 22, i / 45 % 45 - 22, i / (45 * 45) - 22};
        int excess = abs(voxel.x) + abs(voxel.y) + abs(voxel.z) - 20;
        assert_true(excess == 0 || (excess < 0) == (volume_voxel(&volume, voxel) < 0));
    }
}

static TriMesh closed_contour(const Volume *volume)
{
    PlushPart part = contour_volume(test_arena(), volume, 0, "/surface");
    Edges edges = mesh_edges(test_arena(), &part);
    assert_true(edges.count > 0);
    for (size_t i = 0; i < edges.count; i++)
        assert_true(edges.items[i].uses == 2 && edges.items[i].balance == 0);
    return trimesh_of_part(test_arena(), &part);
}

static void linked_balls_make_a_capsule_with_no_bulge(void **state)
{
    (void)state;
    Balls balls = {3, (Vec3[]){{-0.5F}, {0}, {0.5F}}, (float[]){0.4F, 0.4F, 0.4F}, (int32_t[]){1, 2, -1}, 0.1F};
    Volume volume;
    PlushError error;
    assert_true(field_of_balls(test_arena(), &balls, OPTIONS, &volume, &error));
    TriMesh capsule = closed_contour(&volume);
    assert_near(trimesh_volume(&capsule), PI * 0.16 * (1 + 0.4 * 4 / 3), 0.004);
    balls.links = NULL;
    assert_true(field_of_balls(test_arena(), &balls, OPTIONS, &volume, &error));
    assert_near(volume_sample(&volume, (Vec3){0.25F, 0.35F, 0}), hypot(0.25, 0.35) - 0.4 - 0.1 / 4, 1e-5);
}

static void the_contour_of_noise_is_closed_and_manifold(void **state)
{
    (void)state;
    Volume volume;
    PlushError error;
    Box box = {{-5, -5, -5}, {5, 5, 5}};
    assert_true(volume_begin(test_arena(), &volume, box, 1, 1, 1, &error));
    volume_touch(&volume, box);
    assert_true(volume_allocate(test_arena(), &volume, &error));
    for (size_t i = 0; i < volume.tile_count * TILE_VOXELS; i++)
        volume.values[i] = random_unit(4, i) - 0.5F;
    closed_contour(&volume);
}

static void splats_average_and_fade(void **state)
{
    (void)state;
    Splats splats = {2, (Vec3[]){{-0.05F}, {0.05F}}, (float[]){2, 0, 4, 0, 2, 4}, 3, 0.2F};
    Volume volume;
    PlushError error;
    assert_true(field_of_splats(test_arena(), &splats, 0.02F, &volume, &error));
    assert_near(vec3_distance(volume_sample_vector(&volume, (Vec3){0, 0.03F, 0}), (Vec3){1, 1, 4}), 0, 1e-5);
    assert_near(vec3_length(volume_sample_vector(&volume, (Vec3){0.27F, 0, 0})), 0, 0);
}

static void an_absurd_volume_is_refused_and_an_empty_one_is_not(void **state)
{
    (void)state;
    TriMesh sphere = test_sphere((Vec3){0}, 1, 8);
    Volume volume = solid((TriMesh){0});
    assert_near(volume_sample(&volume, (Vec3){0}), OPTIONS.band, 0);
    assert_int_equal(contour_volume(test_arena(), &volume, 0, "/none").face_count, 0);
    PlushError error;
    assert_false(field_of_solid(test_arena(), &sphere, (FieldOptions){1e-5F}, &volume, &error));
    assert_contains(error.message, "too large a volume: try");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_solid_holds_signed_distances),
        TEST(a_shell_is_exact_and_the_same_at_every_vector_level),
        TEST(holes_loose_triangles_and_turned_faces_are_mended),
        TEST(buried_surface_is_ignored),
        TEST(rows_through_corners_and_edges_keep_their_count),
        TEST(linked_balls_make_a_capsule_with_no_bulge),
        TEST(the_contour_of_noise_is_closed_and_manifold),
        TEST(splats_average_and_fade),
        TEST(an_absurd_volume_is_refused_and_an_empty_one_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
