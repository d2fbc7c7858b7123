// The rod solver against beam theory, and in contact.
#include "geo/closest.h"
#include "sim/hair/rods.h"
#include "tests/support/hair.h"
#include "tests/support/shapes.h"
#include "tests/support/support.h"

static const float FPS = 24, G = 9.81F;

typedef struct {
    Rods rods;
    RodOptions options;
    Wind wind;
    RodState state;
    Surroundings around;
    size_t count; // Points.
} Rig;

static Rig rig_create(const TriMesh *skin, Strands hairs, const TriMesh *cloth)
{
    PlushArena *arena = test_arena();
    const Coat *coat = test_coat(skin, hairs);
    size_t n = strands_point_count(&hairs);
    Rig rig = {.rods = rods_create(arena, coat),
               .options = {6, 4e-5F, 4e9F, 1300, .twist = 0.75F, .damping = 0.2F, .gravity = {0, -G, 0}, .drag = 0.3F,
                           .thickness = 0.002F, .friction = 0.2F, .self_contact = true},
               .state = {PLUSH_NEW(arena, Vec3, n), PLUSH_NEW(arena, Vec3, n), PLUSH_NEW(arena, Quat, n),
                         PLUSH_NEW(arena, Vec3, n)},
               .around = test_surroundings(coat, skin->points, cloth),
               .count = n};
    rods_start(&rig.rods, &rig.around, rig.state);
    return rig;
}

static void advance(Rig *rig, const Vec3 *skin_points, float seconds)
{
    SkinPose before = rig->around.pose;
    if (skin_points)
        rig->around = test_surroundings(rig->rods.coat, skin_points, &rig->around.cloth.mesh);
    RodFrame frame = {&rig->around, &before, rig->around.cloth.mesh.points, &rig->wind, 0, seconds};
    rods_step(test_arena(), &rig->rods, &rig->options, &frame, rig->state);
}

static void run(Rig *rig, int frames)
{
    for (int frame = 0; frame < frames; frame++)
        advance(rig, NULL, 1 / FPS);
}

// One hair up from the origin: `length` along y, and then `arm` along x.
static Rig cantilever(float length, float arm, int segments)
{
    int count = (arm > 0 ? 2 : 1) * segments + 1;
    Vec3 *points = PLUSH_NEW(test_arena(), Vec3, (size_t)count);
    for (int k = 0; k < count; k++)
        points[k] =
            (Vec3){arm * maxf((float)k / (float)segments - 1, 0), length * minf((float)k / (float)segments, 1), 0};
    TriMesh skin = test_square(0.001F, 0, 1);
    Rig rig =
        rig_create(&skin, (Strands){1, PLUSH_COPY(test_arena(), int32_t, ((int32_t[]){0, count}), 2), points}, NULL);
    rig.options.sag = 1;
    rig.options.drag = 0;
    rig.options.gravity = (Vec3){0, 0, G};
    return rig;
}

static Vec3 tip(const Rig *rig) { return rig->state.points[rig->count - 1]; }
// EI over the mass of a metre.
static double bending(const Rig *rig)
{
    return rig->options.youngs * pow(rig->options.radius, 2) / (4 * rig->options.density);
}

static void droop_agrees_with_beam_theory(void **state)
{
    (void)state;
    for (int segments = 8; segments <= 128; segments *= 4) {
        Rig rig = cantilever(0.03F, 0, segments);
        run(&rig, 24);
        assert_near(tip(&rig).z / (G * pow(0.03, 4) / (8 * bending(&rig))), 1, 0.02);
    }
}

// The elastica under its own weight: with wL^3 / EI = 4 the tip drops 0.425 L.
static void a_large_droop_agrees_with_the_elastica(void **state)
{
    (void)state;
    Rig rig = cantilever(0.1F, 0, 24);
    rig.options.gravity.z = (float)(4 * bending(&rig) / pow(0.1, 3));
    rig.options.damping = 1;
    run(&rig, 72);
    assert_near(tip(&rig).z / 0.1, 0.425, 0.004);
}

static void the_period_agrees_with_beam_theory(void **state)
{
    (void)state;
    Rig rig = cantilever(0.12F, 0, 16);
    rig.options.gravity.z = 0.1F;
    run(&rig, 96);
    rig.options.gravity.z = rig.options.damping = 0;
    double first = 0, last = 0;
    int passes = 0;
    for (int frame = 0; passes < 7 && frame < 200; frame++) {
        float before = tip(&rig).z;
        run(&rig, 1);
        if ((before < 0) != (tip(&rig).z < 0)) {
            last = (frame + before / (before - tip(&rig).z)) / FPS;
            first = passes++ ? first : last;
        }
    }
    assert_near((last - first) / 3 / (2 * PI * 0.12 * 0.12 / (3.516 * sqrt(bending(&rig)))), 1, 0.01);
}

// The arm's weight twists the upright: it adds w a^3 L / 2GJ to the tip's drop.
static void twist_agrees_with_torsion_theory(void **state)
{
    (void)state;
    float drops[2];
    for (int i = 0; i < 2; i++) {
        Rig rig = cantilever(0.01F, 0.01F, 32);
        rig.options.twist = i ? 0.25F : 1;
        run(&rig, 12);
        drops[i] = tip(&rig).z / (float)(G * pow(0.01, 4) / (2 * bending(&rig)));
    }
    assert_near(drops[1] - drops[0], 4 - 1, 0.1);
}

static void wind_bends_a_hair_as_its_drag_says(void **state)
{
    (void)state;
    Rig rig = cantilever(0.02F, 0, 16);
    rig.options.gravity = (Vec3){0};
    rig.options.drag = 1;
    rig.wind.velocity = (Vec3){2, 0, 0};
    run(&rig, 12);
    double per_mass = 0.5 * AIR_DENSITY * 4 * (2 * 4e-5) / (1300 * PI * 4e-5 * 4e-5);
    assert_near(tip(&rig).x / (per_mass * pow(0.02, 4) / (8 * bending(&rig))), 1, 0.02);
}

static void a_groom_at_rest_stays_put(void **state)
{
    (void)state;
    TriMesh skin = test_sphere((Vec3){0}, 0.1F, 10);
    for (float length = 0.005F; length < 1; length *= 10) {
        Rig rig = rig_create(&skin, test_groom(&skin, 120, length, 1, 12), NULL);
        run(&rig, 48);
        assert_near(test_farthest(rig.state.points, rig.rods.coat->rest.points, rig.count), 0, 2e-4 * length);
    }
}

static void hair_lags_behind_a_turn_and_then_settles(void **state)
{
    (void)state;
    TriMesh skin = test_sphere((Vec3){0}, 0.1F, 8);
    Rig rig = rig_create(&skin, test_groom(&skin, 60, 0.12F, 8, 8), NULL);
    float lag = 0, left = 0;
    for (int frame = 1; frame <= 120; frame++) {
        Quat turn = quat_from_axis((Vec3){0, 1, 0}, 4 * smoothstepf(0, 16, (float)frame));
        advance(&rig, test_moved(skin.points, skin.point_count, turn, (Vec3){0}), 1 / FPS);
        left = test_farthest(rig.state.points, test_moved(rig.rods.coat->rest.points, rig.count, turn, (Vec3){0}),
                             rig.count);
        lag = maxf(lag, left);
    }
    assert_true(lag > 0.03F);
    assert_near(left, 0, 1e-4);
    assert_near(test_stretch(rig.rods.coat, rig.state.points), 0, 1e-6);
}

static float fastest(const Rig *rig)
{
    return test_farthest(rig->state.velocities, PLUSH_NEW(test_arena(), Vec3, rig->count), rig->count);
}

static void limp_hair_comes_to_rest_on_the_skin(void **state)
{
    (void)state;
    TriMesh skin = test_sphere((Vec3){0}, 0.1F, 12);
    Rig rig = rig_create(&skin, test_groom(&skin, 60, 0.25F, 16, 16), NULL);
    rig.options.sag = 1;
    run(&rig, 240);
    TriMesh flesh = test_sphere((Vec3){0}, 0.0999F, 12);
    assert_int_equal(test_crossings(rig.rods.coat, rig.state.points, &flesh), 0);
    assert_true(box_of_points(rig.state.points, rig.count).high.y < 0.19F);
    assert_near(fastest(&rig), 0, 0.01);
}

static void a_gale_keeps_fur_under_the_cloth(void **state)
{
    (void)state;
    TriMesh patch = test_square(0.1F, 0, 1), skin = test_square(0.2F, 0, 8), cloth = test_square(0.3F, 0.006F, 11);
    Rig rig = rig_create(&skin, test_groom(&patch, 100, 0.02F, 5, 5), &cloth);
    rig.wind = (Wind){.velocity = {20, 20, 0}, .gust = 1, .gust_size = 0.05F};
    for (int frame = 0; frame < 24; frame++) {
        run(&rig, 1);
        Box bounds = box_of_points(rig.state.points, rig.count);
        assert_true(bounds.low.y > -1e-6F && bounds.high.y < 0.006F);
    }
    assert_near(fastest(&rig), 0, 0.005);
}

// A limp arm is let down across a stiff one. Returns how far above it the first ends.
static float drop_across(bool self_contact)
{
    enum { N = 9 };
    Vec3 *points = PLUSH_NEW(test_arena(), Vec3, 2 * N);
    for (int k = 0; k < N; k++) {
        points[k] = (Vec3){0.012F * (float)k - 0.07F, 0.01F, 0};
        points[N + k] = (Vec3){0, 0, 0.005F * (float)k - 0.02F};
    }
    TriMesh skin =
        test_join(test_sphere((Vec3){-0.071F, 0.01F, 0}, 0.001F, 4), test_sphere((Vec3){0, 0, -0.021F}, 0.001F, 4));
    Rig rig =
        rig_create(&skin, (Strands){2, PLUSH_COPY(test_arena(), int32_t, ((int32_t[]){0, N, 2 * N}), 3), points}, NULL);
    rig.options.sag = rig.options.damping = 1;
    rig.options.self_contact = self_contact;
    run(&rig, 48);
    Vec3 nearest = {1, 1, 1};
    for (const Vec3 *a = rig.state.points; a < rig.state.points + N - 1; a++) {
        for (const Vec3 *b = rig.state.points + N; b < rig.state.points + 2 * N - 1; b++) {
            Vec2 along = closest_between_segments(a[0], a[1], b[0], b[1]);
            Vec3 apart = vec3_sub(vec3_lerp(a[0], a[1], along.x), vec3_lerp(b[0], b[1], along.y));
            nearest = vec3_length(apart) < vec3_length(nearest) ? apart : nearest;
        }
    }
    return copysignf(vec3_length(nearest), nearest.y);
}

static void hairs_hold_each_other_up(void **state)
{
    (void)state;
    assert_true(drop_across(false) < -0.005F);
    assert_near(drop_across(true), 0.004, 0.001);
}

static void wild_settings_and_motion_stay_finite(void **state)
{
    (void)state;
    TriMesh skin = test_sphere((Vec3){0}, 0.1F, 5);
    Strands hairs = test_groom(&skin, 24, 0.1F, 1, 8);
    Vec3 *points = (Vec3 *)hairs.points;
    points[hairs.starts[1] + 1] = points[hairs.starts[1]];
    points[hairs.starts[7] + 3] = points[hairs.starts[7] + 2];
    for (unsigned trial = 0; trial < 16; trial++) {
        Rig rig = rig_create(&skin, hairs, NULL);
        rig.options.radius = trial & 1 ? 1 : 1e-6F;
        rig.options.youngs = trial & 2 ? 1e13F : 1e3F;
        rig.options.substeps = trial & 4 ? 1 : 10;
        rig.options.damping = trial & 8 ? 10 : 0;
        rig.wind.velocity = (Vec3){trial % 3 ? 0 : 1000, 0, 0};
        for (size_t frame = 0; frame < 12; frame++) {
            Quat turn = quat_from_axis(vec3_unit(test_place(trial, frame)), 3);
            advance(&rig, test_moved(skin.points, skin.point_count, turn, test_place(99, frame)), 1 / FPS);
        }
        assert_near(test_stretch(rig.rods.coat, rig.state.points), 0, 1e-5);
        assert_true(fastest(&rig) < 1000);
    }
}

static void every_vector_level_gives_the_same_bits(void **state)
{
    (void)state;
    TriMesh skin = test_sphere((Vec3){0}, 0.1F, 6);
    Rig rigs[2];
    for (int best = 0; best < 2; best++) {
        simd_limit(best ? SIMD_AVX512 : SIMD_BASELINE);
        rigs[best] = rig_create(&skin, test_groom(&skin, 70, 0.1F, 1, 5), NULL);
        rigs[best].wind.velocity = (Vec3){5, 0, 0};
        run(&rigs[best], 6);
    }
    assert_memory_equal(rigs[0].state.points, rigs[1].state.points, rigs[0].count * sizeof(Vec3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(droop_agrees_with_beam_theory),
        TEST(a_large_droop_agrees_with_the_elastica),
        TEST(the_period_agrees_with_beam_theory),
        TEST(twist_agrees_with_torsion_theory),
        TEST(wind_bends_a_hair_as_its_drag_says),
        TEST(a_groom_at_rest_stays_put),
        TEST(hair_lags_behind_a_turn_and_then_settles),
        TEST(limp_hair_comes_to_rest_on_the_skin),
        TEST(a_gale_keeps_fur_under_the_cloth),
        TEST(hairs_hold_each_other_up),
        TEST(wild_settings_and_motion_stay_finite),
        TEST(every_vector_level_gives_the_same_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
