// What the parts of the viewer share.
//
// The page says what to show, and which edits to lay on the graph. Each such wish is a take, whose frames one thread
// cooks and packs for the page, from the playhead on. Requests run on threads of their own, and never wait for the
// engine: they read the packed frames, or replace the take and interrupt it.
#pragma once

#include "view/data.h"
#include "view/packet.h"
#include "view/view.h"

#include <pthread.h>

enum { SIDE_MAIN, SIDE_COMPARED, SIDE_COUNT };

typedef struct Take Take;
typedef struct Stamps Stamps;

typedef struct {
    Take *take;
    const PlushGraph *graph; // NULL if nothing is compared.
    const char **nodes;
    size_t node_count;
    const Packet **packets; // For each frame; NULL until it is cooked.
} Side;

struct Take {
    PlushArena *arena;
    Viewer *viewer;
    size_t number;
    double began; // By the wall clock, like the times of files.
    double first;
    size_t frame_count;
    Side sides[SIDE_COUNT];
    Packer *packer;
    Stamps *inputs;       // The files of data that its cooks have read.
    PlushData faults;     // What the quality checks found: [{frame, part, measure, detail, share, limit, place}].
    const char *messages; // The errors and warnings of its cooks.
    PlushData nodes;      // [{path, status, error, pending, cooked, seconds}], for those that something needs.
    PlushData changes;    // As plush_why gives them.
    bool surveyed;        // `nodes` has been filled.
    bool full;            // Its packets have used up their budget.
    bool abandoned;       // Memory ran out, or its nodes cannot be found.
};

struct Viewer {
    PlushArena *arena;
    PlushArena *running; // Stops the threads.
    ViewOptions options; // Saving changes its path and its flags.
    const char *address;
    PlushEngine *engine;
    pthread_t cook;
    pthread_mutex_t lock; // For all below, and for the takes.
    pthread_cond_t changed;
    size_t serial; // Counts changes.
    bool stopping;

    PlushArena *files;       // Owns the next two, and `error`.
    const PlushGraph *saved; // As the files are now, errors and all.
    Stamps *sources;
    PlushArena *wishes; // Owns the next two.
    PlushData edits;    // A layer.
    PlushData show;     // {nodes, compare: {nodes, saved, reset}, slice: {axis, share}, params}.
    const char *error;  // Why the files with the edits on them do not load; NULL if they do.
    size_t revision;    // Counts changes to the files and the edits.
    size_t take_count;
    Take *take;    // The latest that loaded. NULL if none has.
    Take *cooking; // If it is replaced, the cook destroys it.
    double playhead;
    size_t next, end;       // The frames that the run under way has yet to deliver.
    char cooking_node[256]; // "" if none is.
    double cooking_frame;
};

// viewer.c

// Takes the lock until the arena that it returns, a child of `arena`, is destroyed.
PlushArena *viewer_lock(PlushArena *arena, Viewer *viewer);
// All the rest of this header needs the lock, unless it says otherwise.

// Tells those who wait that something has changed.
void viewer_announce(Viewer *viewer);
// Waits for that until a moment of the wall clock. False once that has passed, or the viewer is stopping.
bool viewer_wait(Viewer *viewer, double until);
// Reads the files again, and starts a take.
void viewer_reload(Viewer *viewer);
// Starts a take. If the graph refuses these edits, nothing changes and `refusal` says why.
bool viewer_wish(Viewer *viewer, PlushArena *arena, const PlushData *edits, const PlushData *show,
                 const char **refusal);
// Starts the same take afresh.
void viewer_retake(Viewer *viewer);
// Hands a graph to an arena. No lock is needed. NULL if memory ran out.
const PlushGraph *graph_keep(PlushArena *arena, PlushGraph *graph);

// take.c

// NULL if the graph refuses the wishes; `refusal`, which lasts as long as `arena`, then says why.
Take *take_create(PlushArena *arena, Viewer *viewer, const PlushData *edits, const PlushData *show,
                  const char **refusal);
// The nearest frame, counted from the take's first.
size_t take_index(const Take *take, double frame);
bool take_has(const Take *take, size_t index);

// cook.c

// Makes the engine and starts the thread. It needs no lock.
bool cook_start(Viewer *viewer, PlushError *error);
// Moves the playhead, and turns the cook towards it.
void cook_seek(Viewer *viewer, double frame);

// stamps.c. These need no lock of their own.

double wall_seconds(void);
// For files that were read no sooner than a moment of the wall clock.
Stamps *stamps_create(PlushArena *arena, double since);
void stamps_add(Stamps *stamps, const char *path);
// Whether any of the files has changed, appeared or gone since it may have been read.
bool stamps_changed(const Stamps *stamps);

// save.c

// Writes the edits into the file of this name beside the graph, and goes on to show that file.
bool save_edits(Viewer *viewer, PlushArena *arena, const char *name, PlushError *error);
// The words of the `plush run` that gives what the files now say.
PlushData save_command(PlushArena *arena, const Viewer *viewer);
// The folder of the graph, with its last slash.
const char *graph_folder(PlushArena *arena, const Viewer *viewer);
// What follows the last slash. It needs no lock.
const char *file_name(const char *path);

// export.c

// Writes the nodes at the playhead as a GLB file under the output folder. It takes the lock itself.
bool export_glb(Viewer *viewer, PlushArena *arena, const PlushData *nodes, const char **path, PlushError *error);

// routes.c

// Answers the requests of one viewer, as an HttpHandler. It takes the lock itself.
typedef struct HttpRequest HttpRequest;
typedef struct HttpReply HttpReply;
void routes_answer(void *viewer, PlushArena *arena, const HttpRequest *request, HttpReply *reply);
