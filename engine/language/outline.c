// A graph as its author sees it: with its instances, slots, bypasses and locks.
#include "plush/describe.h"

#include "base/entry.h"
#include "engine/language/evaluate.h"
#include "engine/language/links.h"

typedef struct {
    Loader loader; // For evaluating again what the load has settled. It changes nothing in the graph.
    PlushData entries;
} Outline;

static Loader loader_over(PlushArena *arena, const PlushGraph *graph)
{
    return (Loader){arena,
                    (PlushGraph *)graph,
                    graph->loaded->shelf,
                    PLUSH_COPY(arena, Messages, &(Messages){arena}, 1),
                    .knows_fps = true,
                    .knows_frames = true};
}

// The node that a wire names; NULL for an input, an original or nothing.
static const Entry *find_source(Loader *loader, const Entry *reader, const Tree *wire, Scope *scope)
{
    const char *name = evaluate_name(loader, reader, wire, scope);
    const char *path = name ? string_copy_n(loader->arena, name, strcspn(name, ".")) : "";
    const Entry *source = NULL;
    for (const Scope *at = scope; at && !source; at = at->outer)
        source = scope_find(loader->messages, at, path, NULL);
    return source;
}

static void add_sources(Loader *loader, const Entry *reader, const Tree *wires, Scope *scope, PlushData *sources)
{
    const Entry *source = tree_is_text(wires) ? find_source(loader, reader, wires, scope) : NULL;
    if (source)
        plush_data_push(loader->arena, sources, PLUSH_DATA_OF_TEXT(source->path));
    EACH_ITEM(item, wires)
    add_sources(loader, reader, item, scope, sources);
}

// A map extends what weaker layers wired; anything else replaces it.
static PlushData list_sources(Loader *loader, const Entry *entry)
{
    PlushData sources = PLUSH_DATA_EMPTY_LIST;
    for (const Writing *top = entry->writings; top; top = top->next)
        for (const Writing *at = key_is_input(entry->interface, top->key) ? top : NULL; at;) {
            const Tree *wires = tree_loosen(loader->arena, at->tree);
            add_sources(loader, entry, wires, at->scope, &sources);
            at = wires->kind == TREE_MAP ? at->below : NULL;
        }
    return sources;
}

static const char *kind_of(const Interface *interface)
{
    return interface->is_slot ? "slot" : interface->type ? "node" : interface->locked ? "template" : "graph";
}

static void add_entry(void *context, const Entry *entry)
{
    Outline *outline = context;
    Loader *loader = &outline->loader;
    PlushArena *arena = loader->arena;
    const Interface *interface = entry->interface;
    PlushData record = PLUSH_DATA_EMPTY_RECORD, outputs = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < interface->outputs.count; i++)
        plush_data_push(arena, &outputs, PLUSH_DATA_OF_TEXT(interface->outputs.items[i].name));
    Stage *replacement = stage_replacing(entry->extras ? entry->extras->stages : NULL);
    plush_data_put(arena, &record, "path", PLUSH_DATA_OF_TEXT(entry->path));
    plush_data_put(arena, &record, "parent", PLUSH_DATA_OF_TEXT(entry->scope->owner ? entry->scope->owner->path : ""));
    plush_data_put(arena, &record, "type", PLUSH_DATA_OF_TEXT(interface->name));
    plush_data_put(arena, &record, "kind", PLUSH_DATA_OF_TEXT(kind_of(interface)));
    plush_data_put(arena, &record, "place", PLUSH_DATA_OF_TEXT(place_brief(arena, tree_key_place(entry->tree))));
    plush_data_put(arena, &record, "sources", list_sources(loader, entry));
    plush_data_put(arena, &record, "outputs", outputs);
    plush_data_put(arena, &record, "bypassed", PLUSH_DATA_OF_BOOL(stage_is_bypassed(loader, entry, replacement)));
    plush_data_put(arena, &record, "replaced", PLUSH_DATA_OF_BOOL(replacement != NULL));
    plush_data_push(arena, &outline->entries, record);
}

PlushData plush_graph_outline(PlushArena *arena, const PlushGraph *graph)
{
    GUARDED(NULL, (PlushData){0});
    Outline outline = {loader_over(arena, graph), PLUSH_DATA_EMPTY_LIST};
    const Scope *root = graph->loaded->root;
    for (size_t i = 0; i < root->entries.count; i++) {
        add_entry(&outline, &root->entries.items[i]);
        entry_visit(&root->entries.items[i], add_entry, &outline);
    }
    return outline.entries;
}

// Of a file's scope.
static PlushData scope_values(PlushArena *arena, const Scope *scope)
{
    PlushData values = PLUSH_DATA_EMPTY_RECORD;
    for (size_t i = 0; scope && scope->params && i < scope->interface->params.count; i++)
        if (scope->params[i].state == PARAM_KNOWN)
            plush_data_put(arena, &values, scope->params[i].declared->name, param_describe(arena, &scope->params[i]));
    return values;
}

static PlushData entry_values(PlushArena *arena, const Entry *entry)
{
    if (!entry->interface->type)
        return scope_values(arena, entry->extras ? entry->extras->inner : NULL);
    const Vertex *vertex = entry->vertex;
    return vertex && vertex->state == VERTEX_DONE
               ? node_settings(arena, &entry->scope->region->nodes.items[vertex->index])
               : PLUSH_DATA_EMPTY_RECORD;
}

static void put_keys(PlushArena *arena, PlushData *record, const Entry *entry, const Scope *root)
{
    PlushData written = PLUSH_DATA_EMPTY_RECORD, locked = PLUSH_DATA_EMPTY_LIST;
    const NameList *names = &entry->interface->key_names;
    for (size_t i = 0; i < names->count; i++) {
        int key = interface_key(entry->interface, names->items[i]);
        const Writing *writing = entry_writing(entry, key);
        if (key >= KEY_BYPASS && writing)
            plush_data_put(arena, &written, names->items[i], tree_data(arena, writing->tree));
        if (key >= KEY_BYPASS && key_is_locked(arena, entry, key, root))
            plush_data_push(arena, &locked, PLUSH_DATA_OF_TEXT(names->items[i]));
    }
    plush_data_put(arena, record, "written", written);
    plush_data_put(arena, record, "locked", locked);
}

bool plush_node_describe(PlushArena *arena, const PlushGraph *graph, const char *path, PlushData *node,
                         PlushError *error)
{
    GUARDED(error, false);
    const Scope *root = graph->loaded->root;
    const char *cause = NULL;
    const Entry *entry = *path ? scope_find(&(Messages){arena}, root, path, &cause) : NULL;
    if (cause)
        return plush_error_set(error, "%s", cause);
    *node = PLUSH_DATA_EMPTY_RECORD;
    interface_describe(arena, node, entry ? entry->interface : root->interface);
    plush_data_put(arena, node, "values", entry ? entry_values(arena, entry) : scope_values(arena, root));
    if (entry) {
        plush_data_put(arena, node, "doc",
                       PLUSH_DATA_OF_TEXT(tree_find(entry->tree, "doc") ? tree_text(entry->tree, "doc")
                                                                        : interface_doc(entry->interface)));
        put_keys(arena, node, entry, root);
    }
    return true;
}

PlushData plush_graph_files(PlushArena *arena, const PlushGraph *graph)
{
    GUARDED(NULL, (PlushData){0});
    NameList paths = graph_sources(arena, graph);
    PlushData list = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < paths.count; i++)
        plush_data_push(arena, &list, PLUSH_DATA_OF_TEXT(paths.items[i]));
    return list;
}
