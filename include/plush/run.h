// Cooking graphs.
#ifndef PLUSH_RUN_H
#define PLUSH_RUN_H

#include "plush/graph.h"

PLUSH_BEGIN

// Threads, and a cache in memory and on disk, that all graphs run on it share. Use it from one thread at a time.
typedef struct PlushEngine PlushEngine;

typedef struct {
    size_t done, total;  // Output frames.
    double seconds;      // Since the run began.
    double seconds_left; // Negative while unknown.
    const char *node;    // The latest to start cooking.
    double frame;
} PlushProgress;

// All zero is the default. The callbacks are called one at a time, from any thread, while the run waits: they may
// interrupt the engine, but must not run anything.
typedef struct {
    const char *cache; // NULL: PLUSH_CACHE, or .plush.
    int threads;       // 0: one for each core.
    uint64_t memory;   // It keeps values for reuse while the process holds fewer bytes of them. 0: a quarter of all.
    void (*on_message)(void *context, const char *text); // An error or a warning, ready to print.
    void (*on_progress)(void *context, const PlushProgress *progress);
    void *context;
    bool once; // It serves one run, so a value is dropped as soon as that run has passed it.
} PlushEngineOptions;

PLUSH_API PlushEngine *plush_engine_create(const PlushEngineOptions *options, PlushError *error);
PLUSH_API void plush_engine_destroy(PlushEngine *engine);
// Stops this run and later ones, keeping what has finished. Safe from any thread, and in a signal handler.
PLUSH_API void plush_engine_interrupt(PlushEngine *engine);
// Lets later runs go ahead. Call it between runs.
PLUSH_API void plush_engine_resume(PlushEngine *engine);
PLUSH_API bool plush_engine_interrupted(const PlushEngine *engine);

// All zero but for `graph` is the default.
typedef struct {
    const PlushGraph *graph;
    const char *const *nodes; // None: every node that writes or checks.
    size_t node_count;
    bool has_frames; // Otherwise the graph's.
    double first, last;
    const char *out; // NULL: "out".
    bool dry;        // Cooks nothing, and says what would cook.
    bool verify;     // Recooks everything, and fails a node whose result differs from the cache's.
    bool trace;      // Keeps the time of each cook, for plush_report_trace.
    bool keep;       // The values of `nodes` go to disk, whatever the graph says.
    bool remember;   // Saves what plush_why compares with.
    bool silent;     // Its messages go to the report alone, and not to `on_message`.
    // If set, it is given each frame as that ends: the value of each of `nodes`, as plush_evaluate would give it, or
    // NULL for one that failed. Calls come one at a time, in order, from any thread. The values last until it returns.
    void (*on_frame)(void *context, double frame, const PlushValue *const *values);
    void *context;
} PlushRunOptions;

typedef enum {
    PLUSH_NODE_OK,
    PLUSH_NODE_FAILED,
    PLUSH_NODE_BLOCKED,
    PLUSH_NODE_WILL_COOK, // These two come only from a dry run.
    PLUSH_NODE_MAY_COOK,
} PlushNodeStatus;

typedef struct {
    const char *path, *type;
    PlushNodeStatus status;
    size_t cooked, reused; // Frames. A node that does not vary in time counts one.
    double seconds;        // Wall time during which any of its frames was cooking.
    uint64_t bytes;        // Its largest result.
    const char *error;     // The cause, if it failed.
    bool varies;           // In time.
    size_t pending;        // In a dry run, the frames that will or may cook.
    double frame;          // Where it failed, or the first frame that is pending.
    double last_frame;     // The last that is pending.
} PlushNodeReport;

typedef struct PlushTrace PlushTrace;

typedef struct {
    PlushStatus status;
    double seconds;
    const char *messages; // Every error and warning, ready to print.
    const PlushNodeReport *nodes;
    size_t node_count;
    const char *const *files; // What the writers wrote, or found up to date.
    size_t file_count;
    const PlushTrace *trace;
    const char *const *inputs; // The files of data that nodes read or looked for, those that failed included.
    size_t input_count;
} PlushReport;

// What a report points to lies in the arena. If memory runs out, the run fails and its messages say so.
PLUSH_API PlushReport plush_run(PlushArena *arena, PlushEngine *engine, const PlushRunOptions *options);
// Runs the graphs side by side, keeping failures apart, and fills a report for each. The answer is the worst status.
PLUSH_API PlushStatus plush_run_all(PlushArena *arena, PlushEngine *engine, const PlushRunOptions *runs, size_t count,
                                    PlushReport *reports);
// The value of NODE or NODE.OUTPUT, which lasts as long as the arena. NULL on failure: the report's messages say
// why, and are the caller's to show. With no report, they go to `on_message`.
PLUSH_API const PlushValue *plush_evaluate(PlushArena *arena, PlushEngine *engine, const PlushGraph *graph,
                                           const char *node, double frame, PlushReport *report);

// Makes a value that `on_frame` was given last as long as the arena.
PLUSH_API bool plush_value_hold(PlushArena *arena, const PlushValue *value);

// What differs from the graph's last remembered run, upstream of the goals: a list of {node, kind, text}, or
// PLUSH_DATA_NONE if there was no such run. Readers of changed files cook, to tell which frames differ; nothing else
// does. `report` gets that of a dry run.
PLUSH_API PlushData plush_why(PlushArena *arena, PlushEngine *engine, const PlushRunOptions *options,
                              PlushReport *report);

PLUSH_API const char *plush_node_status_name(PlushNodeStatus status);
// The report as --report writes it.
PLUSH_API PlushData plush_report_data(PlushArena *arena, const PlushReport *report);
// The cooks as Chrome's trace events.
PLUSH_API PlushData plush_report_trace(PlushArena *arena, const PlushReport *report);
// Parts, counts, bounds, attributes and digest, as `plush inspect --json` prints them.
PLUSH_API PlushData plush_value_describe(PlushArena *arena, const PlushValue *value);

PLUSH_END

#endif
