// cloth_solve and the cloth template, through graphs.
#include "tests/support/shapes.h"
#include "tests/support/support.h"

#include <string.h>

static const char SCENE[] = "frames: 1-30\n"
                            "nodes:\n"
                            "  grid: {type: grid, rows: 11, columns: 11}\n"
                            "  sheet: {type: transform, in: grid, translate: [0, 0.3, 0]}\n"
                            "  held: {type: wrangle, in: sheet, code: 'pin = P.z < -0.49 and 1 or 0'}\n"
                            "  ball: {type: sphere, radius: 0.25}\n";

enum { MIDDLE = 60, HEM = 115 };

static const char *scene(const char *nodes) { return plush_format(test_arena(), "%s  %s\n", SCENE, nodes); }
static const PlushValue *solved(const char *nodes, double frame) { return test_cook(scene(nodes), "x", frame); }

static Vec3 place(const char *nodes, double frame, size_t point)
{
    return test_point(&solved(nodes, frame)->parts[0], point);
}

static void a_bare_grid_falls_and_nothing_stays_nothing(void **state)
{
    (void)state;
    assert_near(place("x: {type: cloth_solve, in: grid}", 25, MIDDLE).y, -9.81 / 2, 0.005);
    const char *empty = "none: {type: split, in: grid, parts: /none, allow_empty: true}\n"
                        "  x: {type: cloth_solve, in: none, collider: ball}";
    assert_int_equal(solved(empty, 3)->part_count, 0);
}

static void each_of_several_colliders_moves(void **state)
{
    (void)state;
    const char *nodes = "floor: {type: transform, in: grid, scale: 5}\n"
                        "  rising: {type: transform, in: ball, translate: '$({0, 0.04 * frame - 0.5, 0})'}\n"
                        "  x: {type: cloth_solve, in: sheet, collider: [floor, rising], friction: 0.6}";
    const PlushPart *part = &solved(nodes, 14)->parts[0];
    assert_near(test_point(part, MIDDLE).y, 0.31, 0.01);
    assert_near(test_point(part, 0).y, 0.003, 0.003);
}

static void a_collider_may_change_its_faces(void **state)
{
    (void)state;
    const char *nodes = "odd: {type: sphere, radius: 0.25, columns: $(20 + frame % 3)}\n"
                        "  x: {type: cloth_solve, in: sheet, collider: odd, friction: 0.6}";
    assert_near(place(nodes, 16, MIDDLE).y, 0.255, 0.01);
}

static void a_thin_closed_prop_holds_cloth_as_a_thick_one_does(void **state)
{
    (void)state;
    const char *form = "board: {type: box, size: [2, %g, 2]}\n"
                       "  tray: {type: transform, in: board, scale: [%d, 1, 1], rotate: '$({0, 3 * frame, 0})',\n"
                       "         translate: '$({0, 0.02 * frame - %g, 0})'}\n"
                       "  x: {type: cloth_solve, in: sheet, collider: tray, thickness: 0.003}";
    const double depths[] = {0.1, 0.005, 0.001};
    for (size_t i = 0; i < sizeof depths / sizeof depths[0]; i++)
        for (int side = -1; side <= 1; side += 2) {
            const char *nodes = plush_format(test_arena(), form, depths[i], side, depths[i] / 2);
            assert_near(place(nodes, 15, MIDDLE).y, 0.303, 0.001);
        }
}

static void a_hollow_collider_keeps_cloth_inside(void **state)
{
    (void)state;
    const char *nodes = "cube: {type: box, size: [2, 1, 2]}\n"
                        "  jar: {type: attribute_create, in: cube, name: hollow, value: true}\n"
                        "  x: {type: cloth_solve, in: sheet, collider: jar, thickness: 0.003}";
    assert_near(place(nodes, 20, MIDDLE).y, -0.497, 0.001);
}

static void pins_follow_the_input_and_let_go(void **state)
{
    (void)state;
    const char *nodes = "moving: {type: transform, in: held, translate: '$({0.02 * frame, 0, 0})'}\n"
                        "  x: {type: cloth_solve, in: moving, pin_strength: '$(frame <= 10 and 1 or 0)'}";
    assert_near(vec3_distance(place(nodes, 10, 0), (Vec3){-0.3F, 0.3F, -0.5F}), 0, 1e-6);
    assert_true(place(nodes, 20, 0).y < 0);
}

static void flat_panels_set_the_size_and_textures_do_not(void **state)
{
    (void)state;
    const char *form = "mapped: {type: wrangle, in: grid, code: 'st = %s'}\n"
                       "  x: {type: cloth_solve, in: mapped, gravity: 0, rest_shape: %s}";
    const struct {
        const char *st, *shape;
        float width;
    } cases[] = {{"vec(P.x, P.z) * 0.9", "auto", 0.9F},
                 {"vec(P.x, P.z) * 0.9", "start", 1},
                 {"vec(P.x, P.z) * 100", "auto", 1},
                 {"vec(P.x * 0.5, P.z)", "auto", 1}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const PlushPart *part = &solved(plush_format(test_arena(), form, cases[i].st, cases[i].shape), 6)->parts[0];
        float width = 0;
        for (size_t k = 0; k < 10; k++)
            width += vec3_distance(test_point(part, 55 + k), test_point(part, 56 + k));
        assert_near(width, cases[i].width, 0.015);
    }
}

static void a_curved_mesh_keeps_its_shape(void **state)
{
    (void)state;
    const char *nodes = "box: {type: box}\n  both: {type: merge, in: [ball, box]}\n"
                        "  x: {type: cloth_solve, in: both, gravity: 0, preset: leather}";
    assert_near(test_gap(solved(nodes, 4), solved(nodes, 1)), 0, 1e-3);
}

static void fabrics_differ_by_preset_part_and_paint(void **state)
{
    (void)state;
    const char *form = "swatch: {type: grid, size: [0.04, 0.08], rows: 11, columns: 5}\n"
                       "  clamped: {type: wrangle, in: swatch, code: 'pin, stiff = index < 10, 120'}\n"
                       "  x: {type: cloth_solve, in: clamped, still_air: true, %s}";
    const char *const limp_to_stiff[] = {"preset: silk",    "preset: cotton",
                                         "preset: wool",    "per_part: {all: {parts: /grid, preset: denim}}",
                                         "preset: leather", "bend: {attribute: stiff, scale: 2.5e-5}"};
    float reach = -1;
    for (size_t i = 0; i < sizeof limp_to_stiff / sizeof limp_to_stiff[0]; i++) {
        const char *nodes = plush_format(test_arena(), form, limp_to_stiff[i]);
        float next = (place(nodes, 14, 52).z + place(nodes, 16, 52).z + place(nodes, 18, 52).z) / 3;
        assert_true(next > reach);
        reach = next;
    }
    const PlushValue *doll = solved(plush_format(test_arena(), form, "bend: 0.008, doll_size: 0.16"), 3);
    assert_near(test_gap(doll, solved(plush_format(test_arena(), form, "bend: 0.001"), 3)), 0, 1e-4);
}

static void wind_blows_from_a_vector_or_a_volume(void **state)
{
    (void)state;
    const char *form = "hung: {type: transform, in: held, rotate: [90, 0, 0]}\n"
                       "  air: {type: wrangle, in: ball, code: 'v = vec(0, 0, 3)'}\n"
                       "  field: {type: volume_from_points, in: air, attribute: v, radius: 6, voxel: 1}\n"
                       "  x: {type: cloth_solve, in: hung, %s}";
    float plain = place(plush_format(test_arena(), form, "wind: [0, 0, 3]"), 16, HEM).z;
    assert_true(plain > 0.8F);
    assert_near(place(plush_format(test_arena(), form, "wind_field: field"), 16, HEM).z, plain, 0.1);
    assert_near(place(plush_format(test_arena(), form, "wind: [0, 0, 3], drag: 0, lift: 0"), 16, HEM).z, 0.3, 0.01);
    Vec3 gusty = place(plush_format(test_arena(), form, "wind: [0, 0, 3], gust: 1"), 16, HEM);
    Vec3 other = place(plush_format(test_arena(), form, "wind: [0, 0, 3], gust: 1, seed: 5"), 16, HEM);
    assert_true(vec3_distance(gusty, other) > 0.01F);
}

static void each_step_adds_forces_and_breaks_pins(void **state)
{
    (void)state;
    const char *form = "x:\n    type: cloth_solve\n    in: %s\n    each_step:\n"
                       "      nodes: {rule: {type: wrangle, in: input.in, code: '%s'}}\n      output: rule";
    assert_near(place(plush_format(test_arena(), form, "grid", "v.x = v.x + 1"), 5, MIDDLE).x, 6.0 / 24, 1e-4);
    const char *breaking = plush_format(test_arena(), form, "held", "if frame == 5 then pin = 0 end");
    assert_near(place(breaking, 5, 0).y, 0.3, 1e-6);
    assert_true(place(breaking, 15, 0).y < 0);
}

// The body is cut to a place 5 km off and turned half round. The cloth, seen from the body, goes on as it would have.
static void cloth_is_carried_through_a_cut(void **state)
{
    (void)state;
    const char *form = "body:\n    type: transform\n    in: ball\n    rotate: '$({0, frame > %d and 180 or 0, 0})'\n"
                       "    translate: '$({frame > %d and 5000 or 0, 0, 0})'\n"
                       "  x: {type: cloth_solve, in: held, collider: body, attach: body}";
    const PlushPart *calm = &solved(plush_format(test_arena(), form, 99, 99), 14)->parts[0];
    const PlushPart *cut = &solved(plush_format(test_arena(), form, 8, 8), 14)->parts[0];
    for (size_t i = 0; i < calm->point_count; i++) {
        Vec3 far = test_point(cut, i);
        assert_near(vec3_distance((Vec3){5000 - far.x, far.y, -far.z}, test_point(calm, i)), 0, 0.15);
    }
}

static void five_kilometres_away_is_the_same(void **state)
{
    (void)state;
    const char *form = "cloth: {type: transform, in: held, translate: [%d, 0, 0]}\n"
                       "  body: {type: transform, in: ball, translate: [%d, 0, 0]}\n"
                       "  solve: {type: cloth_solve, in: cloth, collider: body}\n"
                       "  x: {type: transform, in: solve, translate: [-%d, 0, 0]}";
    const PlushValue *near = solved(plush_format(test_arena(), form, 0, 0, 0), 8);
    assert_near(test_gap(solved(plush_format(test_arena(), form, 5000, 5000, 5000), 8), near), 0, 2e-3);
}

static void resumes_exactly_on_other_threads(void **state)
{
    (void)state;
    const char *nodes = "x: {type: cloth_solve, in: held, collider: ball, attach: ball, preset: breeze}\n"
                        "  save: {type: write, in: x, file: x.$F.ply}";
    test_write("shot.yaml", plush_format(test_arena(), "plush: 1\n%s", scene(nodes)));
    assert_int_equal(test_plush("run", "shot.yaml", "--frames", "12", "--out", "whole", "--cache", "a").status, 0);
    assert_int_equal(test_plush("run", "shot.yaml", "--frames", "7", "--cache", "b", "--threads", "1").status, 0);
    assert_int_equal(test_plush("run", "shot.yaml", "--frames", "12", "--cache", "b", "--threads", "3").status, 0);
    size_t size, resumed_size;
    const char *whole = test_read("whole/x.12.ply", &size), *resumed = test_read("out/x.12.ply", &resumed_size);
    assert_int_equal(size, resumed_size);
    assert_memory_equal(whole, resumed, size);
}

static void mistakes_are_named(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"x: {type: cloth_solve, in: held, pin: pins}", "no part has the attribute `pins`"},
        {"x: {type: cloth_solve, in: held, bend: {attribute: stiff}}", "stiff"},
        {"x: {type: cloth_solve, in: grid, rest_shape: panels}", "/grid has no `st`"},
        {"odd: {type: grid, rows: $(frame + 3)}\n  x: {type: cloth_solve, in: odd}", "/grid"},
        {"odd: {type: sphere, rows: $(frame + 3)}\n  x: {type: cloth_solve, in: held, attach: odd}",
         "pins cannot ride"},
        {"sdf: {type: volume_from_mesh, in: ball, voxel: 0.1}\n  x: {type: cloth_solve, in: grid, wind_field: sdf}",
         "wind needs velocities"},
        {"x: {type: cloth_solve, in: grid, each_step: {nodes: {other: {type: box}}, output: other}}",
         "must keep the parts"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        assert_contains(test_cook_error(scene(cases[i][0]), "x", 3), cases[i][1]);
}

// Whatever the numbers, the result is finite: a node that makes a NaN fails.
static void cloth_that_starts_buried_is_warned_of(void **state)
{
    (void)state;
    const char *const sheets[] = {"sheet", "grid"};
    for (int buried = 0; buried < 2; buried++) {
        const char *solver =
            plush_format(test_arena(), "x: {type: cloth_solve, in: %s, collider: ball}", sheets[buried]);
        test_write("graph.yaml", plush_format(test_arena(), "plush: 1\n%s", scene(solver)));
        TestRun run = test_plush("run", "graph.yaml", "x", "--frames", "2");
        assert_int_equal(run.status, 0);
        assert_int_equal(strstr(run.output, "9 of the cloth's points start too deep inside /sphere") != NULL, buried);
    }
}

static void absurd_settings_do_not_blow_up(void **state)
{
    (void)state;
    const char *const settings[] = {
        "warp: 0, weft: 0, shear: 0, bend: 0, damping: 0",
        "warp: 1.0e+9, weft: 1.0e+9, shear: 1.0e+9, stretch: 1.0e+6, bend: 1.0e+6, density: 0.0001",
        "thickness: 5, friction: 100", "wind: [1000, 0, 0], gust: 10, drag: 100, lift: 0, density: 0.0001",
        "gravity: [0, -10000, 0], substeps: 1, max_substeps: 1, stretch_error: 1"};
    for (size_t i = 0; i < sizeof settings / sizeof settings[0]; i++) {
        const char *nodes =
            plush_format(test_arena(), "x: {type: cloth_solve, in: held, collider: ball, %s}", settings[i]);
        assert_true(vec3_length(place(nodes, 4, HEM)) < 1e3F);
    }
    assert_true(place("dot: {type: transform, in: grid, scale: 0}\n  x: {type: cloth_solve, in: dot}", 4, 0).y < 0);
}

// A small sheet in the skin, under a wide one that has no point near the skin, and so stays.
static void lifting_can_be_limited_and_keep_layers_apart(void **state)
{
    (void)state;
    const char *form = "skin: {type: box, size: [2, 0.62, 2]}\n"
                       "  wide: {type: grid, size: [6, 6], rows: 2, columns: 2, name: /wide}\n"
                       "  over: {type: transform, in: wide, rotate: [0, 0, 0.5], translate: [0, 0.32, 0]}\n"
                       "  both: {type: merge, in: [sheet, over]}\n"
                       "  x: {type: push_out, in: both, skin: skin, gap: 0.01, %s}";
    assert_near(place(plush_format(test_arena(), form, "limit: 0"), 1, MIDDLE).y, 0.32, 1e-5);
    assert_near(place(plush_format(test_arena(), form, "limit: 0.5"), 1, MIDDLE).y, 0.305, 1e-5);
    assert_near(place(plush_format(test_arena(), form, "keep_apart: true"), 1, MIDDLE).y, 0.3, 1e-5);
    assert_near(place(plush_format(test_arena(), form, "keep_apart: true"), 1, MIDDLE + 5).y, 0.32, 1e-5);
}

// A pole pushes up the middle point of the sheet, whose edges are 0.1 long.
static void lifting_can_spare_the_edges(void **state)
{
    (void)state;
    const char *form = "pole: {type: box, size: [0.1, 0.61, 0.1]}\n"
                       "  x: {type: push_out, in: sheet, skin: pole, gap: 0.04, stretch_error: %g}";
    for (int eased = 0; eased < 2; eased++) {
        const PlushPart *part = &solved(plush_format(test_arena(), form, 0.02 * eased), 1)->parts[0];
        assert_near(vec3_distance(test_point(part, MIDDLE), test_point(part, MIDDLE + 1)), eased ? 0.102 : 0.1097,
                    1e-3);
        assert_true(test_point(part, MIDDLE).y > 0.33F);
    }
}

static void a_limb_is_bare_beyond_its_sleeve_however_loose(void **state)
{
    (void)state;
    const char *nodes = "limb: {type: tube, radius: 0.02, height: 2, rows: 21}\n"
                        "  sleeve: {type: tube, radius: 0.15, height: 0.8, rows: 9, cap: false}\n"
                        "  x: {type: bare, in: limb, garments: sleeve, distance: 0.1}";
    const PlushPart *part = &solved(nodes, 1)->parts[0];
    const float *yield = plush_part_items(part, "yield", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    for (size_t i = 0; i < part->point_count; i++)
        if (fabsf(fabsf(test_point(part, i).y) - 0.45F) > 0.1F)
            assert_near(yield[i], fabsf(test_point(part, i).y) > 0.45F, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_bare_grid_falls_and_nothing_stays_nothing),
        TEST(each_of_several_colliders_moves),
        TEST(a_collider_may_change_its_faces),
        TEST(a_thin_closed_prop_holds_cloth_as_a_thick_one_does),
        TEST(a_hollow_collider_keeps_cloth_inside),
        TEST(pins_follow_the_input_and_let_go),
        TEST(flat_panels_set_the_size_and_textures_do_not),
        TEST(a_curved_mesh_keeps_its_shape),
        TEST(fabrics_differ_by_preset_part_and_paint),
        TEST(wind_blows_from_a_vector_or_a_volume),
        TEST(each_step_adds_forces_and_breaks_pins),
        TEST(cloth_is_carried_through_a_cut),
        TEST(five_kilometres_away_is_the_same),
        TEST(resumes_exactly_on_other_threads),
        TEST(mistakes_are_named),
        TEST(cloth_that_starts_buried_is_warned_of),
        TEST(absurd_settings_do_not_blow_up),
        TEST(lifting_can_be_limited_and_keep_layers_apart),
        TEST(lifting_can_spare_the_edges),
        TEST(a_limb_is_bare_beyond_its_sleeve_however_loose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
