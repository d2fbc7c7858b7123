// Turning the page's wishes into graphs, with room for their frames.
#include "view/viewer.h"

#include <math.h>

enum { MOST_FRAMES = 1000000 };

// NULL if `below` is, or if the layer is refused. An empty layer still gives a graph of the take's own.
static const PlushGraph *lay(Take *take, const PlushGraph *below, PlushData layer)
{
    const PlushGraph *graph = below ? graph_keep(take->arena, plush_graph_with(below, &layer)) : NULL;
    if (graph && plush_graph_status(graph) == PLUSH_OK)
        return graph;
    if (below)
        take->messages = graph ? plush_graph_messages(graph) : "out of memory";
    return NULL;
}

// What the page sets for as long as it looks, and never saves.
static const PlushGraph *lay_passing(Take *take, const PlushGraph *below, const PlushData *show)
{
    PlushData params = data_as_record(plush_data_find(show, "params"));
    return params.count ? lay(take, below, data_of_field(take->arena, "params", params)) : below;
}

static const PlushGraph *graph_to_compare(Take *take, const PlushGraph *edited, const PlushData *compare)
{
    PlushArena *arena = take->arena;
    const char *reset = plush_data_text(compare, "reset");
    if (plush_data_number(compare, "saved"))
        return lay(take, take->viewer->saved, PLUSH_DATA_EMPTY_RECORD);
    if (!*reset)
        return edited;
    PlushData override = data_of_field(arena, reset, data_of_field(arena, "reset", PLUSH_DATA_OF_BOOL(true)));
    return lay(take, edited, data_of_field(arena, "overrides", override));
}

static void set_side(Take *take, Side *side, const PlushGraph *graph, const PlushData *wish)
{
    *side = (Side){take, graph, .packets = PLUSH_NEW(take->arena, const Packet *, take->frame_count)};
    side->nodes = data_texts(take->arena, plush_data_find(wish, "nodes"), &side->node_count);
}

static void set_frames(Take *take, const PlushGraph *graph)
{
    const PlushRunOptions *run = &take->viewer->options.run;
    PlushRange range = plush_graph_range(graph);
    take->first = run->has_frames ? run->first : range.first;
    double span = (run->has_frames ? run->last : range.last) - take->first;
    take->frame_count = (size_t)fmin(fmax(span + 1e-6, 0) + 1, MOST_FRAMES);
}

Take *take_create(PlushArena *arena, Viewer *viewer, const PlushData *edits, const PlushData *show,
                  const char **refusal)
{
    PlushArena *own = plush_arena_create(viewer->arena);
    Take *take = PLUSH_NEW(own, Take, 1);
    *take = (Take){own, viewer, ++viewer->take_count, wall_seconds(), .faults = PLUSH_DATA_EMPTY_LIST};
    const PlushGraph *edited = lay(take, viewer->saved, data_as_record(edits));
    if (!edited) {
        *refusal = plush_format(arena, "%s", take->messages ? take->messages : "out of memory");
        plush_arena_destroy(own);
        return NULL;
    }
    // The rest of a wish may be out of date, which is no reason to refuse a graph.
    take->messages = plush_graph_messages(edited);
    const PlushGraph *posed = lay_passing(take, edited, show);
    set_frames(take, edited);
    set_side(take, &take->sides[SIDE_MAIN], posed ? posed : edited, show);
    const PlushData *compare = plush_data_find(show, "compare");
    if (data_as_record(compare).count)
        set_side(take, &take->sides[SIDE_COMPARED], lay_passing(take, graph_to_compare(take, edited, compare), show),
                 compare);
    take->packer = packer_create(own, plush_data_find(show, "slice"));
    take->inputs = stamps_create(own, take->began);
    return take;
}

size_t take_index(const Take *take, double frame)
{
    return (size_t)fmin(fmax(round(frame - take->first), 0), (double)(take->frame_count - 1));
}

bool take_has(const Take *take, size_t index)
{
    const Side *compared = &take->sides[SIDE_COMPARED];
    return take->sides[SIDE_MAIN].packets[index] && (!compared->graph || compared->packets[index]);
}
