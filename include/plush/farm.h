// Cooking graphs as jobs on a farm, and cooking them again when their files change. docs/farm.md gives the form of
// plans and of statuses.
#ifndef PLUSH_FARM_H
#define PLUSH_FARM_H

#include "plush/run.h"

PLUSH_BEGIN

// All zero but for `run.graph` and `program` is the default.
typedef struct {
    PlushRunOptions run;   // Its graph, nodes, frames and `out`. The graph comes straight from plush_graph_load.
    const char *program;   // This build of the plush program, by a path that every machine has.
    const char *cache;     // As for an engine. Every machine must see it.
    const char *partition; // These three are for jobs of which the graph says nothing. NULL: the scheduler's.
    int threads;           // 0: one on a farm, and one for each core elsewhere.
    uint64_t memory;       // The budget for values.
} PlushFarmOptions;

typedef enum {
    PLUSH_FARM_PLAN,    // Writes nothing, so the plan's commands cannot be run.
    PLUSH_FARM_PREPARE, // Also freezes the graph, for another scheduler.
    PLUSH_FARM_SUBMIT,  // Also hands the jobs to Slurm, having cancelled those of an earlier call that was the same.
} PlushFarmStep;

typedef struct {
    PlushStatus status;
    const char *messages; // Why it failed, ready to print; otherwise "".
    const char *folder;   // Of its frozen graph, plan, logs and reports, under the cache. NULL if nothing was written.
    PlushData plan;
} PlushSubmission;

// Plans jobs for whatever is not up to date. It cooks nothing itself.
PLUSH_API PlushSubmission plush_farm_submit(PlushArena *arena, const PlushFarmOptions *options, PlushFarmStep step);
// Cancels what is left of a submission, and submits what is missing as a new one with the same frozen graph.
PLUSH_API PlushSubmission plush_farm_resubmit(PlushArena *arena, const char *folder, const char *program);

// The folder of the submission with this number or, for NULL, of the latest. NULL if there is none.
PLUSH_API const char *plush_farm_find(PlushArena *arena, const char *cache, const char *number, PlushError *error);
// With `wait`, it returns only once no job is waiting or running.
PLUSH_API bool plush_farm_status(PlushArena *arena, const char *folder, bool wait, PlushData *status,
                                 PlushError *error);
// A status in the form of a run's report, with one node for each job.
PLUSH_API PlushData plush_farm_report(PlushArena *arena, const PlushData *status);
PLUSH_API bool plush_farm_cancel(PlushArena *arena, const char *folder, PlushError *error);

// All zero but for `path`, `farm.program` and the callbacks is the default.
typedef struct {
    const char *path; // Of the graph, which is loaded afresh for each change.
    PlushGraphOptions graph;
    PlushFarmOptions farm; // Its `run.graph` is not used.
    bool submit;           // Cooks on Slurm. Otherwise a child process cooks, and prints its own errors.
    const char *override;  // A layer that need not exist yet. It goes over those that are found by their names.
    const char *then;      // A shell command to run once for each new result.
    double settle;         // Seconds for which files must stay unchanged. 0: two.
    bool once;
    void (*on_event)(void *context, const char *line);         // What it is doing, with no line end.
    void (*on_message)(void *context, const char *text);       // An error or a warning, ready to print.
    void (*on_report)(void *context, const PlushData *report); // Of each cook, and of each result that needed none.
    void *context;
} PlushWatchOptions;

// Returns only with `once`, after the first result or failure. A local cook ends with the calling thread.
PLUSH_API PlushStatus plush_watch(const PlushWatchOptions *options);

PLUSH_END

#endif
