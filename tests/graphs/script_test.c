// Batch scripts, through the program. The scripts here check their own results.

#include "tests/support/support.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static const char SHOT[] =
    "plush: 1\n"
    "frames: 1-6\n"
    "params: {lift: 0.0, wind: [0, 0, 0], side: 5}\n"
    "nodes:\n"
    "  sheet: {type: grid, rows: $side, columns: $side}\n"
    "  pinned: {type: wrangle, in: sheet, code: 'pin = P.z < -0.4'}\n"
    "  solve: {type: cloth_solve, in: pinned, wind: $wind}\n"
    "  post: {type: wrangle, in: solve, with: {lift: $lift}, code: 'assert(lift < 9, \"too high\") P.y = P.y + lift'}\n"
    "  save: {type: write, in: post, file: cloth.$F4.obj}\n";

static TestRun run_script(const char *body)
{
    test_write("shot.yaml", SHOT);
    test_write("s.lua", plush_format(test_arena(),
                                     "local plush = require 'plush' local shot = plush.load 'shot.yaml'\n%s", body));
    return test_plush("script", "s.lua", "one", "--two");
}

static void expect(TestRun run, int status, const char *output)
{
    if (run.status != status)
        fail_msg("status %d, not %d:\n%s", run.status, status, run.output);
    assert_contains(run.output, output);
}

static void a_wedge_after_the_simulation_simulates_once(void **state)
{
    (void)state;
    expect(run_script("local variants = shot:wedge {lift = {0, 0.5, 1, 9}}\n"
                      "local results, ok = plush.run_all(variants)\n"
                      "local solved = 0\n"
                      "for i, result in ipairs(results) do\n"
                      "  solved = solved + result.nodes.solve.cooked\n"
                      "  assert(result.ok == (i < 4) and #result.files == (i < 4 and 6 or 0))\n"
                      "end\n"
                      "assert(solved == 6 and not ok and results[4].nodes.post.error:find 'too high', solved)\n"
                      "local again = shot:with {params = {lift = 2}}:run {out = 'more'}\n"
                      "assert(again.nodes.solve.cooked == 0 and again.nodes.post.cooked == 6)\n"
                      "assert(shot:set {wind = {0, 3, 0}}:run().nodes.solve.cooked >= 5)\n"
                      "local low, high = variants[1].graph:read('post', 6), variants[3].graph:read('post', 6)\n"
                      "assert(#low == 25 and low[25][2] < -0.01 and math.abs(high[25][2] - low[25][2] - 1) < 1e-6)\n"
                      "print(variants[2].label, variants[2].out)"),
           0, "lift=0.5\tout/wedge_002");
    assert_non_null(test_read("out/wedge_003/cloth.0006.obj", NULL));
    assert_null(test_read("out/wedge_004/cloth.0001.obj", NULL));
}

static void messages_name_their_variant(void **state)
{
    (void)state;
    expect(run_script("plush.run_all(shot:wedge {lift = {0, 9}})"), 0,
           "  in the variant lift=9, which writes to out/wedge_002\n");
    TestRun run = run_script("plush.run_all({{shot, out = 'a', frames = 1}, {shot, out = 'b', frames = 1001}}, "
                             "{nodes = 'sheet'})");
    expect(run, 0, "warning: the frames 1001-1001 lie outside the graph's, 1-6\n  in the run that writes to b\n");
    assert_null(strstr(run.output, "writes to a"));

    run = run_script("shot:set {['solve.bend'] = 1}:wedge {['solve.preset'] = {'silk'}, lift = {1, 2}}");
    expect(run, 0, "the preset silk does not change bend");
    assert_null(strstr(strstr(run.output, "warning:") + 1, "warning:"));
}

static void a_table_of_values_lets_a_part_win(void **state)
{
    (void)state;
    expect(run_script("local function fall(set) return plush.load('shot.yaml', {set = set}):inspect('solve', 3).digest "
                      "end\nlocal own = {all = {parts = '**', weft = 5}}\n"
                      "assert(fall {['solve.per_part'] = own, ['solve.weft'] = 900} == fall {['solve.weft'] = 5})"),
           0, "");
}

static void variants_are_made_in_every_way(void **state)
{
    (void)state;
    test_write("layer.yaml", "plush: 1\nparams: {side: 7}\n");
    test_write("beside.lua", "return 42");
    expect(run_script(
               "local function points(graph) return #graph:read 'sheet' end\n"
               "assert(arg[0] == 's.lua' and arg[2] == '--two' and ... == 'one' and require 'beside' == 42)\n"
               "assert(shot.first == 1 and shot.last == 6 and shot.fps == 24 and points(shot:with {}) == 25)\n"
               "assert(points(shot:with 'layer.yaml') == 49 and points(shot:set {['sheet.rows'] = 2, side = 3}) == 6)\n"
               "assert(points(shot:with {overrides = {sheet = {set = {rows = 3}}}}) == 15 and points(shot) == 25)\n"
               "assert(points(plush.load('shot.yaml', {set = {side = 4, wind = {1, 0, 0}}})) == 16)\n"
               "assert(points(plush.graph {nodes = {sheet = {type = 'box'}}}) == 8)\n"
               "local keyed = shot:set {['sheet.size'] = {keys = {{2, 2}, {4, 4}}}}\n"
               "assert(keyed:read('sheet', 2)[1][1] == -2)\n"
               "assert(shot:read('pinned', 1, 'pin', 'grid')[1] == 1)\n"
               "assert(shot:inspect('sheet').digest ~= keyed:inspect('sheet').digest)\n"
               "local dry = shot:run {dry = true}\n"
               "assert(dry.ok and #dry.files == 0 and #shot:run {frames = '2-3'}.files == 2)\n"
               "assert(plush.json(shot:run {nodes = 'sheet', frames = 1}):find '\"path\": \"sheet\"')\n"
               "for _, variant in ipairs(shot:wedge {side = {2, 3}, ['solve.substeps'] = {8, 9}}) do\n"
               "  io.write(variant.label, ';')\n"
               "end"),
           0, "side=2 solve.substeps=8;side=2 solve.substeps=9;side=3 solve.substeps=8;side=3 solve.substeps=9;");
}

static void failures_set_the_status(void **state)
{
    (void)state;
    expect(run_script("shot:set {lfit = 1}"), 2, "lift");
    expect(run_script("shot:set {lfit = 1}"), 2, "s.lua:2:");
    expect(run_script("print(pcall(shot.with, shot, {nodes = {a = {type = 'gird'}}}))"), 0, "grid");
    expect(run_script("shot:set {lift = 9}:inspect 'post'"), 1, "too high");
    expect(run_script("shot:inspect 'absent'"), 2, "absent");
    assert_string_equal(run_script("pcall(shot.inspect, shot:set {lift = 9}, 'post')").output, "");
    expect(run_script("shot:run {outt = 'a'}"), 1, "s.lua:2: unknown option 'outt'");
    expect(run_script("shot:run {frames = {3, 1}}"), 1, "'frames' must be");
    expect(run_script("plush.run_all {5}"), 1, "each job must be a graph");
    expect(run_script("local t = {} t.params = t shot:with(t)"), 1, "holds itself");
    expect(run_script("return shot:run {nodes = 'absent'}.ok"), 1, "absent");
    expect(run_script("x = = 1"), 2, "s.lua:2:");
    expect(test_plush("script", "absent.lua"), 2, "absent.lua");
}

static void tables_read_as_people_save_them(void **state)
{
    (void)state;
    test_write("a.csv", "\xef\xbb\xbfShot Name;Lift;note\r\n010;0,5;\r\n020;2;\"a;b\"\r\n");
    test_write("bad.csv", "a,b\n\"1,2\n");
    expect(run_script("print(plush.json {plush.csv 'a.csv'}, plush.csv('a.csv', {text = true})[2].lift == '2')"), 0,
           "[[{\"lift\": 0.5, \"shot_name\": \"010\"}, {\"lift\": 2, \"note\": \"a;b\", \"shot_name\": \"020\"}], "
           "[\"shot_name\", \"lift\", \"note\"]]\ttrue");
    expect(run_script("plush.csv 'bad.csv'"), 1, "bad.csv:2:");
}

static void ctrl_c_stops_a_script(void **state)
{
    (void)state;
    test_write("shot.yaml", SHOT);
    test_write("s.lua", "local shot = require('plush').load 'shot.yaml' io.open('begun', 'w'):close()\n"
                        "while true do pcall(shot.run, shot) end");
    int process = test_plush_start(PLUSH_NAMES("script", "s.lua"), "log");
    for (int wait = 0; wait < 2000 && !test_read("begun", NULL); wait++)
        usleep(10000);
    kill(process, SIGINT);
    assert_int_not_equal(test_plush_wait(process), 0);
    assert_contains(test_read("log", NULL), "interrupted");
}

static void the_wind_wedge_ranks_and_draws(void **state)
{
    (void)state;
    test_write("shot.yaml", SHOT);
    TestRun run =
        test_plush("script", test_project_path("scripts/wind_wedge.lua"), "shot.yaml", "param=wind", "cloth=post",
                   "show=post", "speeds=0.5,6", "direction=0,1,0", "billow=1", "size=32", "pictures=2", "side=4");
    expect(run, 0, "wind_wedge.png");
    // No wind here reaches that billow, so the strongest comes nearest.
    assert_contains(run.output, "jitter cm\n       6 ");
    assert_contains(run.output, "\n       0 -100.00       0.00       0.00\n");
    assert_non_null(test_read("out/wind_wedge.png", NULL));
}

static void a_shot_list_keeps_failures_apart(void **state)
{
    (void)state;
    test_write("shot.yaml", SHOT);
    test_write("list.csv", "Shot,lift,wind,frames\n010,,,\n020,1,\"1,0,0\",2-3\n030,9,,\n040,high,,\n../up,2,,\n");
    const char *script = test_project_path("scripts/shot_list.lua");
    TestRun run = test_plush("script", script, "list.csv", "shot.yaml");
    expect(run, 1, "3 of 5 shots done");
    assert_contains(run.output, "FAILED  post: too high");
    assert_contains(run.output, "list.csv:5:");
    assert_non_null(test_read("out/010/cloth.0006.obj", NULL));
    assert_non_null(test_read("out/020/cloth.0003.obj", NULL));
    assert_null(test_read("out/020/cloth.0004.obj", NULL));
    assert_null(test_read("up/cloth.0001.obj", NULL));
    expect(test_plush("script", script, "list.csv", "shot.yaml", "010"), 0, "ok      0 cooked");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_wedge_after_the_simulation_simulates_once),
        TEST(messages_name_their_variant),
        TEST(a_table_of_values_lets_a_part_win),
        TEST(variants_are_made_in_every_way),
        TEST(failures_set_the_status),
        TEST(tables_read_as_people_save_them),
        TEST(ctrl_c_stops_a_script),
        TEST(the_wind_wedge_ranks_and_draws),
        TEST(a_shot_list_keeps_failures_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
