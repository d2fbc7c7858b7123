// Setting up a session: its runs, their frames and their goals.
#include "base/digest.h"
#include "base/memory.h"
#include "base/path.h"
#include "engine/cook/delivery.h"
#include "engine/cook/messages.h"
#include "engine/cook/prepare.h"
#include "engine/cook/stream.h"
#include "engine/cook/task.h"

enum { MOST_FRAMES = 1000000 };

static void add_goal(Run *run, RunNode *node)
{
    if (!node->is_goal)
        LIST_PUSH(run->session->arena, &run->goals, node);
    node->is_goal = true;
}

static bool choose_goals(Run *run, PlushError *error)
{
    const PlushGraph *graph = run->options.graph;
    for (size_t i = 0; i < run->options.node_count; i++) {
        Wire found;
        if (!graph_find(run->session->arena, graph, run->options.nodes[i], &found, error))
            return false;
        if (found.node >= 0)
            add_goal(run, &run->nodes[found.node]);
    }
    for (size_t i = 0; !run->options.node_count && i < graph->node_count; i++)
        if (graph->nodes[i].type->finish || graph->nodes[i].type->checks)
            add_goal(run, &run->nodes[i]);
    if (!run->options.node_count && !run->goals.count)
        run_warn(run, "no node writes or checks anything, so there is nothing to cook: name the nodes that you want");
    return true;
}

static bool choose_frames(Run *run, PlushError *error)
{
    const PlushRunOptions *options = &run->options;
    double last = options->has_frames ? options->last : options->graph->range.last;
    run->first = options->has_frames ? options->first : options->graph->range.first;
    if (!(last >= run->first))
        return plush_error_set(error, "the frames %.10g-%.10g run backwards", run->first, last);
    if (last - run->first >= MOST_FRAMES || fabs(run->first) > 1e9)
        return plush_error_set(error, "the frames %.10g-%.10g are past the limits: %d frames, within 1e9 of frame 0",
                               run->first, last, MOST_FRAMES);
    run->frame_count = (size_t)(last - run->first + 1e-6) + 1;
    PlushRange range = options->graph->range;
    if (range.last > range.first && (last < range.first - range.preroll || run->first > range.last))
        run_warn(run, plush_format(run->session->arena, "the frames %.10g-%.10g lie outside the graph's, %.10g-%.10g",
                                   run->first, last, range.first, range.last));
    return true;
}

static void add_nodes(Run *run)
{
    const PlushGraph *graph = run->options.graph;
    arena_expect(run->session->arena, graph->node_count * (sizeof(RunNode) + sizeof(Task) + sizeof(Pull)));
    run->nodes = PLUSH_NEW_RAW(run->session->arena, RunNode, graph->node_count);
    for (size_t i = 0; i < graph->node_count; i++) {
        const GraphNode *node = &graph->nodes[i];
        bool solver = node->type->step != NULL;
        run->nodes[i] = (RunNode){run, node, .varies = node->varies || solver, .lag = solver};
        for (size_t w = 0; w < node->wire_count; w++)
            if (node->wires[w].node >= 0)
                run->nodes[node->wires[w].node].readers++;
    }
}

static void plan_run(Run *run)
{
    PlushError error;
    if ((run->status = plush_graph_status(run->options.graph)) != PLUSH_OK) {
        text_print(&run->messages, "%s", plush_graph_messages(run->options.graph));
        return;
    }
    run->build = digest_bytes(run->options.graph->catalog->build, strlen(run->options.graph->catalog->build));
    add_nodes(run);
    if (!choose_frames(run, &error) || !choose_goals(run, &error))
        run_fail(run, PLUSH_WRONG, error.message);
    else if (run->options.on_frame && !run->options.dry)
        delivery_plan(run);
    for (size_t i = 0; run->status == PLUSH_OK && i < run->goals.count; i++)
        if (run->goals.items[i]->node->type->finish && !streams_plan(run->goals.items[i]))
            run->status = PLUSH_WRONG;
    if (run->status != PLUSH_OK)
        run->frame_count = 0;
}

static void unpin_all(void *thing)
{
    const Session *session = thing;
    for (const Run *run = session->runs; run < session->runs + session->run_count; run++)
        for (size_t i = 0; run->nodes && i < run->options.graph->node_count; i++)
            for (Task *task = run->nodes[i].tasks; task; task = task->sibling)
                task_unpin(task);
}

Session *session_create(PlushArena *arena, PlushEngine *engine, const PlushRunOptions *runs, size_t count)
{
    Session *session = PLUSH_NEW(arena, Session, 1);
    *session = (Session){arena, plush_arena_create(arena), engine, .began = clock_seconds()};
    session->files = file_states_create(arena, engine->cache);
    session->preparations = preparations_create(plush_arena_create(arena));
    // It is held for less time than a sleeper takes to wake, so a thread spins first.
    session->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    session->runs = PLUSH_NEW(arena, Run, count);
    session->run_count = count;
    plush_arena_defer(arena, unpin_all, session);
    cache_refresh(engine->cache);
    store_pass(engine->store, -INFINITY);
    for (size_t i = 0; i < count; i++) {
        const char *out = path_absolute(arena, runs[i].out ? runs[i].out : "out");
        session->runs[i] = (Run){session, runs[i], out, .messages = {arena}};
    }
    for (Run *run = session->runs; run < session->runs + count; run++) {
        plan_run(run);
        session->frame_total += run->frame_count;
    }
    return session;
}

FileUses run_node_files(PlushArena *arena, const RunNode *node)
{
    FileUses files = {0};
    Map seen = {0};
    for (const Task *task = node->tasks; task; task = task->sibling)
        for (size_t i = 0; task->record && i < task->record->file_count; i++) {
            const FileUse *use = &task->record->files[i];
            if (use->role == FILE_WRITTEN || map_get_name(&seen, use->path))
                continue;
            *map_slot_name(arena, &seen, use->path) = (void *)use;
            LIST_PUSH(arena, &files, *use);
        }
    return files;
}

void graph_flag_upstream(const PlushGraph *graph, bool *flags)
{
    for (size_t i = graph->node_count; i-- > 0;)
        for (size_t w = 0; flags[i] && w < graph->nodes[i].wire_count; w++)
            if (graph->nodes[i].wires[w].node >= 0)
                flags[graph->nodes[i].wires[w].node] = true;
}
