// The state of one call of plush_run.
//
// A task is one node at one frame. It is first resolved: the digests of its outputs are found, from a record or by
// cooking. Only if a cook then needs them are its values fetched: from memory, from disk, or by cooking again. Tasks
// wait on each other through lists, so nothing recurses. Whichever thread holds the lock moves tasks along (task.c),
// then lets go to run a job (job.c).
#pragma once

#include "base/map.h"
#include "base/pool.h"
#include "engine/cache/store.h"
#include "engine/cook/key.h"
#include "plush/run.h"

#include <pthread.h>

typedef struct Session Session;
typedef struct Run Run;
typedef struct RunNode RunNode;
typedef struct Task Task;
typedef struct Stream Stream;
typedef struct Job Job;
typedef struct Delivery Delivery;

struct PlushEngine {
    PlushArena *arena;
    PlushArena *call; // For the sessions of the call under way.
    PlushEngineOptions options;
    Pool *pool;
    Cache *cache;
    Store *store;
};

typedef enum {
    STAGE_START,
    STAGE_PULL,   // Names its inputs, once a solver has come near enough.
    STAGE_KEY,    // Waits for their digests, and looks for a record.
    STAGE_FETCH,  // Looks for its own values.
    STAGE_GATHER, // Waits for its inputs' values.
    STAGE_COOK,   // Queued or running, like the next.
    STAGE_LOAD,
    STAGE_REST, // On no list.
} Stage;

typedef enum {
    OUTCOME_OPEN,
    OUTCOME_KNOWN,
    OUTCOME_MAY_COOK, // These two end a task in a dry run.
    OUTCOME_WILL_COOK,
    OUTCOME_BLOCKED,
    OUTCOME_FAILED,
} Outcome;

typedef struct {
    const Wire *wire;
    Task *task; // NULL for the empty value.
    uint8_t seen;
    bool follows;
} Pull;

struct Task {
    RunNode *node; // With `frame`, its key in the session's table.
    double frame;
    double due;     // The output frame that it serves. The earliest goes first.
    double asked;   // The latest output frame that has pulled it out of turn, as a rest pose is pulled.
    Task *sibling;  // The node's task before this one.
    Task *next;     // On the agenda, or among another task's waiters.
    Task *waiters;  // Woken when it comes to rest.
    Task *previous; // The frame before, for a solver or a writer.
    Pull *pulls;
    const Record *record;
    PlushDigest params;
    Pin *pins[PLUSH_MAX_OUTPUTS];
    uint32_t pull_count, cursor;
    uint32_t users; // Tasks that may yet want its values.
    uint8_t stage, outcome;
    bool using;  // It counts among its inputs' users.
    bool wanted; // A cook needs its values.
    bool held;   // They are pinned; for a writer, the frame is in its stream.
    bool cooked;
    bool kept; // It is a goal whose values have yet to be seen on disk.
};

typedef struct {
    const GraphNode *node; // Inside a body, if that is where it failed.
    Place place;
    double frame;
    const char *cause;
    bool told;
} Failure;

struct RunNode {
    Run *run;
    const GraphNode *node;
    Task *tasks; // The latest.
    Task *first; // The only one that is not in the session's table.
    Task *fixed; // Stands for every frame, once the node is known not to vary.
    bool is_goal, varies, has_cooked;
    int readers; // Wires from it to nodes that may yet cook.
    float lag;   // How many frames behind the output it has been pulled.
    int cooking;
    double began, seconds;
    uint64_t bytes;
    Failure *failure; // At its earliest frame.
    Stream **streams; // A writer's, by frame.
    NameList warnings;
};

typedef struct {
    const char *node;
    double frame, begin, end; // Seconds since the session began.
    int thread;
    bool load;
} TraceEvent;

struct PlushTrace {
    LIST(TraceEvent) events;
};

// One graph's part in a session.
struct Run {
    Session *session;
    PlushRunOptions options;
    const char *out; // Absolute.
    PlushDigest build;
    RunNode *nodes;
    LIST(RunNode *) goals, failed;
    Delivery *delivery; // If it has an `on_frame`. It then has no goals.
    bool wants_values;  // Of its goals, and not only their digests.
    bool surveys;       // It is dry, and takes whatever has not cooked yet to vary in time.
    double first;
    size_t frame_count, admitted, retired, cursor;
    uint64_t frame_bytes; // What one frame's values come to.
    PlushStatus status;
    Text messages;
    NameList files;
    NameList inputs; // A path may come more than once.
    PlushTrace trace;
};

typedef struct {
    Task *task;
    double urgency;
    uint64_t ticket;
} Ready;

struct Session {
    PlushArena *arena;
    PlushArena *scratch; // For the thread that holds the lock.
    PlushEngine *engine;
    FileStates *files;
    Preparations *preparations;
    pthread_mutex_t lock;
    Run *runs;
    size_t run_count, runs_done;
    Map tasks;
    Map written; // From path to RunNode.
    Task *agenda;
    LIST(Ready) ready; // A heap.
    uint64_t tickets;
    Job *running;
    double began, first_frame_done, last_frame_done;
    size_t frames_done, frame_total;
    double caught_up; // The frame that solvers have reached, on their way to the first.
    bool aborted;
    PlushError abort_cause;
};

static inline double run_frame(const Run *run, size_t index) { return run->first + (double)index; }

static inline bool run_node_is_kept(const RunNode *node)
{
    return node->is_goal && node->run->options.keep && !node->run->options.dry && !node->node->type->finish;
}

// Sets up the runs and their goals, and cooks nothing. The arena owns the session.
Session *session_create(PlushArena *arena, PlushEngine *engine, const PlushRunOptions *runs, size_t count);
// Cooks until every run has ended, then checks that no file changed meanwhile.
void session_cook(Session *session);
// Passes messages, if there are any, to its `on_message`.
void engine_tell(const PlushEngine *engine, const char *messages);
// Ends a call that has raised, and returns a report that says so.
PlushReport engine_give_up(PlushEngine *engine);
// The files that a node's tasks read, each once.
FileUses run_node_files(PlushArena *arena, const RunNode *node);
// `flags` has one for each node of the graph. Sets those of all that a flagged node depends on.
void graph_flag_upstream(const PlushGraph *graph, bool *flags);
