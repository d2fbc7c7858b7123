// Wrangles in graphs: the set-up of a wall that breaks, and what a user sees when code fails.

#include "tests/support/support.h"

#include "base/vec.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static void a_wall_is_laid_in_staggered_courses(void **state)
{
    (void)state;
    const char *nodes =
        "params: {courses: 3}\n"
        "nodes:\n"
        "  wall:\n"
        "    type: wrangle\n"
        "    with: {across: 4, courses: $courses, brick: [0.2, 0.05], mortar: [0.01, 0.02]}\n"
        "    code: |\n"
        "      local pitch = brick + mortar\n"
        "      for course = 0, courses - 1 do\n"
        "        for place = 0, across - 1 do\n"
        "          local centre = brick / 2 + pitch * vec(place, course) + vec(course % 2 * brick.x / 2, 0)\n"
        "          set_point('name', add_point(vec(centre, 0)), ('brick_%d_%d'):format(course, place))\n"
        "        end\n"
        "      end\n";
    const PlushPart *wall = test_cook(nodes, "wall", 1)->parts;
    assert_int_equal(wall->point_count, 12);
    assert_near(vec3_distance(wall->points[6], (Vec3){0.62F, 0.095F, 0}), 0, 1e-6);
    assert_near(vec3_distance(wall->points[8], (Vec3){0.1F, 0.165F, 0}), 0, 1e-6);
    assert_string_equal(plush_attribute_text(plush_part_find(wall, "name"), 6), "brick_1_2");
}

static void bonds_break_where_the_nearest_piece_is_pushed_too_hard(void **state)
{
    (void)state;
    const char *nodes =
        "nodes:\n"
        "  pieces: {type: wrangle, code: 'for i = 0, 4 do add_point({i, 0, 0}, {force = {0, 3 * i, 4 * i}}) end'}\n"
        "  bonds:\n"
        "    type: wrangle\n"
        "    code: for i = 0, 4 do add_curve({{i + 0.1, 0, 0}, {i, 1, 0}}, {strength = i == 3 and 9 or 4}) end\n"
        "  tested:\n"
        "    type: wrangle\n"
        "    in: bonds\n"
        "    inputs: {pieces: pieces}\n"
        "    over: curve\n"
        "    with: {threshold: 2}\n"
        "    code: |\n"
        "      strain = length(pieces:point('force', pieces:nearest(P)))\n"
        "      assert(geo:points(index)[2] == 2 * index + 1)\n"
        "      broken = strain > threshold * strength\n"
        "  left: {type: wrangle, in: tested, over: curve, group: broken, code: remove()}\n";
    const PlushPart *tested = test_cook(nodes, "tested", 1)->parts;
    assert_memory_equal(plush_part_items(tested, "broken", PLUSH_ON_FACE, PLUSH_TYPE_BOOL),
                        ((uint8_t[]){0, 0, 1, 0, 1}), 5);
    assert_int_equal(test_cook(nodes, "left", 1)->parts->face_count, 3);
}

// Point 1 leaves point 0 and comes back; points 2 and 3 stay together.
static void debris_is_released_for_good_and_then_ages(void **state)
{
    (void)state;
    const char *nodes =
        "frames: 1-10\n"
        "fps: 10\n"
        "nodes:\n"
        "  pairs:\n"
        "    type: wrangle\n"
        "    types: {partner: int}\n"
        "    code: for i = 0, 3 do add_point(vec(i // 2), {partner = i ~ 1, loose = false, age = 0}) end\n"
        "  moving:\n"
        "    type: wrangle\n"
        "    in: pairs\n"
        "    with: {drift: {keys: {1: 0, 5: 0.4, 9: 0}}}\n"
        "    code: if index == 1 then P.x = drift end\n"
        "  debris:\n"
        "    type: solver\n"
        "    in: moving\n"
        "    nodes:\n"
        "      watch:\n"
        "        type: wrangle\n"
        "        in: input.in\n"
        "        inputs: {before: input.previous}\n"
        "        with: {reach: 0.25}\n"
        "        code: |\n"
        "          local was_loose = before:point('loose', index)\n"
        "          age = was_loose and before:point('age', index) + dt or 0\n"
        "          loose = was_loose or distance(P, geo:point('P', partner)) > reach\n"
        "    output: watch\n";
    for (int frame = 3; frame <= 10; frame++) {
        const PlushPart *debris = test_cook(nodes, "debris", frame)->parts;
        const float *ages = plush_part_items(debris, "age", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
        assert_memory_equal(plush_part_items(debris, "loose", PLUSH_ON_POINT, PLUSH_TYPE_BOOL),
                            ((uint8_t[]){frame >= 4, frame >= 4, 0, 0}), 4);
        assert_near(ages[1], fmax(frame - 4, 0) / 10, 1e-6);
        assert_near(ages[2], 0, 0);
    }
}

static void volumes_are_sampled(void **state)
{
    (void)state;
    const char *nodes = "nodes:\n"
                        "  ball: {type: sphere, rows: 30, columns: 60}\n"
                        "  field: {type: volume_from_mesh, in: ball, voxel: 0.1, band: 0.5}\n"
                        "  wider: {type: sphere, radius: 1.2}\n"
                        "  snapped: {type: wrangle, in: wider, inputs: {field: field}, arrays: true,\n"
                        "            code: 'P = P - normalize(field:gradient(P)) * field:sample(P)'}\n";
    const PlushPart *snapped = test_cook(nodes, "snapped", 1)->parts;
    for (size_t i = 0; i < snapped->point_count; i++)
        assert_near(vec3_length(snapped->points[i]), 1, 0.01);
}

static void code_cooks_once_unless_it_reads_the_frame(void **state)
{
    (void)state;
    test_write("g.yaml", "plush: 1\n"
                         "frames: 1-5\n"
                         "nodes:\n"
                         "  a: {type: grid}\n"
                         "  still: {type: wrangle, in: a, code: P.y = P.y + 1}\n"
                         "  moving: {type: wrangle, in: still, code: P.y = time}\n");
    assert_int_equal(test_plush("run", "g.yaml", "moving", "--report", "r.json").status, 0);
    const char *report = test_read("r.json", NULL);
    assert_contains(report, "\"still\", \"type\": \"wrangle\", \"status\": \"ok\", \"cooked\": 1,");
    assert_contains(report, "\"moving\", \"type\": \"wrangle\", \"status\": \"ok\", \"cooked\": 5,");
}

static void errors_show_the_line_of_the_file(void **state)
{
    (void)state;
    const char *nodes = "nodes:\n"
                        "  a: {type: grid}\n"
                        "  typo:\n"
                        "    type: wrangle\n"
                        "    in: a\n"
                        "    with: {height: 1}\n"
                        "    code: |\n"
                        "      local k = 2\n"
                        "      P.y = k * hieght\n"
                        "  endless: {type: wrangle, in: a, time_limit: 0.1, code: while true do end}\n";
    const char *message = test_cook_error(nodes, "typo", 1);
    assert_contains(message, ":10:");
    assert_contains(message, "P.y = k * hieght");
    assert_contains(message, "did you mean 'height'?");
    message = test_cook_error(nodes, "endless", 1);
    assert_contains(message, ":11:");
    assert_contains(message, "still running");

    test_write("g.yaml", "plush: 1\nnodes:\n  a:\n    type: wrangle\n    code: |\n      local k = 2\n      k = = 3\n");
    TestRun run = test_plush("run", "g.yaml", "a", "--dry-run");
    assert_int_equal(run.status, 2);
    assert_contains(run.output, "g.yaml:7:7: error: a: unexpected symbol near '='");
}

// The limit is far off, so only the interrupt can end these.
static void ctrl_c_stops_runaway_code(void **state)
{
    (void)state;
    test_need_watchdog();
    const char *codes[] = {"while true do end", "local _ = ('a'):rep(99):find(('a*'):rep(40) .. 'b')"};
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++) {
        test_write("g.yaml", plush_format(test_arena(),
                                          "plush: 1\nnodes:\n  a: {type: grid}\n"
                                          "  first: {type: wrangle, in: a, over: once, code: print('begun %zu')}\n"
                                          "  n: {type: wrangle, in: first, time_limit: 3600, code: \"%s\"}\n",
                                          i, codes[i]));
        test_remove("log");
        int process = test_plush_start(PLUSH_NAMES("run", "g.yaml", "n"), "log");
        for (int wait = 0; wait < 2000 && !(test_read("log", NULL) && strstr(test_read("log", NULL), "begun")); wait++)
            usleep(10000);
        usleep(50000);
        kill(process, SIGINT);
        assert_int_not_equal(test_plush_wait(process), 0);
        assert_contains(test_read("log", NULL), "interrupted");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_wall_is_laid_in_staggered_courses),
        TEST(bonds_break_where_the_nearest_piece_is_pushed_too_hard),
        TEST(debris_is_released_for_good_and_then_ages),
        TEST(volumes_are_sampled),
        TEST(code_cooks_once_unless_it_reads_the_frame),
        TEST(errors_show_the_line_of_the_file),
        TEST(ctrl_c_stops_runaway_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
