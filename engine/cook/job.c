#include "engine/cook/job.h"

#include "base/digest.h"
#include "engine/cook/messages.h"
#include "engine/cook/stream.h"
#include "engine/cook/task.h"

// Values this small go to disk whatever their node says. Writing larger ones on every frame costs about as much as
// cooking them again.
enum { SMALL_VALUE_BYTES = 4 << 10 };

static Session *session_of(const Job *job) { return job->task->node->run->session; }

static bool same_outputs(const Record *record, const PlushDigest *digests)
{
    return !record->digest_count || !memcmp(record->digests, digests, record->digest_count * sizeof *digests);
}

// Beginning.

static bool begin_load(Job *job)
{
    Task *task = job->task;
    if (task_pin(task, task->record)) {
        task_rest(task, OUTCOME_KNOWN, 0);
        return false;
    }
    job->known = cache_find(session_of(job)->engine->cache, task->record->key);
    while (job->known && !(job->known->values.size && same_outputs(job->known, task->record->digests)))
        job->known = job->known->older;
    if (!job->known)
        task_resume(task, STAGE_GATHER, NULL);
    return job->known != NULL;
}

// The key is taken again, from the values in hand: a twin may have cooked meanwhile, or an input come out otherwise.
static bool begin_cook(Job *job)
{
    Task *task = job->task;
    Session *session = session_of(job);
    const PlushRunOptions *options = &task->node->run->options;
    job->inputs = task_inputs(job->arena, task, true);
    job->key = task_key(task, job->inputs);
    if (task->node->node->type->finish)
        return true;
    for (size_t i = 0; task->previous && i < task->previous->record->digest_count; i++)
        job->previous[i] = pin_value(task->previous->pins[i]);

    Found found = key_look_up(session->engine->cache, session->files, job->key, task->frame, options->graph->range);
    job->known = found.record;
    job->twin_key = key_with_time(job->key, found.reads, task->frame, options->graph->range);
    if (options->verify)
        return true;
    if (found.record && (task_pin(task, found.record) || task->outcome == OUTCOME_OPEN)) {
        task_reuse(task, found);
        return false;
    }
    for (const Job *other = session->running; other; other = other->next)
        if (digest_equal(other->twin_key, job->twin_key)) {
            task_resume(task, STAGE_GATHER, other->task);
            return false;
        }
    return true;
}

bool job_begin(Job *job, Task *task)
{
    job->task = task;
    job->known = job->record = NULL;
    job->twin_key = (PlushDigest){0};
    job->differs = false;
    job->tried = (NameList){0};
    job->notes = (Notes){job->arena};
    if (!(task->stage == STAGE_LOAD ? begin_load(job) : begin_cook(job)))
        return false;
    job->began = clock_seconds();
    if (task->stage == STAGE_COOK && !task->node->cooking++)
        task->node->began = job->began;
    return true;
}

// Running.

bool job_files_read(Session *session, PlushCook *cook, FileUses *files)
{
    const Notes *notes = cook->notes;
    for (size_t i = 0; i <= notes->borrowed_files.count; i++) {
        PlushFiles *source = i < notes->borrowed_files.count ? notes->borrowed_files.items[i] : notes->files;
        if (source && !file_states_confirm(cook->scratch, session->files, files_read(source), files, plush_error(cook)))
            return false;
    }
    return true;
}

void job_fill_record(Record *record, const PlushCook *cook, FileUses files)
{
    record->files = files.items;
    record->file_count = (uint32_t)files.count;
    record->warnings = cook->notes->warnings.items;
    record->warning_count = (uint32_t)cook->notes->warnings.count;
}

static bool record_results(Job *job, PlushCook *cook)
{
    const GraphNode *node = cook->node;
    bool verifying = job->task->node->run->options.verify;
    PlushDigest digests[PLUSH_MAX_OUTPUTS];
    Record record = {job->key, .digest_count = (uint32_t)output_count(node->type), .digests = digests};
    uint64_t bytes = 0;
    for (size_t i = 0; i < record.digest_count; i++) {
        digests[i] = job->results[i]->digest;
        bytes += job->results[i]->bytes;
    }
    FileUses files = {0};
    if (!job_files_read(session_of(job), cook, &files))
        return false;
    job_fill_record(&record, cook, files);

    bool keep = node->cached || node->type->step || run_node_is_kept(job->task->node) || bytes <= SMALL_VALUE_BYTES;
    job->differs = job->known && !same_outputs(job->known, digests);
    job->record = job->known;
    if (!job->known || job->differs || (keep && !verifying))
        job->record = key_record(session_of(job)->engine->cache, record, cook, keep ? job->results : NULL);
    return !(job->differs && verifying) ||
           plush_fail(cook, "cooking it again gave another result than the cache had; the cache now has the new one");
}

static bool cook_values(Job *job, PlushCook *cook)
{
    const PlushNodeType *type = cook->node->type;
    cook->previous = job->task->previous ? job->previous : NULL;
    return cook_run(cook, cook->previous ? type->step : type->cook, job->results) && record_results(job, cook);
}

static bool cook_task(void *context, PlushError *error)
{
    (void)error;
    Job *job = context;
    Task *task = job->task;
    const GraphNode *node = task->node->node;
    Setting setting = {&job->blame, session_of(job)->preparations, task->node->run->options.graph->range};
    PlushCook cook = {job->arena, &job->notes, setting, node, task->node, {task->frame}, job->inputs, task->pull_count};
    blame_node(&job->blame, node);
    if (!params_at(job->arena, node, cook.moment, &cook.resolved, &job->blame.fault))
        return false;
    bool done = node->type->finish ? stream_write(task, &cook, job->key, &job->record) : cook_values(job, &cook);
    if (!done)
        notes_list_files(session_of(job)->arena, cook.notes, &job->tried);
    if (job->record && clock_seconds() - job->began > CACHE_FLUSH_SECONDS)
        cache_flush(session_of(job)->engine->cache);
    return done;
}

static bool load_task(void *context, PlushError *error)
{
    (void)error;
    Job *job = context;
    return cache_load(job->arena, session_of(job)->engine->cache, job->known, job->results);
}

void job_run(Job *job)
{
    Task *task = job->task;
    job->done = plush_guard(task->stage == STAGE_LOAD ? load_task : cook_task, job, &job->blame.fault.error);
    bool writer = task->node->node->type->finish != NULL;
    if (writer || !job->done)
        plush_arena_clear(job->arena); // Others may be waiting for what it holds.
    if (writer && (!job->done || job->record))
        stream_close(task);
}

// Ending.

static void hold_results(Job *job)
{
    Task *task = job->task;
    uint64_t bytes = 0;
    for (size_t i = 0; i < output_count(task->node->node->type); i++) {
        task->pins[i] = store_add(session_of(job)->engine->store, job->results[i]);
        bytes += job->results[i]->bytes;
    }
    task->held = true;
    if (bytes > task->node->bytes)
        task->node->bytes = bytes;
}

static void note_time(const Job *job)
{
    const Session *session = session_of(job);
    RunNode *node = job->task->node;
    double now = clock_seconds();
    bool load = job->task->stage == STAGE_LOAD;
    if (!load && !--node->cooking)
        node->seconds += now - node->began;
    if (node->run->options.trace)
        LIST_PUSH(session->arena, &node->run->trace.events,
                  (TraceEvent){node->node->path, job->task->frame, job->began - session->began, now - session->began,
                               pool_thread_index(), load});
}

static void end_cook(Job *job)
{
    Task *task = job->task;
    task->cooked = true;
    if (job->differs)
        run_node_warn(task->node,
                      "cooking it again gave another result than before, so what follows it cooks again too; a node "
                      "should depend only on its inputs and parameters",
                      task->frame);
    if (!task->node->node->type->finish) {
        task->record = job->record;
        run_node_warn_from(task->node, job->record, task->frame);
    } else if (job->record) {
        stream_report(task, job->record);
    }
}

void job_end(Job *job)
{
    Task *task = job->task;
    note_time(job);
    if (job->done) {
        if (task->stage == STAGE_COOK)
            end_cook(job);
        hold_results(job);
        task_rest(task, OUTCOME_KNOWN, job->notes.reads);
        return;
    }
    plush_poll(); // An interruption is no failure of the node's.
    for (size_t i = 0; i < job->tried.count; i++)
        LIST_PUSH(session_of(job)->arena, &task->node->run->inputs, job->tried.items[i]);
    if (task->stage == STAGE_LOAD)
        task_resume(task, STAGE_GATHER, NULL);
    else
        task_fail(task, &job->blame, job->notes.reads);
}
