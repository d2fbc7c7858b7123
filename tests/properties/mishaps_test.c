// Killed runs, full disks and crowded caches: no wrong or half-written result, and no work lost.
#include "base/pool.h"
#include "base/random.h"
#include "base/text.h"
#include "tests/support/runs.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FRAMES = 24,
    KILLS = 100,
    UNSAVED_FRAMES = 5, // Records are saved every 5 ms, and a frame takes longer than 1 ms.
};

static const PlushGraph *graph;
static double reference_seconds;

static void make_reference(void)
{
    graph = test_graph("shot.yaml", "frames: 1-24\nnodes:\n"
                                    "  sheet: {type: grid, rows: 45, columns: 45}\n"
                                    "  sim:\n"
                                    "    type: solver\n"
                                    "    in: sheet\n"
                                    "    nodes:\n"
                                    "      wave: {type: wrangle, in: input.previous,\n"
                                    "             code: 'for i = 1, 12 do P.y = P.y + sin(P.x * i + frame) / 99 end'}\n"
                                    "    output: wave\n"
                                    "  each: {type: write, in: sim, file: each/$F4.usdc}\n"
                                    "  whole: {type: write, in: sim, file: whole.usdc}\n");
    double began = clock_seconds();
    assert_int_equal(test_plush("run", "shot.yaml", "--cache", "spare", "--out", "reference").status, 0);
    reference_seconds = clock_seconds() - began;
}

static int start_run(const char *out)
{
    return test_plush_start(PLUSH_NAMES("run", "shot.yaml", "--cache", "cache", "--out", out),
                            plush_format(test_arena(), "%s.log", out));
}

static size_t frames_kept(void)
{
    PlushReport report =
        test_run_with((PlushRunOptions){graph, NULL, 0, true, 1, FRAMES, .dry = true}, (PlushEngineOptions){0});
    return test_node(&report, "sim")->reused;
}

// A file takes a hidden name for an instant, on its way to replacing another.
static void assert_no_wrong_file(const char *out)
{
    NameList files = test_files(out);
    for (size_t i = 0; i < files.count; i++)
        if (string_ends(files.items[i], ".tmp"))
            test_remove(plush_format(test_arena(), "%s/%s", out, files.items[i]));
    assert_true(test_files_within(out, "reference"));
}

static void killed_runs_leave_whole_files_and_are_taken_up(void **state)
{
    (void)state;
    make_reference();
    size_t kept = 0, resumed = 0;
    for (uint64_t kills = 0, draws = 0; kills < KILLS; draws++) {
        int process = start_run("out");
        usleep((useconds_t)(random_unit(7, draws) * reference_seconds * 0.5e6));
        kill(process, SIGKILL);
        int status = test_plush_wait(process);
        assert_true(status == 0 || status == 128 + SIGKILL);
        assert_no_wrong_file("out");
        assert_true(frames_kept() >= kept);
        kept = frames_kept();
        assert_true(kept + UNSAVED_FRAMES >= test_files("out/each").count);
        kills += status != 0;
        resumed += status != 0 && kept > 0 && kept < FRAMES;
        if (status == 0) {
            assert_true(test_files_within("reference", "out"));
            test_remove("cache");
            test_remove("out");
            kept = 0;
        }
    }
    assert_true(resumed > 0);
    PlushReport report = test_run(graph);
    assert_counts(&report, "sim", FRAMES - kept, kept);
    assert_true(test_files_within("reference", "out"));
}

static void an_interrupted_run_stops_and_keeps_what_it_finished(void **state)
{
    (void)state;
    graph =
        test_graph("shot.yaml", "frames: 1-900000\nnodes:\n"
                                "  cube: {type: box}\n"
                                "  sim: {type: solver, in: cube, output: up,\n"
                                "        nodes: {up: {type: transform, in: input.previous, translate: [0, 1, 0]}}}\n"
                                "  whole: {type: write, in: sim, file: whole.usdc}\n");
    int process = start_run("out");
    while (test_files("cache/records").count < 2 || !frames_kept())
        assert_int_equal(waitpid(process, NULL, WNOHANG), 0);
    kill(process, SIGINT);
    assert_int_equal(test_plush_wait(process), 128 + SIGINT);
    assert_int_equal(test_files("out").count, 0);
    assert_true(frames_kept() > 0);
}

// A limit on the size of files fails writes part of the way through, as a full disk does.
static int run_within(rlim_t bytes)
{
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max}), 0);
    int process = start_run("out");
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    return test_plush_wait(process);
}

static void a_full_disk_is_an_error_that_spoils_nothing(void **state)
{
    (void)state;
    make_reference();
    for (rlim_t bytes = 1000; bytes < 300000; bytes *= 3) {
        assert_int_equal(run_within(bytes), 1);
        assert_contains(test_read("out.log", NULL), "cannot write");
        assert_null(test_read("out/whole.usdc", NULL));
        assert_true(test_files_within("out", "reference"));
    }
    PlushReport report = test_run(graph);
    assert_ok(&report);
    assert_counts(&report, "sim", 0, FRAMES);
    assert_true(test_files_within("reference", "out"));
}

static void processes_share_a_cache_while_it_is_emptied(void **state)
{
    (void)state;
    static const char *const OUTS[] = {"a", "b", "c", "d"};
    make_reference();
    for (int round = 0; round < 3; round++) {
        int processes[COUNT_OF(OUTS)], sweeps = 0;
        for (size_t i = 0; i < COUNT_OF(OUTS); i++)
            processes[i] = start_run(OUTS[i]);
        for (size_t i = 0; i < COUNT_OF(OUTS); i++) {
            int status;
            while (!waitpid(processes[i], &status, WNOHANG))
                assert_int_equal(
                    test_plush("cache", "gc", "--cache", "cache", "--size", sweeps++ % 2 ? "0" : "200K").status, 0);
            assert_int_equal(status, 0);
            assert_true(test_files_within("reference", OUTS[i]));
            test_remove(OUTS[i]);
        }
        assert_true(sweeps > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(killed_runs_leave_whole_files_and_are_taken_up),
        TEST(an_interrupted_run_stops_and_keeps_what_it_finished),
        TEST(a_full_disk_is_an_error_that_spoils_nothing),
        TEST(processes_share_a_cache_while_it_is_emptied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
