#include "engine/cook/stream.h"

#include "base/digest.h"
#include "base/path.h"
#include "engine/cook/job.h"
#include "engine/cook/messages.h"
#include "engine/cook/task.h"

static size_t frame_index(const Task *task) { return (size_t)llround(task->frame - task->node->run->first); }

static Stream *stream_of(const Task *task)
{
    return task->node->streams[task->node->node->varies ? frame_index(task) : 0];
}

typedef struct {
    const char *paths[PLUSH_MAX_PARAMS], *params[PLUSH_MAX_PARAMS];
    size_t count;
    PlushDigest digest;
} OutPaths;

static OutPaths out_paths(PlushArena *arena, const RunNode *node, const PlushParams *params)
{
    OutPaths found = {0};
    Hasher hasher;
    hasher_start(&hasher);
    hasher_add_string(&hasher, node->run->out);
    const PlushParam *declared = node->node->type->params;
    for (size_t i = 0; i < PLUSH_MAX_PARAMS && declared[i].name; i++) {
        if (declared[i].type != PLUSH_PARAM_OUT_PATH)
            continue;
        const char *path = param_text(params, &declared[i]);
        hasher_add_string(&hasher, path);
        found.paths[found.count] = path_join(arena, node->run->out, path);
        found.params[found.count] = declared[i].name;
        found.count += *path != 0;
    }
    found.digest = hasher_digest(&hasher);
    return found;
}

// False if another writer has claimed the path, or this one has and may not `again`.
static bool claim_path(RunNode *node, const char *path, bool again, PlushError *error)
{
    Session *session = node->run->session;
    const RunNode *other = map_get_name(&session->written, path);
    if (!other)
        *map_slot_name(session->arena, &session->written, string_copy(session->arena, path)) = node;
    if (!other || (other == node && again))
        return true;
    const char *brief = path_brief(session->arena, path);
    if (other == node)
        return plush_error_set(error, "it writes %s at frames that are not consecutive", brief);
    if (other->run != node->run)
        return plush_error_set(error, "%s is also written by another of these runs: give each its own `out`", brief);
    return plush_error_set(error, "%s is also written by %s", brief, other->node->path);
}

static bool plan_frame(RunNode *node, size_t index, Blame *blame)
{
    Session *session = node->run->session;
    Resolved resolved;
    if (!params_at(session->scratch, node->node, (Moment){run_frame(node->run, index)}, &resolved, &blame->fault))
        return false;
    OutPaths out = out_paths(session->scratch, node, resolved.params);
    if (index && digest_equal(out.digest, node->streams[index - 1]->key)) {
        node->streams[index] = node->streams[index - 1];
        node->streams[index]->count++;
        return true;
    }
    for (size_t i = 0; i < out.count; i++)
        if (!claim_path(node, out.paths[i], false, &blame->fault.error)) {
            blame->fault.place = node_param_place(node->node, out.params[i], 0);
            return false;
        }
    Stream stream = {index, node->node->varies ? 1 : node->run->frame_count, out.digest};
    node->streams[index] = PLUSH_COPY(session->arena, Stream, &stream, 1);
    return true;
}

bool streams_plan(RunNode *node)
{
    Session *session = node->run->session;
    size_t count = node->node->varies ? node->run->frame_count : 1;
    node->streams = PLUSH_NEW(session->arena, Stream *, count);
    Blame blame;
    blame_node(&blame, node->node);
    for (size_t i = 0; i < count; i++) {
        if (!plan_frame(node, i, &blame)) {
            run_node_fail(node, &blame, run_frame(node->run, i));
            return false;
        }
        plush_arena_clear(session->scratch);
    }
    return true;
}

Task *stream_previous(const Task *task)
{
    size_t index = frame_index(task);
    if (index == stream_of(task)->begin)
        return NULL;
    return task_for(task->node, run_frame(task->node->run, index - 1), task->due);
}

// A writer always knows the time.
static PlushDigest frame_key(const Task *task, PlushDigest key)
{
    return key_with_time(key, READS_FRAME | READS_RANGE, task->frame, task->node->run->options.graph->range);
}

bool stream_is_up_to_date(Task *task, PlushDigest key)
{
    const Run *run = task->node->run;
    Stream *stream = stream_of(task);
    size_t index = frame_index(task) - stream->begin;
    if (!index) {
        if (!task->node->varies)
            stream->count = 1;
        Session *session = run->session;
        stream->record = key_look_up(session->engine->cache, session->files, stream->key, 0, (PlushRange){0}).record;
    }
    if (stream->record && (run->options.verify || stream->record->digest_count != stream->count ||
                           !digest_equal(stream->record->digests[index], frame_key(task, key))))
        stream->record = NULL;
    if (stream->record && index + 1 == stream->count)
        stream_report(task, stream->record);
    return stream->record != NULL;
}

// The node above the writer that has read the file; NULL if there is none.
static const GraphNode *reader_above(const RunNode *writer, const char *path)
{
    const Run *run = writer->run;
    const PlushGraph *graph = run->options.graph;
    PlushArena *scratch = run->session->scratch;
    bool *upstream = PLUSH_NEW(scratch, bool, graph->node_count);
    upstream[writer - run->nodes] = true;
    graph_flag_upstream(graph, upstream);
    for (size_t i = 0; i < graph->node_count; i++) {
        FileUses files = upstream[i] ? run_node_files(scratch, &run->nodes[i]) : (FileUses){0};
        for (size_t f = 0; f < files.count; f++)
            if (files.items[f].role == FILE_READ && string_equal(files.items[f].path, path))
                return &graph->nodes[i];
    }
    return NULL;
}

bool stream_spares_sources(const Task *task, Blame *blame)
{
    const RunNode *node = task->node;
    Session *session = node->run->session;
    Resolved resolved;
    blame_node(blame, node->node);
    if (!params_at(session->scratch, node->node, (Moment){task->frame}, &resolved, &blame->fault))
        return false;
    OutPaths out = out_paths(session->scratch, node, resolved.params);
    for (size_t i = 0; i < out.count; i++) {
        const char *path = out.paths[i];
        const GraphNode *reader = file_states_knows(session->files, path) ? reader_above(node, path) : NULL;
        if (!reader)
            continue;
        blame->fault.place = node_param_place(node->node, out.params[i], 0);
        return plush_error_set(&blame->fault.error, "it would replace %s, which %s reads: write to another file",
                               path_brief(session->scratch, path), reader->path);
    }
    return true;
}

void stream_report(Task *task, const Record *record)
{
    RunNode *node = task->node;
    Run *run = node->run;
    task->record = record;
    run_node_warn_from(node, record, run_frame(run, stream_of(task)->begin));
    Blame blame;
    blame_node(&blame, node->node);
    for (size_t i = 0; i < record->file_count; i++) {
        if (record->files[i].role != FILE_WRITTEN)
            continue;
        LIST_PUSH(run->session->arena, &run->files, record->files[i].path);
        if (!claim_path(node, record->files[i].path, true, &blame.fault.error))
            run_node_fail(node, &blame, task->frame);
    }
}

static void open_stream(Stream *stream, const Run *run)
{
    PlushArena *arena = plush_arena_create(run->session->arena);
    stream->shown = (PlushStream){arena, .count = stream->count, run_frame(run, stream->begin),
                                  run_frame(run, stream->begin + stream->count - 1)};
    stream->notes = (Notes){arena, run->out};
    stream->frame_keys = PLUSH_NEW_RAW(arena, PlushDigest, stream->count);
}

void stream_close(Task *task)
{
    Stream *stream = stream_of(task);
    plush_arena_destroy(stream->shown.arena);
    stream->shown.arena = NULL;
}

static bool finish(Stream *stream, Session *session, PlushCook *cook, const Record **record)
{
    cook->input_count = 0;
    cook->needed = NULL;
    Record made = {stream->key, .digest_count = (uint32_t)stream->count, .digests = stream->frame_keys};
    FileUses files = {0};
    if (!cook_run(cook, cook->node->type->finish, NULL) || !job_files_read(session, cook, &files) ||
        !files_commit(plush_files(cook), plush_error(cook)))
        return false;
    FileNotes written = files_written(plush_files(cook));
    for (size_t i = 0; i < written.count; i++)
        LIST_PUSH(cook->scratch, &files, file_use_written(written.items[i]));
    job_fill_record(&made, cook, files);
    *record = cache_add(cook->scratch, session->engine->cache, &made, NULL);
    return true;
}

bool stream_write(Task *task, PlushCook *cook, PlushDigest key, const Record **record)
{
    Stream *stream = stream_of(task);
    size_t index = frame_index(task) - stream->begin;
    if (!index)
        open_stream(stream, task->node->run);
    stream->shown.index = index;
    stream->frame_keys[index] = frame_key(task, key);
    cook->stream = &stream->shown;
    cook->notes = &stream->notes;
    return cook_run(cook, cook->node->type->cook, NULL) &&
           (index + 1 < stream->count || finish(stream, task->node->run->session, cook, record));
}
