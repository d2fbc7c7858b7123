// How far a submission has come. A task's report says how it ended; Slurm is asked about the rest.
#include "base/entry.h"
#include "base/files.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "engine/farm/papers.h"
#include "engine/farm/process.h"
#include "engine/farm/slurm.h"
#include "engine/farm/submission.h"

enum { LOG_LINES_QUOTED = 3 };
static const double SHORTEST_PAUSE_SECONDS = 0.25, LONGEST_PAUSE_SECONDS = 10, PAUSE_SHARE = 0.05;

// A job is in the last of these that any of its tasks is in.
typedef enum { DONE, WAITING, CANCELLED, BLOCKED, RUNNING, FAILED } State;

static const char *const STATE_NAMES[] = {"done", "waiting", "cancelled", "blocked", "running", "failed"};

typedef struct {
    State state;
    const char *error; // If it failed.
    PlushData report;
} TaskStatus;

typedef LIST(TaskStatus) JobStatus;

typedef struct {
    PlushArena *arena;
    const char *folder;
    const PlushData *planned; // The jobs.
    JobStatus *jobs;
    bool sent, cancelled;
    Queue queue;
} Inquiry;

static const char *task_file(const Inquiry *inquiry, size_t job, size_t task, const char *ending)
{
    return submission_task_file(inquiry->arena, inquiry->folder, job + 1, task, ending);
}

// True if all of them say that their task is done.
static bool read_reports(Inquiry *inquiry)
{
    bool all_done = true;
    for (size_t job = 0; job < inquiry->planned->count; job++)
        for (size_t task = 0; task < data_list(&inquiry->planned->items[job], "tasks")->count; task++) {
            PlushData report = paper_json(inquiry->arena, task_file(inquiry, job, task, ".json"));
            all_done &= plush_data_number(&report, "ok") != 0;
            if (task == inquiry->jobs[job].count)
                LIST_PUSH(inquiry->arena, &inquiry->jobs[job], (TaskStatus){0});
            inquiry->jobs[job].items[task].report = report;
        }
    return all_done;
}

static bool is_lost(State state) { return state == FAILED || state == BLOCKED || state == CANCELLED; }

// Whether a task that this one needs will never be done. With `loosely`, any task of those jobs counts: Slurm may
// drop what is left of an array for the sake of one task.
static bool is_blocked(const Inquiry *inquiry, size_t job, size_t task, bool loosely)
{
    const PlushData *after = data_list(&inquiry->planned->items[job], "after");
    for (size_t i = 0; i < after->count; i++) {
        double id = plush_data_number(&after->items[i], "job");
        JobStatus needed = id >= 1 && id <= (double)job ? inquiry->jobs[(size_t)id - 1] : (JobStatus){0};
        bool each = !loosely && plush_data_number(&after->items[i], "each");
        for (size_t other = 0; other < needed.count; other++)
            if ((!each || other == task) && is_lost(needed.items[other].state))
                return true;
    }
    return false;
}

static bool has_failed_node(const PlushData *report)
{
    const PlushData *nodes = data_list(report, "nodes");
    for (size_t i = 0; i < nodes->count; i++)
        if (plush_data_find(&nodes->items[i], "error"))
            return true;
    return false;
}

// Its errors, each with the indented lines that follow it, and none of its warnings.
static const char *report_errors(PlushArena *arena, const PlushData *report)
{
    NameList lines = text_lines(arena, plush_data_text(report, "messages"));
    Text errors = {arena};
    bool in_error = false;
    for (size_t i = 0; i < lines.count; i++) {
        if (*lines.items[i] != ' ')
            in_error = strstr(lines.items[i], ": error: ") || (in_error && !strstr(lines.items[i], ": warning: "));
        if (in_error)
            text_print(&errors, "%s\n", lines.items[i]);
    }
    return text_string(&errors);
}

// For a task that was stopped from outside, or never got as far as cooking.
static const char *describe_end(const Inquiry *inquiry, size_t job, size_t task, const char *known)
{
    Text text = {inquiry->arena};
    text_print(&text, "the job was killed, or could not run%s%s\n", known ? "; Slurm says " : "", known ? known : "");
    NameList lines = text_lines(inquiry->arena, paper_text(inquiry->arena, task_file(inquiry, job, task, ".log")));
    for (size_t i = lines.count > LOG_LINES_QUOTED ? lines.count - LOG_LINES_QUOTED : 0; i < lines.count; i++)
        text_print(&text, "  %s\n", lines.items[i]);
    return text_string(&text);
}

static State judge_task(const Inquiry *inquiry, size_t job, size_t task)
{
    TaskStatus *status = &inquiry->jobs[job].items[task];
    const PlushData *report = &status->report;
    const char *known = queue_state(inquiry->arena, &inquiry->queue, job, task);
    bool reported = report->type == PLUSH_DATA_RECORD;
    if (plush_data_number(report, "ok") || (known && string_equal(known, "COMPLETED")))
        return DONE;
    if (known && !slurm_state_is_final(known) && !string_equal(known, "PENDING"))
        return RUNNING;
    if ((known && string_equal(known, "PENDING")) || (!inquiry->sent && !reported))
        return is_blocked(inquiry, job, task, false) ? BLOCKED : WAITING;
    if (has_failed_node(report) || (reported && !data_list(report, "nodes")->count)) {
        status->error = report_errors(inquiry->arena, report);
        return FAILED;
    }
    if (inquiry->cancelled || (inquiry->sent && job >= inquiry->queue.ids.count))
        return CANCELLED;
    if (!reported && is_blocked(inquiry, job, task, !file_note(task_file(inquiry, job, task, ".log")).exists))
        return BLOCKED;
    status->error = describe_end(inquiry, job, task, known);
    return FAILED;
}

// The status as data.

static void copy_fields(PlushArena *arena, PlushData *record, const PlushData *from, const char *const *keys)
{
    for (; *keys; keys++)
        if (plush_data_find(from, *keys))
            plush_data_put(arena, record, *keys, *plush_data_find(from, *keys));
}

static PlushData task_data(const Inquiry *inquiry, size_t job, size_t task)
{
    PlushArena *arena = inquiry->arena;
    const PlushData *planned = &inquiry->planned->items[job];
    const TaskStatus *status = &inquiry->jobs[job].items[task];
    PlushData data = PLUSH_DATA_EMPTY_RECORD;
    copy_fields(arena, &data, &data_list(planned, "tasks")->items[task], PLUSH_NAMES("first", "last"));
    plush_data_put(arena, &data, "state", PLUSH_DATA_OF_TEXT(STATE_NAMES[status->state]));
    plush_data_put(arena, &data, "log", PLUSH_DATA_OF_TEXT(task_file(inquiry, job, task, ".log")));
    if (status->error)
        plush_data_put(arena, &data, "error", PLUSH_DATA_OF_TEXT(status->error));
    copy_fields(arena, &data, &status->report, PLUSH_NAMES("seconds"));
    const PlushData *nodes = data_list(&status->report, "nodes");
    for (size_t i = 0; i < nodes->count; i++)
        if (string_equal(plush_data_text(&nodes->items[i], "path"), plush_data_text(planned, "node")))
            copy_fields(arena, &data, &nodes->items[i], PLUSH_NAMES("cooked", "reused"));
    return data;
}

static PlushData job_data(const Inquiry *inquiry, size_t job)
{
    PlushArena *arena = inquiry->arena;
    PlushData data = PLUSH_DATA_EMPTY_RECORD, tasks = PLUSH_DATA_EMPTY_LIST;
    State worst = DONE;
    for (size_t task = 0; task < inquiry->jobs[job].count; task++) {
        State state = inquiry->jobs[job].items[task].state;
        worst = state > worst ? state : worst;
        plush_data_push(arena, &tasks, task_data(inquiry, job, task));
    }
    copy_fields(arena, &data, &inquiry->planned->items[job],
                PLUSH_NAMES("id", "node", "type", "character", "stage", "after"));
    if (job < inquiry->queue.ids.count)
        plush_data_put(arena, &data, "slurm", PLUSH_DATA_OF_TEXT(inquiry->queue.ids.items[job]));
    plush_data_put(arena, &data, "state", PLUSH_DATA_OF_TEXT(STATE_NAMES[worst]));
    const char *reason = queue_reason(&inquiry->queue, job);
    if (reason && worst == WAITING)
        plush_data_put(arena, &data, "reason", PLUSH_DATA_OF_TEXT(reason));
    plush_data_put(arena, &data, "tasks", tasks);
    return data;
}

bool submission_status(PlushArena *arena, const char *folder, PlushData *status, NameList *inputs, PlushError *error)
{
    const char *path = path_join(arena, folder, "plan.json");
    PlushData plan = paper_json(arena, path), jobs = PLUSH_DATA_EMPTY_LIST;
    if (!plush_data_find(&plan, "jobs"))
        return plush_error_set(error, "%s is missing or damaged", path);
    Inquiry inquiry = {arena, folder, data_list(&plan, "jobs"), .queue = queue_of(arena, folder)};
    inquiry.sent = inquiry.queue.tag != NULL;
    inquiry.jobs = PLUSH_NEW(arena, JobStatus, inquiry.planned->count);
    if (!read_reports(&inquiry)) {
        if (!slurm_ask(arena, &inquiry.queue, error))
            return false;
        read_reports(&inquiry); // A task may have ended just before Slurm answered.
    }
    inquiry.cancelled = file_note(path_join(arena, folder, "cancelled")).exists;

    bool ended = true, ok = true;
    for (size_t job = 0; job < inquiry.planned->count; job++) {
        for (size_t task = 0; task < inquiry.jobs[job].count; task++) {
            State state = inquiry.jobs[job].items[task].state = judge_task(&inquiry, job, task);
            ended &= state != WAITING && state != RUNNING;
            ok &= !is_lost(state);
            data_add_texts(arena, &inquiry.jobs[job].items[task].report, "inputs", inputs);
        }
        plush_data_push(arena, &jobs, job_data(&inquiry, job));
    }
    *status = PLUSH_DATA_EMPTY_RECORD;
    copy_fields(arena, status, &plan, PLUSH_NAMES("submission", "graph", "folder"));
    plush_data_put(arena, status, "ended", PLUSH_DATA_OF_BOOL(ended));
    plush_data_put(arena, status, "ok", PLUSH_DATA_OF_BOOL(ok));
    plush_data_put(arena, status, "jobs", jobs);
    return true;
}

static double sum_field(const PlushData *list, const char *key)
{
    double sum = 0;
    for (size_t i = 0; i < list->count; i++)
        sum += plush_data_number(&list->items[i], key);
    return sum;
}

static PlushData job_report(PlushArena *arena, const PlushData *job)
{
    const PlushData *tasks = data_list(job, "tasks");
    const char *state = plush_data_text(job, "state");
    PlushData node = PLUSH_DATA_EMPTY_RECORD;
    plush_data_put(arena, &node, "path", PLUSH_DATA_OF_TEXT(plush_data_text(job, "node")));
    copy_fields(arena, &node, job, PLUSH_NAMES("type"));
    plush_data_put(arena, &node, "status", PLUSH_DATA_OF_TEXT(string_equal(state, STATE_NAMES[DONE]) ? "ok" : state));
    for (const char *const *key = PLUSH_NAMES("cooked", "reused", "seconds"); *key; key++)
        plush_data_put(arena, &node, *key, PLUSH_DATA_OF_NUMBER(sum_field(tasks, *key)));
    for (size_t i = 0; i < tasks->count && !plush_data_find(&node, "error"); i++)
        copy_fields(arena, &node, &tasks->items[i], PLUSH_NAMES("error"));
    return node;
}

PlushData plush_farm_report(PlushArena *arena, const PlushData *status)
{
    GUARDED(NULL, (PlushData){0});
    const PlushData *jobs = data_list(status, "jobs");
    PlushData report = PLUSH_DATA_EMPTY_RECORD, nodes = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < jobs->count; i++)
        plush_data_push(arena, &nodes, job_report(arena, &jobs->items[i]));
    bool ok = plush_data_number(status, "ok") && plush_data_number(status, "ended");
    plush_data_put(arena, &report, "ok", PLUSH_DATA_OF_BOOL(ok));
    plush_data_put(arena, &report, "seconds", PLUSH_DATA_OF_NUMBER(sum_field(&nodes, "seconds")));
    plush_data_put(arena, &report, "nodes", nodes);
    return report;
}

double submission_pause(double waited)
{
    return fmin(fmax(waited * PAUSE_SHARE, SHORTEST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS);
}

bool plush_farm_status(PlushArena *arena, const char *folder, bool wait, PlushData *status, PlushError *error)
{
    GUARDED(error, false);
    PlushArena *scratch = plush_arena_create(arena);
    for (double began = clock_seconds();; plush_arena_clear(scratch)) {
        if (!submission_status(scratch, folder, status, &(NameList){0}, error))
            return false;
        if (!wait || plush_data_number(status, "ended"))
            return true;
        sleep_seconds(submission_pause(clock_seconds() - began));
    }
}
