// Fails each allocation in turn, those of libraries too, while a host with no guard loads, cooks and writes a graph.
// Nothing may crash or leak, no wrong file may be left, and the same engine must then do the whole job.
#include "base/path.h"
#include "base/sanitizers.h"
#include "base/text.h"
#include "formats/image/png.h"
#include "tests/support/runs.h"
#include "value/buffer.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

// A sample is spread evenly, and a sanitizer's is smaller. PLUSH_LONG=1 takes every allocation in every test.
enum { SANITIZED = MEMORY_CHECKED || THREADS_CHECKED, SAMPLE = SANITIZED ? 30 : 120 };

static const char FLAG[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";

static const char SHOT[] =
    "plush: 1\n"
    "frames: 1-2\n"
    "params: {lift: &lift 1, again: *lift}\n" // An alias calls for libyaml.
    "nodes:\n"
    "  flag: {type: read, file: flag.obj}\n"
    "  moved: {type: transform, in: flag, parts: 're:.*', translate: [0, $(lift * frame + 1), 0]}\n"
    "  bent: {type: wrangle, in: moved, code: 'P.x = P.x + #string.rep(\"x\", 300)'}\n"
    "  trail:\n"
    "    type: solver\n"
    "    in: bent\n"
    "    nodes: {step: {type: blend, in: input.previous, other: input.in, weight: 0.5}}\n"
    "    output: step\n"
    "  save: {type: write, in: trail, file: shot.usdc}\n"
    "  save_text: {type: write, in: trail, file: shot.$F.obj}\n";

// Each of these files passes through a library.
static const char FORMATS[] = "plush: 1\n"
                              "params: {lift: 1}\n"
                              "nodes:\n"
                              "  flag: {type: read, file: flag.gltf}\n"
                              "  moved: {type: attribute_from_image, in: flag, image: picture}\n"
                              "  picture: {type: read_image, file: dot.png}\n"
                              "  save: {type: write, in: flag, file: shot.glb}\n"
                              "  save_text: {type: write, in: moved, file: shot.ply}\n"
                              "  save_scene: {type: write, in: flag, file: shot.gltf}\n";

// The allocator. It stands in front of the C library's or the sanitizer's, and runs before either has started.

static struct {
    atomic_long asked, first_failure, last_failure;
    atomic_long live;
} heap;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
#if MEMORY_CHECKED || THREADS_CHECKED
#define REAL(function) __interceptor_##function
#else
#define REAL(function) __libc_##function
#endif
#ifdef __clang__
#define BARE __attribute__((disable_sanitizer_instrumentation, no_sanitize("address", "undefined")))
#else
#define BARE __attribute__((no_sanitize("address", "undefined", "thread")))
#endif

void *REAL(malloc)(size_t size);
void *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *block, size_t size);
void *REAL(memalign)(size_t alignment, size_t size);
void REAL(free)(void *block);

BARE static bool is_refused(void)
{
    // A sanitizer makes a new thread's first few allocations, and dies if one fails.
    static _Thread_local int spared = SANITIZED ? 8 : 0;
    if (spared > 0) {
        spared--;
        return false;
    }
    long number = ++heap.asked;
    bool refused = number >= heap.first_failure && number <= heap.last_failure;
    if (refused)
        errno = ENOMEM;
    return refused;
}

BARE static void *counted(void *block)
{
    heap.live += block != NULL;
    return block;
}

PLUSH_API BARE void *malloc(size_t size) { return is_refused() ? NULL : counted(REAL(malloc)(size)); }

PLUSH_API BARE void *calloc(size_t count, size_t size)
{
    return is_refused() ? NULL : counted(REAL(calloc)(count, size));
}

PLUSH_API BARE void *realloc(void *block, size_t size)
{
    return !block ? malloc(size) : is_refused() ? NULL : REAL(realloc)(block, size);
}

PLUSH_API BARE int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = is_refused() ? NULL : counted(REAL(memalign)(alignment, size));
    return *block ? 0 : ENOMEM;
}

PLUSH_API BARE void free(void *block)
{
    heap.live -= block != NULL;
    REAL(free)(block);
}
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)

// The host.

typedef struct {
    const char *graph, *script, *cache, *out, *later_out;
    int threads;
    long first_failure, last_failure, asked;
    bool for_good; // Every allocation after the first failure fails too.
    bool warm;     // The cache holds every result, and the host goes on to look at them.
    bool sampled;
    PlushStatus status, later_status;
    PlushError messages, later_messages;
} Trial;

static void describe(PlushArena *arena, PlushEngine *engine, const PlushRunOptions *run)
{
    PlushReport report;
    const PlushValue *value = plush_evaluate(arena, engine, run->graph, "moved", 1, &report);
    PlushData data = value ? plush_value_describe(arena, value) : plush_report_data(arena, &report);
    plush_data_json(arena, &data);
    plush_why(arena, engine, run, &report);
    plush_graph_describe(arena, run->graph);
    plush_graph_outline(arena, run->graph);
    plush_node_type_describe(arena, NULL, "grid", &data, &(PlushError){0});
}

static PlushStatus do_job(const Trial *trial, PlushEngine **engine, const char *out, PlushError *messages)
{
    PlushEngineOptions options = {trial->cache, trial->threads};
    if (!*engine && !(*engine = plush_engine_create(&options, messages)))
        return PLUSH_FAILED;
    PlushGraph *saved = plush_graph_load(trial->graph, NULL), *graph = plush_graph_with_set(saved, "lift=2");
    PlushArena *arena = plush_arena_create(NULL);
    PlushRunOptions run = {graph, .out = out, .remember = true};
    PlushReport report = {PLUSH_FAILED, .messages = "out of memory"};
    if (arena)
        report = plush_run(arena, *engine, &run);
    plush_error_set(messages, "%s", report.messages);
    if (report.status == PLUSH_OK && trial->warm && out == trial->out) {
        describe(arena, *engine, &run);
        const char *message;
        plush_script_run(arena, trial->script, &(PlushScriptOptions){*engine, .arguments = &trial->graph, 1}, &message);
    }
    plush_graph_destroy(saved);
    plush_graph_destroy(graph);
    plush_arena_destroy(arena);
    return report.status;
}

// It has a thread of its own, whose end frees what Lua keeps for each thread.
static void *play(void *context)
{
    Trial *trial = context;
    PlushEngine *engine = NULL;
    heap.asked = 0;
    heap.first_failure = trial->first_failure;
    heap.last_failure = trial->last_failure;
    trial->status = do_job(trial, &engine, trial->out, &trial->messages);
    heap.last_failure = 0;
    trial->asked = heap.asked;
    trial->later_status = do_job(trial, &engine, trial->later_out, &trial->later_messages);
    plush_engine_destroy(engine);
    return NULL;
}

static size_t open_files(void)
{
    PlushArena *arena = plush_arena_create(NULL);
    size_t count = path_list(arena, "/proc/self/fd").count;
    plush_arena_destroy(arena);
    return count;
}

// Returns how many blocks it left allocated.
static long run_trial(Trial *trial)
{
    test_remove("out");
    test_remove("later");
    if (!trial->warm)
        test_remove("cache");
    long live = heap.live;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, play, trial), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    return heap.live - live;
}

static const char *find_fault(Trial *trial)
{
    size_t files = open_files();
    long leaked = run_trial(trial);
    if (trial->later_status != PLUSH_OK || *trial->later_messages.message)
        return "the next run is not clean";
    if (!test_files_within("right", "later") || !test_files_within("out", "right"))
        return "a file is wrong";
    if (trial->status == PLUSH_OK ? !test_files_within("right", "out") : !strstr(trial->messages.message, "memory"))
        return "the run does not say what happened";
    // A sanitizer allocates behind the count, and looks for leaks itself.
    return (leaked && !SANITIZED) || buffer_total() || open_files() != files ? "something leaked" : NULL;
}

static void fail_in_turn(const char *graph, Trial trial)
{
    test_write("flag.obj", FLAG);
    trial.graph = test_write("shot.yaml", graph);
    trial.script = test_write("batch.lua", "require('plush').load(...):inspect('flag', 1)");
    trial.cache = test_path("cache");
    trial.out = test_path("out");
    trial.later_out = test_path("right");
    run_trial(&trial);
    trial.later_out = test_path("later");
    assert_null(find_fault(&trial));
    assert_int_equal(test_files("right").count, 3);

    long count = trial.asked, stride = trial.sampled && !getenv("PLUSH_LONG") ? count / SAMPLE + 1 : 1, failures = 0;
    for (long number = 1; number <= count; number += stride) {
        trial.first_failure = number;
        trial.last_failure = trial.for_good ? LONG_MAX : number;
        const char *fault = find_fault(&trial);
        if (fault)
            fail_msg("failing allocation %ld of %ld, %s:\n%s\n%s", number, count, fault, trial.messages.message,
                     trial.later_messages.message);
        failures += trial.status != PLUSH_OK;
    }
    assert_true(failures * stride > count / 8);
}

static void one_allocation_fails(void **state)
{
    (void)state;
    fail_in_turn(SHOT, (Trial){.threads = 1, .sampled = SANITIZED});
}

static void one_fails_while_the_cache_is_read(void **state)
{
    (void)state;
    fail_in_turn(SHOT, (Trial){.threads = 1, .warm = true, .sampled = true});
}

static void memory_runs_out_for_good_on_two_threads(void **state)
{
    (void)state;
    fail_in_turn(SHOT, (Trial){.threads = 2, .for_good = true, .sampled = true});
}

static void one_fails_in_the_library_of_a_format(void **state)
{
    (void)state;
    test_write("flag.obj", FLAG);
    const PlushGraph *maker =
        test_graph("make.yaml", "nodes: {a: {type: read, file: flag.obj}, b: {type: write, in: a, file: flag.gltf}}");
    assert_int_equal(test_run_with((PlushRunOptions){maker, .out = "."}, (PlushEngineOptions){0}).status, PLUSH_OK);
    Text picture = {test_arena()};
    png_encode(test_arena(), (const uint8_t[]){255, 0, 0}, 1, 1, 3, &picture);
    test_write_bytes("dot.png", picture.bytes, picture.size);
    fail_in_turn(FORMATS, (Trial){.threads = 1, .sampled = true});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(one_allocation_fails),
        TEST(one_fails_while_the_cache_is_read),
        TEST(one_fails_in_the_library_of_a_format),
        TEST(memory_runs_out_for_good_on_two_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
