// A dry run gives every cook that is needed, and what each one pulls. Those of solvers, of writers and of nodes that
// are kept on disk make the jobs; every other cook rides with each job that pulls it.
#include "engine/farm/plan.h"

#include "base/digest.h"
#include "engine/cook/report.h"
#include "engine/cook/stream.h"

#include <stdlib.h>

enum {
    USUAL_CHUNK_FRAMES = 10,
    MOST_CHUNKS = 1000, // Slurm's default limit on an array.
};

// A task that some job has to cook.
typedef struct {
    const Task *task;
    bool pulled; // By other work.
    bool placed; // In `job`, and not riding.
    size_t job, chunk;
    size_t visit;
} Work;

typedef LIST(Work *) Works;

typedef struct {
    PlushArena *arena, *scratch;
    const Run *run;
    Map by_task;
    Works *by_node;
    size_t *ridden; // By node: one more than the latest job that it rode with.
    Works stack;
    size_t visit;
    Plan plan;
} Planner;

static size_t node_index(const Task *task) { return (size_t)(task->node - task->node->run->nodes); }

// Finding the work.

static bool is_on_disk(const Task *task)
{
    if (task->outcome != OUTCOME_KNOWN || task->node->node->type->finish)
        return false;
    const Record *record = cache_find(task->node->run->session->engine->cache, task->record->key);
    while (record && !record->values.size)
        record = record->older;
    return record != NULL;
}

// For an index up to `pull_count`, which stands for the frame before. It may be NULL.
static const Task *source_of(const Task *task, size_t index)
{
    return index < task->pull_count ? task->pulls[index].task : task->previous;
}

static Work *work_of(const Planner *planner, const Task *task)
{
    return map_get(&planner->by_task, &task, sizeof(const Task *));
}

static Work *add_work(Planner *planner, const Task *task)
{
    Work *work = work_of(planner, task);
    if (work)
        return work;
    work = PLUSH_COPY(planner->scratch, Work, &(Work){task}, 1);
    *map_slot(planner->scratch, &planner->by_task, &work->task, sizeof(const Task *)) = work;
    LIST_PUSH(planner->scratch, &planner->by_node[node_index(task)], work);
    LIST_PUSH(planner->scratch, &planner->stack, work);
    return work;
}

// The goals that are not up to date, and all that they need which is not on disk.
static void find_work(Planner *planner)
{
    const Run *run = planner->run;
    for (size_t i = 0; i < run->goals.count; i++)
        for (const Task *task = run->goals.items[i]->tasks; task; task = task->sibling)
            if (task->outcome != OUTCOME_KNOWN)
                add_work(planner, task);
    while (planner->stack.count) {
        const Task *task = planner->stack.items[--planner->stack.count]->task;
        for (size_t i = 0; i <= task->pull_count; i++)
            if (source_of(task, i) && !is_on_disk(source_of(task, i)))
                add_work(planner, source_of(task, i))->pulled = true;
    }
}

// Making jobs.

static bool is_costly(const GraphNode *node) { return node->cached || (node->farm && node->farm->own); }

// A check, or a named node, rides if other work pulls every frame of it.
static bool makes_a_job(const GraphNode *node, Works works)
{
    bool left_over = false;
    for (size_t i = 0; i < works.count; i++)
        left_over |= !works.items[i]->pulled;
    return left_over || node->type->step || node->type->finish || is_costly(node);
}

// The frames that have to cook in one process with this one.
static Chunk span_of(const Task *task)
{
    const RunNode *node = task->node;
    const Run *run = node->run;
    if (!node->node->type->finish)
        return (Chunk){task->frame, task->frame};
    if (!node->node->varies)
        return (Chunk){run->first, run_frame(run, run->frame_count - 1)};
    const Stream *stream = node->streams[llround(task->frame - run->first)];
    return (Chunk){run_frame(run, stream->begin), run_frame(run, stream->begin + stream->count - 1)};
}

static void cut_chunks(Planner *planner, FarmJob *job, Works works, double frames, bool over_gaps)
{
    job->chunks.count = 0;
    for (size_t i = 0; i < works.count; i++) {
        Chunk span = span_of(works.items[i]->task);
        Chunk *open = job->chunks.count ? &job->chunks.items[job->chunks.count - 1] : NULL;
        bool fits = open && span.first < open->first + frames && (over_gaps || span.first <= open->last + 1);
        if (open && (fits || span.first <= open->last))
            open->last = span.last;
        else
            LIST_PUSH(planner->arena, &job->chunks, span);
        works.items[i]->chunk = job->chunks.count - 1;
    }
}

static int by_frame(const void *a, const void *b)
{
    double first = (*(Work *const *)a)->task->frame, second = (*(Work *const *)b)->task->frame;
    return (first > second) - (first < second);
}

static void add_prerequisite(Planner *planner, FarmJob *job, size_t chunk, const Work *needed)
{
    size_t at = 0;
    while (at < job->after.count && job->after.items[at].job != needed->job)
        at++;
    bool alike = planner->plan.jobs.items[needed->job].chunks.count == job->chunks.count && job->chunks.count > 1;
    if (at == job->after.count)
        LIST_PUSH(planner->arena, &job->after, (Prerequisite){needed->job, alike});
    job->after.items[at].each &= needed->chunk == chunk;
}

// Follows what one of the job's cooks pulls, through riders, as far as other jobs.
static void trace(Planner *planner, FarmJob *job, Work *start)
{
    LIST_PUSH(planner->scratch, &planner->stack, start);
    while (planner->stack.count) {
        const Task *task = planner->stack.items[--planner->stack.count]->task;
        for (size_t i = 0; i < task->pull_count; i++) {
            Work *work = work_of(planner, task->pulls[i].task);
            if (!work || work->visit == planner->visit)
                continue;
            work->visit = planner->visit;
            if (work->placed) {
                add_prerequisite(planner, job, start->chunk, work);
                continue;
            }
            LIST_PUSH(planner->scratch, &planner->stack, work);
            size_t *ridden = &planner->ridden[node_index(work->task)];
            if (*ridden != start->job + 1)
                LIST_PUSH(planner->arena, &job->riders, work->task->node->node->path);
            *ridden = start->job + 1;
        }
    }
}

static void add_job(Planner *planner, const GraphNode *node, Works all)
{
    Works works = {0};
    for (size_t i = 0; i < all.count; i++) // What a time filter pulls between frames rides with it.
        if (all.items[i]->task->frame == round(all.items[i]->task->frame))
            LIST_PUSH(planner->scratch, &works, all.items[i]);
    if (!works.count)
        return;
    qsort(works.items, works.count, sizeof(Work *), by_frame);

    FarmJob job = {node, node->type->step ? JOB_SOLVER : node->type->finish ? JOB_WRITER : JOB_FRAMES};
    job.keeps = job.kind == JOB_FRAMES && is_costly(node);
    Stream *const *streams = works.items[0]->task->node->streams;
    if (streams && streams[0])
        job.target = streams[0]->key;
    double length = works.items[works.count - 1]->task->frame - works.items[0]->task->frame + 1;
    double asked = node->farm && node->farm->chunk ? node->farm->chunk : USUAL_CHUNK_FRAMES;
    double frames = job.kind == JOB_SOLVER ? INFINITY : fmax(asked, ceil(length / MOST_CHUNKS));
    cut_chunks(planner, &job, works, frames, job.kind == JOB_SOLVER);
    if (job.chunks.count > MOST_CHUNKS)
        cut_chunks(planner, &job, works, frames, true);

    for (size_t i = 0; i < works.count; i++) {
        Work *work = works.items[i];
        work->placed = true;
        work->job = planner->plan.jobs.count;
        planner->visit += !i || work->chunk != works.items[i - 1]->chunk;
        trace(planner, &job, work);
    }
    LIST_PUSH(planner->arena, &planner->plan.jobs, job);
}

static PlushDigest digest_result(const Run *run)
{
    Hasher hasher;
    hasher_start(&hasher);
    for (size_t i = 0; i < run->goals.count; i++)
        for (const Task *task = run->goals.items[i]->tasks; task; task = task->sibling) {
            const Record *record = task->record;
            for (size_t d = 0; record && d < record->digest_count; d++)
                HASHER_ADD(&hasher, record->digests[d]);
            for (size_t f = 0; record && f < record->file_count; f++)
                if (record->files[f].role == FILE_WRITTEN)
                    HASHER_ADD(&hasher, record->files[f].digest);
        }
    return hasher_digest(&hasher);
}

static Plan plan_run(PlushArena *arena, Run *run)
{
    Session *session = run->session;
    run->surveys = true;
    session_cook(session);
    PlushReport report = run_report(arena, run);
    if (!run->frame_count || session->aborted) // A node that fails here fails in its job, and stops no other.
        return (Plan){report.status, report.messages};

    const PlushGraph *graph = run->options.graph;
    Planner planner = {arena, session->arena, run};
    planner.by_node = PLUSH_NEW(planner.scratch, Works, graph->node_count);
    planner.ridden = PLUSH_NEW(planner.scratch, size_t, graph->node_count);
    find_work(&planner);
    for (size_t i = 0; i < graph->node_count; i++)
        if (makes_a_job(&graph->nodes[i], planner.by_node[i]))
            add_job(&planner, &graph->nodes[i], planner.by_node[i]);
    for (size_t i = 0; i < report.input_count; i++)
        LIST_PUSH(arena, &planner.plan.inputs, report.inputs[i]);
    planner.plan.result = digest_result(run);
    return planner.plan;
}

static void destroy_engine(void *engine) { plush_engine_destroy(engine); }

Plan plan_make(PlushArena *arena, const char *cache, PlushRunOptions options)
{
    if (options.has_frames && options.first != round(options.first))
        return (Plan){PLUSH_WRONG, "plush: error: jobs cook whole frames only\n"};
    PlushError error;
    PlushEngine *engine = plush_engine_create(&(PlushEngineOptions){cache, .threads = 1}, &error);
    if (!engine)
        return (Plan){PLUSH_FAILED, plush_format(arena, "plush: error: %s\n", error.message)};
    PlushArena *owner = plush_arena_create(arena);
    plush_arena_defer(owner, destroy_engine, engine);
    options.dry = true;
    Plan plan = plan_run(arena, session_create(plush_arena_create(engine->arena), engine, &options, 1)->runs);
    plush_arena_destroy(owner);
    return plan;
}
