// The public face of the evaluator.
#include "base/entry.h"
#include "base/memory.h"
#include "engine/cook/delivery.h"
#include "engine/cook/history.h"
#include "engine/cook/report.h"
#include "engine/cook/task.h"
#include "plush/cache.h"

enum { DEFAULT_MEMORY_SHARE = 4 };

static bool set_up(void *context, PlushError *error)
{
    (void)error;
    PlushEngine **made = context;
    PlushEngineOptions options = (*made)->options;
    PlushArena *arena = (*made)->arena = plush_arena_create(NULL);
    if (!options.memory)
        options.memory = memory_installed() / DEFAULT_MEMORY_SHARE;
    PlushEngine *engine = PLUSH_NEW(arena, PlushEngine, 1);
    *engine = (PlushEngine){arena, NULL, options};
    engine->cache = cache_create(arena, plush_cache_folder(options.cache), plush_catalog()->build);
    engine->store = store_create(arena, options.memory);
    engine->pool = pool_create(arena, options.threads);
    engine->call = plush_arena_create(arena);
    *made = engine;
    return true;
}

PlushEngine *plush_engine_create(const PlushEngineOptions *options, PlushError *error)
{
    PlushEngine draft = {.options = options ? *options : (PlushEngineOptions){0}}, *engine = &draft;
    if (plush_guard(set_up, &engine, error))
        return engine;
    plush_arena_destroy(draft.arena);
    return NULL;
}

void plush_engine_destroy(PlushEngine *engine)
{
    if (engine)
        plush_arena_destroy(engine->arena);
}

void plush_engine_interrupt(PlushEngine *engine) { pool_interrupt(engine->pool); }
void plush_engine_resume(PlushEngine *engine) { pool_resume(engine->pool); }
bool plush_engine_interrupted(const PlushEngine *engine) { return pool_interrupted(engine->pool); }

PlushReport engine_give_up(PlushEngine *engine)
{
    plush_arena_clear(engine->call);
    return (PlushReport){PLUSH_FAILED, .messages = OUT_OF_MEMORY};
}

void engine_tell(const PlushEngine *engine, const char *messages)
{
    if (engine->options.on_message && *messages)
        engine->options.on_message(engine->options.context, messages);
}

static PlushStatus fail_runs(PlushEngine *engine, const PlushRunOptions *runs, size_t count, PlushReport *reports)
{
    for (size_t i = 0; i < count; i++) {
        reports[i] = engine_give_up(engine);
        if (!runs[i].silent)
            engine_tell(engine, reports[i].messages);
    }
    return PLUSH_FAILED;
}

PlushStatus plush_run_all(PlushArena *arena, PlushEngine *engine, const PlushRunOptions *runs, size_t count,
                          PlushReport *reports)
{
    if (!count)
        return PLUSH_OK;
    GUARDED_ALWAYS(NULL, fail_runs(engine, runs, count, reports));
    Session *session = session_create(engine->call, engine, runs, count);
    session_cook(session);
    PlushStatus worst = PLUSH_OK;
    for (size_t i = 0; i < count; i++) {
        if (runs[i].remember && !runs[i].dry && session->runs[i].frame_count && !session->aborted)
            history_save(&session->runs[i]);
        reports[i] = run_report(arena, &session->runs[i]);
        worst = reports[i].status > worst ? reports[i].status : worst;
    }
    plush_arena_clear(engine->call);
    return worst;
}

PlushReport plush_run(PlushArena *arena, PlushEngine *engine, const PlushRunOptions *options)
{
    PlushReport report;
    plush_run_all(arena, engine, options, 1, &report);
    return report;
}

static const PlushValue *fail_evaluation(PlushEngine *engine, PlushReport *report)
{
    PlushReport failure = engine_give_up(engine);
    if (report)
        *report = failure;
    else
        engine_tell(engine, failure.messages);
    return NULL;
}

const PlushValue *plush_evaluate(PlushArena *arena, PlushEngine *engine, const PlushGraph *graph, const char *node,
                                 double frame, PlushReport *report)
{
    GUARDED_ALWAYS(NULL, fail_evaluation(engine, report));
    PlushArena *scratch = engine->call;
    PlushRunOptions options = {graph, &node, 1, true, frame, frame, .silent = true};
    Session *session = session_create(scratch, engine, &options, 1);
    Run *run = session->runs;
    Wire wire = wire_to_show(scratch, graph, node);
    run->wants_values = true;
    run->goals.count = 0;
    if (wire.node >= 0 && run->nodes)
        LIST_PUSH(scratch, &run->goals, &run->nodes[wire.node]);
    session_cook(session);

    const Sealed *value = run->status == PLUSH_OK ? sealed_empty() : NULL;
    if (value && wire.node >= 0) {
        value = pin_value(task_for(&run->nodes[wire.node], frame, frame)->pins[wire.output]);
        sealed_hold(arena, value);
    }
    if (value || !report)
        engine_tell(engine, text_string(&run->messages));
    if (report)
        *report = run_report(arena, run);
    plush_arena_clear(scratch);
    return value ? &value->value : NULL;
}
