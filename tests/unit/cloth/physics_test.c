// The cloth solver against closed forms.
#include "tests/support/cloth.h"
#include "tests/support/support.h"

static const int SUBSTEPS[] = {5, 40};

// Runs until it is still, by taking half of its speed away after every frame.
static void settle(TestCloth *cloth, int frames)
{
    for (int frame = 0; frame < frames; frame++) {
        test_cloth_run(cloth, 1);
        for (size_t i = 0; i < cloth->mesh.point_count; i++)
            cloth->state.velocities[i] = vec3_scale(cloth->state.velocities[i], 0.5F);
    }
}

static Vec3 last_row(const TestCloth *cloth, int columns)
{
    return test_mean(cloth->state.points + cloth->mesh.point_count - columns, (size_t)columns);
}

static void falls_freely(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++) {
        int side = i / 2 ? 20 : 8;
        TestCloth *cloth = test_cloth(test_sheet((Vec3){0}, (Vec3){1, 0, 0}, (Vec3){0, 0, 1}, side, side), TEST_COTTON);
        cloth->frame.substeps = SUBSTEPS[i % 2];
        test_cloth_run(cloth, 24);
        for (size_t k = 0; k < cloth->mesh.point_count; k++) {
            assert_near(cloth->state.points[k].y, -TEST_GRAVITY / 2, 0.001 * TEST_GRAVITY / 2);
            assert_near(cloth->state.velocities[k].y, -TEST_GRAVITY, 0.001 * TEST_GRAVITY);
        }
    }
}

// A strip of length L that hangs along threads of stiffness k grows by density * g * L^2 / (2 k).
static float stretch_of_strip(ClothMaterial material, Vec3 down, int rows, int substeps, float stretch_error)
{
    int columns = rows / 5 + 1;
    TestCloth *cloth = test_cloth(
        test_sheet((Vec3){0}, (Vec3){0.2F * fabsf(down.y), 0.2F * down.x, 0}, down, columns, rows), material);
    for (int i = 0; i < columns; i++)
        cloth->materials[i].pin = 1;
    cloth->frame.gravity = vec3_scale(down, TEST_GRAVITY);
    cloth->frame.substeps = substeps;
    cloth->frame.stretch_error = stretch_error;
    settle(cloth, 24);
    return vec3_dot(last_row(cloth, columns), down) - 1;
}

static void a_strip_stretches_as_its_warp_and_weft_say(void **state)
{
    (void)state;
    ClothMaterial knit = {.density = 0.3F, .warp = 100, .weft = 40, .shear = 20, .bend = 1e-5F, .damping = 40};
    for (int i = 0; i < 4; i++) {
        int rows = i / 2 ? 31 : 11;
        float along_warp = knit.density * TEST_GRAVITY / (2 * knit.warp),
              along_weft = along_warp * knit.warp / knit.weft;
        assert_near(stretch_of_strip(knit, (Vec3){0, -1, 0}, rows, SUBSTEPS[i % 2], 0.005F), along_warp,
                    0.03 * along_warp);
        assert_near(stretch_of_strip(knit, (Vec3){1, 0, 0}, rows, SUBSTEPS[i % 2], 0.005F), along_weft,
                    0.03 * along_weft);
    }
}

static void stiff_cloth_stretches_by_no_more_than_the_error_allowed(void **state)
{
    (void)state;
    ClothMaterial cotton = TEST_COTTON;
    float exact = cotton.density * TEST_GRAVITY / (2 * cotton.warp);
    assert_near(stretch_of_strip(cotton, (Vec3){0, -1, 0}, 21, 10, 0), exact, 0.05 * exact);
    assert_near(stretch_of_strip(cotton, (Vec3){0, -1, 0}, 21, 10, 0.005F), exact, 0.005 / 2);
}

// The tip of a cantilever of length L and stiffness B droops by density * g * L^4 / (8 B). Two pinned rows clamp it
// half way between them.
static void a_cantilever_droops_as_its_bend_says(void **state)
{
    (void)state;
    const float length = 0.1F;
    ClothMaterial card = {.density = 0.3F, .warp = 200, .weft = 200, .shear = 100, .bend = 5e-3F, .damping = 40};
    float droop = card.density * TEST_GRAVITY * powf(length, 4) / (8 * card.bend);
    for (int i = 0; i < 4; i++) {
        int rows = i / 2 ? 18 : 10, columns = rows / 2;
        float cell = length / ((float)rows - 1.5F);
        TriMesh strip = test_sheet((Vec3){0}, (Vec3){cell * (float)(columns - 1), 0, 0},
                                   (Vec3){0, 0, cell * (float)(rows - 1)}, columns, rows);
        TestCloth *cloth = test_cloth(strip, card);
        for (int k = 0; k < 2 * columns; k++)
            cloth->materials[k].pin = 1;
        cloth->frame.substeps = SUBSTEPS[i % 2];
        settle(cloth, 24);
        assert_near(-last_row(cloth, columns).y, droop, 0.05 * droop);
    }
}

// How far a square slides down a slope in half a second.
static float slide(float degrees, float friction, int side, int substeps)
{
    const float thickness = 0.002F;
    ClothMaterial material = TEST_COTTON;
    material.friction = friction;
    material.thickness = thickness;
    float angle = degrees * (float)RADIANS_PER_DEGREE;
    Vec3 down = {0, -sinf(angle), cosf(angle)}, up = {0, cosf(angle), sinf(angle)};
    TriMesh square = test_sheet(vec3_scale(up, thickness), (Vec3){0.2F, 0, 0}, vec3_scale(down, 0.2F), side, side);
    TestCloth *cloth = test_cloth(square, material);
    Vec3 corner = vec3_sub((Vec3){-1, 0, 0}, down);
    test_cloth_collide(cloth, test_sheet(corner, (Vec3){2, 0, 0}, vec3_scale(down, 3), 4, 4), (Vec3){0});
    cloth->frame.substeps = substeps;
    test_cloth_run(cloth, 12);
    Vec3 moved =
        vec3_sub(test_mean(cloth->state.points, square.point_count), test_mean(square.points, square.point_count));
    assert_near(vec3_dot(moved, up), 0, 1e-4);
    return vec3_dot(moved, down);
}

static void sticks_and_slides_as_its_friction_says(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++) {
        int side = i / 2 ? 13 : 5;
        assert_near(slide(24, 0.5F, side, SUBSTEPS[i % 2]), 0, 5e-4); // It would slip at 26.6 degrees.
        float angle = 35 * (float)RADIANS_PER_DEGREE, way = TEST_GRAVITY * (sinf(angle) - 0.5F * cosf(angle)) / 8;
        assert_near(slide(35, 0.5F, side, SUBSTEPS[i % 2]), way, 0.02 * way);
    }
}

// Falling flat, its weight meets the air's push at a speed of sqrt(2 * density * g / (air * drag)).
static void reaches_its_terminal_speed_in_air(void **state)
{
    (void)state;
    ClothMaterial material = TEST_COTTON;
    material.drag = 1.5F;
    TestCloth *cloth = test_cloth(test_sheet((Vec3){0}, (Vec3){1, 0, 0}, (Vec3){0, 0, 1}, 6, 6), material);
    cloth->frame.air = true;
    cloth->frame.wind.velocity = (Vec3){0, 0.5F, 0};
    test_cloth_run(cloth, 24);
    float speed = sqrtf(2 * material.density * TEST_GRAVITY / (AIR_DENSITY * material.drag));
    assert_near(test_mean(cloth->state.velocities, cloth->mesh.point_count).y, 0.5F - speed, 0.03 * speed);
}

static void damping_leaves_flight_and_spin_alone(void **state)
{
    (void)state;
    ClothMaterial material = TEST_COTTON;
    material.damping = 1000;
    TestCloth *cloth =
        test_cloth(test_sheet((Vec3){-0.5F, 0, -0.5F}, (Vec3){1, 0, 0}, (Vec3){0, 0, 1}, 9, 9), material);
    cloth->frame.gravity = (Vec3){0};
    const Vec3 flight = {50, 0, 0}, spin = {0, (float)PI, 0};
    for (size_t i = 0; i < cloth->mesh.point_count; i++)
        cloth->state.velocities[i] = vec3_add(flight, vec3_cross(spin, cloth->mesh.points[i]));
    test_cloth_run(cloth, 24);
    for (size_t i = 0; i < cloth->mesh.point_count; i++)
        assert_near(vec3_distance(cloth->state.points[i], vec3_sub(flight, cloth->mesh.points[i])), 0, 0.02);
}

// The rate, in 1/s, at which a ripple of this speed dies on a weightless sheet that has no stiffness.
static float ripple_decay(int side, int waves, float damping, float whip_damping, float speed)
{
    TriMesh sheet = test_sheet((Vec3){0}, (Vec3){1, 0, 0}, (Vec3){0, 0, 1}, side, side);
    TestCloth *cloth = test_cloth(sheet, (ClothMaterial){.density = 0.15F, .damping = damping});
    cloth->frame.gravity = (Vec3){0};
    cloth->frame.self_contact = false;
    cloth->frame.whip_damping = whip_damping;
    for (size_t i = 0; i < sheet.point_count; i++)
        cloth->state.velocities[i].y = speed * cosf(2 * (float)PI * (float)waves * sheet.points[i].x);
    test_cloth_run(cloth, 1);
    return logf(speed / cloth->state.velocities[sheet.point_count / 2].y) / TEST_FRAME;
}

static void ripples_die_by_the_square_of_their_shortness_on_any_mesh(void **state)
{
    (void)state;
    float coarse = ripple_decay(41, 2, 400, 0, 0.01F);
    assert_near(coarse, 400 / 25.0, 0.4 * 400 / 25);
    assert_near(ripple_decay(81, 2, 400, 0, 0.01F), coarse, 0.1 * coarse);
    assert_near(ripple_decay(81, 2, 800, 0, 0.01F), 2 * coarse, 0.2 * coarse);
    assert_near(ripple_decay(81, 4, 100, 0, 0.01F), coarse, 0.1 * coarse);
}

static void whip_damping_stills_fast_folds_alone(void **state)
{
    (void)state;
    float plain = ripple_decay(41, 2, 40, 0, 0.01F);
    assert_near(ripple_decay(41, 2, 40, 10, 0.01F), plain, 0.02 * plain);
    float fast = ripple_decay(41, 2, 40, 10, 3);
    assert_true(fast > 3 * plain && fast < 11 * plain);
}

// A critically damped spring of frequency w sags by g / w^2, and w is 30 rad/s at a pin of a half.
static void a_soft_pin_is_a_spring(void **state)
{
    (void)state;
    ClothMaterial material = TEST_COTTON;
    material.pin = 0.5F;
    TestCloth *cloth = test_cloth(test_sheet((Vec3){0}, (Vec3){1, 0, 0}, (Vec3){0, 0, 1}, 5, 5), material);
    test_cloth_run(cloth, 24);
    assert_near(cloth->state.points[12].y, -TEST_GRAVITY / 900, 2e-4);
}

static void pins_give_as_far_however_few_they_are(void **state)
{
    (void)state;
    for (int every = 1; every <= 8; every *= 8) {
        TestCloth *cloth = test_cloth(test_sheet((Vec3){0}, (Vec3){1, 0, 0}, (Vec3){0, -1, 0}, 9, 9), TEST_COTTON);
        for (int i = 0; i < 9; i += every)
            cloth->materials[i].pin = 1;
        cloth->frame.pin_give = 0.01F;
        settle(cloth, 24);
        assert_near(cloth->state.points[0].y, -0.01, 0.003);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(falls_freely),
        TEST(a_strip_stretches_as_its_warp_and_weft_say),
        TEST(stiff_cloth_stretches_by_no_more_than_the_error_allowed),
        TEST(a_cantilever_droops_as_its_bend_says),
        TEST(sticks_and_slides_as_its_friction_says),
        TEST(reaches_its_terminal_speed_in_air),
        TEST(damping_leaves_flight_and_spin_alone),
        TEST(ripples_die_by_the_square_of_their_shortness_on_any_mesh),
        TEST(whip_damping_stills_fast_folds_alone),
        TEST(a_soft_pin_is_a_spring),
        TEST(pins_give_as_far_however_few_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
