// What cooks, what is reused, and what a failure stops.
#include "base/guard.h"
#include "base/text.h"
#include "plush/cache.h"
#include "tests/support/runs.h"
#include "value/buffer.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define FORMAT(...) plush_format(test_arena(), __VA_ARGS__)

// Its values are too large to go to disk unasked. From frame `from` on, the input moves otherwise.
static const PlushGraph *simulation(int from, int lift)
{
    return test_graph("shot.yaml", FORMAT("frames: 1-20\n"
                                          "nodes:\n"
                                          "  sheet: {type: grid, rows: 40, columns: 40}\n"
                                          "  moved: {type: transform, in: sheet,\n"
                                          "          translate: [$(frame), \"$(frame >= %d and 1 or 0)\", 0]}\n"
                                          "  sim:\n"
                                          "    type: solver\n"
                                          "    in: moved\n"
                                          "    nodes:\n"
                                          "      pull: {type: wrangle, in: input.previous, inputs: {goal: input.in},\n"
                                          "             code: 'P = mix(P, goal:point(\"P\", index), 0.5)'}\n"
                                          "    output: pull\n"
                                          "  post: {type: transform, in: sim, translate: [0, 0, %d]}\n"
                                          "  save: {type: write, in: post, file: shot.usdc}\n",
                                          from, lift));
}

static void a_second_run_cooks_nothing_and_an_edit_only_what_follows(void **state)
{
    (void)state;
    PlushReport report = test_run(simulation(99, 0));
    assert_ok(&report);
    assert_counts(&report, "sheet", 1, 0);
    assert_counts(&report, "sim", 20, 0);
    report = test_run(simulation(99, 0));
    assert_counts(&report, "sheet", 0, 1);
    assert_counts(&report, "save", 0, 20);
    report = test_run(simulation(99, 1));
    assert_counts(&report, "moved", 0, 20);
    assert_counts(&report, "sim", 0, 20);
    assert_counts(&report, "save", 20, 0);
}

static void a_solver_goes_on_from_the_first_frame_that_changed(void **state)
{
    (void)state;
    test_run(simulation(99, 0));
    PlushReport report = test_run_with((PlushRunOptions){simulation(12, 0), .dry = true}, (PlushEngineOptions){0});
    assert_int_equal(test_node(&report, "moved")->status, PLUSH_NODE_WILL_COOK);
    assert_int_equal(test_node(&report, "sim")->status, PLUSH_NODE_MAY_COOK);
    assert_near(test_node(&report, "sim")->frame, 12, 0);
    report = test_run(simulation(12, 0));
    assert_counts(&report, "sim", 9, 11);
    test_run_with((PlushRunOptions){simulation(12, 0), .out = "cold"}, (PlushEngineOptions){"empty", .memory = 1});
    assert_true(test_files_within("cold", "out"));
}

static void chosen_frames_change_no_result(void **state)
{
    (void)state;
    const PlushGraph *graph =
        test_graph("g.yaml", "frames: 3-6\npreroll: 2\nnodes:\n"
                             "  cube: {type: box}\n"
                             "  sim: {type: solver, in: cube, output: up,\n"
                             "        nodes: {up: {type: transform, in: input.previous, translate: [0, 1, 0]}}}\n"
                             "  save: {type: write, in: sim, file: f.$F.obj}\n");
    test_run(graph);
    assert_int_equal(test_files("out").count, 4);
    PlushReport report =
        test_run_with((PlushRunOptions){graph, NULL, 0, true, 5, 5, "one"}, (PlushEngineOptions){"empty"});
    assert_counts(&report, "sim", 5, 0);
    assert_int_equal(test_files("one").count, 1);
    assert_true(test_files_within("one", "out"));
}

static void equal_work_is_shared_whatever_its_name(void **state)
{
    (void)state;
    static const char TWINS[] = "nodes:\n"
                                "  %s: {type: sphere}\n  b: {type: sphere}\n  unused: {type: box}\n"
                                "  pick: {type: switch, in: [unused, b], index: 1}\n"
                                "  both: {type: merge, in: [%s, pick]}\n"
                                "  save: {type: write, in: both, file: a.obj}\n";
    PlushReport report = test_run(test_graph("a.yaml", FORMAT(TWINS, "a", "a")));
    assert_int_equal(test_node(&report, "a")->cooked + test_node(&report, "b")->cooked, 1);
    assert_counts(&report, "unused", 0, 0);
    report = test_run(test_graph("b.yaml", FORMAT(TWINS, "renamed", "renamed")));
    assert_counts(&report, "renamed", 0, 1);
    assert_counts(&report, "save", 0, 1);
}

// The report counts a frame once however often it cooks. The trace has every cook.
static size_t cooks_of(const PlushReport *report, const char *node)
{
    PlushData trace = plush_report_trace(test_arena(), report);
    const PlushData *events = plush_data_find(&trace, "traceEvents");
    size_t count = 0;
    for (const PlushData *event = events->items; event < events->items + events->count; event++)
        count +=
            string_equal(plush_data_text(event, "name"), node) && string_equal(plush_data_text(event, "cat"), "cook");
    return count;
}

static void what_every_frame_wants_is_not_cooked_for_each(void **state)
{
    (void)state;
    const PlushGraph *graph =
        test_graph("g.yaml", "frames: 1-20\nnodes:\n"
                             "  sheet: {type: grid, rows: 40, columns: 40}\n"
                             "  posed: {type: transform, in: sheet, translate: $(frame)}\n"
                             "  with_rest: {type: delta_mush, in: posed}\n"
                             "  far: {type: transform, in: sheet, translate: $(-frame)}\n"
                             "  with_far_frame: {type: freeze, in: far, frame: 90}\n"
                             "  held: {type: transform, in: sheet, scale: \"$(math.min(frame, 2))\"}\n"
                             "  with_held: {type: transform, in: held, rotate: $(frame)}\n");
    PlushRunOptions run = {graph, PLUSH_NAMES("with_rest", "with_far_frame", "with_held"), 3, .trace = true};
    PlushReport report = test_run_with(run, (PlushEngineOptions){.threads = 1});
    assert_ok(&report);
    assert_int_equal(cooks_of(&report, "posed"), 20);
    assert_int_equal(cooks_of(&report, "far"), 21);
    assert_in_range(cooks_of(&report, "held"), 2, 3);
}

static void note_peak(void *peak, const PlushProgress *progress)
{
    (void)progress;
    if (buffer_total() > *(uint64_t *)peak)
        *(uint64_t *)peak = buffer_total();
}

// The most memory that values take when the only output is this frame of a solver.
static uint64_t peak_to_reach(int frame)
{
    const PlushGraph *graph = test_graph("g.yaml", "nodes:\n  sheet: {type: grid, rows: 40, columns: 40}\n"
                                                   "  moved: {type: transform, in: sheet, translate: $(time)}\n"
                                                   "  sim: {type: jiggle, in: moved}\n");
    uint64_t peak = 0;
    test_remove("cache");
    PlushReport report =
        test_run_with((PlushRunOptions){graph, PLUSH_NAMES("sim"), 1, true, frame, frame, .trace = true},
                      (PlushEngineOptions){.threads = 1, .on_progress = note_peak, .context = &peak});
    assert_int_equal(cooks_of(&report, "moved"), frame);
    return peak;
}

static void a_solver_that_catches_up_keeps_few_frames(void **state)
{
    (void)state;
    uint64_t near = peak_to_reach(30);
    assert_in_range(peak_to_reach(150), 1, near + near / 5);
}

static const char SLOW_THEN_QUICK[] =
    "nodes:\n  slow: {type: wrangle, code: 'local n = fps for i = 1, 3e6 do n = n + i end add_point(vec(1))'}\n"
    "  quick: {type: transform, in: slow}\n";

// Looks at the cache as a run would that followed a kill at this moment.
static void look_from_outside(void *known, const PlushProgress *progress)
{
    if (!string_equal(progress->node, "quick"))
        return;
    TestRun outside = test_plush("run", "g.yaml", "slow", "--dry-run", "--cache", "cache");
    *(bool *)known = string_starts(outside.output, "up to date");
}

static void a_slow_cook_is_on_disk_before_the_next_begins(void **state)
{
    (void)state;
    bool known = false;
    test_run_with((PlushRunOptions){test_graph("g.yaml", SLOW_THEN_QUICK), PLUSH_NAMES("quick"), 1},
                  (PlushEngineOptions){.threads = 1, .on_progress = look_from_outside, .context = &known});
    assert_true(known);
}

static void a_failure_stops_only_what_depends_on_it(void **state)
{
    (void)state;
    const PlushGraph *graph =
        test_graph("g.yaml", "frames: 1-10\nnodes:\n"
                             "  cube: {type: box}\n"
                             "  bad: {type: wrangle, in: cube, code: 'P.x = frame < 4 and frame or 0 / 0'}\n"
                             "  good: {type: transform, in: cube, scale: $(frame)}\n"
                             "  save_bad: {type: write, in: bad, file: bad.usda}\n"
                             "  save_good: {type: write, in: good, file: good.usda}\n");
    for (int run = 0; run < 2; run++) {
        PlushReport report = test_run(graph);
        assert_int_equal(report.status, PLUSH_FAILED);
        assert_contains(report.messages, "g.yaml:5:");
        assert_contains(report.messages, "error: bad (frame 4): ");
        assert_null(strstr(report.messages, "(frame 5)"));
        assert_int_equal(test_node(&report, "save_bad")->status, PLUSH_NODE_BLOCKED);
        assert_counts(&report, "good", run ? 0 : 10, run ? 10 : 0);
        assert_int_equal(test_files("out").count, 1);
    }
}

static void writers_mend_their_files_and_never_share_one(void **state)
{
    (void)state;
    static const char GRAPH[] = "frames: 1-3\nnodes:\n"
                                "  cube: {type: box, size: $(frame)}\n"
                                "  each: {type: write, in: cube, file: f.$F.obj}\n"
                                "  other: {type: write, in: cube, file: %s}\n";
    const PlushGraph *graph = test_graph("g.yaml", FORMAT(GRAPH, "all.usda"));
    test_run(graph);
    const char *before = test_read("out/f.2.obj", NULL);
    test_write("out/f.2.obj", FORMAT("%*s", (int)strlen(before), ""));
    test_remove("out/all.usda");
    PlushReport report = test_run(graph);
    assert_counts(&report, "each", 1, 2);
    assert_counts(&report, "other", 3, 0);
    assert_string_equal(test_read("out/f.2.obj", NULL), before);

    report = test_run(test_graph("g.yaml", FORMAT(GRAPH, "./f.3.obj")));
    assert_int_equal(report.status, PLUSH_WRONG);
    assert_contains(report.messages, "f.3.obj is also written by");
}

// After two seconds a file's digest is remembered by its stamp, which is where an edit could hide.
static void a_writer_never_replaces_what_it_is_made_from(void **state)
{
    (void)state;
    test_write("out/in.1.obj", "v 1 0 0\n");
    PlushReport report = test_run(test_graph("g.yaml", "nodes:\n  mesh: {type: read, file: out/in.$F.obj}\n"
                                                       "  large: {type: transform, in: mesh, scale: 2}\n"
                                                       "  save: {type: write, in: large, file: in.$F.obj}\n"));
    assert_int_equal(report.status, PLUSH_FAILED);
    assert_contains(report.messages, "in.1.obj, which mesh reads");
    assert_string_equal(test_read("out/in.1.obj", NULL), "v 1 0 0\n");
}

static void an_edit_shows_though_size_and_time_are_unchanged(void **state)
{
    (void)state;
    const char *path = test_write("in.obj", "v 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n");
    const PlushGraph *graph = test_graph("g.yaml", "nodes:\n  mesh: {type: read, file: in.obj}\n"
                                                   "  save: {type: write, in: mesh, file: a.obj}\n");
    usleep(2100000);
    test_run(graph);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    test_write("in.obj", "v 7 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n");
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){status.st_atim, status.st_mtim}, 0), 0);
    test_run(graph);
    assert_contains(test_read("out/a.obj", NULL), "v 7 0 0");
}

static void replace_input(void *path, const PlushProgress *progress)
{
    FILE *file = string_equal(progress->node, "save") ? fopen(path, "a") : NULL;
    if (file)
        fputs("v 1 1 1\n", file), fclose(file);
}

static void a_file_that_changes_during_a_run_fails_it(void **state)
{
    (void)state;
    const char *path = test_write("in.obj", "v 1 0 0\n");
    const PlushGraph *graph = test_graph("g.yaml", "nodes:\n  mesh: {type: read, file: in.obj}\n"
                                                   "  save: {type: write, in: mesh, file: a.obj}\n");
    PlushReport report = test_run_with((PlushRunOptions){graph},
                                       (PlushEngineOptions){.on_progress = replace_input, .context = (void *)path});
    assert_int_equal(report.status, PLUSH_FAILED);
    assert_contains(report.messages, "in.obj changed during the run");
}

static void long_chains_of_nodes_and_frames_use_no_stack(void **state)
{
    (void)state;
    enum { LENGTH = 20000 };
    Text text = {test_arena()};
    text_print(&text, "frames: %d-%d\nnodes:\n  n0: {type: box, size: 2}\n", LENGTH, LENGTH);
    for (int i = 1; i <= LENGTH; i++)
        text_print(&text, "  n%d: {type: transform, in: n%d, translate: [1, 0, 0]}\n", i, i - 1);
    text_print(&text,
               "  sim: {type: solver, in: n%d, start: 0, output: up,\n"
               "        nodes: {up: {type: transform, in: input.previous, translate: [0, 1, 0]}}}\n",
               LENGTH);
    const PlushPart *part = test_cook(text_string(&text), "sim", LENGTH)->parts;
    assert_near(fabs(part->origin.x + part->points->x - LENGTH), 1, 0);
    assert_near(fabs(part->origin.y + part->points->y - LENGTH), 1, 0);
}

// A node that breaks the rules: it gives something else each time, and warns.

static atomic_int fickle_cooks;

static bool cook_fickle(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    enum { COUNT = 2000 };
    PlushPart part = {"/fickle", PLUSH_POINTS};
    PlushVec3 *points = plush_part_new_points(plush_scratch(cook), &part, COUNT);
    memset(points, 0, COUNT * sizeof *points);
    points->x = (float)++fickle_cooks;
    plush_value_add(plush_scratch(cook), plush_output(cook, "out"), &part);
    plush_warn(cook, "beware");
    return true;
}

// Loads the nodes, among which the type `zany` is this one.
static const PlushGraph *graph_with_type(const PlushNodeType *type, const char *text)
{
    PlushCatalog *catalog = PLUSH_COPY(test_arena(), PlushCatalog, plush_catalog(), 1);
    PlushCatalogNode *nodes = PLUSH_NEW(test_arena(), PlushCatalogNode, catalog->node_count + 1);
    memcpy(nodes, catalog->nodes, catalog->node_count * sizeof *nodes);
    nodes[catalog->node_count++] = (PlushCatalogNode){"zany", "test", type};
    catalog->nodes = nodes;
    test_write("g.yaml", FORMAT("plush: 1\nnodes:\n%s", text));
    return test_load("g.yaml", &(PlushGraphOptions){catalog});
}

static const PlushGraph *fickle_graph(int scale)
{
    static const PlushNodeType FICKLE = {"Fickle.", .outputs = {{"out", PLUSH_POINTS}}, .cook = cook_fickle};
    return graph_with_type(&FICKLE, FORMAT("  source: {type: zany}\n"
                                           "  big: {type: transform, in: source, scale: %d}\n"
                                           "  save: {type: write, in: big, file: a.obj}\n",
                                           scale));
}

struct PlushParams {
    const char *key;
    int other;
};

static atomic_int bases_made;

static const void *make_base(PlushCook *cook, const PlushParams *params)
{
    bases_made++;
    if (string_equal(params->key, "bad"))
        guard_raise("no base");
    return string_copy(plush_scratch(cook), params->key);
}

static const void *prepare_on_base(PlushCook *cook, const PlushParams *params)
{
    return plush_prepared_base(cook, params->key, make_base);
}

static bool cook_on_base(PlushCook *cook, const PlushParams *params)
{
    const char *base = plush_prepared(cook);
    return base && string_equal(base, params->key);
}

static void nodes_with_one_key_share_a_base_and_its_failure_is_theirs_alone(void **state)
{
    (void)state;
    static const PlushNodeType BASED = {
        "Based.",
        .outputs = {{"out", PLUSH_POINTS}},
        .params = {PLUSH_STRING(key, .text = "", .prepared = true), PLUSH_INT(other, .prepared = true)},
        .prepare = prepare_on_base,
        .cook = cook_on_base,
    };
    const PlushGraph *graph = graph_with_type(&BASED, "  a: {type: zany, key: one, other: 1}\n"
                                                      "  b: {type: zany, key: one, other: 2}\n"
                                                      "  c: {type: zany, key: two, other: 1}\n"
                                                      "  d: {type: zany, key: bad, other: 1}\n");
    PlushReport report =
        test_run_with((PlushRunOptions){graph, PLUSH_NAMES("a", "b", "c", "d"), 4}, (PlushEngineOptions){0});
    assert_int_equal(bases_made, 3);
    for (const PlushNodeReport *node = report.nodes; node < report.nodes + report.node_count; node++)
        assert_int_equal(node->status, string_equal(node->path, "d") ? PLUSH_NODE_FAILED : PLUSH_NODE_OK);
}

static void a_node_that_differs_from_itself_is_caught(void **state)
{
    (void)state;
    test_run(fickle_graph(1));
    PlushReport report = test_run(fickle_graph(1));
    assert_counts(&report, "source", 0, 1);
    assert_contains(report.messages, "warning: source (frame 1): beware");

    report = test_run(fickle_graph(10));
    assert_ok(&report);
    assert_contains(report.messages, "gave another result");
    assert_contains(test_read("out/a.obj", NULL), "v 20 0 0");
    report = test_run(fickle_graph(10));
    assert_counts(&report, "save", 0, 1);

    report = test_run_with((PlushRunOptions){fickle_graph(10), .verify = true}, (PlushEngineOptions){0});
    assert_int_equal(test_node(&report, "source")->status, PLUSH_NODE_FAILED);
    test_run(simulation(99, 0));
    report = test_run_with((PlushRunOptions){simulation(99, 0), .verify = true}, (PlushEngineOptions){0});
    assert_ok(&report);
    assert_counts(&report, "sim", 20, 0);
}

static void flip_middle_byte(const char *name)
{
    size_t size;
    char *bytes = (char *)test_read(name, &size);
    bytes[size / 2] ^= 1;
    test_write_bytes(name, bytes, size);
}

static void verifying_removes_only_the_damage(void **state)
{
    (void)state;
    test_run(simulation(99, 0));
    PlushCacheSummary sound = plush_cache_verify(test_arena(), test_path("cache"));
    assert_int_equal(sound.damaged_count, 0);
    flip_middle_byte(FORMAT("cache/buffers/%s", test_files("cache/buffers").items[0]));
    flip_middle_byte(FORMAT("cache/records/%s", test_files("cache/records").items[0]));
    assert_int_equal(plush_cache_verify(test_arena(), test_path("cache")).damaged_count, 2);
    PlushCacheSummary mended = plush_cache_verify(test_arena(), test_path("cache"));
    assert_int_equal(mended.damaged_count, 0);
    assert_int_equal(mended.records, sound.records - 1);
    assert_int_equal(mended.buffers, sound.buffers - 1);
}

static void trimming_keeps_the_latest_and_touches_nothing_foreign(void **state)
{
    (void)state;
    test_run(simulation(99, 0));
    uint64_t one_run = plush_cache_info(test_arena(), test_path("cache")).bytes;
    assert_int_equal(plush_cache_trim(test_arena(), test_path("cache"), UINT64_MAX).bytes, one_run);
    const char *old = test_path(FORMAT("cache/records/%s", test_files("cache/records").items[0]));
    const PlushGraph *small =
        test_graph("small.yaml", "nodes:\n  a: {type: box}\n  b: {type: write, in: a, file: b.obj}");
    test_run(small);
    assert_int_equal(utimensat(AT_FDCWD, old, (struct timespec[]){{time(NULL) - 9}, {time(NULL) - 9}}, 0), 0);
    assert_in_range(plush_cache_trim(test_arena(), test_path("cache"), one_run).bytes, 1, one_run);
    PlushReport report = test_run(small);
    assert_counts(&report, "a", 0, 1);

    test_write("cache/buffers/0/notes.txt", "mine");
    assert_int_equal(plush_cache_trim(test_arena(), test_path("cache"), 0).bytes, 0);
    assert_int_equal(test_files("cache").count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_second_run_cooks_nothing_and_an_edit_only_what_follows),
        TEST(a_solver_goes_on_from_the_first_frame_that_changed),
        TEST(chosen_frames_change_no_result),
        TEST(equal_work_is_shared_whatever_its_name),
        TEST(what_every_frame_wants_is_not_cooked_for_each),
        TEST(a_solver_that_catches_up_keeps_few_frames),
        TEST(a_slow_cook_is_on_disk_before_the_next_begins),
        TEST(a_failure_stops_only_what_depends_on_it),
        TEST(writers_mend_their_files_and_never_share_one),
        TEST(a_writer_never_replaces_what_it_is_made_from),
        TEST(an_edit_shows_though_size_and_time_are_unchanged),
        TEST(a_file_that_changes_during_a_run_fails_it),
        TEST(long_chains_of_nodes_and_frames_use_no_stack),
        TEST(nodes_with_one_key_share_a_base_and_its_failure_is_theirs_alone),
        TEST(a_node_that_differs_from_itself_is_caught),
        TEST(verifying_removes_only_the_damage),
        TEST(trimming_keeps_the_latest_and_touches_nothing_foreign),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
