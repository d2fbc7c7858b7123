// The thread that cooks the latest take.
#include "view/viewer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_RUN_FRAMES = 1000,
    NEAR_FRAMES = 4, // A run that will soon reach the playhead is left to.
    MOST_FAULTS = 5000,
    MOST_MESSAGE_BYTES = 1 << 15,
};

static const uint64_t DEFAULT_PACKET_BYTES = 2ULL << 30;

typedef struct {
    Viewer *viewer;
    PlushArena *arena;
    Take *take;
    size_t begin, end; // The frames to cook. None, if the nodes are only to be surveyed.
} Turn;

static void add_message(Take *take, const char *text)
{
    if (strlen(take->messages) < MOST_MESSAGE_BYTES && !strstr(take->messages, text))
        take->messages = plush_format(take->arena, "%s%s", take->messages, text);
}

static void on_message(void *context, const char *text)
{
    Viewer *viewer = context;
    PlushArena *lock = viewer_lock(viewer->cooking->arena, viewer);
    if (!plush_engine_interrupted(viewer->engine))
        add_message(viewer->cooking, text);
    viewer_announce(viewer);
    plush_arena_destroy(lock);
}

static void on_progress(void *context, const PlushProgress *progress)
{
    Viewer *viewer = context;
    pthread_mutex_lock(&viewer->lock);
    snprintf(viewer->cooking_node, sizeof viewer->cooking_node, "%s", progress->node);
    viewer->cooking_frame = progress->frame;
    viewer->serial++; // No one is woken for this: the page asks again soon enough.
    pthread_mutex_unlock(&viewer->lock);
}

static void on_frame(void *context, double frame, const PlushValue *const *values)
{
    Side *side = context;
    Take *take = side->take;
    Viewer *viewer = take->viewer;
    size_t index = take_index(take, frame);
    if (side->packets[index])
        return;
    const Packet *packet = packer_pack(take->packer, side->nodes, values, side->node_count);
    PlushArena *lock = viewer_lock(take->arena, viewer);
    side->packets[index] = packet;
    for (size_t i = 0; side == &take->sides[SIDE_MAIN] && i < side->node_count; i++)
        if (values[i] && take->faults.count < MOST_FAULTS)
            faults_add(take->arena, &take->faults, values[i], frame);
    if (take_has(take, index)) {
        viewer->next = index + 1;
        uint64_t budget = viewer->options.engine.memory;
        take->full = packer_bytes(take->packer) > (budget ? budget : DEFAULT_PACKET_BYTES);
    }
    if (take->full)
        plush_engine_interrupt(viewer->engine);
    viewer_announce(viewer);
    plush_arena_destroy(lock);
}

static PlushRunOptions run_of(Side *side, size_t begin, size_t end)
{
    const Take *take = side->take;
    return (PlushRunOptions){.graph = side->graph,
                             .nodes = side->nodes,
                             .node_count = side->node_count,
                             .has_frames = true,
                             .first = take->first + (double)begin,
                             .last = take->first + (double)end - 1,
                             .out = take->viewer->options.run.out,
                             .on_frame = on_frame,
                             .context = side};
}

// From the same node of the last survey, and of a run since. Either may be NULL.
static PlushData describe_node(PlushArena *arena, const PlushNodeReport *verdict, const PlushData *before,
                               const PlushNodeReport *run)
{
    bool needed = verdict->reused || verdict->status != PLUSH_NODE_OK;
    const char *error = run && run->error ? plush_format(arena, "frame %.10g: %s", run->frame, run->error)
                                          : plush_data_text(before, "error");
    PlushData node = PLUSH_DATA_EMPTY_RECORD;
    put_text(arena, &node, "path", verdict->path);
    put_text(arena, &node, "status", *error ? "failed" : needed ? plush_node_status_name(verdict->status) : "unused");
    put_text(arena, &node, "error", error);
    put_number(arena, &node, "pending", (double)verdict->pending);
    put_number(arena, &node, "cooked", plush_data_number(before, "cooked") + (run ? (double)run->cooked : 0));
    put_number(arena, &node, "seconds", plush_data_number(before, "seconds") + (run ? run->seconds : 0));
    return node;
}

// Finds what is up to date: for the nodes on show and then, where those say nothing, for a whole `plush run`.
static void survey(const Turn *turn, const PlushReport *run)
{
    Viewer *viewer = turn->viewer;
    Take *take = turn->take;
    size_t begin = turn->begin - turn->begin % MOST_RUN_FRAMES;
    PlushRunOptions options = run_of(&take->sides[SIDE_MAIN], begin,
                                     (size_t)fmin((double)take->frame_count, (double)begin + MOST_RUN_FRAMES));
    options.dry = options.silent = true;
    options.on_frame = NULL;
    PlushReport shown = plush_run(turn->arena, viewer->engine, &options);
    options.node_count = 0;
    PlushReport whole;
    PlushData changes = plush_why(turn->arena, viewer->engine, &options, &whole), nodes = PLUSH_DATA_EMPTY_LIST;
    bool interrupted = plush_engine_interrupted(viewer->engine);
    for (size_t i = 0; i < shown.node_count; i++) {
        const PlushNodeReport *verdict = &shown.nodes[i];
        if (interrupted && !run)
            return;
        plush_data_push(take->arena, &nodes,
                        describe_node(take->arena, verdict->reused || verdict->status ? verdict : &whole.nodes[i],
                                      take->surveyed ? &take->nodes.items[i] : NULL, run ? &run->nodes[i] : NULL));
    }
    changes = plush_data_copy(take->arena, &changes);
    PlushArena *lock = viewer_lock(turn->arena, viewer);
    take->nodes = nodes;
    take->changes = changes;
    take->surveyed = true;
    for (size_t i = 0; i < shown.input_count; i++)
        stamps_add(take->inputs, shown.inputs[i]);
    viewer_announce(viewer);
    plush_arena_destroy(lock);
}

// Takes in what a run found. True if the take is still wanted.
static bool note_reports(const Turn *turn, const PlushReport *reports, size_t count)
{
    Viewer *viewer = turn->viewer;
    Take *take = turn->take;
    PlushArena *lock = viewer_lock(turn->arena, viewer);
    for (const PlushReport *report = reports; report < reports + count; report++)
        for (size_t i = 0; i < report->input_count; i++)
            stamps_add(take->inputs, report->inputs[i]);
    take->abandoned = !plush_engine_interrupted(viewer->engine) && !take_has(take, turn->begin);
    viewer->cooking_node[0] = '\0';
    viewer->next = viewer->end = 0;
    plush_engine_resume(viewer->engine);
    bool wanted = viewer->take == take && !viewer->stopping;
    plush_arena_destroy(lock);
    return wanted;
}

static bool take_turn(void *context, PlushError *error)
{
    (void)error;
    Turn *turn = context;
    Take *take = turn->take;
    turn->arena = plush_arena_create(take->arena);
    if (!take->surveyed)
        survey(turn, NULL);
    const PlushRunOptions runs[] = {run_of(&take->sides[SIDE_MAIN], turn->begin, turn->end),
                                    take->sides[SIDE_COMPARED].graph
                                        ? run_of(&take->sides[SIDE_COMPARED], turn->begin, turn->end)
                                        : (PlushRunOptions){0}};
    size_t count = runs[SIDE_COMPARED].graph ? SIDE_COUNT : 1;
    PlushReport reports[SIDE_COUNT];
    plush_run_all(turn->arena, turn->viewer->engine, runs, count, reports);
    if (note_reports(turn, reports, count))
        survey(turn, reports);
    return true;
}

// The first run of frames that are missing, from the playhead on and round again.
static bool find_gap(Viewer *viewer, Turn *turn)
{
    Take *take = viewer->take;
    if (!take || take->full || take->abandoned || !take->sides[SIDE_MAIN].node_count)
        return false;
    size_t playhead = take_index(take, viewer->playhead), passed = 0;
    while (passed < take->frame_count && take_has(take, (playhead + passed) % take->frame_count))
        passed++;
    size_t begin = (playhead + passed) % take->frame_count, end = begin;
    while (end < take->frame_count && end - begin < MOST_RUN_FRAMES && !take_has(take, end))
        end++;
    *turn = (Turn){viewer, NULL, take, begin, end};
    return end > begin;
}

static void *cook_takes(void *context)
{
    Viewer *viewer = context;
    pthread_mutex_lock(&viewer->lock);
    while (!viewer->stopping) {
        Turn turn;
        if (!find_gap(viewer, &turn)) {
            pthread_cond_wait(&viewer->changed, &viewer->lock);
            continue;
        }
        viewer->cooking = turn.take;
        viewer->next = turn.begin;
        viewer->end = turn.end;
        plush_engine_resume(viewer->engine);
        pthread_mutex_unlock(&viewer->lock);
        PlushError error;
        bool done = plush_guard(take_turn, &turn, &error);
        plush_arena_destroy(turn.arena);
        pthread_mutex_lock(&viewer->lock);
        if (!done) {
            turn.take->abandoned = true;
            turn.take->messages = "error: the viewer ran out of memory\n";
        }
        if (turn.take != viewer->take)
            plush_arena_destroy(turn.take->arena);
        viewer->cooking = NULL;
        viewer_announce(viewer);
    }
    pthread_mutex_unlock(&viewer->lock);
    return NULL;
}

static void stop(void *context)
{
    Viewer *viewer = context;
    pthread_mutex_lock(&viewer->lock);
    viewer->stopping = true;
    plush_engine_interrupt(viewer->engine);
    viewer_announce(viewer);
    pthread_mutex_unlock(&viewer->lock);
    pthread_join(viewer->cook, NULL);
    plush_engine_destroy(viewer->engine);
}

bool cook_start(Viewer *viewer, PlushError *error)
{
    PlushEngineOptions options = viewer->options.engine;
    options.on_message = on_message;
    options.on_progress = on_progress;
    options.context = viewer;
    if (!(viewer->engine = plush_engine_create(&options, error)))
        return false;
    int fault = pthread_create(&viewer->cook, NULL, cook_takes, viewer);
    if (fault) {
        plush_engine_destroy(viewer->engine);
        return plush_error_set(error, "cannot start a thread: %s", strerror(fault));
    }
    plush_arena_defer(viewer->running, stop, viewer);
    return true;
}

void cook_seek(Viewer *viewer, double frame)
{
    viewer->playhead = frame;
    Take *take = viewer->take;
    size_t index = take ? take_index(take, frame) : 0;
    if (!take || take_has(take, index))
        return;
    bool soon = index >= viewer->next && index < viewer->end && index < viewer->next + NEAR_FRAMES;
    if (take->full)
        viewer_retake(viewer);
    else if (viewer->cooking == take && viewer->end && !soon)
        plush_engine_interrupt(viewer->engine);
}
