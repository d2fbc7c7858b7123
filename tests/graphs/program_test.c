// The command line: flags, exit statuses, reports and `why`.
#include "tests/support/runs.h"

#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char SHOT[] = "plush: 1\n"
                           "frames: 1-6\n"
                           "params: {lift: 1}\n"
                           "nodes:\n"
                           "  anim: {type: read, file: anim.usda}\n"
                           "  up: {type: transform, in: anim, translate: [0, $lift, 0]}\n"
                           "  save: {type: write, in: up, file: shot.usda}\n";

// A point that stands still until frame 3, and is at `x` on frame 6.
static void publish(int x)
{
    test_write("anim.usda", plush_format(test_arena(),
                                         "#usda 1.0\n(metersPerUnit = 1)\ndef Points \"dot\" {\n"
                                         "  point3f[] points.timeSamples = {1: [(0, 0, 0)], 3: [(0, 0, 0)], "
                                         "6: [(%d, 0, 0)]}\n}\n",
                                         x));
    test_write("shot.yaml", SHOT);
}

static void release_json(void *json) { json_decref(json); }

static json_t *parse(const char *text)
{
    json_t *json = json_loads(text, 0, NULL);
    assert_non_null(json);
    plush_arena_defer(test_arena(), release_json, json);
    return json;
}

static void wrong_calls_exit_with_2_and_suggest(void **state)
{
    (void)state;
    publish(3);
    assert_says(test_plush("rnu"), 2, "did you mean `run`");
    assert_says(test_plush("run"), 2, "usage: plush run GRAPH");
    assert_says(test_plush("run", "shot.yaml", "--thread", "2"), 2, "did you mean --threads");
    assert_says(test_plush("run", "shot.yaml", "--memory", "lots"), 2, "such as 512M");
    assert_says(test_plush("run", "shot.yaml", "--frames"), 2, "--frames takes A-B");
    assert_says(test_plush("run", "shot.yaml", "--frames=5-2"), 2, "run backwards");
    assert_says(test_plush("run", "shot.yaml", "--frames", "1-1e12"), 2, "limits");
    assert_says(test_plush("run", "shot.yaml", "sav"), 2, "save");
    assert_says(test_plush("run", "anim.usda"), 2, "anim.usda is USD, not a graph: `plush new`");
    assert_says(test_plush("inspect", "anim.usda", "dot"), 2, "anim.usda is USD, not a graph");
    assert_says(test_plush("check", "wedge.lua"), 2, "`plush script` runs it");
    assert_says(test_plush("run", "absent.yaml", "--report", "r.json"), 2, "absent.yaml");
    assert_true(json_is_false(json_object_get(parse(test_read("r.json", NULL)), "ok")));
    assert_null(test_read("out/shot.usda", NULL));
}

static void a_missing_file_or_map_is_traced_to_the_layer_that_names_it(void **state)
{
    (void)state;
    publish(3);
    test_write("base.yaml", "plush: 1\nframes: {of: anim}\nparams: {shot: {type: path, default: anim.usda}}\nnodes:\n"
                            "  anim: {type: read, file: $shot}\n  sheet: {type: grid}\n"
                            "  drape: {type: cloth_solve, in: sheet}\n");
    test_write("lost.yaml", "plush: 1\nextends: base.yaml\nparams:\n  shot: gone.usda\n");
    const char *note = "  file is set at lost.yaml:4\n    4 |   shot: gone.usda\n      |         ^\n";
    assert_says(test_plush("check", "lost.yaml"), 1, note);
    assert_says(test_plush("run", "lost.yaml", "anim", "--set", "frames=1"), 1, note);
    assert_says(test_plush("check", "base.yaml", "--set", "shot=gone.usda"), 1, "  file is set at --set:1\n");

    test_write("bare.yaml", "plush: 1\nextends: base.yaml\noverrides:\n  drape:\n    set:\n      per_part:\n"
                            "        all: {parts: '**', bend: {attribute: starch}}\n");
    assert_says(test_plush("run", "bare.yaml", "drape"), 1, "  per_part.all.bend.attribute is set at bare.yaml:7\n");

    test_remove("anim.usda"); // The message is about the file that names it already.
    TestRun run = test_plush("check", "base.yaml");
    assert_says(run, 1, "base.yaml:5:3: error: anim: cannot read");
    assert_null(strstr(run.output, "is set at"));
}

static void a_run_reports_traces_and_tabulates(void **state)
{
    (void)state;
    publish(3);
    assert_says(test_plush("run", "shot.yaml", "--dry-run"), 0, "will cook   anim");
    assert_says(test_plush("run", "shot.yaml", "--frames", "-1-4", "--memory=1G", "--stats", "--report", "r.json",
                           "--trace", "t.json"),
                0, "peak memory");
    const char *path, *type, *status;
    int ok, cooked, reused;
    double seconds;
    assert_int_equal(json_unpack(parse(test_read("r.json", NULL)), "{s:b, s:[{s:s, s:s, s:s, s:i, s:i, s:F}]}", "ok",
                                 &ok, "nodes", "path", &path, "type", &type, "status", &status, "cooked", &cooked,
                                 "reused", &reused, "seconds", &seconds),
                     0);
    assert_string_equal(plush_format(test_arena(), "%d %s %s %s %d %d", ok, path, type, status, cooked, reused),
                        "1 anim read ok 6 0");
    assert_in_range(json_array_size(json_object_get(parse(test_read("t.json", NULL)), "traceEvents")), 14, 18);
    assert_string_equal(test_plush("run", "shot.yaml", "--quiet").output, "");
    assert_says(test_plush("run", "shot.yaml", "--dry-run"), 0, "up to date  save");
    assert_says(test_plush("cache", "verify"), 0, "nothing is damaged");
    assert_says(test_plush("cache", "gc", "--size", "0"), 0, "0 B, 0 records");
}

static void why_names_files_frames_values_and_overrides(void **state)
{
    (void)state;
    publish(3);
    assert_says(test_plush("why", "shot.yaml"), 0, "has not run");
    test_plush("run", "shot.yaml");
    assert_says(test_plush("why", "shot.yaml"), 0, "Everything is up to date");
    assert_says(test_plush("why", "shot.yaml", "--set", "lift=2"), 0,
                "up: translate changed from [0, 1, 0] to [0, 2, 0]");
    assert_null(strstr(test_plush("why", "shot.yaml", "anim", "--set", "lift=2").output, "translate"));
    publish(5);
    TestRun run = test_plush("why", "shot.yaml");
    assert_says(run, 0, "anim: anim.usda changed on frames 4-6");
    assert_says(run, 0, "will cook   up (frames 4-6)");

    test_write("layer.yaml", "plush: 1\nextends: shot.yaml\n");
    test_plush("run", "layer.yaml");
    test_write("layer.yaml", "plush: 1\nextends: shot.yaml\noverrides:\n  up: {set: {scale: 2}}\n");
    assert_says(test_plush("why", "layer.yaml"), 0, "up: the override at layer.yaml:4 is new");
}

static void inspect_shows_nodes_and_files(void **state)
{
    (void)state;
    publish(3);
    assert_says(test_plush("inspect", "shot.yaml", "up", "--frame", "5"), 0, "1 points, from (2, 1, 0)");
    json_t *of_file = parse(test_plush("inspect", "anim.usda", "--frame", "6", "--json").output);
    json_t *of_node = parse(test_plush("inspect", "shot.yaml", "anim", "--frame", "6", "--json").output);
    assert_int_equal(json_string_length(json_object_get(of_file, "digest")), 32);
    assert_true(json_equal(of_file, of_node));
    assert_says(test_plush("inspect", "shot.yaml", "upp"), 2, "up");
    assert_says(test_plush("inspect", "absent.usd"), 1, "plush: error: cannot read absent.usd");
    test_write("cut.usda", "#usda 1.0\ndef Mesh \"a\" {");
    assert_says(test_plush("inspect", "cut.usda"), 1, "plush: error: ");
    test_write("rig.gltf", "{\"asset\": {\"version\": \"2.0\"}, \"nodes\": [{\"name\": \"hips\"}]}");
    assert_says(test_plush("inspect", "rig.gltf"), 0, "plush: warning: rig.gltf holds no geometry");
    assert_says(test_plush("inspect", "rig.gltf"), 0, "clip: 1 joints");
}

static bool reports_ok(const char *text) { return json_is_true(json_object_get(parse(text), "ok")); }

static void reports_come_from_every_command_that_cooks_or_checks_and_go_anywhere(void **state)
{
    (void)state;
    publish(3);
    assert_true(reports_ok(test_plush("run", "shot.yaml", "--report", "-").output));
    assert_true(reports_ok(test_plush("run", "shot.yaml", "--dry-run", "--report", "-").output));
    assert_true(reports_ok(test_plush("why", "shot.yaml", "--report", "-").output));
    assert_true(reports_ok(test_plush("inspect", "shot.yaml", "up", "--report", "-").output));
    assert_true(reports_ok(test_plush("check", "shot.yaml", "--report", "-").output));
    assert_says(test_plush("check", "shot.yaml", "absent.yaml", "--report", "r.json"), 2, "absent.yaml");
    assert_false(reports_ok(test_read("r.json", NULL)));

    assert_int_equal(mkfifo(test_path("pipe"), 0600), 0);
    int pipe = open(test_path("pipe"), O_RDONLY | O_NONBLOCK);
    assert_int_equal(test_plush("run", "shot.yaml", "--report", "pipe").status, 0);
    char text[4096] = {0};
    assert_true(read(pipe, text, sizeof text - 1) > 0);
    close(pipe);
    assert_true(reports_ok(text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(wrong_calls_exit_with_2_and_suggest),
        TEST(a_missing_file_or_map_is_traced_to_the_layer_that_names_it),
        TEST(a_run_reports_traces_and_tabulates),
        TEST(why_names_files_frames_values_and_overrides),
        TEST(inspect_shows_nodes_and_files),
        TEST(reports_come_from_every_command_that_cooks_or_checks_and_go_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
