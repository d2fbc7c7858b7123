// The library inside a program that has ways of its own: no guard, its own locale, signals and threads.
#include "base/text.h"
#include "engine/farm/process.h"
#include "tests/support/runs.h"

#include <fcntl.h>
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char SHOT[] =
    "plush: 1\n"
    "frames: 1-3\n"
    "params: {lift: 0.25}\n"
    "nodes:\n"
    "  flag: {type: read, file: FLAG.OBJ}\n"
    "  moved: {type: transform, in: flag, rotate: [0, 10.5, 0], translate: [0, $(lift * frame), 0]}\n"
    "  bent: {type: wrangle, in: moved, code: 'P.x = P.x / 3 + tonumber(\"0.\" .. 5) + #tostring(1.0)'}\n"
    "  text: {type: write, in: bent, file: shot.usda}\n"
    "  each: {type: write, in: bent, file: $(frame / 2).obj}\n"
    "  scene: {type: write, in: bent, file: shot.$F.gltf}\n";

static void destroy_graph(void *graph) { plush_graph_destroy(graph); }
static void destroy_engine(void *engine) { plush_engine_destroy(engine); }

static const PlushGraph *keep(PlushGraph *graph)
{
    plush_arena_defer(test_arena(), destroy_graph, graph);
    return graph;
}

static const PlushGraph *parse(const char *text) { return keep(plush_graph_parse(test_path("shot.yaml"), text, NULL)); }

static const PlushGraph *load_shot(void)
{
    test_write("FLAG.OBJ", "v 0.5 0 0\nv 1.25e0 0 0\nv 0 0 1.5\nf 1 2 3\n");
    return parse(SHOT);
}

static PlushEngine *start_engine(PlushEngineOptions options)
{
    options.cache = test_path("cache");
    options.threads = 2;
    PlushEngine *engine = plush_engine_create(&options, &(PlushError){0});
    assert_true(engine && plush_arena_defer(test_arena(), destroy_engine, engine));
    return engine;
}

static double height_of(PlushEngine *engine, const PlushGraph *graph, double frame)
{
    PlushReport report;
    const PlushValue *value = plush_evaluate(test_arena(), engine, graph, "moved", frame, &report);
    assert_ok(&report);
    return value->parts->origin.y + value->parts->points->y;
}

static void variants_set_values_and_leave_their_base_alone(void **state)
{
    (void)state;
    PlushEngine *engine = start_engine((PlushEngineOptions){0});
    const PlushGraph *shot = load_shot(), *higher = keep(plush_graph_with_set(shot, "lift=2"));
    assert_near(height_of(engine, higher, 2), 4, 1e-6);
    assert_near(height_of(engine, keep(plush_graph_with_text(higher, "params: {lift: 3}")), 2), 6, 1e-6);
    assert_near(height_of(engine, keep(plush_graph_with_set(higher, "moved.translate=0,7,0")), 2), 7, 1e-6);
    assert_near(height_of(engine, shot, 2), 0.5, 1e-6);
    PlushGraphOptions options = {.sets = PLUSH_NAMES("lift=5"), 1};
    assert_near(height_of(engine, keep(plush_graph_parse(test_path("shot.yaml"), SHOT, &options)), 1), 5, 1e-6);

    const PlushGraph *wrong = keep(plush_graph_with_set(shot, "lfit=2"));
    assert_int_equal(plush_graph_status(wrong), PLUSH_WRONG);
    assert_contains(plush_graph_messages(wrong), "did you mean 'lift'?");
    PlushReport reports[2];
    const PlushRunOptions runs[] = {{wrong}, {higher, .out = test_path("out")}};
    assert_int_equal(plush_run_all(test_arena(), engine, runs, 2, reports), PLUSH_WRONG);
    assert_contains(reports[0].messages, "lfit");
    assert_ok(&reports[1]);
    assert_contains(plush_graph_messages(parse("nodes:\n  a: {type: gird}")), "shot.yaml:2:13: error: a: unknown type");
}

// Turkish has a decimal comma, and a lower case of I that is not i.
static void speak_turkish(void)
{
    NameList words = {0};
    words_add(test_arena(), &words, PLUSH_NAMES("localedef", "-i", "tr_TR", "-f", "ISO-8859-9", test_path("tr")));
    PlushError error;
    if (!process_output(test_arena(), words, NULL, &error)) {
        print_message("skipped: this test needs the package locales\n");
        skip();
    }
    setenv("LOCPATH", test_path("."), true);
    assert_non_null(setlocale(LC_ALL, "tr"));
}

static void the_locale_and_rounding_change_nothing_and_are_kept(void **state)
{
    (void)state;
    PlushReport plain = test_run_with((PlushRunOptions){load_shot(), .out = "plain"}, (PlushEngineOptions){"first"});
    assert_ok(&plain);
    speak_turkish();
    fesetround(FE_UPWARD);
    PlushReport report = test_run(load_shot());
    PlushReport again = test_run_with((PlushRunOptions){load_shot(), .out = "plain"}, (PlushEngineOptions){"first"});
    const char *json = plush_data_json(test_arena(), &PLUSH_DATA_OF_NUMBER(0.5));
    char own[8];
    snprintf(own, sizeof own, "%.1f", 0.5);
    int rounding = fegetround();
    fesetround(FE_TONEAREST);
    setlocale(LC_ALL, "C");

    assert_string_equal(own, "0,5");
    assert_int_equal(rounding, FE_UPWARD);
    assert_string_equal(json, "0.5");
    assert_ok(&report);
    assert_non_null(test_read("out/0.5.obj", NULL));
    assert_true(test_files_within("plain", "out"));
    assert_counts(&again, "bent", 0, 3);
}

static void collect(void *text, const char *message) { text_print(text, "%s", message); }

static const char *signal_handlers(void)
{
    Text text = {test_arena()};
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        text_print(&text, "%d:%p,%d ", number, (void *)action.sa_handler, sigismember(&mask, number));
    }
    return text_string(&text);
}

static void trouble_reaches_neither_the_streams_nor_the_signals(void **state)
{
    (void)state;
    const char *handlers = signal_handlers();
    Text told = {test_arena()};
    PlushEngine *engine = start_engine((PlushEngineOptions){.on_message = collect, .context = &told});
    test_write("rows.csv", "shot,colour\n010,red\n");
    test_write("bad.obj", "f 1 2 3\n");
    test_write("shot.yaml", "plush: 1\nparams: {shot: '000'}\nnodes: {bad: {type: read, file: bad.obj}}\n");
    const char *script =
        test_write("batch.lua", "local at = ...\n"
                                "local shot = require('plush').load(at .. '/shot.yaml', {params = at .. '/rows.csv'})\n"
                                "return shot:run{nodes = {'bad'}}.ok\n");
    fflush(NULL);
    int out = dup(STDOUT_FILENO), errors = dup(STDERR_FILENO), log = open(test_write("log", ""), O_WRONLY);
    dup2(log, STDOUT_FILENO), dup2(log, STDERR_FILENO);
    const char *message, *folder = test_path(".");
    PlushStatus status =
        plush_script_run(test_arena(), script, &(PlushScriptOptions){engine, .arguments = &folder, 1}, &message);
    const PlushGraph *endless = parse("nodes: {a: {type: sphere, radius: '$((function() while true do end end)())'}}");
    fflush(NULL);
    dup2(out, STDOUT_FILENO), dup2(errors, STDERR_FILENO);
    close(out), close(errors), close(log);

    assert_string_equal(test_read("log", NULL), "");
    assert_string_equal(message, "");
    assert_int_equal(status, PLUSH_FAILED);
    assert_contains(text_string(&told), "colour");
    assert_contains(text_string(&told), "error: bad");
    assert_contains(plush_graph_messages(endless), "still running after");
    assert_string_equal(signal_handlers(), handlers);
}

// Its threads must leave a signal for the host's thread that waits for it.
static void a_signal_goes_to_a_thread_of_the_host(void **state)
{
    (void)state;
    PlushEngine *engine = start_engine((PlushEngineOptions){0});
    assert_near(height_of(engine, load_shot(), 1), 0.25, 1e-6);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    kill(getpid(), SIGUSR1);
    assert_int_equal(sigwaitinfo(&signals, NULL), SIGUSR1);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

typedef struct {
    PlushEngine *engine;
    PlushRunOptions run;
    PlushReport report;
    sem_t cooking;
    pthread_t thread;
} Errand;

static void note_cooking(void *context, const PlushProgress *progress)
{
    if (string_equal(progress->node, "endless"))
        sem_post(&((Errand *)context)->cooking);
}

static void *run_errand(void *context)
{
    Errand *errand = context;
    errand->report = plush_run(test_arena(), errand->engine, &errand->run);
    return NULL;
}

static void start_errand(Errand *errand, PlushRunOptions run)
{
    errand->engine = start_engine((PlushEngineOptions){.on_progress = note_cooking, .context = errand});
    errand->run = run;
    sem_init(&errand->cooking, false, 0);
    assert_int_equal(pthread_create(&errand->thread, NULL, run_errand, errand), 0);
}

static void engines_share_a_graph_and_a_cache_and_stop_apart(void **state)
{
    (void)state;
    const PlushGraph *shot = load_shot(),
                     *stuck = keep(plush_graph_with_text(
                         shot, "nodes: {endless: {type: wrangle, in: bent, over: once, code: 'while true do end'}}"));
    Errand first, second, cancelled;
    start_errand(&cancelled, (PlushRunOptions){stuck, PLUSH_NAMES("endless"), 1});
    start_errand(&first, (PlushRunOptions){shot, .out = test_path("first")});
    start_errand(&second, (PlushRunOptions){shot, .out = test_path("second")});
    sem_wait(&cancelled.cooking);
    plush_engine_interrupt(cancelled.engine);
    pthread_join(cancelled.thread, NULL), pthread_join(first.thread, NULL), pthread_join(second.thread, NULL);

    assert_int_equal(cancelled.report.status, PLUSH_FAILED);
    assert_string_equal(cancelled.report.messages, "plush: error: interrupted\n");
    assert_ok(&first.report);
    assert_ok(&second.report);
    assert_true(test_files("first").count && test_files_within("first", "second"));
    plush_engine_resume(cancelled.engine);
    PlushReport later = plush_run(test_arena(), cancelled.engine, &(PlushRunOptions){shot, .out = test_path("later")});
    assert_counts(&later, "bent", 0, 3);
    assert_true(test_files_within("first", "later"));
}

static void a_value_outlives_its_engine_and_its_graph(void **state)
{
    (void)state;
    PlushGraph *graph = plush_graph_parse("shot.yaml", "nodes: {a: {type: grid, rows: 2, columns: 3}}", NULL);
    PlushEngine *engine = plush_engine_create(&(PlushEngineOptions){test_path("cache")}, &(PlushError){0});
    const PlushValue *value = plush_evaluate(test_arena(), engine, graph, "a", 1, NULL);
    plush_graph_destroy(graph);
    plush_engine_destroy(engine);
    PlushData described = plush_value_describe(test_arena(), value);
    assert_contains(plush_data_json(test_arena(), &described), "\"points\": 6");
}

static void what_cannot_be_had_comes_back_null(void **state)
{
    (void)state;
    PlushPart part = {0};
    assert_null(PLUSH_NEW(test_arena(), double, SIZE_MAX / 2));
    assert_null(plush_part_new_points(test_arena(), &part, (size_t)PLUSH_MAX_COUNT + 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(variants_set_values_and_leave_their_base_alone),
        TEST(the_locale_and_rounding_change_nothing_and_are_kept),
        TEST(trouble_reaches_neither_the_streams_nor_the_signals),
        TEST(a_signal_goes_to_a_thread_of_the_host),
        TEST(engines_share_a_graph_and_a_cache_and_stop_apart),
        TEST(a_value_outlives_its_engine_and_its_graph),
        TEST(what_cannot_be_had_comes_back_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
