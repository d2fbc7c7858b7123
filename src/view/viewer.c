// The viewer's life, and the files and wishes that its takes are made from.
#include "view/viewer.h"

#include "view/http.h"

#include <math.h>
#include <string.h>

static void unlock(void *viewer) { pthread_mutex_unlock(&((Viewer *)viewer)->lock); }

PlushArena *viewer_lock(PlushArena *arena, Viewer *viewer)
{
    PlushArena *hold = plush_arena_create(arena);
    plush_arena_defer(hold, unlock, viewer);
    pthread_mutex_lock(&viewer->lock);
    return hold;
}

void viewer_announce(Viewer *viewer)
{
    viewer->serial++;
    pthread_cond_broadcast(&viewer->changed);
}

bool viewer_wait(Viewer *viewer, double until)
{
    struct timespec limit = {(time_t)until, (long)(1e9 * (until - floor(until)))};
    return !viewer->stopping && !pthread_cond_timedwait(&viewer->changed, &viewer->lock, &limit);
}

static void destroy_graph(void *graph) { plush_graph_destroy(graph); }

const PlushGraph *graph_keep(PlushArena *arena, PlushGraph *graph)
{
    plush_arena_defer(arena, destroy_graph, graph);
    return graph;
}

static void install(Viewer *viewer, Take *take)
{
    if (viewer->take && viewer->take != viewer->cooking)
        plush_arena_destroy(viewer->take->arena);
    viewer->take = take;
    viewer->error = NULL;
    plush_engine_interrupt(viewer->engine);
    viewer_announce(viewer);
}

void viewer_retake(Viewer *viewer)
{
    Take *take = take_create(viewer->files, viewer, &viewer->edits, &viewer->show, &viewer->error);
    if (take)
        install(viewer, take);
    else if (viewer->take && viewer->take->full)
        viewer->take->abandoned = true;
}

bool viewer_wish(Viewer *viewer, PlushArena *arena, const PlushData *edits, const PlushData *show, const char **refusal)
{
    Take *take = take_create(arena, viewer, edits, show, refusal);
    if (!take && (!viewer->error || data_as_record(edits).count > 0))
        return false;
    // While the files are broken, edits can still be discarded.
    viewer->revision += edits != &viewer->edits;
    PlushArena *wishes = plush_arena_create(viewer->arena);
    viewer->edits = plush_data_copy(wishes, edits);
    viewer->show = plush_data_copy(wishes, show);
    plush_arena_destroy(viewer->wishes);
    viewer->wishes = wishes;
    if (take)
        install(viewer, take);
    viewer_announce(viewer);
    return true;
}

void viewer_reload(Viewer *viewer)
{
    PlushArena *files = plush_arena_create(viewer->arena);
    Stamps *sources = stamps_create(files, wall_seconds());
    const PlushGraph *saved = graph_keep(files, plush_graph_load(viewer->options.path, &viewer->options.graph));
    PlushData paths = saved ? plush_graph_files(files, saved) : PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < paths.count; i++)
        stamps_add(sources, paths.items[i].text);
    stamps_add(sources, viewer->options.path);
    viewer->error = NULL;
    plush_arena_destroy(viewer->files);
    viewer->files = files;
    viewer->saved = saved;
    viewer->sources = sources;
    viewer->revision++;
    viewer_retake(viewer);
    viewer_announce(viewer);
}

void view_watch(Viewer *viewer)
{
    PlushArena *lock = viewer_lock(viewer->arena, viewer);
    // Data can set the graph's frames, so a change to it loads the graph again too.
    bool new_data = !viewer->error && viewer->take && stamps_changed(viewer->take->inputs);
    if (new_data || stamps_changed(viewer->sources))
        viewer_reload(viewer);
    plush_arena_destroy(lock);
}

static void wake_requests(void *context)
{
    Viewer *viewer = context;
    pthread_mutex_lock(&viewer->lock);
    viewer->stopping = true;
    viewer_announce(viewer);
    pthread_mutex_unlock(&viewer->lock);
}

static void destroy_state(void *arena) { plush_arena_destroy(arena); }

Viewer *view_start(PlushArena *arena, const ViewOptions *options, PlushError *error)
{
    // The threads must end before anything that they use, so the state is no child of the arena that stops them.
    PlushArena *state = plush_arena_create(NULL);
    plush_arena_defer(arena, destroy_state, state);
    Viewer *viewer = PLUSH_NEW(state, Viewer, 1);
    *viewer = (Viewer){state,
                       arena,
                       *options,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER,
                       .edits = PLUSH_DATA_EMPTY_RECORD,
                       .show = PLUSH_DATA_EMPTY_RECORD,
                       .playhead = -INFINITY};
    if (!cook_start(viewer, error))
        return NULL;
    PlushArena *lock = viewer_lock(arena, viewer);
    viewer_reload(viewer);
    plush_arena_destroy(lock);
    viewer->address = http_serve(arena, options->port, routes_answer, viewer, error);
    plush_arena_defer(arena, wake_requests, viewer);
    return viewer->address ? viewer : NULL;
}

const char *view_address(const Viewer *viewer) { return viewer->address; }
