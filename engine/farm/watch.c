// Cooking a graph again whenever its files change.
//
// A round waits for the files to settle, loads the graph, cooks what is dirty and runs the user's command. Any change
// on the way starts another. So does finding a file that was not being watched, since it may have been half written.
// All that outlives the process is in the cache: the results, and which of them the command last ran for.
#include "base/digest.h"
#include "base/entry.h"
#include "base/guard.h"
#include "base/path.h"
#include "base/pool.h"
#include "engine/cook/cook.h"
#include "engine/farm/lookout.h"
#include "engine/farm/papers.h"
#include "engine/farm/process.h"
#include "engine/farm/submission.h"

#include <signal.h>
#include <unistd.h>

enum { LOOKS_WHILE_SETTLING = 4 };
static const double USUAL_SETTLE_SECONDS = 2, LONGEST_LOOK_SECONDS = 1, RETRY_SECONDS = 60;

typedef enum {
    ROUND_DONE,
    ROUND_FAILED,   // Only a change can mend it.
    ROUND_TROUBLED, // The scheduler or the disk failed, which time may mend.
    ROUND_STALE,
} Ending;

typedef struct {
    const PlushWatchOptions *options;
    PlushArena *arena; // Of this round.
    double settle, tick;
    Lookout lookout;
    NameList used; // The files that this round depends on.
    Request request;
    PlushStatus status;
    Ending ending;
    bool reported; // Since the files last changed.
} Watch;

static void tell(const Watch *watch, const char *format, ...) PLUSH_PRINTF(2, 3);

static void tell(const Watch *watch, const char *format, ...)
{
    Text line = {plush_arena_create(watch->arena)};
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&line, format, arguments);
    va_end(arguments);
    watch->options->on_event(watch->options->context, text_string(&line));
    plush_arena_destroy(line.arena);
}

static void give_report(Watch *watch, PlushData report)
{
    watch->options->on_report(watch->options->context, &report);
    watch->reported = true;
}

// A cook's own report says more, so it stands.
static void report_outcome(Watch *watch, PlushStatus status, const char *messages)
{
    if (!watch->reported)
        give_report(watch, plush_report_data(watch->arena, &(PlushReport){status, .messages = messages}));
}

static Ending fail(Watch *watch, Ending ending, PlushStatus status, const char *messages)
{
    watch->options->on_message(watch->options->context, messages);
    report_outcome(watch, status, messages);
    watch->status = status;
    return ending;
}

static Ending trouble(Watch *watch, const PlushError *error)
{
    return fail(watch, ROUND_TROUBLED, PLUSH_FAILED, plush_format(watch->arena, "plush: error: %s\n", error->message));
}

// Files.

// True if any is new to the watch.
static bool depend_on(Watch *watch, NameList paths)
{
    for (size_t i = 0; i < paths.count; i++)
        LIST_PUSH(watch->arena, &watch->used, string_copy(watch->arena, paths.items[i]));
    return lookout_add(&watch->lookout, paths);
}

static bool has_changed(Watch *watch)
{
    const char *path = lookout_look(&watch->lookout);
    if (path)
        tell(watch, "%s changed", path_brief(watch->arena, path));
    watch->reported &= !path;
    return path != NULL;
}

static void let_settle(Watch *watch)
{
    const char *told = NULL;
    for (double since = clock_seconds(); watch->lookout.files.count && clock_seconds() - since < watch->settle;) {
        sleep_seconds(watch->tick);
        const char *busy = lookout_busy(&watch->lookout);
        if (lookout_look(&watch->lookout) || busy) {
            since = clock_seconds();
            watch->reported = false;
        }
        if (busy && busy != told)
            tell(watch, "waiting for %s, which is still open for writing", path_brief(watch->arena, told = busy));
    }
}

// Loading.

static void destroy_graph(void *graph) { plush_graph_destroy(graph); }

static const PlushGraph *load(Watch *watch, const PlushGraphOptions *options)
{
    PlushGraph *graph = plush_graph_load(watch->options->path, options);
    if (!graph)
        guard_raise("out of memory");
    plush_arena_defer(watch->arena, destroy_graph, graph);
    return graph;
}

// Weakest first: beside the graph, beside each file that a parameter of the graph names, and the one that was given.
static NameList override_paths(const Watch *watch, const PlushGraph *graph)
{
    NameList paths = {0}, named = graph_path_params(watch->arena, graph);
    for (size_t i = 0; i <= named.count; i++) {
        const char *path = i ? named.items[i - 1] : graph->path;
        int stem = (int)(strlen(path) - strlen(path_extension(path)));
        LIST_PUSH(watch->arena, &paths, plush_format(watch->arena, "%.*s.override.yaml", stem, path));
    }
    if (watch->options->override)
        LIST_PUSH(watch->arena, &paths, path_absolute(watch->arena, watch->options->override));
    return paths;
}

// The files that nodes name outright. Those that these lead on to show only when they cook.
static NameList named_files(PlushArena *arena, const PlushGraph *graph)
{
    NameList paths = graph_sources(arena, graph);
    for (size_t n = 0; n < graph->node_count; n++) {
        const GraphNode *node = &graph->nodes[n];
        const PlushParam *params = node->type->params;
        for (size_t i = 0; !node->varies && i < PLUSH_MAX_PARAMS && params[i].name; i++)
            if (params[i].type == PLUSH_PARAM_PATH && *param_text(node->fixed.params, &params[i]))
                LIST_PUSH(arena, &paths, param_text(node->fixed.params, &params[i]));
    }
    return paths;
}

// Sets the request. False if the graph depends on files that have not been seen to settle.
static bool load_with_overrides(Watch *watch, NameList *overrides)
{
    PlushFarmOptions farm = watch->options->farm;
    PlushGraphOptions options = watch->options->graph;
    farm.run.graph = load(watch, &options);
    watch->request = request_create(watch->arena, &farm);
    NameList paths = override_paths(watch, farm.run.graph), layers = {0};
    bool news = depend_on(watch, paths);
    for (size_t i = 0; i < options.params_file_count; i++)
        LIST_PUSH(watch->arena, &layers, options.params_files[i]);
    Map seen = {0};
    for (size_t i = 0; i < paths.count; i++)
        if (file_note(paths.items[i]).exists && !map_get_name(&seen, paths.items[i])) {
            *map_slot_name(watch->arena, &seen, paths.items[i]) = watch;
            LIST_PUSH(watch->arena, &layers, paths.items[i]);
            LIST_PUSH(watch->arena, overrides, paths.items[i]);
        }
    options.params_files = layers.items;
    options.params_file_count = layers.count;
    if (overrides->count)
        watch->request.options.run.graph = load(watch, &options);
    news |= depend_on(watch, named_files(watch->arena, watch->request.options.run.graph));
    return !news;
}

// Cooking. Both ways add to `inputs` the files that were read.

static Ending cook_here(Watch *watch, NameList *inputs)
{
    PlushArena *arena = watch->arena;
    const Request *request = &watch->request;
    const char *frozen = request_file(arena, request, ".frozen"), *report = request_file(arena, request, ".json");
    PlushError error;
    unlink(report);
    pid_t child = graph_freeze(arena, request->options.run.graph, frozen, &error)
                      ? process_start(arena, request_command(arena, &request->options, frozen, report), &error)
                      : -1;
    if (child < 0)
        return trouble(watch, &error);
    tell(watch, "cooking");
    watch->reported = false;
    int status;
    for (; !process_ended(child, false, &status); sleep_seconds(watch->tick))
        if (has_changed(watch)) {
            kill(child, SIGTERM);
            process_ended(child, true, &status);
            return ROUND_STALE;
        }
    PlushData data = paper_json(arena, report);
    data_add_texts(arena, &data, "inputs", inputs);
    if (status > PLUSH_WRONG) {
        plush_error_set(&error, "the run was killed, with status %d", status);
        return trouble(watch, &error);
    }
    watch->status = (PlushStatus)status;
    if (data.type == PLUSH_DATA_RECORD)
        give_report(watch, data);
    return status ? ROUND_FAILED : ROUND_DONE;
}

static Ending conclude_jobs(Watch *watch, const PlushData *status)
{
    give_report(watch, plush_farm_report(watch->arena, status));
    if (plush_data_number(status, "ok"))
        return ROUND_DONE;
    const PlushData *jobs = data_list(status, "jobs");
    Text errors = {watch->arena};
    for (size_t i = 0; i < jobs->count; i++) {
        const PlushData *tasks = data_list(&jobs->items[i], "tasks");
        size_t first = 0;
        while (first < tasks->count && !plush_data_find(&tasks->items[first], "error"))
            first++;
        if (first < tasks->count)
            text_print(&errors, "the job %s failed:\n%s", plush_data_text(&jobs->items[i], "node"),
                       plush_data_text(&tasks->items[first], "error"));
    }
    return fail(watch, ROUND_FAILED, PLUSH_FAILED,
                errors.size ? text_string(&errors) : "plush: error: the jobs were cancelled\n");
}

static Ending cook_on_farm(Watch *watch, const Plan *plan, NameList *inputs)
{
    PlushSubmission sent = submission_create(watch->arena, &watch->request, plan, PLUSH_FARM_SUBMIT);
    if (sent.status != PLUSH_OK)
        return fail(watch, ROUND_TROUBLED, sent.status, sent.messages);
    tell(watch, "cooking as submission %s", path_name(sent.folder));
    PlushArena *scratch = plush_arena_create(watch->arena);
    PlushError error;
    bool answered = true;
    for (double began = clock_seconds(), due = began; !has_changed(watch); sleep_seconds(watch->tick)) {
        if (clock_seconds() < due)
            continue;
        due = clock_seconds() + submission_pause(clock_seconds() - began);
        plush_arena_clear(scratch);
        PlushData status;
        NameList read = {0};
        bool answered_before = answered;
        answered = submission_status(scratch, sent.folder, &status, &read, &error);
        if (!answered && answered_before) // The jobs go on while Slurm's controller is away.
            tell(watch, "still waiting, although %s", error.message);
        if (answered && plush_data_number(&status, "ended")) {
            *inputs = read;
            return conclude_jobs(watch, &status);
        }
    }
    if (!plush_farm_cancel(watch->arena, sent.folder, &error)) // Then the next round does it.
        trouble(watch, &error);
    return ROUND_STALE;
}

// The command runs once for each result, and again after a restart only if it had not succeeded.
static Ending run_command(Watch *watch, PlushDigest result)
{
    PlushArena *arena = watch->arena;
    const char *command = watch->options->then, *path = request_file(arena, &watch->request, ".done");
    const char *mark = plush_format(arena, "%s %s", digest_name(result).text, command ? command : "");
    const char *before = paper_text(arena, path);
    if (!command || (before && string_equal(before, mark)))
        return ROUND_DONE;
    unlink(path); // If the command fails half way, what it made of the earlier result is spoilt too.
    tell(watch, "running %s", command);
    const PlushRunOptions *run = &watch->request.options.run;
    NameList words = {0};
    words_add(arena, &words,
              PLUSH_NAMES("env", plush_format(arena, "PLUSH_OUT=%s", run->out),
                          plush_format(arena, "PLUSH_GRAPH=%s", run->graph->path), "/bin/sh", "-c", command));
    PlushError error;
    int status = process_run(arena, words, &error);
    if (status > 0)
        return fail(watch, ROUND_FAILED, PLUSH_FAILED,
                    plush_format(arena, "plush: error: the command ended with status %d\n", status));
    return !status && plush_save(arena, path, mark, strlen(mark), &error) ? ROUND_DONE : trouble(watch, &error);
}

static Ending cook_plan(Watch *watch, Plan *plan)
{
    const PlushFarmOptions *options = &watch->request.options;
    NameList inputs = {0};
    Ending ending = watch->options->submit ? cook_on_farm(watch, plan, &inputs) : cook_here(watch, &inputs);
    if (ending == ROUND_STALE || depend_on(watch, inputs))
        return ROUND_STALE;
    if (ending == ROUND_DONE)
        *plan = plan_make(watch->arena, options->cache, options->run);
    return ending;
}

static Ending play_round(Watch *watch)
{
    let_settle(watch);
    NameList overrides = {0};
    if (!load_with_overrides(watch, &overrides))
        return ROUND_STALE;
    for (size_t i = 0; i < overrides.count; i++)
        tell(watch, "with the overrides of %s", path_brief(watch->arena, overrides.items[i]));
    PlushError error;
    if (watch->options->submit && !submission_cancel_older(watch->arena, &watch->request, &error))
        return trouble(watch, &error);
    const PlushFarmOptions *options = &watch->request.options;
    Plan plan = plan_make(watch->arena, options->cache, options->run);
    if (plan.status != PLUSH_OK)
        return fail(watch, ROUND_FAILED, plan.status, plan.messages);
    if (depend_on(watch, plan.inputs))
        return ROUND_STALE;
    Ending ending = plan.jobs.count ? cook_plan(watch, &plan) : ROUND_DONE;
    if (ending == ROUND_STALE || has_changed(watch))
        return ROUND_STALE;
    if (ending != ROUND_DONE)
        return ending;
    lookout_keep_only(&watch->lookout, watch->used);
    report_outcome(watch, PLUSH_OK, "");
    return run_command(watch, plan.result);
}

static void await_change(Watch *watch)
{
    double limit = watch->ending == ROUND_TROUBLED ? clock_seconds() + RETRY_SECONDS : INFINITY;
    while (clock_seconds() < limit && !has_changed(watch))
        sleep_seconds(watch->tick);
}

static bool attempt_round(void *context, PlushError *error)
{
    (void)error;
    static const char *const WORDS[] = {
        [ROUND_DONE] = "up to date", [ROUND_FAILED] = "failed", [ROUND_TROUBLED] = "failed for now"};
    Watch *watch = context;
    watch->used = (NameList){0};
    watch->status = PLUSH_OK;
    watch->ending = play_round(watch);
    if (watch->ending == ROUND_STALE)
        return true;
    tell(watch, "%s%s", WORDS[watch->ending], watch->options->once ? "" : "; waiting for a change");
    plush_arena_clear(watch->arena);
    if (!watch->options->once)
        await_change(watch);
    return true;
}

static PlushStatus watch_rounds(PlushArena *arena, const PlushWatchOptions *options)
{
    GUARDED_ALWAYS(NULL, PLUSH_FAILED);
    Watch watch = {options, plush_arena_create(arena), options->settle ? options->settle : USUAL_SETTLE_SECONDS};
    watch.tick = fmin(watch.settle / LOOKS_WHILE_SETTLING, LONGEST_LOOK_SECONDS);
    watch.lookout = (Lookout){plush_arena_create(arena)};
    do {
        PlushError error;
        bool played = plush_guard(attempt_round, &watch, &error);
        plush_arena_clear(watch.arena);
        if (!played)
            watch.ending = trouble(&watch, &error);
        if (!played && !options->once)
            await_change(&watch);
    } while (!options->once || watch.ending == ROUND_STALE);
    return watch.status;
}

PlushStatus plush_watch(const PlushWatchOptions *options)
{
    PlushArena *arena = plush_arena_create(NULL);
    PlushStatus status = arena ? watch_rounds(arena, options) : PLUSH_FAILED;
    plush_arena_destroy(arena);
    return status;
}
