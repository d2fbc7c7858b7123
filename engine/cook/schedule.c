// Letting frames into a session, and handing its jobs to threads.
//
// Frames enter only when a thread has nothing else to do, and only a few at once, so memory does not grow with the
// length of a shot. A run's first frame goes alone: it shows which nodes vary, and what a frame costs.
#include "engine/cook/delivery.h"
#include "engine/cook/job.h"
#include "engine/cook/messages.h"
#include "engine/cook/queue.h"
#include "engine/cook/task.h"

enum { SPARE_FRAMES = 1 }; // Beyond one for each thread.

typedef struct {
    Session *session;
    bool has_job;
    Job job;
} Turn;

static bool is_over(const Run *run) { return run->retired == run->frame_count; }

static void tell_progress(Session *session, const Task *task)
{
    const PlushEngineOptions *options = &session->engine->options;
    if (!options->on_progress)
        return;
    size_t done = session->frames_done;
    double each = done > 1 ? (session->last_frame_done - session->first_frame_done) / (double)(done - 1) : -1;
    PlushProgress progress = {done, session->frame_total, clock_seconds() - session->began};
    progress.seconds_left = each * (double)(session->frame_total - done);
    // One frame has outlasted the estimate for all the rest, as when a solver catches up with it.
    if (clock_seconds() - session->last_frame_done > progress.seconds_left)
        progress.seconds_left = -1;
    progress.node = task->node->node->path;
    progress.frame = task->frame;
    options->on_progress(options->context, &progress);
}

static void measure_frame(Run *run)
{
    for (size_t i = 0; i < run->options.graph->node_count; i++)
        if (run->nodes[i].varies)
            run->frame_bytes += run->nodes[i].bytes;
}

static bool frame_is_done(Run *run)
{
    double frame = run_frame(run, run->retired);
    for (; run->cursor < run->goals.count; run->cursor++) {
        Task *task = task_for(run->goals.items[run->cursor], frame, frame);
        if (task->stage != STAGE_REST)
            return false;
        if (task->kept)
            task_release(task);
        task->kept = false;
    }
    run->cursor = 0;
    return !run->delivery || delivery_attempt(run, run->retired);
}

static void retire_frames(Run *run)
{
    Session *session = run->session;
    while (run->retired < run->admitted && frame_is_done(run)) {
        if (!run->retired)
            measure_frame(run);
        run_tell_failures(run, run_frame(run, run->retired++));
        if (session->engine->options.once)
            store_pass(session->engine->store, run_frame(run, run->retired));
        session->last_frame_done = clock_seconds();
        if (!session->frames_done++)
            session->first_frame_done = session->last_frame_done;
    }
}

// Solvers may have far to go before the first frame can retire: drops the values that they have all left behind.
static void catch_up(Session *session)
{
    double frame = queue_horizon(session);
    for (const Job *job = session->running; job; job = job->next)
        frame = fmin(frame, job->task->due);
    if (frame < session->runs->first && frame != session->caught_up)
        store_pass(session->engine->store, frame);
    session->caught_up = frame;
}

static bool has_room(const Run *run, size_t frames_in_flight)
{
    const PlushEngine *engine = run->session->engine;
    size_t own = run->admitted - run->retired;
    if (run->admitted == run->frame_count || frames_in_flight >= (size_t)pool_size(engine->pool) + SPARE_FRAMES)
        return false;
    return !own || (run->retired && (own + 1) * run->frame_bytes <= engine->options.memory);
}

// The run that should let in a frame next; NULL if none may. As many runs go side by side as there are threads, in
// step, so that variants find what they share still in memory.
static Run *next_run(Session *session)
{
    while (session->runs_done < session->run_count && is_over(&session->runs[session->runs_done]))
        session->runs_done++;
    size_t in_flight = 0, end = session->runs_done;
    for (int active = 0; end < session->run_count && active < pool_size(session->engine->pool); end++) {
        retire_frames(&session->runs[end]);
        in_flight += session->runs[end].admitted - session->runs[end].retired;
        active += !is_over(&session->runs[end]);
    }
    Run *chosen = NULL;
    for (Run *run = session->runs + session->runs_done; run < session->runs + end; run++)
        if (has_room(run, in_flight) && (!chosen || run->admitted < chosen->admitted))
            chosen = run;
    return chosen;
}

static void admit_frame(Run *run)
{
    if (run->delivery)
        delivery_demand(run, run->admitted);
    double frame = run_frame(run, run->admitted++);
    for (size_t i = run->goals.count; i-- > 0;) {
        Task *task = task_for(run->goals.items[i], frame, frame);
        if (run->wants_values || (run_node_is_kept(run->goals.items[i]) && !task->kept))
            task_demand(task);
        task->kept = run_node_is_kept(run->goals.items[i]);
    }
}

static bool find_job(void *context, PlushError *error)
{
    (void)error;
    Turn *turn = context;
    Session *session = turn->session;
    turn->job.arena = plush_arena_create(NULL);
    for (;;) {
        plush_poll();
        tasks_advance(session);
        Run *run = next_run(session);
        Task *task = queue_take(session);
        if (task && job_begin(&turn->job, task)) {
            turn->has_job = true;
            turn->job.next = session->running;
            session->running = &turn->job;
            if (session->engine->options.once && !session->frames_done)
                catch_up(session);
            tell_progress(session, task);
            if (run || session->ready.count)
                pool_wake(session->engine->pool);
            return true;
        }
        if (!task && !run)
            return true;
        if (!task)
            admit_frame(run);
    }
}

static bool end_job(void *context, PlushError *error)
{
    (void)error;
    job_end(&((Turn *)context)->job);
    return true;
}

// Once anything has raised here, the tasks may be in any state, and are left alone.
static void attempt(Turn *turn, bool (*work)(void *context, PlushError *error))
{
    Session *session = turn->session;
    if (!session->aborted)
        session->aborted = !plush_guard(work, turn, &session->abort_cause);
}

static PoolAnswer serve(void *context)
{
    Session *session = context;
    Turn turn;
    turn.session = session;
    turn.has_job = false;
    turn.job.arena = NULL;
    pthread_mutex_lock(&session->lock);
    attempt(&turn, find_job);
    if (turn.has_job) {
        pthread_mutex_unlock(&session->lock);
        job_run(&turn.job);
        pthread_mutex_lock(&session->lock);
        Job **link = &session->running;
        while (*link != &turn.job)
            link = &(*link)->next;
        *link = turn.job.next;
        attempt(&turn, end_job);
    }
    PoolAnswer answer = turn.has_job ? POOL_WORKED : session->running ? POOL_IDLE : POOL_DONE;
    pthread_mutex_unlock(&session->lock);
    plush_arena_destroy(turn.job.arena);
    return answer;
}

// A file may change after the last cook that reads it, or while every such cook is being reused.
static void check_files(Run *run)
{
    Session *session = run->session;
    for (size_t i = 0; run->nodes && i < run->options.graph->node_count; i++) {
        RunNode *node = &run->nodes[i];
        FileUses files = run_node_files(session->scratch, node);
        for (size_t f = 0; f < files.count; f++) {
            LIST_PUSH(session->arena, &run->inputs, files.items[f].path);
            Blame blame;
            blame_node(&blame, node->node);
            if (file_states_changed(session->files, files.items[f].path, &blame.fault.error))
                run_node_fail(node, &blame, node->tasks->frame);
        }
    }
}

void session_cook(Session *session)
{
    PlushEngine *engine = session->engine;
    pool_serve(engine->pool, serve, session);
    cache_flush(engine->cache);
    for (Run *run = session->runs; run < session->runs + session->run_count; run++) {
        PlushError trouble;
        if (cache_take_trouble(engine->cache, &trouble))
            run_warn(run, plush_format(session->scratch, "results are not being kept in the cache at %s: %s",
                                       cache_folder(engine->cache), trouble.message));
        if (!session->aborted)
            check_files(run);
        run_tell_failures(run, INFINITY);
        if (!is_over(run))
            run_fail(run, PLUSH_FAILED, session->abort_cause.message);
    }
}
