#include "engine/farm/submission.h"

#include "base/digest.h"
#include "base/entry.h"
#include "base/files.h"
#include "base/path.h"
#include "engine/cook/report.h"
#include "engine/farm/papers.h"
#include "engine/farm/slurm.h"
#include "plush/cache.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    PLAN_VERSION = 1,
    BUDGET_SHARE = 4, // Of a job's memory, one part in this many is for values.
};

const char *submission_task_file(PlushArena *arena, const char *folder, size_t job, size_t task, const char *ending)
{
    return plush_format(arena, "%s/%zu-%zu%s", folder, job, task, ending);
}

// Folders.

// 0 if there is none. With `sent`, only those that went to Slurm count.
static unsigned long latest_number(PlushArena *arena, const char *farm, bool sent)
{
    NameList names = path_list(arena, farm);
    unsigned long latest = 0;
    for (size_t i = 0; i < names.count; i++) {
        char *end;
        unsigned long number = strtoul(names.items[i], &end, 10);
        if (!*end && number > latest && (!sent || slurm_was_sent(arena, path_join(arena, farm, names.items[i]))))
            latest = number;
    }
    return latest;
}

// Making a folder either succeeds or finds it there, on NFS too, so no two submissions get one number.
static const char *claim_folder(PlushArena *arena, const char *farm, PlushError *error)
{
    if (!path_make_folder(farm, error))
        return NULL;
    for (unsigned long number = latest_number(arena, farm, false) + 1;; number++) {
        const char *folder = plush_format(arena, "%s/%lu", farm, number);
        if (!mkdir(folder, 0777))
            return folder;
        if (errno != EEXIST) {
            plush_error_set(error, "cannot make %s: %s", folder, strerror(errno));
            return NULL;
        }
    }
}

const char *plush_farm_find(PlushArena *arena, const char *cache, const char *number, PlushError *error)
{
    GUARDED(error, NULL);
    const char *farm = path_join(arena, path_absolute(arena, plush_cache_folder(cache)), "farm");
    unsigned long sent = number ? 0 : latest_number(arena, farm, true);
    const char *name = number ? number : plush_format(arena, "%lu", sent ? sent : latest_number(arena, farm, false));
    const char *folder = path_join(arena, farm, name);
    if (file_note(path_join(arena, folder, "plan.json")).exists)
        return folder;
    plush_error_set(error, "the cache %s holds no submission%s%s", plush_cache_folder(cache), number ? " " : "",
                    number ? number : "");
    return NULL;
}

// The plan as data.

static PlushData tasks_data(PlushArena *arena, const FarmJob *job, size_t id, PlushFarmOptions options,
                            const char *folder)
{
    const char *frozen = path_join(arena, folder, "graph.frozen");
    PlushData tasks = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < job->chunks.count; i++) {
        Chunk chunk = job->chunks.items[i];
        options.run = (PlushRunOptions){options.run.graph, &job->node->path,  1, true, chunk.first, chunk.last,
                                        options.run.out,   .keep = job->keeps};
        NameList words = request_command(arena, &options, frozen, submission_task_file(arena, folder, id, i, ".json"));
        PlushData task = PLUSH_DATA_EMPTY_RECORD;
        plush_data_put(arena, &task, "first", PLUSH_DATA_OF_NUMBER(chunk.first));
        plush_data_put(arena, &task, "last", PLUSH_DATA_OF_NUMBER(chunk.last));
        plush_data_put(arena, &task, "command", data_of_texts(arena, words.items, words.count));
        plush_data_push(arena, &tasks, task);
    }
    return tasks;
}

static PlushData after_data(PlushArena *arena, const FarmJob *job)
{
    PlushData list = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < job->after.count; i++) {
        PlushData item = PLUSH_DATA_EMPTY_RECORD;
        plush_data_put(arena, &item, "job", PLUSH_DATA_OF_NUMBER(job->after.items[i].job + 1));
        plush_data_put(arena, &item, "each", PLUSH_DATA_OF_BOOL(job->after.items[i].each));
        plush_data_push(arena, &list, item);
    }
    return list;
}

static PlushData job_data(PlushArena *arena, const FarmJob *job, size_t id, PlushFarmOptions options,
                          const char *folder)
{
    static const char *const KINDS[] = {[JOB_FRAMES] = "frames", [JOB_SOLVER] = "solver", [JOB_WRITER] = "writer"};
    const char *path = job->node->path, *slash = strchr(path, '/');
    Resources asked = job->node->farm ? *job->node->farm : (Resources){0};
    const char *partition = asked.partition ? asked.partition : options.partition;
    options.threads = asked.cores ? asked.cores : options.threads ? options.threads : 1;
    options.memory = asked.megabytes ? (asked.megabytes << 20) / BUDGET_SHARE : options.memory;

    PlushData data = PLUSH_DATA_EMPTY_RECORD;
    plush_data_put(arena, &data, "id", PLUSH_DATA_OF_NUMBER(id));
    plush_data_put(arena, &data, "node", PLUSH_DATA_OF_TEXT(path));
    plush_data_put(arena, &data, "type", PLUSH_DATA_OF_TEXT(job->node->type_name));
    plush_data_put(arena, &data, "character",
                   PLUSH_DATA_OF_TEXT(string_copy_n(arena, path, slash ? (size_t)(slash - path) : 0)));
    plush_data_put(arena, &data, "stage", PLUSH_DATA_OF_TEXT(slash ? slash + 1 : path));
    plush_data_put(arena, &data, "kind", PLUSH_DATA_OF_TEXT(KINDS[job->kind]));
    if (job->kind == JOB_WRITER)
        plush_data_put(arena, &data, "target",
                       PLUSH_DATA_OF_TEXT(plush_format(arena, "%.12s", digest_name(job->target).text)));
    plush_data_put(arena, &data, "riders", data_of_texts(arena, job->riders.items, job->riders.count));
    plush_data_put(arena, &data, "after", after_data(arena, job));
    plush_data_put(arena, &data, "cores", PLUSH_DATA_OF_NUMBER(options.threads));
    if (partition)
        plush_data_put(arena, &data, "partition", PLUSH_DATA_OF_TEXT(partition));
    if (asked.megabytes)
        plush_data_put(arena, &data, "megabytes", PLUSH_DATA_OF_NUMBER(asked.megabytes));
    if (asked.minutes)
        plush_data_put(arena, &data, "minutes", PLUSH_DATA_OF_NUMBER(asked.minutes));
    plush_data_put(arena, &data, "tasks", tasks_data(arena, job, id, options, folder));
    return data;
}

static PlushData plan_data(PlushArena *arena, const Request *request, const Plan *plan, const char *folder)
{
    const PlushGraph *graph = request->options.run.graph;
    PlushData data = PLUSH_DATA_EMPTY_RECORD, jobs = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < plan->jobs.count; i++)
        plush_data_push(arena, &jobs, job_data(arena, &plan->jobs.items[i], i + 1, request->options, folder));
    plush_data_put(arena, &data, "version", PLUSH_DATA_OF_NUMBER(PLAN_VERSION));
    plush_data_put(arena, &data, "build", PLUSH_DATA_OF_TEXT(graph->catalog->build));
    plush_data_put(arena, &data, "graph", PLUSH_DATA_OF_TEXT(graph->path));
    plush_data_put(arena, &data, "submission", PLUSH_DATA_OF_TEXT(path_name(folder)));
    plush_data_put(arena, &data, "folder", PLUSH_DATA_OF_TEXT(folder));
    plush_data_put(arena, &data, "directory", PLUSH_DATA_OF_TEXT(request->directory));
    plush_data_put(arena, &data, "jobs", jobs);
    return plush_data_copy(arena, &data); // It outlives the graph.
}

// Submitting.

static bool save_papers(PlushArena *arena, const Request *request, const PlushSubmission *made, PlushError *error)
{
    const char *json = plush_format(arena, "%s\n", plush_data_json(arena, &made->plan));
    return graph_freeze(arena, request->options.run.graph, path_join(arena, made->folder, "graph.frozen"), error) &&
           request_save(arena, made->folder, request, error) &&
           plush_save(arena, path_join(arena, made->folder, "plan.json"), json, strlen(json), error);
}

bool submission_cancel_older(PlushArena *arena, const Request *request, PlushError *error)
{
    const char *older = paper_text(arena, request_file(arena, request, ".latest"));
    return !older || plush_farm_cancel(arena, older, error);
}

static bool supersede(PlushArena *arena, const Request *request, const char *folder, PlushError *error)
{
    return submission_cancel_older(arena, request, error) &&
           plush_save(arena, request_file(arena, request, ".latest"), folder, strlen(folder), error);
}

static PlushSubmission refusal(PlushArena *arena, const PlushError *error)
{
    return (PlushSubmission){PLUSH_FAILED, plush_format(arena, "plush: error: %s\n", error->message)};
}

PlushSubmission submission_create(PlushArena *arena, const Request *request, const Plan *plan, PlushFarmStep step)
{
    if (plan->status != PLUSH_OK)
        return (PlushSubmission){plan->status, plan->messages};
    const char *farm = path_join(arena, request->options.cache, "farm");
    if (step == PLUSH_FARM_PLAN)
        return (PlushSubmission){PLUSH_OK, "", NULL, plan_data(arena, request, plan, path_join(arena, farm, "0"))};

    PlushError error;
    PlushSubmission made = {PLUSH_OK, "", claim_folder(arena, farm, &error)};
    if (!made.folder)
        return refusal(arena, &error);
    made.plan = plan_data(arena, request, plan, made.folder);
    bool done = save_papers(arena, request, &made, &error);
    if (done && step == PLUSH_FARM_SUBMIT)
        done = supersede(arena, request, made.folder, &error) && slurm_send(arena, &made.plan, &error);
    return done ? made : refusal(arena, &error);
}

PlushSubmission plush_farm_submit(PlushArena *arena, const PlushFarmOptions *options, PlushFarmStep step)
{
    GUARDED(NULL, ((PlushSubmission){PLUSH_FAILED, OUT_OF_MEMORY}));
    Request request = request_create(arena, options);
    Plan plan = plan_make(arena, request.options.cache, request.options.run);
    return submission_create(arena, &request, &plan, step);
}

static void destroy_graph(void *graph) { plush_graph_destroy(graph); }

PlushSubmission plush_farm_resubmit(PlushArena *arena, const char *folder, const char *program)
{
    GUARDED(NULL, ((PlushSubmission){PLUSH_FAILED, OUT_OF_MEMORY}));
    Request request;
    PlushError error;
    if (!request_load(arena, folder, &request, &error))
        return refusal(arena, &error);
    PlushGraph *graph = graph_thaw_retimed(path_join(arena, folder, "graph.frozen"));
    if (!graph)
        return refusal(arena, &(PlushError){"out of memory"});
    plush_arena_defer(arena, destroy_graph, graph);
    request.options.run.graph = graph;
    request.options.program = program;
    Plan plan = plan_make(arena, request.options.cache, request.options.run);
    return submission_create(arena, &request, &plan, PLUSH_FARM_SUBMIT);
}
