// Writing what is on show as a GLB file.
#include "view/viewer.h"

#include <string.h>

#define EXPORTED "viewer-export"
#define EXPORTER "viewer-exporter"

// The edited graph, with nodes that write the others.
static const PlushGraph *graph_to_export(Viewer *viewer, PlushArena *arena, const PlushData *nodes)
{
    const char *name = file_name(viewer->options.path);
    PlushData merge = data_of_field(arena, "type", PLUSH_DATA_OF_TEXT("merge"));
    plush_data_put(arena, &merge, "in", *nodes);
    PlushData write = data_of_field(arena, "type", PLUSH_DATA_OF_TEXT("write"));
    put_text(arena, &write, "in", EXPORTED);
    put_text(arena, &write, "file", plush_format(arena, "%.*s.viewed.glb", (int)strcspn(name, ".$"), name));
    PlushData added = data_of_field(arena, EXPORTED, merge);
    plush_data_put(arena, &added, EXPORTER, write);
    PlushData layer = data_of_field(arena, "nodes", added);
    const PlushGraph *edited =
        viewer->saved ? graph_keep(arena, plush_graph_with(viewer->saved, &viewer->edits)) : NULL;
    return edited ? graph_keep(arena, plush_graph_with(edited, &layer)) : NULL;
}

static void destroy_engine(void *engine) { plush_engine_destroy(engine); }

// An engine of its own, on the same cache, leaves the page's free.
bool export_glb(Viewer *viewer, PlushArena *arena, const PlushData *nodes, const char **path, PlushError *error)
{
    PlushArena *lock = viewer_lock(arena, viewer);
    const PlushGraph *graph = viewer->take ? graph_to_export(viewer, arena, nodes) : NULL;
    double frame = graph ? viewer->take->first + (double)take_index(viewer->take, viewer->playhead) : 0;
    plush_arena_destroy(lock);
    if (!graph)
        return plush_error_set(error, "the graph has errors");
    PlushEngine *engine = plush_engine_create(&viewer->options.engine, error);
    if (!engine)
        return false;
    plush_arena_defer(arena, destroy_engine, engine);
    PlushRunOptions run = {graph, (const char *[]){EXPORTER}, 1, true, frame, frame, viewer->options.run.out};
    PlushReport report = plush_run(arena, engine, &run);
    *path = report.file_count ? report.files[0] : "";
    return report.status == PLUSH_OK || plush_error_set(error, "%s", report.messages);
}
