#include "tests/support/runs.h"

#include "base/files.h"
#include "base/path.h"
#include "base/text.h"

#include <signal.h>
#include <unistd.h>

enum { TICK_MICROSECONDS = 20000, PATIENCE_TICKS = 3000 };

static void destroy_graph(void *graph) { plush_graph_destroy(graph); }

const PlushGraph *test_load(const char *name, const PlushGraphOptions *options)
{
    PlushGraph *graph = plush_graph_load(test_path(name), options);
    plush_arena_defer(test_arena(), destroy_graph, graph);
    return graph;
}

const PlushGraph *test_graph(const char *name, const char *text)
{
    test_write(name, plush_format(test_arena(), "plush: 1\n%s", text));
    return test_load(name, NULL);
}

PlushReport test_run_with(PlushRunOptions run, PlushEngineOptions options)
{
    options.cache = test_path(options.cache ? options.cache : "cache");
    options.threads = options.threads ? options.threads : 2;
    options.once = true;
    run.out = test_path(run.out ? run.out : "out");
    PlushError error;
    PlushEngine *engine = plush_engine_create(&options, &error);
    assert_non_null(engine);
    PlushReport report = plush_run(test_arena(), engine, &run);
    plush_engine_destroy(engine);
    return report;
}

PlushReport test_run(const PlushGraph *graph)
{
    return test_run_with((PlushRunOptions){graph}, (PlushEngineOptions){0});
}

const PlushNodeReport *test_node(const PlushReport *report, const char *path)
{
    for (size_t i = 0; i < report->node_count; i++)
        if (string_equal(report->nodes[i].path, path))
            return &report->nodes[i];
    fail_msg("the report has no node %s\n%s", path, report->messages);
    return NULL;
}

static void add_files(NameList *files, const char *folder, const char *prefix)
{
    PlushArena *arena = test_arena();
    NameList names = path_list(arena, folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, folder, names.items[i]);
        if (file_note(path).exists)
            LIST_PUSH(arena, files, plush_format(arena, "%s%s", prefix, names.items[i]));
        else
            add_files(files, path, plush_format(arena, "%s%s/", prefix, names.items[i]));
    }
}

NameList test_files(const char *folder)
{
    NameList files = {0};
    add_files(&files, test_path(folder), "");
    return files;
}

static bool same_bytes(const char *a, const char *b)
{
    PlushArena *arena = plush_arena_create(test_arena());
    PlushFiles *files = files_create(arena, NULL);
    PlushError error;
    const PlushFile *first = plush_files_open(files, a, &error), *second = plush_files_open(files, b, &error);
    bool same = first && second && plush_file_size(first) == plush_file_size(second) &&
                !memcmp(plush_file_read_all(arena, first, &error), plush_file_read_all(arena, second, &error),
                        plush_file_size(first));
    plush_arena_destroy(arena);
    return same;
}

bool test_files_within(const char *folder, const char *other)
{
    NameList files = test_files(folder);
    for (size_t i = 0; i < files.count; i++)
        if (!same_bytes(path_join(test_arena(), test_path(folder), files.items[i]),
                        path_join(test_arena(), test_path(other), files.items[i]))) {
            print_message("%s/%s is not as in %s\n", folder, files.items[i], other);
            return false;
        }
    return true;
}

static void stop_process(void *process)
{
    kill(*(int *)process, SIGKILL);
    test_plush_wait(*(int *)process);
}

PlushArena *test_plush_keep(const char *const *arguments)
{
    PlushArena *life = plush_arena_create(test_arena());
    test_remove("log");
    int process = test_plush_start(arguments, "log");
    plush_arena_defer(life, stop_process, PLUSH_COPY(life, int, &process, 1));
    return life;
}

size_t test_occurrences(const char *name, const char *words)
{
    size_t count = 0;
    for (const char *at = test_read(name, NULL); at && (at = strstr(at, words)); at++)
        count++;
    return count;
}

void test_await(const char *words, size_t count)
{
    for (int tick = 0; test_occurrences("log", words) < count; tick++) {
        if (tick == PATIENCE_TICKS)
            fail_msg("'%s' did not come %zu times in:\n%s", words, count, test_read("log", NULL));
        usleep(TICK_MICROSECONDS);
    }
}
