// The body nodes and the charfx template, on a ball in a skirt.
#include "geo/deform/repose.h"
#include "tests/support/shapes.h"
#include "tests/support/support.h"

#define BALL "  ball: {type: sphere, radius: 0.2, rows: 17, columns: 32, name: /char/skin}\n"
#define DRESSED                                                                                                        \
    "frames: 1-3\nnodes:\n" BALL "  skin: {type: transform, in: ball, translate: [$(0.01 * (frame - 1)), 0, 0]}\n"     \
    "  skirt: {type: tube, radius: 0.22, height: 0.2, rows: 5, columns: 24, cap: false, name: /char/skirt/sim}\n"      \
    "  thick: {type: transform, in: skirt, scale: [1.01, 1, 1.01]}\n"                                                  \
    "  coat: {type: groom, in: ball, count: 300}\n"

static Box bounds_of(const PlushValue *value)
{
    return box_of_points(value_points_about(test_arena(), value, (Vec3d){0}), value_point_count(value));
}

static void a_character_may_lack_cloth_or_fur(void **state)
{
    (void)state;
    const char *graph = DRESSED "  furry: {type: charfx, skin: skin, groom: coat}\n"
                                "  clothed: {type: charfx, skin: skin, sim: skirt, render: thick}\n"
                                "  a: {type: merge, in: [furry.render, furry.solved, furry.fur]}\n"
                                "  b: {type: merge, in: [clothed.render, clothed.fur]}\n";
    const PlushValue *furry = test_cook(graph, "a", 3), *clothed = test_cook(graph, "b", 3);
    assert_int_equal(furry->part_count, 1);
    assert_int_equal(furry->parts->face_count, 300);
    assert_int_equal(clothed->part_count, 1);
    assert_int_equal(clothed->parts->point_count, 120);
    assert_near(box_centre(bounds_of(clothed)).y, -0.5 * 9.81 / 144, 0.01);
}

static void a_garment_with_no_render_mesh_holds_the_fur_down_beside_one_that_has(void **state)
{
    (void)state;
    const char *graph = "nodes:\n" BALL "  shell: {type: sphere, radius: 0.21, name: /shirt}\n"
                        "  band: {type: tube, radius: 0.1, height: 0.1, cap: false, name: /hat}\n"
                        "  hat: {type: transform, in: band, translate: [0, 0.5, 0]}\n"
                        "  bead: {type: sphere, radius: 0.01, name: /button}\n"
                        "  button: {type: transform, in: bead, translate: [0, 0, 0.21]}\n"
                        "  sim: {type: merge, in: [hat, shell]}\n"
                        "  thick: {type: merge, in: [hat, button]}\n"
                        "  coat: {type: groom, in: ball, count: 300, length: 0.04, lean: 0, droop: 0}\n"
                        "  fx: {type: charfx, skin: ball, sim: sim, render: thick, groom: coat}\n";
    const PlushValue *dressed = test_cook(graph, "fx/dressed", 1);
    assert_int_equal(dressed->part_count, 3);
    assert_string_equal(dressed->parts[2].name, "/shirt");
    assert_true(box_size(bounds_of(test_cook(graph, "coat", 1))).x > 0.44);
    assert_true(box_size(bounds_of(test_cook(graph, "fx/fur", 1))).x < 0.42);
}

static void only_near_props_collide_and_the_body_gives_way_in_full(void **state)
{
    (void)state;
    const char *graph =
        "frames: 1-30\nnodes:\n" BALL "  skin: {type: transform, in: ball, translate: [$(frame / 10), 0, 0]}\n"
        "  block: {type: box, size: [1, 1, 1], name: /desk}\n"
        "  desk: {type: transform, in: block, translate: [2.5, -0.68, 0]}\n"
        "  room: {type: box, size: [30, 30, 30], name: /room}\n"
        "  set: {type: merge, in: [room, desk]}\n"
        "  body: {type: body, skin: skin, props: set, gap: 0.01}\n"
        "  props: {type: merge, in: [body.props]}\n";
    const PlushValue *props = test_cook(graph, "props", 1);
    assert_int_equal(props->part_count, 1);
    assert_string_equal(props->parts->name, "/desk");
    assert_null(plush_part_find(props->parts, "hollow"));
    assert_near(bounds_of(test_cook(graph, "body/clean", 1)).low.y, -0.2, 0.002);
    assert_near(bounds_of(test_cook(graph, "body/clean", 25)).low.y, -0.17, 0.003);
}

// Two balls that overlap by 4 cm stand a little into the floor, and a sheet falls beside them.
static void a_room_holds_cloth_in_and_leaves_the_body_alone(void **state)
{
    (void)state;
    const char *form = "frames: 1-9\nnodes:\n" BALL "  left: {type: transform, in: ball, translate: [-0.36, 0, 0]}\n"
                       "  skin: {type: merge, in: [ball, left]}\n"
                       "  box: {type: box, size: [3, 3, 3], name: /room}\n"
                       "  room: {type: transform, in: box, translate: [0, 1.31, 0]}\n"
                       "  plane: {type: grid, size: [20, 20], rows: 2, columns: 2, name: /floor}\n"
                       "  other: {type: rename, in: plane, to: /wall}\n"
                       "  floor: {type: transform, in: plane, rotate: [%d, 0, 0], translate: [0, -0.19, 0]}\n"
                       "  wall: {type: transform, in: other, rotate: [%d, 0, 90], translate: [0.3, 0, 0]}\n"
                       "  corner: {type: merge, in: [floor, wall]}\n"
                       "  rag: {type: grid, size: [0.2, 0.2], rows: 5, columns: 5}\n"
                       "  beside: {type: transform, in: rag, translate: [0, 0, 0.5]}\n"
                       "  alone: {type: body, skin: skin}\n"
                       "  fx: {type: charfx, skin: skin, sim: beside, props: %s}\n";
    for (int set = 0; set < 3; set++) {
        int turn = set == 2 ? 180 : 0;
        const char *graph = plush_format(test_arena(), form, turn, turn, set ? "corner" : "room");
        const PlushValue *props = test_cook(graph, "fx/body/props", 1);
        assert_int_equal(props->part_count, set ? 2 : 1);
        assert_non_null(plush_part_find(props->parts, "hollow"));
        assert_near(test_gap(test_cook(graph, "fx/body/clean", 1), test_cook(graph, "alone/clean", 1)), 0, 1e-5);
        assert_near(bounds_of(test_cook(graph, "fx/cloth/solve", 9)).low.y, -0.189, 0.001);
    }
}

static void a_prop_that_cuts_the_body_in_two_is_suspected(void **state)
{
    (void)state;
    test_write("cut.yaml", "plush: 1\nnodes:\n" BALL "  blade: {type: box, size: [1, 0.01, 1]}\n"
                           "  x: {type: deintersect, in: ball, props: blade}\n");
    assert_contains(test_plush("run", "cut.yaml", "x").output, "a prop that cuts deep");
}

static void two_characters_leave_the_gap_between_them(void **state)
{
    (void)state;
    const char *graph = "nodes:\n" BALL "  left: {type: transform, in: ball, translate: [-0.18, 0, 0]}\n"
                        "  right: {type: transform, in: ball, translate: [0.18, 0, 0]}\n"
                        "  a: {type: body, skin: left, others: right, gap: 0.02}\n"
                        "  b: {type: body, skin: right, others: left, gap: 0.02}\n";
    assert_near(bounds_of(test_cook(graph, "a/clean", 1)).high.x, -0.01, 0.004);
    assert_near(bounds_of(test_cook(graph, "b/clean", 1)).low.x, 0.01, 0.004);
}

static void a_painted_override_outlives_a_new_point_count_far_away(void **state)
{
    (void)state;
    for (int rows = 17; rows < 30; rows += 8) {
        const char *graph =
            plush_format(test_arena(),
                         "nodes:\n  ball: {type: sphere, radius: 0.2, rows: %d, columns: 32}\n"
                         "  left: {type: transform, in: ball, translate: [-0.18, 0, 5000]}\n"
                         "  right: {type: transform, in: ball, translate: [0.18, 0, 5000]}\n"
                         "  both: {type: merge, in: [left, right]}\n  fx: {type: charfx, skin: both, gap: 0.01}\n"
                         "overrides:\n  fx/body/pre:\n    output: soft\n"
                         "    nodes: {soft: {type: wrangle, in: original, code: soft = part ~= '/sphere'}}\n"
                         "  fx/body/clean: {set: {freedom: {attribute: soft}}}\n",
                         rows);
        const PlushValue *clean = test_cook(graph, "fx/body/clean", 1);
        assert_near(bounds_of(&(PlushValue){1, &clean->parts[0]}).high.x, 0.02, 1e-5);
        assert_true(bounds_of(&(PlushValue){1, &clean->parts[1]}).low.x > 0);
    }
}

static void jiggle_rings_as_a_damped_spring(void **state)
{
    (void)state;
    const char *graph =
        "frames: 1-12\nnodes:\n" BALL "  run: {type: transform, in: ball, translate: [$(0.1 * time), 0, 0]}\n"
        "  flesh: {type: jiggle, in: run, frequency: 3, damping_ratio: 0.2, max_offset: 100}\n";
    double natural = 6 * PI, rate = natural * sqrt(1 - 0.04);
    for (int frame = 3; frame <= 12; frame += 3) {
        double time = (frame - 1) / 24.0, lag = 0.1 / rate * exp(-0.2 * natural * time) * sin(rate * time);
        assert_near(box_centre(bounds_of(test_cook(graph, "flesh", frame))).x, 0.1 * time - lag, 1e-6);
    }
}

static void a_pre_roll_leads_in_from_the_bind_pose(void **state)
{
    (void)state;
    const char *graph = "frames: 1-5\npreroll: 20\nnodes:\n"
                        "  cube: {type: box, size: [0.2, 1, 0.4]}\n"
                        "  run: {type: transform, in: cube, rotate: [0, 0, 90], translate: [5000, 2, $(frame / 10)]}\n"
                        "  led: {type: preroll, in: run, rest: cube}\n"
                        "  hat: {type: transform, in: cube, translate: [0, 1, 0]}\n"
                        "  worn: {type: align, in: hat, from: cube, to: led}\n";
    Box start = bounds_of(test_cook(graph, "led", -19)), last = bounds_of(test_cook(graph, "led", 0));
    assert_near(box_size(start).y, 1, 1e-4);
    assert_near(start.low.y, 1.9, 1e-4);
    assert_near(box_centre(start).x, 5000, 1e-3);
    assert_near(box_size(last).x, 1, 0.01);
    assert_near(box_centre(last).z, 0, 0.005);
    assert_near(vec3_distance(box_centre(bounds_of(test_cook(graph, "worn", 1))), box_centre(start)), 1, 1e-3);
}

static void remesh_carries_pins_and_follows_the_animation(void **state)
{
    (void)state;
    const char *graph = "frames: 1-3\nnodes:\n  sheet: {type: grid, size: [1, 1], rows: 5, columns: 5}\n"
                        "  held: {type: wrangle, in: sheet, code: 'pin = P.x > 0.49 and 1 or 0; across = P.z'}\n"
                        "  grown: {type: transform, in: held, scale: $(frame)}\n"
                        "  even: {type: remesh, in: grown, edge: 0.05}\n";
    const PlushPart *part = test_cook(graph, "even", 3)->parts;
    assert_int_equal(part->point_count, test_cook(graph, "even", 1)->parts->point_count);
    const float *pins = plush_part_items(part, "pin", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    const float *across = plush_part_items(part, "across", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    size_t pinned = 0;
    for (size_t i = 0; i < part->point_count; i++) {
        assert_near(3 * across[i], part->points[i].z, 1e-5);
        pinned += pins[i] == 1;
    }
    assert_int_equal(pinned, 21);
}

static void a_wrapped_mesh_turns_with_its_sheet(void **state)
{
    (void)state;
    const char *graph = DRESSED "  shaded: {type: normals, in: thick}\n"
                                "  spun: {type: transform, in: skirt, rotate: [$(40 * (frame - 1)), 0, 0]}\n"
                                "  expected: {type: transform, in: shaded, rotate: [80, 0, 0]}\n"
                                "  wrapped: {type: wrap, in: shaded, onto: spun}\n";
    const PlushPart *got = test_cook(graph, "wrapped", 3)->parts, *expected = test_cook(graph, "expected", 3)->parts;
    assert_near(farthest_apart(got->points, expected->points, got->point_count), 0, 1e-6);
    const PlushAttribute *normals = plush_part_find(got, "N");
    assert_near(farthest_apart(normals->items, plush_part_find(expected, "N")->items, normals->count), 0, 1e-5);
}

static void a_garment_without_its_sim_is_named(void **state)
{
    (void)state;
    test_write("shot.yaml", "plush: 1\n" DRESSED "  lifted: {type: transform, in: thick, translate: [0, 0.4, 0]}\n"
                            "  shirt: {type: rename, in: lifted, to: /char/shirt/render}\n"
                            "  astray: {type: wrap, in: shirt, onto: skirt}\n"
                            "  home: {type: wrap, in: thick, onto: skirt}\n");
    assert_contains(test_plush("run", "shot.yaml", "astray").output, "/char/shirt/render: 120 of 120 points lie over");
    assert_string_equal(test_plush("run", "shot.yaml", "home", "--quiet").output, "");
}

static void names_are_rewritten_and_mistakes_are_explained(void **state)
{
    (void)state;
    const char *graph = DRESSED "  both: {type: merge, in: [ball, skirt]}\n"
                                "  one: {type: rename, in: both, parts: sim, to: solved}\n"
                                "  all: {type: rename, in: both, to: '/left{parent}/old_{name}'}\n"
                                "  clash: {type: rename, in: both, to: /same}\n"
                                "  typo: {type: rename, in: both, to: '{nmae}'}\n"
                                "  growing: {type: sphere, rows: $(8 + frame)}\n  trimmed: {type: trim, in: growing}\n"
                                "  none: {type: fallback, in: []}\n  bare: {type: wrap, in: thick, onto: none}\n";
    assert_string_equal(test_cook(graph, "one", 1)->parts[0].name, "/char/skin");
    assert_string_equal(test_cook(graph, "one", 1)->parts[1].name, "/char/skirt/solved");
    assert_string_equal(test_cook(graph, "all", 1)->parts[1].name, "/left/char/skirt/old_sim");
    assert_contains(test_cook_error(graph, "clash", 1), "would both be called /same");
    assert_contains(test_cook_error(graph, "typo", 1), "{path}, {parent} and {name}");
    assert_contains(test_cook_error(graph, "trimmed", 2), "topology must not change");
    assert_contains(test_cook_error(graph, "bare", 1), "no simulated mesh to carry /char/skirt/sim");
}

static void the_examples_load(void **state)
{
    (void)state;
    for (const char *const *name = PLUSH_NAMES("desk", "two_characters", "frozen_elbow"); *name; name++) {
        TestRun run =
            test_plush("check", test_project_path(plush_format(test_arena(), "graphs/examples/%s.yaml", *name)));
        assert_int_equal(run.status, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_character_may_lack_cloth_or_fur),
        TEST(a_garment_with_no_render_mesh_holds_the_fur_down_beside_one_that_has),
        TEST(only_near_props_collide_and_the_body_gives_way_in_full),
        TEST(a_room_holds_cloth_in_and_leaves_the_body_alone),
        TEST(a_prop_that_cuts_the_body_in_two_is_suspected),
        TEST(two_characters_leave_the_gap_between_them),
        TEST(a_painted_override_outlives_a_new_point_count_far_away),
        TEST(jiggle_rings_as_a_damped_spring),
        TEST(a_pre_roll_leads_in_from_the_bind_pose),
        TEST(remesh_carries_pins_and_follows_the_animation),
        TEST(a_wrapped_mesh_turns_with_its_sheet),
        TEST(a_garment_without_its_sim_is_named),
        TEST(names_are_rewritten_and_mistakes_are_explained),
        TEST(the_examples_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
