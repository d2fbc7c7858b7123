// The algorithms that prepare a body: de-intersection, trimming, pushing out and in-between poses.
#include "base/pool.h"
#include "geo/contact/cuts.h"
#include "geo/contact/deintersect.h"
#include "geo/contact/push_out.h"
#include "geo/deform/repose.h"
#include "geo/remesh/trim.h"
#include "tests/support/shapes.h"
#include "tests/support/support.h"

static const DeintersectOptions OPTIONS = {.gap = 0.01F, .falloff = 0.01F, .iterations = 5};

static size_t cut_count(const TriMesh *mesh)
{
    return cuts_within(test_arena(), mesh, bvh_of_triangles(test_arena(), mesh), NULL).count;
}

static Vec3 *points_of(TriMesh *mesh)
{
    Vec3 *points = PLUSH_COPY(test_arena(), Vec3, mesh->points, mesh->point_count);
    mesh->points = points;
    return points;
}

static TriMesh parted(const TriMesh *rest, TriMesh pose, DeintersectOptions options)
{
    const DeintersectRest *learnt = deintersect_prepare(test_arena(), rest, (float)sqrt(trimesh_area(rest)));
    assert_int_equal(deintersect(test_arena(), learnt, options, points_of(&pose)), 0);
    assert_int_equal(cut_count(&pose), 0);
    return pose;
}

// Each has a radius of 0.15, and they meet at x = 0.
static TriMesh two_balls(float overlap, float scale)
{
    Vec3 centre = {scale * (0.15F - overlap / 2), 0, 0};
    return test_join(test_sphere(vec3_scale(centre, -1), 0.15F * scale, 24), test_sphere(centre, 0.15F * scale, 24));
}

static Box half_of(const TriMesh *mesh, size_t half)
{
    return box_of_points(mesh->points + half * mesh->point_count / 2, mesh->point_count / 2);
}

static void two_sides_give_way_by_half_at_any_scale(void **state)
{
    (void)state;
    for (int power = -2; power <= 2; power += 2) {
        float scale = powf(10, (float)power);
        TriMesh pose = two_balls(0.04F, scale);
        TriMesh result = parted(&pose, pose, (DeintersectOptions){0.01F * scale, 0.01F * scale, 5});
        assert_near(half_of(&result, 0).high.x / scale, -0.005, 0.002);
        assert_near(half_of(&result, 1).low.x / scale, 0.005, 0.002);
        for (size_t i = 0; i < pose.point_count; i++)
            if (fabsf(pose.points[i].x) > 0.15F * scale)
                assert_near(vec3_distance(result.points[i], pose.points[i]), 0, 0);
    }
}

static void a_side_painted_still_makes_the_other_give_way_in_full(void **state)
{
    (void)state;
    TriMesh rest = two_balls(-0.1F, 1), pose = two_balls(0.04F, 1);
    size_t half = pose.point_count / 2;
    float *freedom = PLUSH_NEW(test_arena(), float, pose.point_count);
    for (size_t i = 0; i < half; i++)
        freedom[i] = 1;
    DeintersectOptions options = OPTIONS;
    options.freedom = freedom;
    TriMesh result = parted(&rest, pose, options);
    assert_memory_equal(result.points + half, pose.points + half, half * sizeof(Vec3));
    float least = INFINITY;
    for (size_t i = 0; i < half; i++)
        least = minf(least, vec3_distance(result.points[i], (Vec3){0.13F, 0, 0}) - 0.15F);
    assert_near(least, 0.01, 0.003);
}

static void a_pose_with_room_to_spare_is_left_alone(void **state)
{
    (void)state;
    TriMesh pose = two_balls(-0.02F, 1), result = parted(&pose, pose, OPTIONS);
    assert_memory_equal(result.points, pose.points, pose.point_count * sizeof(Vec3));
}

// A limb 0.6 long and 0.1 thick along Y, whose top half is skinned to a joint that turns within `soft` of it.
static TriMesh skinned_limb(Quat turn, float soft)
{
    enum { AROUND = 16, ALONG = 41 };
    Vec3 *points = PLUSH_NEW(test_arena(), Vec3, AROUND * ALONG + 2);
    Triangle *triangles = PLUSH_NEW(test_arena(), Triangle, 2 * AROUND * ALONG);
    int32_t top = AROUND * ALONG, bottom = top + 1;
    points[top].y = 0.32F;
    points[bottom].y = -0.32F;
    for (int32_t i = 0; i < top; i++) {
        int32_t row = i / AROUND, next = row * AROUND + (i + 1) % AROUND;
        float angle = 2 * (float)PI * (float)(i % AROUND) / AROUND;
        points[i] = (Vec3){0.05F * cosf(angle), 0.3F - 0.015F * (float)row, 0.05F * sinf(angle)};
        triangles[2 * i] = (Triangle){{next, i, row == 0 ? top : next - AROUND}};
        triangles[2 * i + 1] = (Triangle){{i, next, row == ALONG - 1 ? bottom : i + AROUND}};
    }
    for (int32_t i = 0; i <= bottom; i++)
        points[i] = vec3_lerp(points[i], quat_apply(turn, points[i]), smoothstepf(-soft, soft, points[i].y));
    return (TriMesh){(size_t)bottom + 1, 2 * (size_t)top, points, triangles};
}

static Quat turn_about(Vec3 axis, float degrees) { return quat_from_axis(axis, degrees * (float)RADIANS_PER_DEGREE); }

static TriMesh limb(float degrees) { return skinned_limb(turn_about((Vec3){0, 0, 1}, degrees), 0.04F); }

static void a_flat_hand_that_stabs_a_body_is_freed(void **state)
{
    (void)state;
    TriMesh hand = limb(0);
    Vec3 *points = points_of(&hand);
    for (size_t i = 0; i < hand.point_count; i++)
        points[i].z /= 3;
    TriMesh rest = test_join(hand, test_sphere((Vec3){0, 1, 0}, 0.25F, 24));
    for (int depth = 10; depth <= 20; depth += 5) {
        Vec3 centre = {0.06F, 0.57F - 0.01F * (float)depth, 0.1F};
        TriMesh pose = test_join(hand, test_sphere(centre, 0.25F, 24)), result = parted(&rest, pose, OPTIONS);
        for (size_t i = 0; i < pose.point_count; i++)
            if (pose.points[i].y < 0 || pose.points[i].y > centre.y + 0.1F)
                assert_near(vec3_distance(result.points[i], pose.points[i]), 0, 0);
    }
}

static void a_closing_elbow_is_freed_without_flicker(void **state)
{
    (void)state;
    TriMesh rest = limb(0), last = {0};
    assert_true(trimesh_volume(&rest) > 0);
    for (int step = 0; step < 12; step++) {
        TriMesh pose = limb(125 + (float)step), result = parted(&rest, pose, OPTIONS);
        assert_true(cut_count(&pose) > 10);
        // A degree moves the far end by 5.6 mm.
        assert_true(step == 0 || farthest_apart(result.points, last.points, rest.point_count) < 0.008F);
        last = result;
    }
    Pool *pool = pool_enter(NULL);
    TriMesh serial = parted(&rest, limb(136), OPTIONS);
    pool_enter(pool);
    assert_memory_equal(serial.points, last.points, rest.point_count * sizeof(Vec3));
}

static TriMesh wrung_limb(float twist, float bend)
{
    return skinned_limb(quat_mul(turn_about((Vec3){0, 0, 1}, bend), turn_about((Vec3){0, 1, 0}, twist)), 0.06F);
}

// The least distance between opposite points of a ring.
static float waist_of(const TriMesh *mesh)
{
    float least = INFINITY;
    for (size_t i = 0; i < mesh->point_count - 2; i++)
        least = minf(least, vec3_distance(mesh->points[i], mesh->points[i ^ 8]));
    return least;
}

static void a_wrung_joint_is_opened_and_the_rest_stays(void **state)
{
    (void)state;
    TriMesh rest = limb(0);
    for (int trial = 0; trial < 12; trial++) {
        float twist = (float[]){170, 179, -179, -170}[trial % 4], bend = (float[]){20, 40, 60}[trial / 4];
        TriMesh pose = wrung_limb(twist, bend), result = parted(&rest, pose, OPTIONS);
        assert_true(cut_count(&pose) > 10 && waist_of(&pose) < 0.01F);
        assert_true(waist_of(&result) > 0.02F);
        for (size_t i = 0; i < rest.point_count; i++)
            if (fabsf(rest.points[i].y) > 0.14F)
                assert_near(vec3_distance(result.points[i], pose.points[i]), 0, 0);
    }
}

static void a_joint_is_wrung_without_flicker(void **state)
{
    (void)state;
    TriMesh rest = limb(0), last = {0};
    for (int twist = 90; twist <= 178; twist += 2) {
        TriMesh result = parted(&rest, wrung_limb((float)twist, 40), OPTIONS);
        assert_true(twist == 90 || farthest_apart(result.points, last.points, rest.point_count) < 0.008F);
        last = result;
    }
    Pool *pool = pool_enter(NULL);
    TriMesh serial = parted(&rest, wrung_limb(178, 40), OPTIONS);
    pool_enter(pool);
    assert_memory_equal(serial.points, last.points, rest.point_count * sizeof(Vec3));
}

static void a_wrung_joint_painted_still_stays(void **state)
{
    (void)state;
    TriMesh rest = limb(0), pose = wrung_limb(175, 40), result = pose;
    float *freedom = PLUSH_NEW(test_arena(), float, pose.point_count);
    size_t half = pose.point_count / 2;
    for (size_t i = half; i < pose.point_count; i++)
        freedom[i] = 1;
    DeintersectOptions options = OPTIONS;
    options.freedom = freedom;
    deintersect(test_arena(), deintersect_prepare(test_arena(), &rest, 0.5F), options, points_of(&result));
    assert_memory_equal(result.points, pose.points, half * sizeof(Vec3));
    assert_true(farthest_apart(result.points, pose.points, pose.point_count) > 0.005F);
}

static void between_poses_a_limb_keeps_its_length(void **state)
{
    (void)state;
    TriMesh rest = limb(0), pose = limb(120), halfway = limb(60);
    size_t count = rest.point_count, top = count - 2, elbow = 20 * 16 + 4;
    Vec3 *points = PLUSH_NEW(test_arena(), Vec3, count);
    repose_between(test_arena(), &rest, pose.points, 0, points);
    assert_near(farthest_apart(points, rest.points, count), 0, 1e-5);
    repose_between(test_arena(), &rest, pose.points, 1, points);
    assert_near(farthest_apart(points, pose.points, count), 0, 1e-5);
    repose_between(test_arena(), &rest, pose.points, 0.5F, points);
    assert_near(vec3_distance(points[top], points[elbow]), vec3_distance(rest.points[top], rest.points[elbow]), 0.012);
    assert_near(vec3_distance(points[top], points[top + 1]),
                vec3_distance(halfway.points[top], halfway.points[top + 1]), 0.02);
}

static void a_rigid_move_is_recovered(void **state)
{
    (void)state;
    for (size_t trial = 0; trial < 20; trial++) {
        Quat turn = quat_from_axis(vec3_unit(test_place(1, trial)), (float)PI * (float)trial / 19);
        Vec3 from[10], to[10];
        for (size_t i = 0; i < 10; i++) {
            from[i] = test_place(2 + trial, i);
            to[i] = vec3_add(quat_apply(turn, from[i]), test_place(0, trial));
        }
        RigidFit fit = rigid_fit(from, to, 10);
        for (size_t i = 0; i < 10; i++)
            assert_near(vec3_distance(vec3_add(quat_apply(fit.turn, vec3_sub(from[i], fit.from)), fit.to), to[i]), 0,
                        1e-5);
    }
}

static float highest_used(const TriMesh *mesh)
{
    float highest = -INFINITY;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        highest = maxf(highest, trimesh_box(mesh, t).high.y);
    return highest;
}

static void a_finger_is_cut_off_unless_it_is_kept(void **state)
{
    (void)state;
    TriMesh hand = test_sphere((Vec3){0}, 0.1F, 48);
    Vec3 *points = points_of(&hand);
    for (size_t i = 0; i <= 3 * 96; i++) { // The top three rings become a finger 8 cm long and 14 mm thick.
        Vec3 out = vec3_scale(vec3_unit((Vec3){points[i].x, 0, points[i].z}), 0.007F);
        size_t ring = (i + 95) / 96;
        points[i] = (Vec3){out.x, 0.18F - 0.025F * (float)ring, out.z};
    }
    bool *keep = PLUSH_NEW(test_arena(), bool, hand.point_count);
    TriMesh trimmed = trim(test_arena(), &hand, keep, 0.02F);
    assert_true(highest_used(&trimmed) < 0.11F);
    assert_true(trimmed.triangle_count < hand.triangle_count / 10);
    assert_near(trimesh_volume(&trimmed) / trimesh_volume(&hand), 0.95, 0.05);
    assert_int_equal(cut_count(&trimmed), 0);
    Edges edges = trimesh_edges(test_arena(), &trimmed);
    for (size_t e = 0; e < edges.count; e++)
        assert_true(edges.items[e].uses == 2 && edges.items[e].balance == 0);

    for (size_t i = 0; i < hand.point_count; i++)
        keep[i] = points[i].y > 0.09F;
    trimmed = trim(test_arena(), &hand, keep, 0.02F);
    assert_near(highest_used(&trimmed), 0.18, 1e-6);
}

static void pushed_points_reach_the_distance_and_keep_their_order(void **state)
{
    (void)state;
    TriMesh ball = test_sphere((Vec3){0}, 1, 48);
    Solid solid = solid_of(test_arena(), &ball, bvh_of_triangles(test_arena(), &ball));
    enum { COUNT = 2000 };
    Vec3 before[COUNT], points[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        points[i] = before[i] = vec3_scale(test_place(3, i), 1.2F);
    push_out(test_arena(), &solid, (PushOptions){.distance = 0.1F}, points, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        assert_near(vec3_length(points[i]), maxf(vec3_length(before[i]), 1.1F), 0.003);
        assert_true(vec3_length(before[i]) < 1.1F || vec3_distance(points[i], before[i]) == 0);
    }
    Vec3 layers[] = {{0.8F, 0, 0}, {0.95F, 0, 0}, {1.15F, 0, 0}, {1.21F, 0, 0}};
    push_out(test_arena(), &solid, (PushOptions){.distance = 0.1F, .softness = 0.1F}, layers, 4);
    for (size_t i = 0; i < 3; i++)
        assert_true(layers[i].x > 1.1F && layers[i].x + 0.005F < layers[i + 1].x);
}

static void nothing_is_pushed_from_one_solid_into_another(void **state)
{
    (void)state;
    TriMesh balls = two_balls(0.1F, 1);
    Solid solid = solid_of(test_arena(), &balls, bvh_of_triangles(test_arena(), &balls));
    size_t freed = 0;
    for (size_t i = 0; i < 500; i++) {
        Vec3 before = vec3_scale(test_place(4, i), 0.15F), point = before;
        push_out(test_arena(), &solid, (PushOptions){.distance = 0.005F}, &point, 1);
        bool inside = false;
        for (int side = -1; side <= 1; side += 2) {
            Vec3 centre = {0.1F * (float)side, 0, 0};
            bool is_in = vec3_distance(point, centre) <= 0.149F;
            assert_true(!is_in || vec3_distance(before, centre) < 0.15F);
            inside |= is_in;
        }
        // One with no way out may only come nearer to the surface.
        assert_true(!inside || bvh_closest(solid.bvh, point, INFINITY).distance <=
                                   bvh_closest(solid.bvh, before, INFINITY).distance);
        freed += !inside && vec3_distance(point, before) > 0;
    }
    assert_true(freed > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(two_sides_give_way_by_half_at_any_scale),
        TEST(a_side_painted_still_makes_the_other_give_way_in_full),
        TEST(a_pose_with_room_to_spare_is_left_alone),
        TEST(a_flat_hand_that_stabs_a_body_is_freed),
        TEST(a_closing_elbow_is_freed_without_flicker),
        TEST(a_wrung_joint_is_opened_and_the_rest_stays),
        TEST(a_joint_is_wrung_without_flicker),
        TEST(a_wrung_joint_painted_still_stays),
        TEST(between_poses_a_limb_keeps_its_length),
        TEST(a_rigid_move_is_recovered),
        TEST(a_finger_is_cut_off_unless_it_is_kept),
        TEST(pushed_points_reach_the_distance_and_keep_their_order),
        TEST(nothing_is_pushed_from_one_solid_into_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
