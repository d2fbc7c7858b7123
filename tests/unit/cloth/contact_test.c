// Cloth against colliders and itself, on clean and dirty meshes.
#include "base/pool.h"
#include "base/random.h"
#include "base/simd.h"
#include "tests/support/cloth.h"
#include "tests/support/shapes.h"
#include "tests/support/support.h"

#include <string.h>

static const Vec3 STILL = {0};
static const float RADIUS = 0.25F;

static TriMesh level_square(float side, float height, int count)
{
    return test_sheet((Vec3){-side / 2, height, -side / 2}, (Vec3){side, 0, 0}, (Vec3){0, 0, side}, count, count);
}

static TestCloth *drape(TriMesh sheet, float scale)
{
    ClothMaterial material = TEST_COTTON;
    material.bend *= scale * scale * scale;
    TestCloth *cloth = test_cloth(sheet, material);
    test_cloth_collide(cloth, test_sphere(STILL, RADIUS * scale, 16), STILL);
    cloth->frame.seconds *= sqrtf(scale);
    return cloth;
}

static void assert_lies_on_sphere(const TestCloth *cloth, Vec3 centre, float radius)
{
    float nearest = INFINITY, top = -INFINITY;
    for (size_t i = 0; i < cloth->mesh.point_count; i++) {
        nearest = minf(nearest, vec3_distance(cloth->state.points[i], centre));
        top = maxf(top, cloth->state.points[i].y - centre.y);
    }
    assert_near(nearest, 1.01 * radius, 0.015 * radius);
    assert_near(top, 1.03 * radius, 0.05 * radius);
}

static void drapes_alike_at_any_size(void **state)
{
    (void)state;
    const float scales[] = {0.1F, 1, 10};
    for (size_t i = 0; i < 3; i++) {
        TestCloth *cloth = drape(level_square(scales[i], 0.3F * scales[i], 21), scales[i]);
        test_cloth_run(cloth, 24);
        assert_lies_on_sphere(cloth, STILL, RADIUS * scales[i]);
        assert_true(cloth->state.points[0].y < -0.1F * scales[i]);
        assert_true(test_cloth_strain(cloth, 0) < 0.1F);
        assert_int_equal(test_cloth_crossings(cloth), 0);
    }
}

static void gives_the_same_bits_on_any_threads_and_lanes(void **state)
{
    (void)state;
    TriMesh pair = test_join(level_square(0.6F, 0.255F, 34), level_square(0.5F, 0.26F, 34));
    const Vec3 *first = NULL;
    for (SimdLevel level = SIMD_BASELINE; level <= SIMD_AVX512; level++) {
        simd_limit(level);
        Pool *outer = pool_enter(pool_create(test_arena(), 1 + (int)level));
        TestCloth *cloth = drape(pair, 1);
        cloth->frame.air = true;
        cloth->frame.substeps = 4;
        cloth->frame.stretch_error = 0.05F;
        test_cloth_run(cloth, 3);
        pool_enter(outer);
        first = first ? first : cloth->state.points;
        assert_memory_equal(cloth->state.points, first, pair.point_count * sizeof(Vec3));
    }
}

static void survives_slivers_and_repeated_and_branching_faces(void **state)
{
    (void)state;
    enum { SIDE = 15, EXTRA = 40 };
    TriMesh sheet = level_square(1, 0.3F, SIDE);
    Vec3 *points = PLUSH_NEW(test_arena(), Vec3, sheet.point_count + 2);
    Triangle *triangles = PLUSH_NEW(test_arena(), Triangle, sheet.triangle_count + EXTRA);
    memcpy(points, sheet.points, sheet.point_count * sizeof *points);
    memcpy(triangles, sheet.triangles, sheet.triangle_count * sizeof *triangles);
    for (size_t i = 0; i < 12; i++) { // Onto a neighbour, or all but.
        size_t at = SIDE * (1 + i) + 1 + random_bits(3, i) % (SIDE - 3);
        points[at] = vec3_lerp(points[at], points[at + 1], i % 2 ? 1 : 0.9999F);
    }
    int32_t fin = (int32_t)sheet.point_count, loose = fin + 1;
    points[fin] = vec3_add(points[SIDE], (Vec3){0, 0.05F, 0});
    points[loose] = (Vec3){0, 0.4F, 0};
    for (size_t i = 0; i < EXTRA; i++) {
        const int32_t *at = sheet.triangles[9 * i].at;
        triangles[sheet.triangle_count + i] = (Triangle){{at[1], at[0], i % 2 ? at[2] : at[0]}};
    }
    triangles[sheet.triangle_count] = (Triangle){{SIDE, SIDE + 1, fin}};

    TestCloth *cloth = drape((TriMesh){sheet.point_count + 2, sheet.triangle_count + EXTRA, points, triangles}, 1);
    test_cloth_run(cloth, 36);
    assert_near(cloth->state.points[SIDE * SIDE / 2].y, RADIUS, 0.02);
    assert_true(test_cloth_strain(cloth, 0.01F) < 0.1F);
}

static void leaves_a_solid_that_it_starts_in_even_if_that_is_inside_out(void **state)
{
    (void)state;
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        TestCloth *cloth = drape(level_square(1, 0.2F, 21), 1);
        TriMesh *sphere = &cloth->colliders[0].mesh;
        Vec3 *points = PLUSH_COPY(test_arena(), Vec3, sphere->points, sphere->point_count);
        for (size_t i = 0; i < sphere->point_count && mirrored; i++)
            points[i].x = -points[i].x;
        sphere->points = points;
        test_cloth_run(cloth, 18);
        assert_lies_on_sphere(cloth, STILL, RADIUS);
    }
}

static void a_fast_collider_raises_the_substeps_and_does_not_pass_through(void **state)
{
    (void)state;
    TestCloth *cloth = test_cloth(level_square(0.8F, 0.3F, 25), TEST_COTTON);
    test_cloth_collide(cloth, test_sphere(STILL, RADIUS, 16), (Vec3){0, 12, 0});
    test_cloth_run(cloth, 1);
    assert_true(cloth->report.substeps > cloth->frame.substeps);
    assert_true(cloth->state.points[25 * 25 / 2].y > 12 * TEST_FRAME + RADIUS);
}

// A small ball that starts a centimetre under the place of a sheet.
static void add_rising_ball(TestCloth *cloth, float speed, float yield)
{
    test_cloth_collide(cloth, test_sphere((Vec3){0, -0.06F, 0}, 0.05F, 8), (Vec3){0, speed, 0});
    float *map = PLUSH_NEW(test_arena(), float, cloth->colliders[0].mesh.point_count);
    for (size_t i = 0; i < cloth->colliders[0].mesh.point_count; i++)
        map[i] = yield;
    cloth->colliders[0].yield = map;
}

// Returns the sheet's greatest strain.
static float lift_with_ball(TestCloth *cloth, float yield)
{
    add_rising_ball(cloth, 1, yield);
    float strain = 0;
    for (int frame = 0; frame < 8; frame++) {
        test_cloth_run(cloth, 1);
        strain = maxf(strain, test_cloth_strain(cloth, 0));
    }
    return strain;
}

static void a_collider_that_yields_moves_loose_cloth_and_lets_taut_cloth_through(void **state)
{
    (void)state;
    enum { SIDE = 17, MIDDLE = SIDE * SIDE / 2 };
    TestCloth *loose = test_cloth(level_square(0.25F, 0, SIDE), TEST_COTTON);
    lift_with_ball(loose, 1);
    assert_true(loose->state.points[MIDDLE].y > 8 * TEST_FRAME - 0.02F);

    for (int yield = 0; yield <= 1; yield++) {
        TestCloth *taut = test_cloth(level_square(0.25F, 0, SIDE), TEST_COTTON);
        for (int i = 0; i < SIDE; i++)
            taut->materials[i].pin = taut->materials[SIDE * (SIDE - 1) + i].pin = 1;
        float strain = lift_with_ball(taut, (float)yield);
        assert_true(yield ? strain < 0.05F : strain > 0.3F);
        if (yield)
            assert_near(taut->state.points[MIDDLE].y, 0, 0.02);
    }
}

static void a_collider_that_yields_carries_off_loose_cloth_that_it_kicks(void **state)
{
    (void)state;
    enum { SIDE = 17, MIDDLE = SIDE * SIDE / 2, SPEED = 3, FRAMES = 3 };
    TestCloth *cloth = test_cloth(level_square(0.25F, 0, SIDE), TEST_COTTON);
    add_rising_ball(cloth, SPEED, 0.5F);
    test_cloth_run(cloth, FRAMES);
    float top = FRAMES * SPEED * TEST_FRAME - 0.01F;
    assert_near(cloth->state.points[MIDDLE].y, top, 0.015);
}

static void a_falling_sheet_piles_up_without_crossing(void **state)
{
    (void)state;
    TriMesh ribbon = test_sheet((Vec3){0, 0.02F, 0}, (Vec3){0.15F, 0.01F, 0}, (Vec3){0, 0.8F, 0.03F}, 9, 41);
    TestCloth *cloth = test_cloth(ribbon, TEST_COTTON);
    test_cloth_collide(cloth, level_square(4, 0, 2), STILL);
    for (int look = 0; look < 6; look++) {
        test_cloth_run(cloth, 5);
        assert_int_equal(test_cloth_crossings(cloth), 0);
    }
    Box pile = box_of_points(cloth->state.points, ribbon.point_count);
    assert_true(pile.low.y > 0 && pile.high.y < 0.15F && box_size(pile).z < 0.6F);
}

// A sheet with a dent that reaches through a level one beneath it.
static void untangles_sheets_that_start_through_each_other(void **state)
{
    (void)state;
    TriMesh upper = level_square(0.4F, 0.02F, 18), both = test_join(upper, level_square(0.5F, 0, 19));
    TestCloth *cloth = test_cloth(both, TEST_COTTON);
    cloth->frame.gravity = STILL;
    for (size_t i = 0; i < upper.point_count; i++)
        cloth->state.points[i].y -= 0.035F * expf(-vec3_length2(upper.points[i]) / 0.015F);
    for (size_t i = 0; i < both.point_count; i++)
        cloth->materials[i].bend = 0;
    assert_true(test_cloth_crossings(cloth) > 30);
    test_cloth_run(cloth, 8);
    assert_int_equal(test_cloth_crossings(cloth), 0);
    assert_true(cloth->state.points[18 * 9 + 9].y > cloth->state.points[upper.point_count + 19 * 19 / 2].y);
}

static void layers_take_their_order(void **state)
{
    (void)state;
    for (int layer = -1; layer <= 1; layer++) {
        TriMesh lower = level_square(0.3F, 0.002F, 12), both = test_join(lower, level_square(0.28F, 0.003F, 11));
        TestCloth *cloth = test_cloth(both, TEST_COTTON);
        test_cloth_collide(cloth, level_square(2, 0, 2), STILL);
        for (size_t i = 0; i < lower.point_count; i++)
            cloth->materials[i].layer = layer;
        test_cloth_run(cloth, 8);
        bool swapped = cloth->state.points[12 * 6 + 6].y > cloth->state.points[lower.point_count + 11 * 11 / 2].y;
        assert_int_equal(swapped, layer > 0);
        assert_int_equal(test_cloth_crossings(cloth), 0);
    }
}

// Two balls close on two layers until they all but touch, and rub past each other.
static void layers_come_through_a_pinch_whole(void **state)
{
    (void)state;
    TriMesh both = test_join(level_square(0.4F, 0.003F, 20), level_square(0.4F, -0.003F, 19));
    TestCloth *cloth = test_cloth(both, TEST_COTTON);
    cloth->frame.gravity = STILL;
    test_cloth_collide(cloth, test_sphere((Vec3){0, 0.1605F, 0}, 0.1F, 16), (Vec3){0, -0.24F, 0});
    test_cloth_collide(cloth, test_sphere((Vec3){0, -0.1605F, 0}, 0.1F, 16), (Vec3){0, 0.24F, 0});
    test_cloth_run(cloth, 6);
    assert_true(cloth->report.pinched > 0);
    cloth->collider_velocities[0] = (Vec3){0.2F, 0, 0};
    cloth->collider_velocities[1] = (Vec3){-0.2F, 0, 0};
    test_cloth_run(cloth, 6);
    assert_int_equal(test_cloth_crossings(cloth), 0);
    assert_true(test_cloth_strain(cloth, 0) < 0.05F);
}

static void gives_up_self_contact_when_crushed_to_a_speck(void **state)
{
    (void)state;
    TestCloth *cloth = test_cloth(level_square(1, 0, 70), TEST_COTTON);
    for (size_t i = 0; i < cloth->mesh.point_count; i++) {
        cloth->state.points[i] = vec3_scale(test_place(1, i), 1e-3F);
        cloth->materials[i] = (ClothMaterial){.density = 1};
    }
    cloth->frame.substeps = 1;
    test_cloth_run(cloth, 1);
    assert_true(cloth->report.crowded);
}

static void points_without_a_proper_face_just_fall(void **state)
{
    (void)state;
    const Vec3 points[] = {{0, 0.5F, 0}, {0.01F, 0.5F, 0}};
    TestCloth *cloth = drape((TriMesh){2, 1, points, &(Triangle){{0, 1, 1}}}, 1);
    test_cloth_run(cloth, 12);
    assert_lies_on_sphere(cloth, STILL, RADIUS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(drapes_alike_at_any_size),
        TEST(survives_slivers_and_repeated_and_branching_faces),
        TEST(leaves_a_solid_that_it_starts_in_even_if_that_is_inside_out),
        TEST(a_fast_collider_raises_the_substeps_and_does_not_pass_through),
        TEST(a_collider_that_yields_moves_loose_cloth_and_lets_taut_cloth_through),
        TEST(a_collider_that_yields_carries_off_loose_cloth_that_it_kicks),
        TEST(a_falling_sheet_piles_up_without_crossing),
        TEST(untangles_sheets_that_start_through_each_other),
        TEST(layers_take_their_order),
        TEST(layers_come_through_a_pinch_whole),
        TEST(gives_up_self_contact_when_crushed_to_a_speck),
        TEST(points_without_a_proper_face_just_fall),
        TEST(gives_the_same_bits_on_any_threads_and_lanes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
