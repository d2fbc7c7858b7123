// Culling, carrying, following, tucking and relaxing, against what geometry says they must do.
#include "sim/hair/avoid.h"
#include "sim/hair/crush.h"
#include "sim/hair/follow.h"
#include "sim/hair/relax.h"
#include "tests/support/hair.h"
#include "tests/support/shapes.h"
#include "tests/support/support.h"

static size_t points_of(const Coat *coat) { return strands_point_count(&coat->rest); }
static Vec3 *new_points(const Coat *coat) { return PLUSH_NEW(test_arena(), Vec3, points_of(coat)); }
static Vec3 *rest_copy(const Coat *coat) { return PLUSH_COPY(test_arena(), Vec3, coat->rest.points, points_of(coat)); }
static SkinPose rest_pose(const Coat *coat) { return skin_pose(test_arena(), coat->skin, coat->skin->rest.points); }

static Following follow(const Coat *hairs, Strands guides)
{
    Coat coat = coat_create(test_arena(), hairs->skin, &guides);
    return following_create(test_arena(), hairs, PLUSH_COPY(test_arena(), Coat, &coat, 1));
}

static Following follow_share(const Coat *hairs, double share)
{
    return follow(hairs, test_take_hairs(&hairs->rest, strands_pick_longest(test_arena(), &hairs->rest, share)));
}

static Vec3 *posed(const Following *following, const SkinPose *pose, const Vec3 *guide_points)
{
    Vec3 *points = new_points(following->hairs);
    following_pose(test_arena(), following, pose, guide_points, points);
    return points;
}

// Turns each hair about its root, round the z axis, by an angle that depends on where the root is.
static Vec3 *swung(const Strands *hairs, float (*angle)(Vec3 root))
{
    Vec3 *points = PLUSH_NEW(test_arena(), Vec3, strands_point_count(hairs));
    for (size_t hair = 0; hair < hairs->count; hair++) {
        Vec3 root = hairs->points[hairs->starts[hair]];
        Quat turn = quat_from_axis((Vec3){0, 0, 1}, angle(root));
        for (int32_t i = hairs->starts[hair]; i < hairs->starts[hair + 1]; i++)
            points[i] = vec3_add(root, quat_apply(turn, vec3_sub(hairs->points[i], root)));
    }
    return points;
}

static void guides_are_long_and_evenly_spread(void **state)
{
    (void)state;
    TriMesh skin = test_square(1, 0, 7);
    Strands hairs = test_groom(&skin, 8000, 0.02F, 2, 2);
    Vec3 *points = (Vec3 *)hairs.points;
    for (size_t hair = 0; hair < hairs.count; hair++) // Longer to one side, and every third longer still.
        points[2 * hair + 1] =
            vec3_add(points[2 * hair], (Vec3){0, 0.02F + 0.01F * points[2 * hair].x + (hair % 3 ? 0 : 0.01F), 0});
    HairList picked = strands_pick_longest(test_arena(), &hairs, 0.1);
    assert_int_equal(picked.count, 800);
    int cells[16] = {0}, longest = 0;
    for (size_t i = 0; i < picked.count; i++) {
        Vec3 root = points[2 * picked.items[i]];
        cells[(int)(3.999F * (root.x + 0.5F)) * 4 + (int)(3.999F * (root.z + 0.5F))]++;
        longest += picked.items[i] % 3 == 0;
        assert_true(i == 0 || picked.items[i] > picked.items[i - 1]);
    }
    assert_in_range(longest, 780, 800);
    for (int cell = 0; cell < 16; cell++)
        assert_in_range(cells[cell], 45, 55);
    assert_int_equal(strands_pick_longest(test_arena(), &hairs, 0).count, 1);
}

static void a_rigid_move_moves_every_hair_rigidly(void **state)
{
    (void)state;
    TriMesh skin = test_join(test_sphere((Vec3){0}, 0.2F, 12), test_sphere((Vec3){0.42F, 0, 0}, 0.2F, 9));
    const Coat *hairs = test_coat(&skin, test_groom(&skin, 3000, 0.03F, 1, 7));
    Following following = follow_share(hairs, 0.1);
    Avoidance avoidance = avoidance_create(test_arena(), following.guides);
    for (size_t trial = 0; trial < 8; trial++) {
        Quat turn = quat_from_axis(vec3_unit(test_place(3, trial)), (float)(PI / 4 * (double)trial));
        Vec3 shift = test_place(4, trial), *guides = new_points(following.guides);
        SkinPose pose = skin_pose(test_arena(), hairs->skin, test_moved(skin.points, skin.point_count, turn, shift));
        coat_carry(following.guides, &pose, guides);
        assert_true(
            avoidance_apply(test_arena(), &avoidance, &pose, (AvoidOptions){1, 0.5F, 1}, guides, &(PlushError){0}));
        const Vec3 *expected = test_moved(hairs->rest.points, points_of(hairs), turn, shift);
        assert_near(test_farthest(posed(&following, &pose, guides), expected, points_of(hairs)), 0, 5e-6);
    }
}

static float one_radian(Vec3 root) { return 0 * root.x - 1; }

static void hairs_swing_with_their_guides_and_keep_their_curl(void **state)
{
    (void)state;
    TriMesh skin = test_square(0.3F, 0, 5);
    const Coat *hairs = test_coat(&skin, test_groom(&skin, 1500, 0.05F, 9, 16));
    Following following = follow_share(hairs, 0.1);
    SkinPose pose = rest_pose(hairs);
    Vec3 *points = posed(&following, &pose, swung(&following.guides->rest, one_radian));
    assert_near(test_stretch(hairs, points), 0, 2e-7);
    // The tips travel 48 mm, and the curls are out of phase.
    assert_near(test_farthest(points, swung(&hairs->rest, one_radian), points_of(hairs)), 0, 0.004);
}

static float wave(Vec3 root) { return sinf(9 * root.x) * cosf(7 * root.z); }

static void a_guide_leads_its_own_hair_exactly(void **state)
{
    (void)state;
    TriMesh skin = test_square(0.3F, 0, 1);
    const Coat *hairs = test_coat(&skin, test_groom(&skin, 900, 0.05F, 6, 6));
    Following following = follow_share(hairs, 1);
    SkinPose pose = rest_pose(hairs);
    Vec3 *guides = swung(&hairs->rest, wave);
    assert_near(test_farthest(posed(&following, &pose, guides), guides, points_of(hairs)), 0, 2e-6);
}

static void neighbouring_hairs_show_no_seam(void **state)
{
    (void)state;
    enum { COUNT = 6000 };
    int32_t *starts = PLUSH_NEW(test_arena(), int32_t, COUNT + 1);
    Vec3 *row = PLUSH_NEW(test_arena(), Vec3, 2 * COUNT);
    for (int i = 0; i < COUNT; i++) {
        starts[i + 1] = 2 * i + 2;
        row[2 * i] = (Vec3){0.28F * ((float)i / COUNT - 0.5F), 0, 0.1F * (float)i / COUNT};
        row[2 * i + 1] = vec3_add(row[2 * i], (Vec3){0, 1, 0});
    }
    for (int side = 2; side <= 50; side *= 5) { // Guides that are denser than the mesh, and sparser.
        TriMesh skin = test_square(0.3F, 0, side);
        const Coat *hairs = test_coat(&skin, (Strands){COUNT, starts, row});
        Following following = follow(hairs, test_groom(&skin, 150, 0.05F, 2, 2));
        SkinPose pose = rest_pose(hairs);
        Vec3 *points = posed(&following, &pose, swung(&following.guides->rest, wave));
        float worst = 0;
        for (int i = 1; i < COUNT; i++)
            worst = maxf(worst, vec3_distance(points[2 * i - 1], points[2 * i + 1]));
        assert_near(worst, 0, 0.03); // Next-door guides differ by 0.2.
        assert_true(test_farthest(points, row, 2 * COUNT) > 0.5F);
    }
}

static float upper_lip(Vec3 root) { return root.z > 0 ? 0.8F : 0; }

static void no_guide_is_borrowed_across_a_gap(void **state)
{
    (void)state;
    // A strip bent into a hairpin: its two arms lie side by side 1 mm apart, and join at x = -0.5.
    TriMesh skin = test_square(1, 0, 40);
    Vec3 *bent = (Vec3 *)skin.points;
    for (size_t i = 0; i < skin.point_count; i++) {
        float along = bent[i].x, out = 0.0005F + 0.02F * (bent[i].z + 0.5F);
        bent[i] = along == 0 ? (Vec3){-0.5F - out, 0, 0} : (Vec3){2 * fabsf(along) - 0.55F, 0, copysignf(out, along)};
    }
    const Coat *hairs = test_coat(&skin, test_groom(&skin, 4000, 0.02F, 3, 3));
    for (double share = 0.01; share < 0.5; share *= 20) {
        Following following = follow_share(hairs, share);
        SkinPose pose = rest_pose(hairs);
        Vec3 *points = posed(&following, &pose, swung(&following.guides->rest, upper_lip));
        for (size_t i = 0; i < points_of(hairs); i += 3) {
            float moved = test_farthest(points + i, hairs->rest.points + i, 3);
            if (points[i].x > -0.1F)
                assert_true(points[i].z > 0 ? moved > 0.012F : moved < 1e-6F);
        }
    }
}

static void odd_hairs_are_counted_and_carried(void **state)
{
    (void)state;
    TriMesh skin = test_join(test_square(1, 0, 2), test_square(1, 5, 1));
    const int32_t starts[] = {0, 2, 3, 3, 6, 8, 10};
    const Vec3 rest[] = {{0, 0, 0},    {0, 0.1F, 0}, {0.1F, 0, 0}, {0.2F, 0, 0}, {0.2F, 0, 0},
                         {0.2F, 0, 0}, {0, 0.3F, 0}, {0, 0.4F, 0}, {0, 5, 0},    {0, 5.1F, 0}};
    const Coat *hairs = test_coat(&skin, (Strands){6, starts, rest});
    assert_int_equal(hairs->faults.one_point, 1);
    assert_int_equal(hairs->faults.zero_length, 1);
    assert_int_equal(hairs->faults.off_skin, 1);
    assert_near(hairs->faults.farthest, 0.3, 1e-6);

    Following following = follow(hairs, (Strands){5, starts, rest});
    assert_int_equal(following.unguided, 1);
    Quat turn = quat_from_axis((Vec3){0, 0, 1}, 2);
    Surroundings around = test_surroundings(hairs, test_moved(skin.points, skin.point_count, turn, (Vec3){0}), NULL);
    Vec3 *expected = test_moved(rest, 10, turn, (Vec3){0}), *points = posed(&following, &around.pose, expected);
    coat_tuck(hairs, &around, points);
    assert_near(test_farthest(points, expected, 10), 0, 5e-6);
}

static float into_the_skin(Vec3 root) { return 20 * root.x; }

static void tucking_clears_skin_and_cloth_and_keeps_lengths(void **state)
{
    (void)state;
    TriMesh skin = test_sphere((Vec3){0}, 0.1F, 14);
    const Coat *hairs = test_coat(&skin, test_groom(&skin, 3000, 0.02F, 2, 11));
    TriMesh cloth = test_sphere((Vec3){0, 0.004F, 0}, 0.107F, 21), flesh = test_sphere((Vec3){0}, 0.0999F, 14);
    Surroundings around = test_surroundings(hairs, skin.points, &cloth);
    Vec3 *points = swung(&hairs->rest, into_the_skin);
    assert_true(test_crossings(hairs, points, &flesh) > 20 && test_crossings(hairs, points, &cloth) > 1000);
    coat_tuck(hairs, &around, points);
    assert_int_equal(test_crossings(hairs, points, &cloth), 0);
    assert_int_equal(test_crossings(hairs, points, &flesh), 0);
    assert_near(test_stretch(hairs, points), 0, 2e-7);
}

static void hair_on_the_back_of_its_skin_is_left_there(void **state)
{
    (void)state;
    TriMesh skin = test_square(1, 0, 3);
    Strands groom = test_groom(&skin, 100, 0.02F, 4, 4);
    groom.points = test_moved(groom.points, 400, quat_from_axis((Vec3){1, 0, 0}, (float)PI), (Vec3){0});
    const Coat *hairs = test_coat(&skin, groom);
    Surroundings around = test_surroundings(hairs, skin.points, NULL);
    Vec3 *points = rest_copy(hairs);
    coat_tuck(hairs, &around, points);
    assert_memory_equal(points, groom.points, 400 * sizeof *points);
}

static float highest(const Vec3 *points, size_t count) { return box_of_points(points, count).high.y; }

static void fur_starts_flat_stays_under_cloth_and_recovers(void **state)
{
    (void)state;
    TriMesh skin = test_square(0.2F, 0, 4), cloth = test_square(0.4F, 0.008F, 9);
    const Coat *hairs = test_coat(&skin, test_groom(&skin, 300, 0.02F, 5, 5));
    size_t count = points_of(hairs);
    Surroundings covered = test_surroundings(hairs, skin.points, &cloth),
                 bare = test_surroundings(hairs, skin.points, NULL);
    Relaxing relaxing = {hairs, &covered, hairs->rest.points, .clearance = 0.002F};
    Vec3 *points = new_points(hairs);
    relax_start(&relaxing, 0, points);
    assert_near(highest(points, count), 0.001, 1e-5);
    for (int frame = 0; frame < 20; frame++)
        relax_step(&relaxing, &covered.pose, points, 0.5F, points);
    assert_near(highest(points, count), 0.006, 1e-5);
    assert_near(test_stretch(hairs, points), 0, 1e-7);

    relaxing.around = &bare;
    for (int frame = 0; frame < 20; frame++)
        relax_step(&relaxing, &bare.pose, points, 0.5F, points);
    assert_near(test_farthest(points, hairs->rest.points, count), 0, 1e-6);
}

static void crowded_hair_parts_at_its_own_length(void **state)
{
    (void)state;
    TriMesh skin = test_join(test_sphere((Vec3){0}, 0.1F, 20), test_sphere((Vec3){0, 0.4F, 0}, 0.1F, 20));
    const Coat *hairs = test_coat(&skin, test_groom(&skin, 3000, 0.03F, 5, 5));
    Avoidance avoidance = avoidance_create(test_arena(), hairs);
    TriMesh near = test_join(test_sphere((Vec3){0}, 0.1F, 20), test_sphere((Vec3){0, 0.21F, 0}, 0.1F, 20));
    TriMesh flesh = test_join(test_sphere((Vec3){0}, 0.0999F, 20), test_sphere((Vec3){0, 0.21F, 0}, 0.0999F, 20));
    SkinPose pose = skin_pose(test_arena(), hairs->skin, near.points);
    Vec3 *points = new_points(hairs);
    coat_carry(hairs, &pose, points);
    size_t before = test_crossings(hairs, points, &flesh);
    assert_true(avoidance_apply(test_arena(), &avoidance, &pose, (AvoidOptions){1, 0.5F, 1}, points, &(PlushError){0}));
    assert_true(before > 50);
    assert_in_range(test_crossings(hairs, points, &flesh), 0, before / 4);
    assert_near(test_stretch(hairs, points), 0, 2e-7);
}

static void only_buried_fur_is_crushed(void **state)
{
    (void)state;
    TriMesh ground = test_square(1, 0, 30);
    TriMesh skin = test_join(test_join(ground, test_square(2, 0.7F, 1)), test_sphere((Vec3){0}, 0.3F, 16));
    const Coat *hairs = test_coat(&skin, test_groom(&ground, 2000, 0.02F, 3, 3));
    Surroundings around = test_surroundings(hairs, skin.points, NULL);
    Vec3 *points = rest_copy(hairs);
    Burial burial = burial_find(test_arena(), &around);
    coat_crush(hairs, &burial, points);
    for (size_t i = 0; i < points_of(hairs); i += 3) {
        if (vec3_length(points[i]) < 0.2F)
            assert_near(points[i + 2].y, 0.0005, 1e-5);
        else if (vec3_length(points[i]) > 0.3F)
            assert_memory_equal(points + i, hairs->rest.points + i, 3 * sizeof *points);
    }
    assert_near(test_stretch(hairs, points), 0, 2e-7);
}

// The square ends inside the ball, as skin does at a sharp crease.
static void crushed_fur_stays_by_the_edge_of_its_skin(void **state)
{
    (void)state;
    TriMesh ground = test_square(0.1F, 0, 4), skin = test_join(ground, test_sphere((Vec3){0}, 0.3F, 16));
    const Coat *hairs = test_coat(&skin, test_groom(&ground, 300, 0.04F, 9, 9));
    Surroundings around = test_surroundings(hairs, skin.points, NULL);
    Vec3 *points = rest_copy(hairs);
    Burial burial = burial_find(test_arena(), &around);
    coat_crush(hairs, &burial, points);
    assert_in_range(box_of_points(points, points_of(hairs)).high.x * 1000, 50, 60);
    assert_near(test_stretch(hairs, points), 0, 2e-7);
}

static void every_vector_level_gives_the_same_bits(void **state)
{
    (void)state;
    TriMesh skin = test_sphere((Vec3){0}, 0.1F, 10), cloth = test_sphere((Vec3){0}, 0.11F, 9);
    const Coat *hairs = test_coat(&skin, test_groom(&skin, 1001, 0.02F, 1, 6));
    Following following = follow_share(hairs, 0.2);
    Surroundings around = test_surroundings(hairs, skin.points, &cloth);
    Vec3 *results[2];
    for (int best = 0; best < 2; best++) {
        simd_limit(best ? SIMD_AVX512 : SIMD_BASELINE);
        results[best] = posed(&following, &around.pose, swung(&following.guides->rest, wave));
        coat_tuck(hairs, &around, results[best]);
    }
    assert_memory_equal(results[0], results[1], points_of(hairs) * sizeof(Vec3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(guides_are_long_and_evenly_spread),
        TEST(a_rigid_move_moves_every_hair_rigidly),
        TEST(hairs_swing_with_their_guides_and_keep_their_curl),
        TEST(a_guide_leads_its_own_hair_exactly),
        TEST(neighbouring_hairs_show_no_seam),
        TEST(no_guide_is_borrowed_across_a_gap),
        TEST(odd_hairs_are_counted_and_carried),
        TEST(tucking_clears_skin_and_cloth_and_keeps_lengths),
        TEST(hair_on_the_back_of_its_skin_is_left_there),
        TEST(fur_starts_flat_stays_under_cloth_and_recovers),
        TEST(crowded_hair_parts_at_its_own_length),
        TEST(only_buried_fur_is_crushed),
        TEST(crushed_fur_stays_by_the_edge_of_its_skin),
        TEST(every_vector_level_gives_the_same_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
