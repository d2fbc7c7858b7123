// The public face of the evaluator.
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
    *engine = (PlushEngine){arena, options};
    engine->cache = cache_create(arena, plush_cache_folder(options.cache), plush_catalog()->build);
    engine->store = store_create(arena, options.memory);
    engine->pool = pool_create(arena, options.threads);
    *made = engine;
    return true;
}

PlushEngine *plush_engine_create(const PlushEngineOptions *options, PlushError *error)
{
    PlushEngine draft = {NULL, options ? *options : (PlushEngineOptions){0}}, *engine = &draft;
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

const PlushReport *plush_run(PlushArena *arena, PlushEngine *engine, const PlushRunOptions *runs, size_t count)
{
    PlushArena *scratch = plush_arena_create(engine->arena);
    Session *session = session_create(scratch, engine, runs, count);
    session_cook(session);
    PlushReport *reports = PLUSH_NEW_RAW(arena, PlushReport, count);
    for (size_t i = 0; i < count; i++) {
        if (runs[i].remember && !runs[i].dry && session->runs[i].frame_count && !session->aborted)
            history_save(&session->runs[i]);
        reports[i] = run_report(arena, &session->runs[i]);
    }
    plush_arena_destroy(scratch);
    return reports;
}

const PlushValue *plush_evaluate(PlushArena *arena, PlushEngine *engine, const PlushGraph *graph, const char *node,
                                 double frame, PlushReport *report)
{
    PlushArena *scratch = plush_arena_create(engine->arena);
    PlushRunOptions options = {graph, &node, 1, true, frame, frame, .silent = true};
    Session *session = session_create(scratch, engine, &options, 1);
    Run *run = session->runs;
    Wire wire = wire_to_show(graph, node);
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
    if (run->messages.size && engine->options.on_message && (value || !report))
        engine->options.on_message(engine->options.context, text_string(&run->messages));
    if (report)
        *report = run_report(arena, run);
    plush_arena_destroy(scratch);
    return value ? &value->value : NULL;
}
