// The post-simulation fixes, on a sleeve that rides a swinging arm with faults added to it.
#include "tests/support/shapes.h"
#include "tests/support/support.h"

static const char SHOT[] =
    "frames: 1-20\n"
    "nodes:\n"
    "  bone: {type: tube, radius: 0.1, height: 1, rows: 12, columns: 16}\n"
    "  tube: {type: tube, radius: 0.12, height: 0.8, rows: 25, columns: 24, cap: false}\n"
    "  arm: {type: transform, in: bone, rotate: '$({0, 0, 9 * frame})', translate: '$({3 * frame + 20, 0, 0})'}\n"
    "  good: {type: transform, in: tube, rotate: '$({0, 0, 9 * frame})', translate: '$({3 * frame + 20, 0, 0})'}\n"
    "  fall: {type: transform, in: tube, translate: '$({frame, -frame * frame / 10, 0})'}\n"
    "  flicker: {type: wrangle, in: fall, code: 'P.z = P.z + (frame % 2 == 0 and 0.01 or -0.01)'}\n"
    "  snag: {type: wrangle, in: good, code: 'if frame == 10 and index == 300 then P.z = P.z + 0.05 end'}\n";

static const PlushValue *at(const char *nodes, const char *node, double frame)
{
    return test_cook(plush_format(test_arena(), "%s  %s\n", SHOT, nodes), node, frame);
}

// Between the node `x` and another.
static float gap(const char *nodes, const char *other, double frame)
{
    return test_gap(at(nodes, "x", frame), at(nodes, other, frame));
}

static void dejitter_removes_flicker_and_keeps_a_fall(void **state)
{
    (void)state;
    assert_near(gap("x: {type: dejitter, in: flicker}", "fall", 9), 0, 1e-4);
    assert_near(gap("x: {type: dejitter, in: flicker, radius: 5}", "fall", 9), 0, 1e-4);
    assert_near(gap("x: {type: dejitter, in: flicker, radius: 1}", "fall", 9), 0.05, 1e-4);
    assert_near(gap("x: {type: dejitter, in: fall, radius: 4}", "fall", 20), 0, 1e-4);
    assert_near(gap("x: {type: dejitter, in: flicker, threshold: 0.011}", "flicker", 9), 0, 0);
    assert_near(gap("x: {type: dejitter, in: flicker, radius: 0}", "flicker", 9), 0, 0);
}

static void a_median_removes_a_pop(void **state)
{
    (void)state;
    const char *nodes = "pop: {type: transform, in: fall, translate: '$({0, 0, frame == 10 and 0.2 or 0})'}\n"
                        "  x: {type: dejitter, in: pop, method: median, radius: 1}";
    for (int frame = 9; frame <= 11; frame++)
        assert_near(gap(nodes, "fall", frame), 0, 1e-5);
}

static void dejitter_refuses_points_that_come_and_go(void **state)
{
    (void)state;
    const char *nodes = "frames: 1-9\nnodes:\n  g: {type: line, points: $(frame + 1)}\n  x: {type: dejitter, in: g}\n";
    assert_contains(test_cook_error(nodes, "x", 5), "has 6 points, but 4");
}

static void delta_mush_irons_a_snag_and_leaves_rigid_motion(void **state)
{
    (void)state;
    assert_near(gap("x: {type: delta_mush, in: snag}", "good", 17), 0, 5e-5);
    assert_near(gap("x: {type: delta_mush, in: snag}", "good", 10), 0, 0.005);
}

static void a_frozen_shape_rides_on_the_body(void **state)
{
    (void)state;
    assert_near(gap("x: {type: freeze, in: snag, body: arm, frame: 4}", "good", 10), 0, 2e-4);
    assert_near(gap("x: {type: freeze, in: snag, body: arm, frame: 10}", "good", 18), 0.05, 2e-4);
    assert_near(test_gap(at("x: {type: freeze, in: good, frame: 2}", "x", 19), at("", "good", 2)), 0, 1e-4);
}

static void a_mask_picked_at_one_frame_and_keys_confine_a_fix(void **state)
{
    (void)state;
    const char *nodes =
        "elbow: {type: group, in: snag, shape: sphere, center: [50, 0, 0], radius: 0.2, falloff: 0.1, frames: [10]}\n"
        "  x: {type: freeze, in: elbow, body: arm, frame: 10, group: group, weight: {keys: {12: 1, 16: 0}, interp: "
        "linear}}";
    assert_near(gap(nodes, "good", 12), 0.05, 2e-4);
    assert_near(gap(nodes, "good", 14), 0.025, 2e-4);
    assert_near(gap(nodes, "good", 16), 0, 0);
}

static void blend_goes_by_mask_and_cooks_only_what_it_uses(void **state)
{
    (void)state;
    const char *nodes = "half: {type: attribute_create, in: snag, name: half, value: 0.5}\n"
                        "  x: {type: blend, in: half, other: good, group: half, weight: 0.4}";
    assert_near(gap(nodes, "good", 10), 0.04, 1e-5);
    assert_near(gap("bad: {type: check, in: good, that: false}\n  x: {type: blend, in: good, other: bad, weight: 0}",
                    "good", 3),
                0, 0);
}

static void a_soft_edit_sticks_to_its_patch(void **state)
{
    (void)state;
    const char *nodes =
        "x: {type: soft_edit, in: good, frame: 10, center: [50, 0, 0.12], radius: 0.1, translate: [0.03, 0, 0]}";
    const PlushPart *edited = at(nodes, "x", 20)->parts, *plain = at(nodes, "good", 20)->parts;
    size_t moved = 0;
    for (size_t i = 0; i < plain->point_count; i++) {
        Vec3 step = vec3_sub(test_point(edited, i), test_point(plain, i));
        assert_near(step.x, 0, 1e-4); // The arm has turned a right angle since.
        moved += step.y > 0;
    }
    assert_in_range(moved, 15, 40);
    assert_near(gap(nodes, "good", 20), 0.03, 1e-4);
    assert_near(gap("x: {type: soft_edit, in: tube, center: [0, 0, 0.12], push: 0.02}", "tube", 1), 0.02, 1e-5);
    assert_contains(test_cook_error(plush_format(test_arena(), "%s  x: {type: soft_edit, in: good}\n", SHOT), "x", 3),
                    "no point lies within 0.1 m");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(dejitter_removes_flicker_and_keeps_a_fall),
        TEST(a_median_removes_a_pop),
        TEST(dejitter_refuses_points_that_come_and_go),
        TEST(delta_mush_irons_a_snag_and_leaves_rigid_motion),
        TEST(a_frozen_shape_rides_on_the_body),
        TEST(a_mask_picked_at_one_frame_and_keys_confine_a_fix),
        TEST(blend_goes_by_mask_and_cooks_only_what_it_uses),
        TEST(a_soft_edit_sticks_to_its_patch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
