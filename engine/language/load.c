// The public face of loading.
#include "engine/language/model.h"

#include "base/entry.h"
#include "base/path.h"
#include "base/shipped.h"
#include "engine/language/plugins.h"

typedef struct {
    const PlushGraph *below;
    const char *path;
    const PlushGraphOptions *options;
    const PlushData *layer;
    const char *text, *set;
    bool retime; // Of a frozen graph.
} Request;

typedef struct {
    const Request *request;
    PlushArena *shelf_arena, *arena;
    Shelf *shelf;
    PlushGraph *graph;
} Load;

// False, having reported why, if the file is a frozen graph that cannot be used.
static bool take_origin(Loader *loader, const Request *request)
{
    Origin *origin = &loader->shelf->origin;
    const char *path = loader->graph->path;
    origin_set_call(origin, path, request->options);
    PlushError error;
    if (string_ends(path, ".frozen") && !origin_thaw(origin, loader->graph->catalog->build, &error))
        return report(loader->messages, NULL, (Place){source_of_text(loader->arena, path, ""), 1, 1}, "%s",
                      error.message);
    origin->timed &= !request->retime;
    loader->graph->path = origin->path;
    return true;
}

// A graph's text stands for the file at its path, and takes options as that would.
static const Source *source_of_request(Shelf *shelf, const Request *request)
{
    PlushArena *arena = shelf->arena;
    const char *name = request->below ? "with" : string_copy(arena, request->path);
    Source *source = source_of_text(arena, name, string_copy(arena, request->text));
    if (!request->below)
        source->folder = path_folder(arena, path_absolute(arena, name));
    origin_set_options(&shelf->origin, request->options);
    return source;
}

static const Document *parse_layer(Loader *loader, const Source *source)
{
    const Tree *root = yaml_parse(loader->shelf->arena, source, loader->messages);
    return root ? document_from_tree(loader->shelf->arena, loader->messages, root, false) : NULL;
}

static void read_layers(Loader *loader, const Request *request)
{
    Shelf *shelf = loader->shelf;
    Messages *messages = loader->messages;
    const Document *document = NULL;
    if (request->layer) {
        // As JSON, a table has lines and columns for messages to point at.
        const char *json = plush_data_json(shelf->arena, request->layer);
        document = parse_layer(loader, source_of_text(shelf->arena, request->below ? "with" : "graph", json));
    } else if (request->text) {
        document = parse_layer(loader, source_of_request(shelf, request));
    } else if (request->set) {
        origin_set_options(&shelf->origin, &(PlushGraphOptions){.sets = &request->set, .set_count = 1});
    } else if (request->below) {
        document = document_read(shelf, messages,
                                 path_absolute(shelf->arena, shipped_path(shelf->arena, request->path)), (Place){0});
    } else if (take_origin(loader, request)) {
        document = document_read(shelf, messages, shelf->origin.path, (Place){0});
    }
    loader->stopped = !request->set && !layers_add(shelf, messages, &shelf->layers, document);
    size_t errors_before = messages->errors;
    layers_add_options(shelf, messages);
    loader->stopped |= messages->errors > errors_before;
}

static void flatten(Loader *loader)
{
    Loaded *loaded = loader->graph->loaded;
    loaded->root =
        expand_root(loader, interface_of_layers(loader, path_name(loader->graph->path), loader->shelf->layers, false));
    if (loader->stopped)
        return;
    locks_check_patches(loader);
    timing_settle(loader);
    wire_graph(loader);
    overrides_check_discarded(loader);
}

static Loader loader_create(PlushArena *arena, Shelf *shelf, const PlushCatalog *catalog)
{
    PlushGraph *graph = PLUSH_NEW(arena, PlushGraph, 1);
    *graph = (PlushGraph){.catalog = catalog ? catalog : plush_catalog(), .range = {1, 1, DEFAULT_FPS}};
    graph->loaded = PLUSH_COPY(arena, Loaded, (&(Loaded){arena, shelf}), 1);
    return (Loader){arena, graph, shelf, PLUSH_COPY(arena, Messages, &(Messages){arena}, 1)};
}

Loader loader_for_types(PlushArena *arena, const PlushGraphOptions *options)
{
    Loader loader = loader_create(arena, shelf_create(arena, NULL), options ? options->catalog : NULL);
    plugins_find(loader.shelf, options);
    return loader;
}

static bool load(void *context, PlushError *error)
{
    (void)error;
    Load *state = context;
    const Request *request = state->request;
    const PlushGraph *below = request->below;
    state->shelf_arena = plush_arena_create(NULL);
    state->shelf = shelf_create(state->shelf_arena, below ? below->loaded->shelf : NULL);
    state->arena = plush_arena_create(below ? NULL : state->shelf_arena);
    Loader loader = loader_create(state->arena, state->shelf,
                                  below              ? below->catalog
                                  : request->options ? request->options->catalog
                                                     : NULL);
    PlushGraph *graph = state->graph = loader.graph;
    Loaded *loaded = graph->loaded;
    graph->path = below ? string_copy(loader.arena, below->path)
                        : path_absolute(loader.arena, shipped_path(loader.arena, request->path));
    graph->status = PLUSH_WRONG;
    loaded->first = below ? below->loaded->first : graph;
    if (below && below->loaded->unreadable) {
        loaded->messages = loaded->unreadable = string_copy(loader.arena, below->loaded->unreadable);
        return true;
    }
    read_layers(&loader, request);
    bool unreadable = loader.messages->errors > 0;
    plugins_find(loader.shelf, request->options);
    if (!loader.stopped)
        flatten(&loader);
    plugins_warn(&loader);
    size_t errors = loader.messages->errors;
    graph->status = !errors ? PLUSH_OK : errors == loader.data_errors ? PLUSH_FAILED : PLUSH_WRONG;
    graph->node_count = errors ? 0 : graph->node_count;
    loaded->messages = messages_print(loader.messages);
    loaded->unreadable = unreadable ? loaded->messages : NULL;
    return true;
}

static PlushGraph *load_guarded(Request request)
{
    Load state = {&request};
    PlushError error;
    if (plush_guard(load, &state, &error))
        return state.graph;
    plush_arena_destroy(state.arena);
    if (state.shelf)
        shelf_release(state.shelf);
    else
        plush_arena_destroy(state.shelf_arena);
    return NULL;
}

PlushGraph *plush_graph_load(const char *path, const PlushGraphOptions *options)
{
    return load_guarded((Request){.path = path, .options = options});
}

PlushGraph *graph_thaw_retimed(const char *path)
{
    return load_guarded(
        (Request){.path = path, .options = &(PlushGraphOptions){.frozen_plugins = true}, .retime = true});
}

PlushGraph *plush_graph_parse(const char *name, const char *text, const PlushGraphOptions *options)
{
    return load_guarded((Request){.path = name, .options = options, .text = text});
}

PlushGraph *plush_graph_create(const char *name, const PlushData *data)
{
    return load_guarded((Request){.path = name, .layer = data});
}

PlushGraph *plush_graph_with(const PlushGraph *graph, const PlushData *layer)
{
    return graph ? load_guarded((Request){graph, .layer = layer}) : NULL;
}

PlushGraph *plush_graph_with_file(const PlushGraph *graph, const char *path)
{
    return graph ? load_guarded((Request){graph, path}) : NULL;
}

PlushGraph *plush_graph_with_text(const PlushGraph *graph, const char *text)
{
    return graph ? load_guarded((Request){graph, .text = text}) : NULL;
}

PlushGraph *plush_graph_with_set(const PlushGraph *graph, const char *set)
{
    return graph ? load_guarded((Request){graph, .set = set}) : NULL;
}

void plush_graph_destroy(PlushGraph *graph)
{
    if (!graph)
        return;
    Shelf *shelf = graph->loaded->shelf;
    if (graph != graph->loaded->first)
        plush_arena_destroy(graph->loaded->arena);
    shelf_release(shelf);
}

PlushStatus plush_graph_status(const PlushGraph *graph) { return graph ? graph->status : PLUSH_FAILED; }
const char *plush_graph_messages(const PlushGraph *graph) { return graph ? graph->loaded->messages : OUT_OF_MEMORY; }
PlushRange plush_graph_range(const PlushGraph *graph) { return graph ? graph->range : (PlushRange){0}; }

NameList graph_sources(PlushArena *arena, const PlushGraph *graph)
{
    const Origin *origin = &graph->loaded->shelf->origin;
    NameList paths = {0};
    for (size_t i = 0; i < origin->files.count; i++)
        LIST_PUSH(arena, &paths, origin->files.items[i]->path);
    return paths;
}

NameList graph_path_params(PlushArena *arena, const PlushGraph *graph)
{
    const Scope *root = graph->loaded->root;
    NameList paths = {0};
    for (size_t i = 0; root && root->params && i < root->interface->params.count; i++) {
        const Param *param = &root->params[i];
        if (param->state == PARAM_KNOWN && param->declared->type == PLUSH_PARAM_PATH &&
            param->value.type == PLUSH_DATA_TEXT && *param->value.text)
            LIST_PUSH(arena, &paths, param->value.text);
    }
    return paths;
}

PlushDigest graph_identity(const PlushGraph *graph) { return origin_identity(&graph->loaded->shelf->origin); }

bool graph_freeze(PlushArena *arena, const PlushGraph *graph, const char *path, PlushError *error)
{
    const Origin *origin = &graph->loaded->shelf->origin;
    if (!origin->path)
        return plush_error_set(error, "only a graph that is loaded straight from a file can be frozen");
    Text bytes = origin_freeze(arena, origin, graph->catalog->build, graph->range);
    return plush_save(arena, path, bytes.bytes, bytes.size, error);
}
