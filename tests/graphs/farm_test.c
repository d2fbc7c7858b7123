// Plans, frozen graphs and watching: all of the farm that needs no scheduler.
#include "base/text.h"
#include "engine/farm/papers.h"
#include "engine/farm/process.h"
#include "tests/support/runs.h"

#include <signal.h>
#include <stdio.h>

static const char FOLLOW[] = "plush: 1\n"
                             "template: {name: follow}\n"
                             "inputs: {in: geometry}\n"
                             "nodes:\n"
                             "  lift: {type: transform, in: input.in, translate: [0, 1, 0]}\n"
                             "  clean: {type: transform, in: lift, scale: 2, cache: true}\n"
                             "  solve:\n"
                             "    type: solver\n"
                             "    in: clean\n"
                             "    nodes: {step: {type: blend, in: input.previous, other: input.in, weight: 0.5}}\n"
                             "    output: step\n"
                             "    farm: {cores: 4}\n"
                             "  post: {type: transform, in: solve, open: true}\n"
                             "outputs: {out: post}\n";

static const char SHOT[] = "plush: 1\n"
                           "frames: 1-24\n"
                           "params: {shot: {type: path, default: anim.usda}, side: 0}\n"
                           "nodes:\n"
                           "  anim: {type: read, file: $shot}\n"
                           "  fx: {type: follow, in: anim}\n"
                           "  moved: {type: transform, in: fx, translate: [$side, 0, 0]}\n"
                           "  save: {type: write, in: moved, file: shot.usda}\n";

// A point that moves alike up to frame 16, and is at `x` on frame 24.
static const char *animation(int x)
{
    return plush_format(test_arena(),
                        "#usda 1.0\n(metersPerUnit = 1)\ndef Points \"dot\" {\n  point3f[] points.timeSamples = "
                        "{1: [(0, 0, 0)], 16: [(1, 0, 0)], 24: [(%d, 0, 0)]}\n}\n",
                        x);
}

static void write_shot(void)
{
    test_write("follow.yaml", FOLLOW);
    test_write("shot.yaml", SHOT);
    test_write("anim.usda", animation(2));
}

static const char *succeed(TestRun run)
{
    assert_string_equal(run.status ? run.output : "", "");
    assert_int_equal(run.status, 0);
    return run.output;
}

static void assert_refused(TestRun run, const char *words)
{
    assert_contains(run.output, words);
    assert_int_equal(run.status, 2);
}

static PlushData json_of(TestRun run) { return paper_json(test_arena(), test_write("answer.json", succeed(run))); }

// Such as "fx/clean 1-10 11-20; save 1-20 <1". A star marks a need that holds task by task.
static const char *outline(PlushData plan)
{
    Text text = {test_arena()};
    const PlushData *jobs = data_list(&plan, "jobs");
    for (size_t i = 0; i < jobs->count; i++) {
        const PlushData *tasks = data_list(&jobs->items[i], "tasks"), *after = data_list(&jobs->items[i], "after");
        text_print(&text, "%s%s", i ? "; " : "", plush_data_text(&jobs->items[i], "node"));
        for (size_t t = 0; t < tasks->count; t++)
            text_print(&text, " %g-%g", plush_data_number(&tasks->items[t], "first"),
                       plush_data_number(&tasks->items[t], "last"));
        for (size_t a = 0; a < after->count; a++)
            text_print(&text, " <%g%s", plush_data_number(&after->items[a], "job"),
                       plush_data_number(&after->items[a], "each") ? "*" : "");
    }
    return text_string(&text);
}

#define plan_of(...) json_of(test_plush("submit", "--json", __VA_ARGS__))

// As another scheduler would.
static void carry_out(PlushData plan)
{
    const PlushData *jobs = data_list(&plan, "jobs");
    for (size_t i = 0; i < jobs->count; i++)
        for (size_t t = 0; t < data_list(&jobs->items[i], "tasks")->count; t++) {
            NameList words = {0};
            data_add_texts(test_arena(), &data_list(&jobs->items[i], "tasks")->items[t], "command", &words);
            PlushError error;
            assert_int_equal(process_run(test_arena(), words, &error), 0);
        }
}

static void assert_out_is_fresh(const char *const *flags)
{
    NameList words = {0};
    test_remove("fresh");
    words_add(test_arena(), &words, PLUSH_NAMES("run", "shot.yaml", "--cache", "fresh/cache", "--out", "fresh/out"));
    words_add(test_arena(), &words, flags);
    LIST_PUSH(test_arena(), &words, NULL);
    succeed(test_plush_list(words.items));
    assert_true(test_files("fresh/out").count && test_files_within("fresh/out", "out"));
}

static void jobs_follow_the_structure_and_leave_out_what_is_known(void **state)
{
    (void)state;
    write_shot();
    assert_contains(succeed(test_plush("submit", "shot.yaml", "--dry-run")), "3 jobs of 5 tasks");
    assert_int_equal(test_files(".plush").count, 0);
    assert_string_equal(outline(plan_of("shot.yaml", "--set", "preroll=3", "--frames", "2-9")),
                        "fx/clean -2-7 8-9; fx/solve -2-9 <1; save 2-9 <2");
    assert_string_equal(
        outline(plan_of("shot.yaml", "--set", "save.file=f$F.ply", "--set", "moved.farm={}")),
        "fx/clean 1-10 11-20 21-24; fx/solve 1-24 <1; moved 1-10 11-20 21-24 <2; save 1-10 11-20 21-24 <3*");
    PlushData plan = plan_of("shot.yaml");
    assert_string_equal(outline(plan), "fx/clean 1-10 11-20 21-24; fx/solve 1-24 <1; save 1-24 <2");
    assert_contains(succeed(test_plush("status")), "3 waiting");
    carry_out(plan);
    assert_contains(succeed(test_plush("status")), "fx\n  clean  done       3/3  24 cooked");
    assert_out_is_fresh(PLUSH_NAMES("--quiet"));
    assert_string_equal(outline(plan_of("shot.yaml")), "");
    assert_string_equal(outline(plan_of("shot.yaml", "--set", "side=1")), "save 1-24");
    assert_string_equal(outline(plan_of("shot.yaml", "--set", "frames=1-26")),
                        "fx/clean 25-26; fx/solve 25-26 <1; save 1-26 <2");
}

static void a_long_shot_stays_within_the_size_of_an_array(void **state)
{
    (void)state;
    write_shot();
    PlushData plan = plan_of("shot.yaml", "fx/clean", "--set", "frames=1-2500", "--set", "fx.farm.chunk=1");
    const PlushData *tasks = data_list(data_list(&plan, "jobs")->items, "tasks");
    assert_int_equal(tasks->count, 834);
    assert_near(plush_data_number(&tasks->items[833], "last"), 2500, 0);
}

static void a_job_keeps_large_values_for_the_next(void **state)
{
    (void)state;
    test_write("shot.yaml", "plush: 1\nframes: 1-3\nnodes:\n"
                            "  sheet: {type: grid, rows: 60, columns: 60, size: $(frame), farm: {chunk: 2}}\n"
                            "  save: {type: write, in: sheet, file: sheet.usdc}\n");
    succeed(test_plush("run", "shot.yaml", "sheet")); // Its digests are known now, but its values are not on disk.
    PlushData plan = plan_of("shot.yaml");
    assert_string_equal(outline(plan), "sheet 1-2 3-3; save 1-3 <1");
    carry_out(plan);
    assert_contains(test_read(".plush/farm/1/2-0.json", NULL), "\"type\": \"grid\", \"status\": \"ok\", \"cooked\": 0");
    test_remove("out");
    assert_string_equal(outline(plan_of("shot.yaml")), "save 1-3");
}

static void resources_are_inherited_and_enter_no_key(void **state)
{
    (void)state;
    write_shot();
    const char *outer = "fx.farm={partition: big, cores: 2, memory: 1.5G, time: 2h}",
               *inner = "fx/solve.farm.time=1:29:30";
    PlushData plan = plan_of("shot.yaml", "--set", outer, "--set", inner, "--partition", "small");
    const PlushData *jobs = data_list(&plan, "jobs")->items;
    assert_contains(plush_data_json(test_arena(), &jobs[0]),
                    "\"cores\": 2, \"partition\": \"big\", \"megabytes\": 1536, \"minutes\": 120");
    assert_contains(plush_data_json(test_arena(), &jobs[1]),
                    "\"cores\": 4, \"partition\": \"big\", \"megabytes\": 1536, \"minutes\": 90");
    assert_contains(plush_data_json(test_arena(), &jobs[2]), "\"cores\": 1, \"partition\": \"small\", \"tasks\"");
    succeed(test_plush("run", "shot.yaml"));
    assert_string_equal(outline(plan_of("shot.yaml", "--set", outer, "--set", inner)), "");

    assert_refused(test_plush("check", "shot.yaml", "--set", "fx.farm.memory=8"), "such as 512M or 8G, not '8'");
    assert_refused(test_plush("check", "shot.yaml", "--set", "fx.farm.time=1:30"), "such as 30m, 2h or 1:30:00");
    assert_refused(test_plush("check", "shot.yaml", "--set", "fx.farm.core=2"), "did you mean 'cores'");
    assert_refused(test_plush("submit", "shot.yaml", "sav", "--dry-run"), "did you mean 'save'");
    assert_refused(test_plush("status", "7"), "holds no submission 7");
}

static void destroy_graph(void *graph) { plush_graph_destroy(graph); }

static void a_frozen_graph_ignores_edits_and_refuses_another_build(void **state)
{
    (void)state;
    write_shot();
    test_write("shots.csv", "side\n3\n4\n");
    PlushData plan =
        plan_of("shot.yaml", "--params", "shots.csv", "--row", "side=4", "--set", "shot=anim.usda", "--quiet");
    test_remove("shots.csv");
    test_remove("follow.yaml");
    test_write("shot.yaml", "broken: [");
    carry_out(plan); // From another working directory.
    write_shot();
    assert_out_is_fresh(PLUSH_NAMES("--set", "side=4"));

    const char *name = ".plush/farm/1/graph.frozen";
    PlushCatalog other = *plush_catalog();
    other.build = "0123456789abcdef";
    PlushGraph *graph = plush_graph_load(test_path(name), &(PlushGraphOptions){&other});
    plush_arena_defer(test_arena(), destroy_graph, graph);
    assert_int_equal(plush_graph_status(graph), PLUSH_WRONG);
    assert_contains(plush_graph_messages(graph), "froze this graph, and this is build 0123456789ab");
    assert_refused(test_plush("run", name, "--set", "side=1"), "takes no --set");
    size_t size;
    const char *bytes = test_read(name, &size);
    test_write_bytes(name, bytes, size / 2);
    assert_refused(test_plush("run", name), "is damaged");
}

// Watching.

static PlushArena *start_watch(void)
{
    return test_plush_keep(PLUSH_NAMES("watch", "shot.yaml", "--params", "shots.csv", "--settle", "0.05", "--report",
                                       "report", "--then", "echo render >>\"$PLUSH_OUT/../renders\""));
}

static void watch_follows_publishes_and_keeps_the_override(void **state)
{
    (void)state;
    const char *const *with_fix = PLUSH_NAMES("--params", "shots.csv", "--params", "anim.override.yaml");
    write_shot();
    test_remove("anim.usda");
    test_write("shots.csv", "side\n1\n");
    test_write("anim.override.yaml", "plush: 1\noverrides: {fx/post: {set: {translate: [0, 0, 7]}}}\n");
    PlushArena *life = start_watch();
    test_await("failed; waiting", 1);

    // Half of a publish, abandoned. Then half again, from a writer that goes on.
    const char *whole = animation(2);
    size_t half = strlen(whole) / 2;
    test_write_bytes("anim.usda", whole, half);
    test_await("failed; waiting", 2);
    FILE *file = fopen(test_path("anim.usda"), "we");
    assert_true(file && fwrite(whole, 1, half, file) == half && !fflush(file));
    test_await("anim.usda changed", 2);
    sleep_seconds(0.2);
    assert_null(test_read("renders", NULL));
    assert_true(fputs(whole + half, file) >= 0 && !fclose(file));
    test_await("up to date", 1);
    assert_out_is_fresh(with_fix);

    test_write("anim.usda", animation(5));
    test_await("up to date", 2);
    assert_out_is_fresh(with_fix);
    assert_contains(test_read("report", NULL),
                    "\"type\": \"solver\", \"status\": \"ok\", \"cooked\": 8, \"reused\": 16");

    test_write("shots.csv", "side\n2\n");
    test_await("up to date", 3);
    assert_out_is_fresh(with_fix);
    size_t failures = test_occurrences("log", "failed; waiting");
    test_write("follow.yaml", "plush: 1\ntemplate: {name: follow}\nnodes: [");
    test_await("failed; waiting", failures + 1);
    assert_contains(test_read("report", NULL), "{\"ok\": false");
    char *edited = string_copy(test_arena(), FOLLOW);
    strstr(edited, "scale: 2")[strlen("scale: ")] = '3';
    test_write("follow.yaml", edited);
    test_await("up to date", 4);
    assert_out_is_fresh(with_fix);
    assert_int_equal(test_occurrences("renders", "render"), 4);

    // A restart repeats nothing, and misses nothing.
    plush_arena_destroy(life);
    life = start_watch();
    test_await("up to date", 1);
    assert_int_equal(test_occurrences("log", "cooking") + test_occurrences("log", "running"), 0);
    assert_contains(test_read("report", NULL), "\"nodes\": []");
    plush_arena_destroy(life);
    test_remove("anim.override.yaml");
    start_watch();
    test_await("up to date", 1);
    assert_out_is_fresh(PLUSH_NAMES("--params", "shots.csv"));
    assert_int_equal(test_occurrences("renders", "render"), 5);
}

static void watch_finds_sublayers_and_supersedes_a_run(void **state)
{
    (void)state;
    write_shot();
    test_write("shots.csv", "side\n1\n");
    test_write("anim.usda", "#usda 1.0\n(\nmetersPerUnit = 1\nsubLayers = [@take.usda@]\n)\n");
    start_watch();
    test_await("failed; waiting", 1);
    test_write("take.usda", animation(2));
    test_await("up to date", 1);

    size_t runs = test_occurrences("log", "cooking");
    test_write("shot.override.yaml",
               "plush: 1\nnodes:\n  slow: {type: wrangle, in: fx, code: 'for i = 1, 1e12 do end'}\n"
               "overrides: {moved: {set: {in: slow}}}\n");
    test_await("cooking", runs + 1);
    test_remove("shot.override.yaml");
    test_write("take.usda", animation(3));
    for (size_t results = 2; !strstr(test_read("report", NULL), "\"cooked\": 8, \"reused\": 16"); results++)
        test_await("up to date", results);
    assert_out_is_fresh(PLUSH_NAMES("--params", "shots.csv"));
}

static void a_render_that_failed_half_way_is_done_again_for_the_earlier_result(void **state)
{
    (void)state;
    write_shot();
    const char *const *watch = PLUSH_NAMES("watch", "shot.yaml", "--once", "--settle", "0.01", "--then",
                                           "cd \"$PLUSH_OUT\" && cp shot.usda ../picture && test ! -e ../broken");
    succeed(test_plush_list(watch));
    test_write("anim.usda", animation(5));
    test_write("broken", "");
    assert_int_equal(test_plush_list(watch).status, 1);
    test_write("anim.usda", animation(2));
    test_remove("broken");
    succeed(test_plush_list(watch));
    assert_string_equal(test_read("picture", NULL), test_read("out/shot.usda", NULL));
}

// The crowd.

static void a_change_to_one_of_a_crowd_cooks_only_that_one(void **state)
{
    (void)state;
    const char *script = test_project_path("scripts/crowd.lua"),
               *extra = test_project_path("graphs/characters/extra.yaml");
    const char *table = "name,gait,fabric,hairs,frames\nann,jog,silk,200,1-2\n<b>o b,run,%s,200,1-2\n";
    test_write("crowd.csv", plush_format(test_arena(), table, "felt"));
    test_write("ann.override.yaml", "plush: 1\noverrides: {picture: {bypass: true}}\n");
    TestRun run = test_plush("script", script, "crowd.csv", extra, "--threads", "1");
    assert_contains(run.output, "1 of 2 characters done");
    assert_int_equal(run.status, 1);
    assert_contains(test_read("out/crowd.html", NULL), "felt");
    assert_int_equal(test_files("out/ann").count, 1);

    test_write("crowd.csv", plush_format(test_arena(), table, "denim"));
    assert_contains(succeed(test_plush("script", script, "crowd.csv", extra, "--threads", "1")),
                    "2 of 2 characters done, 1 of them cooked");
    const char *page = test_read("out/crowd.html", NULL);
    assert_contains(page, "<h2>ann (hero)</h2>");
    assert_contains(page, "<img src=\"%3Cb%3Eo%20b/%3Cb%3Eo%20b.png\"");
    assert_null(strstr(page, "<b>"));

    // A newcomer finds the model, the groom and the remeshed jacket already cooked.
    const char *fresh = succeed(test_plush("run", extra, "--set", "hairs=200", "--set", "gait=sprint", "--dry-run"));
    assert_contains(fresh, "will cook   skin/pose");
    for (const char *const *node = PLUSH_NAMES("body/weights", "jacket/finished", "coat", "fx/cloth/remesh"); *node;
         node++)
        assert_contains(fresh, plush_format(test_arena(), "up to date  %s\n", *node));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(jobs_follow_the_structure_and_leave_out_what_is_known),
        TEST(a_long_shot_stays_within_the_size_of_an_array),
        TEST(a_job_keeps_large_values_for_the_next),
        TEST(resources_are_inherited_and_enter_no_key),
        TEST(a_frozen_graph_ignores_edits_and_refuses_another_build),
        TEST(watch_follows_publishes_and_keeps_the_override),
        TEST(watch_finds_sublayers_and_supersedes_a_run),
        TEST(a_render_that_failed_half_way_is_done_again_for_the_earlier_result),
        TEST(a_change_to_one_of_a_crowd_cooks_only_that_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
