// Rigid bodies against closed forms, their glue and debris, and the destruction template as a whole.
#include "base/text.h"
#include "geo/trimesh.h"
#include "tests/support/runs.h"
#include "tests/support/shapes.h"

static const double GRAVITY = 9.81, FPS = 24;

#define CUBE "  cube: {type: box, size: 0.2, name: /cube}\n"
// Two cubes side by side, a metre up, glued with a strength of 100 N.
#define PAIR                                                                                                           \
    "  bricks: {type: brick_wall, rows: 1, columns: 2, size: 0.2, gap: [0, 0]}\n"                                      \
    "  pair: {type: transform, in: bricks, translate: [0, 1, 0]}\n"                                                    \
    "  glue: {type: connect_pieces, in: pair, outer_strength: 100, strength_variation: 0}\n"

static const PlushPart *cook_part(const char *node, double frame, const char *format, ...) PLUSH_PRINTF(3, 4);

static const PlushPart *cook_part(const char *node, double frame, const char *format, ...)
{
    Text text = {test_arena()};
    va_list arguments;
    va_start(arguments, format);
    text_print(&text, "frames: 1-100\nnodes:\n");
    text_print_list(&text, format, arguments);
    va_end(arguments);
    return test_cook(text_string(&text), node, frame)->parts;
}

static const void *items(const PlushPart *part, const char *name)
{
    assert_non_null(plush_part_find(part, name));
    return plush_part_find(part, name)->items;
}

static Vec3 velocity_of(const PlushPart *points, size_t index) { return ((const Vec3 *)items(points, "v"))[index]; }
static bool is_broken(const PlushPart *bonds) { return *(const uint8_t *)items(bonds, "broken"); }

static void a_body_falls_slides_and_bounces_as_it_should(void **state)
{
    (void)state;
#define THROWN CUBE "  up: {type: transform, in: cube, translate: [0, %g, 0]}\n  it: {type: rigid_solve, in: up, %s}\n"
    const PlushPart *falling = cook_part("it", 13, THROWN, 5.0, "drag_rate: 0");
    assert_near(velocity_of(falling, 0).y, -GRAVITY / 2, 1e-4);
    assert_near(test_point(falling, 0).y, 5 - GRAVITY / 8, 0.02);
    assert_near(*(const float *)items(falling, "mass"), 1900 * 0.008, 1e-3);
    assert_near(velocity_of(cook_part("it", 49, THROWN, 50.0, "drag_rate: 10"), 0).y, -GRAVITY / 10, 0.04);
    assert_near(velocity_of(cook_part("it", 49, THROWN, 50.0, "max_speed: 3"), 0).y, -3, 1e-5);

    const PlushPart *slid = cook_part("it", 30, THROWN, 0.1, "drag_rate: 0, friction: 0.4, velocity: [2, 0, 0]");
    assert_near(test_point(slid, 0).x, 2 * 2 / (2 * 0.4 * GRAVITY), 0.02);
    assert_near(test_point(slid, 0).y, 0.1, 0.001);
    const char *weightless = "drag_rate: 0, gravity: 0, bounce: 0.5, velocity: [0, -4, 0]";
    assert_near(velocity_of(cook_part("it", 12, THROWN, 1.0, weightless), 0).y, 2, 0.05);
}

static void a_loose_stack_stands_and_sleeps(void **state)
{
    (void)state;
    const PlushPart *points = cook_part("it", 40,
                                        "  wall: {type: brick_wall, rows: 6, columns: 3, gap: [0.005, 0]}\n"
                                        "  it: {type: rigid_solve, in: wall}\n");
    for (size_t i = 0; i < points->point_count; i++) {
        assert_near(vec3_distance(points->points[i], ((const Vec3 *)items(points, "rest"))[i]), 0, 0.004);
        assert_true(vec3_length(velocity_of(points, i)) == 0);
    }
}

static void a_collision_keeps_momentum_and_nothing_tunnels(void **state)
{
    (void)state;
    const PlushPart *points = cook_part(
        "it", 6,
        CUBE "  plate: {type: box, size: [0.01, 0.5, 0.5], name: /plate}\n"
             "  far: {type: transform, in: cube, translate: [-2, 0, 0]}\n  both: {type: merge, in: [far, plate]}\n"
             "  it: {type: rigid_solve, in: both, gravity: 0, drag_rate: 0, ground: false,\n"
             "       per_part: {shot: {parts: /cube, velocity: [30, 0, 0]}}}\n");
    const float *masses = items(points, "mass");
    assert_near((masses[0] * velocity_of(points, 0).x + masses[1] * velocity_of(points, 1).x) / masses[0], 30, 0.01);
    assert_true(velocity_of(points, 1).x > 15);
}

static void concave_pieces_collide_by_their_parts(void **state)
{
    (void)state;
#define CUP                                                                                                            \
    "  cup:\n    type: wrangle\n    name: /cup\n    code: |\n"                                                         \
    "      for z = -0.5, 0.5 do for _, p in ipairs {{-5, 0}, {5, 0}, {5, 6}, {3, 6}, {3, 2}, {-3, 2}, {-3, 6}, {-5, "  \
    "6}} do\n"                                                                                                         \
    "        add_point(vec(p[1] / 10, p[2] / 10, z)) end end\n"                                                        \
    "      for i = 0, 7 do add_face({i, (i + 1) %% 8, (i + 1) %% 8 + 8, i + 8}) end\n"                                 \
    "      add_face({7, 6, 5, 4, 3, 2, 1, 0}); add_face({8, 9, 10, 11, 12, 13, 14, 15})\n" CUBE                        \
    "  up: {type: transform, in: cube, translate: [0, 0.8, 0]}\n  both: {type: merge, in: [up, cup]}\n"                \
    "  it: {type: rigid_solve, in: both, max_hulls: %d}\n"
    assert_near(test_point(cook_part("it", 30, CUP, 16), 0).y, 0.3, 0.003);
    assert_near(test_point(cook_part("it", 30, CUP, 1), 0).y, 0.7, 0.003);
}

static void colliders_carry_wake_and_let_slide(void **state)
{
    (void)state;
#define FLOOR                                                                                                          \
    CUBE "  up: {type: transform, in: cube, translate: [0, 0.1, 0]}\n  floor: {type: grid, size: [4, 4], rows: 20, "   \
         "columns: 20}\n"                                                                                              \
         "  lift: {type: transform, in: floor, translate: {keys: {20: [0, 0, 0], 44: [0, 1, 0]}, interp: linear}}\n"   \
         "  it: {type: rigid_solve, in: up, collider: lift, ground: false, drag_rate: 0, friction: 0.3, velocity: "    \
         "[%g, 0, "                                                                                                    \
         "0]}\n"
    assert_near(test_point(cook_part("it", 40, FLOOR, 0.0), 0).y, 0.1 + 20 / FPS, 0.005);
    assert_near(test_point(cook_part("it", 19, FLOOR, 2.0), 0).x, 2 * 2 / (2 * 0.3 * GRAVITY), 0.04);
}

static void a_sleeper_wakes_when_its_world_changes(void **state)
{
    (void)state;
    static const char *const NODES =
        CUBE "  up: {type: transform, in: cube, translate: [0, 0.1, 0]}\n"
             "  floor: {type: grid, size: [4, 4]}\n"
             "  trap: {type: wrangle, in: floor, code: 'if frame >= 24 then remove() end'}\n"
             "  it: {type: rigid_solve, in: up, drag_rate: 0, %s}\n";
    const double fall = GRAVITY / 8; // In half a second.
    const struct {
        const char *change;
        double height;
    } cases[] = {
        {"ground: false, collider: trap", 0.1 - fall},
        {"ground: $(frame < 24)", 0.1 - fall},
        {"ground_height: '$(frame < 24 and 0 or -0.2)', bounce: 0", -0.1},
        {"ground_height: {keys: {23: 0, 30: 0.1}}", 0.2},
        {"gravity: '$({0, frame < 24 and -9.81 or 9.81, 0})'", 0.1 + fall},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(vec3_length(velocity_of(cook_part("it", 23, NODES, cases[i].change), 0)) == 0);
        assert_near(test_point(cook_part("it", 35, NODES, cases[i].change), 0).y, cases[i].height, 0.03);
    }
}

static void glue_holds_until_an_impact_or_a_force_breaks_it(void **state)
{
    (void)state;
#define HUNG                                                                                                           \
    PAIR "  push: {type: wrangle, code: 'add_point({0.1, 1.1, 0}, {force = vec(%g, 0, 0)})'}\n"                        \
         "  it: {type: rigid_solve, in: pair, constraints: glue, forces: push, force_radius: 0.1, drag_rate: 0, "      \
         "gravity: "                                                                                                   \
         "0,\n"                                                                                                        \
         "       %s}\n"
    const PlushPart *glued = cook_part("it", 2, HUNG, 99.0, ""), *parted = cook_part("it", 2, HUNG, 101.0, "");
    const double mass = 1900 * 0.008;
    assert_near(velocity_of(glued, 0).x, 99 / (2 * mass) / FPS, 1e-4);
    assert_near(velocity_of(parted, 0).x, 0, 1e-4);
    assert_near(velocity_of(parted, 1).x, 101 / mass / FPS, 1e-4);
    assert_true(velocity_of(cook_part("it", 2, HUNG, 99.0, "per_part: {a: {parts: '**/*_0', anchored: true}}"), 1).x ==
                0);

#define RULE                                                                                                           \
    "break_by_force: false, each_step: {output: rule, nodes: {rule: {type: wrangle, in: input.in, over: curve,\n"      \
    "       inputs: {pieces: input.pieces}, code: 'broken = pieces:point(\"force\", piece_b).x > 2 * strength'}}}"
    assert_false(is_broken(cook_part("it.constraints", 2, HUNG, 199.0, RULE)));
    assert_true(is_broken(cook_part("it.constraints", 2, HUNG, 201.0, RULE)));

#define DROPPED PAIR "  it: {type: rigid_solve, in: pair, constraints: glue, %s}\n"
    assert_false(is_broken(cook_part("it.constraints", 10, DROPPED, "")));
    assert_true(is_broken(cook_part("it.constraints", 14, DROPPED, "")));
    assert_false(is_broken(cook_part("it.constraints", 30, DROPPED, "ground_height: 0.999")));
    assert_false(is_broken(cook_part("it.constraints", 14, DROPPED, "impact_spread: 0")));
}

static void a_landing_on_chips_breaks_as_one_on_the_ground_does(void **state)
{
    (void)state;
#define CUSHIONED                                                                                                      \
    PAIR "  chips: {type: brick_wall, rows: 1, columns: 3, size: [0.03, 0.05, 0.1], gap: [0.12, 0], name: /chips}\n"   \
         "  all: {type: merge, in: [pair, chips]}\n"                                                                   \
         "  tough: {type: wrangle, in: glue, over: curve, code: 'strength = %d'}\n"                                    \
         "  it: {type: rigid_solve, in: all, constraints: tough}\n"
    // Stopping 30 kg from 4.3 m/s in 0.01 s takes 13 kN, and stopping a chip 0.1 kN.
    assert_true(is_broken(cook_part("it.constraints", 13, CUSHIONED, 1000)));
    assert_false(is_broken(cook_part("it.constraints", 13, CUSHIONED, 20000)));
}

static void wrong_inputs_are_named(void **state)
{
    (void)state;
    const char *graph = "frames: 1-2\nnodes:\n" PAIR CUBE "  sheet: {type: grid, name: /sheet}\n"
                        "  stranger: {type: rigid_solve, in: cube, constraints: glue}\n"
                        "  flat: {type: rigid_solve, in: sheet}\n"
                        "  idle: {type: rigid_solve, in: cube, forces: sheet}\n"
                        "  dots: {type: scatter, in: cube}\n  lost: {type: transform_pieces, in: cube, points: dots}\n";
    assert_contains(test_cook_error(graph, "stranger", 1), "'/wall/brick_0_0', which is not one of the pieces");
    assert_contains(test_cook_error(graph, "flat", 1), "/sheet encloses nothing");
    assert_contains(test_cook_error(graph, "idle", 2), "no vector `force`");
    assert_contains(test_cook_error(graph, "lost", 1), "`rest` and `orient`");
}

static void a_lack_of_room_is_put_down_to_its_cause(void **state)
{
    (void)state;
    const char *graph = "nodes:\n" CUBE "  sheet: {type: grid}\n  far: {type: transform, in: cube, translate: 9}\n"
                        "  flat: {type: fracture_points, in: sheet, impact: cube}\n"
                        "  missed: {type: fracture_points, in: cube, impact: far, far_density: 0}\n";
    assert_contains(test_cook_error(graph, "flat", 1), "give it some thickness");
    assert_contains(test_cook_error(graph, "missed", 1), "`impact` must come within");
}

static void faces_too_vast_to_measure_are_not_glued(void **state)
{
    (void)state;
    const char *graph =
        CUBE "  vast: {type: transform, in: cube, scale: 1e15}\n  it: {type: connect_pieces, in: vast}\n";
    assert_int_equal(cook_part("it", 1, "%s", graph)->face_count, 0);
}

static void masonry_fills_its_box(void **state)
{
    (void)state;
    const char *graph = "nodes:\n  wall: {type: masonry, rows: 5, columns: 3, recess: 0}\n"
                        "  all: {type: merge, in: [wall.bricks, wall.mortar, wall.stucco]}\n";
    TriMesh mesh = trimesh_of_value(test_arena(), test_cook(graph, "all", 1), (Vec3d){0});
    assert_near(trimesh_volume(&mesh) / (0.74 * 0.305 * 0.127), 1, 1e-5);
    const PlushValue *bricks = test_cook(graph, "wall.bricks", 1);
    assert_int_equal(bricks->part_count, 3 * 3 + 2 * 4);
    assert_near(plush_value_find(bricks, "/wall/bricks/brick_1_1")->points[0].x, -0.37 + 0.125, 1e-6);
}

static void clusters_stay_within_a_brick(void **state)
{
    (void)state;
    const PlushPart *glue = cook_part("glue", 1,
                                      "  wall: {type: brick_wall, rows: 2, columns: 2, gap: [0, 0]}\n  seeds: {type: "
                                      "fracture_points, in: wall, count: 60}\n"
                                      "  pieces: {type: voronoi_fracture, in: wall, points: seeds}\n"
                                      "  glue: {type: connect_pieces, in: pieces, strength: 10, outer_strength: 1, "
                                      "cluster_size: 0.1, strength_variation: 0.1}\n");
    const int32_t *clusters = items(glue, "cluster");
    const float *strengths = items(glue, "strength"), *areas = items(glue, "area");
    const uint8_t *inner = items(glue, "inner");
    size_t kinds[3] = {0};
    double between = 0;
    for (size_t i = 0; i < glue->face_count; i++) {
        bool together = clusters[2 * i] == clusters[2 * i + 1];
        assert_true(inner[i] || !together);
        assert_near(strengths[i] / (together ? 40 : inner[i] ? 10 : 1), 1, 0.1001);
        kinds[inner[i] + together]++;
        between += inner[i] ? 0 : areas[i];
    }
    assert_true(kinds[0] && kinds[1] && kinds[2]);
    assert_near(between / (0.115 * (0.48 + 3 * 0.053)), 1, 0.05);
}

static void seeds_gather_along_a_trail(void **state)
{
    (void)state;
    const PlushPart *seeds =
        cook_part("seeds", 1,
                  "  cube: {type: box}\n  dot: {type: wrangle, code: 'add_point({frame - 2, 0.2, 0})'}\n"
                  "  path: {type: trail, in: dot, from: 1, to: 3, substeps: 50}\n"
                  "  seeds: {type: fracture_points, in: cube, impact: path, radius: 0.1, far_density: 0, count: 50, "
                  "clusters: 2}\n");
    assert_int_equal(seeds->point_count, 50 + 2 * 6);
    for (size_t i = 0; i < 50; i++)
        assert_true(hypotf(seeds->points[i].y - 0.2F, seeds->points[i].z) <= 0.1F);
    for (size_t i = 0; i < 12; i++)
        assert_true(vec3_distance(seeds->points[50 + i], seeds->points[i / 6]) < 0.015 * sqrt(3));
}

static void debris_is_let_go_where_faces_part_and_comes_to_rest(void **state)
{
    (void)state;
#define PARTING                                                                                                        \
    PAIR "  solve: {type: rigid_solve, in: pair, gravity: 0, drag_rate: 0, per_part: {b: {parts: '**/*_1', velocity: " \
         "[0.24, 0, 0]}}}\n"                                                                                           \
         "  source: {type: debris_source, in: pair, points: solve, spacing: 0.02, separation: 0.025, lifetime: 0.1}\n" \
         "  dust: {type: particle_solve, in: source, width_range: [0.01, 0.01]}\n"
    assert_int_equal(cook_part("source", 3, PARTING)->point_count, 0);
    const PlushPart *source = cook_part("source", 5, PARTING);
    assert_near((double)source->point_count, 2 * 0.2 * 0.2 / (0.02 * 0.02), 4);
    for (size_t i = 0; i < source->point_count; i++) {
        assert_near(source->points[i].x, velocity_of(source, i).x * 4 / FPS, 1e-5);
        assert_near(((const float *)items(source, "age"))[i], 1 / FPS, 1e-6);
    }
    assert_int_equal(cook_part("source", 7, PARTING)->point_count, 0);
    const PlushPart *bounced = cook_part("dust", 21, PARTING), *settled = cook_part("dust", 50, PARTING);
    assert_true(settled->point_count > source->point_count);
    size_t rising = 0;
    for (size_t i = 0; i < settled->point_count; i++) {
        rising += velocity_of(bounced, i).y > 0;
        assert_near(settled->points[i].y, 0.005, 1e-6);
        assert_true(vec3_length(velocity_of(settled, i)) == 0);
    }
    assert_true(rising > 0);
}

static const PlushGraph *small_wall(double debris)
{
    return test_graph(
        "wall.yaml",
        plush_format(
            test_arena(),
            "frames: 1-12\nnodes:\n  wall: {type: masonry, rows: 7, columns: 2}\n"
            "  knife: {type: box, size: [0.1, 0.01, 0.4]}\n"
            "  swing: {type: transform, in: knife, translate: {keys: {2: [0.7, 0.25, 0], 10: [-0.7, 0.25, 0]}}}\n"
            "  fx: {type: destruction, in: wall.bricks, coat: wall.mortar, blade: swing, pieces: 30,\n"
            "       coat_pieces: 8, reach: 0.09, debris: %g}\n"
            "  a: {type: write, in: fx, file: pieces.usda}\n  b: {type: write, in: fx.debris, file: debris.usda}\n",
            debris));
}

static void the_template_resumes_exactly_and_debris_cooks_no_bodies(void **state)
{
    (void)state;
    const PlushGraph *graph = small_wall(4);
    PlushReport whole = test_run_with((PlushRunOptions){graph, .out = "whole"}, (PlushEngineOptions){"once", 1});
    assert_ok(&whole);
    for (int last = 3; last < 12; last += 3) {
        PlushReport chunk =
            test_run_with((PlushRunOptions){graph, .has_frames = true, last - 2, last}, (PlushEngineOptions){0});
        assert_ok(&chunk);
        assert_int_equal(test_node(&chunk, "fx/solve")->cooked, 3);
    }
    PlushReport rest = test_run(graph);
    assert_ok(&rest);
    assert_true(test_files_within("whole", "out"));
    PlushReport dustier = test_run(small_wall(8));
    assert_int_equal(test_node(&dustier, "fx/solve")->cooked, 0);
    assert_true(test_node(&dustier, "fx/dust")->cooked > 0);

    const char *text = test_read("whole/pieces.usda", NULL);
    assert_contains(text, "xformOp:orient.timeSamples");
    assert_null(strstr(text, "points.timeSamples"));
}

static void usd_gives_back_moved_and_deformed_pieces(void **state)
{
    (void)state;
    static const char *const codes[] = {"local _", "P.y = P.y + 0.1 * P.x * frame"};
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        const char *graph = plush_format(
            test_arena(),
            "frames: 1-5\nnodes:\n" PAIR "  solve: {type: rigid_solve, in: pair, spin: [90, 400, 0]}\n"
            "  move: {type: transform_pieces, in: pair, points: solve}\n"
            "  big: {type: transform, in: move, scale: 2, rotate: [0, 30, 0]}\n"
            "  bent: {type: wrangle, in: big, code: '%s'}\n  save: {type: write, in: bent, file: out.usdc}\n",
            codes[i]);
        PlushReport report = test_run(test_graph("save.yaml", graph));
        assert_ok(&report);
        const char *back =
            plush_format(test_arena(), "nodes:\n  it: {type: read, file: '%s'}\n", test_path("out/out.usdc"));
        assert_near(test_gap(test_cook(back, "it", 4), test_cook(graph, "bent", 4)), 0, 1e-5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_body_falls_slides_and_bounces_as_it_should),
        TEST(a_loose_stack_stands_and_sleeps),
        TEST(a_collision_keeps_momentum_and_nothing_tunnels),
        TEST(concave_pieces_collide_by_their_parts),
        TEST(colliders_carry_wake_and_let_slide),
        TEST(a_sleeper_wakes_when_its_world_changes),
        TEST(glue_holds_until_an_impact_or_a_force_breaks_it),
        TEST(a_landing_on_chips_breaks_as_one_on_the_ground_does),
        TEST(wrong_inputs_are_named),
        TEST(a_lack_of_room_is_put_down_to_its_cause),
        TEST(faces_too_vast_to_measure_are_not_glued),
        TEST(masonry_fills_its_box),
        TEST(clusters_stay_within_a_brick),
        TEST(seeds_gather_along_a_trail),
        TEST(debris_is_let_go_where_faces_part_and_comes_to_rest),
        TEST(the_template_resumes_exactly_and_debris_cooks_no_bodies),
        TEST(usd_gives_back_moved_and_deformed_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
