// Visits every node that is in force, each after those that it depends on. The search keeps its own stack, so a chain
// can be of any length.
#include "engine/language/links.h"

#include "engine/language/evaluate.h"

enum { MAX_SHOWN_IN_CYCLE = 12 };

typedef struct {
    Vertex *vertex;
    size_t first, next; // Among the search's links. Its own run to the end.
} Visit;

typedef struct {
    Loader *loader;
    Emitter emitter;
    LIST(Visit) stack;
    Links links;
} Search;

static void report_cycle(Search *search, const Link *link)
{
    Loader *loader = search->loader;
    Text names = {loader->arena};
    const Entry *previous = NULL;
    size_t shown = 0, i = search->stack.count;
    while (i > (size_t)link->from->depth && shown < MAX_SHOWN_IN_CYCLE) {
        const Entry *entry = search->stack.items[--i].vertex->entry;
        if (entry != previous) {
            text_print(&names, "%s -> ", entry->path);
            shown++;
        }
        previous = entry;
    }
    const Entry *reader = search->stack.items[search->stack.count - 1].vertex->entry;
    report(loader->messages, reader, link->place,
           "this wire closes a cycle: %s%s%s; to feed a result back, use a solver", text_string(&names),
           i > (size_t)link->from->depth ? "... -> " : "", reader->path);
}

static void open_vertex(Search *search, Vertex *vertex)
{
    vertex->state = VERTEX_OPEN;
    vertex->depth = (int)search->stack.count;
    LIST_PUSH(search->loader->arena, &search->stack, (Visit){vertex, search->links.count, search->links.count});
    vertex_add_links(search->loader, vertex, &search->links);
}

static void visit(Search *search, Vertex *start)
{
    if (!start || start->state != VERTEX_UNSEEN || search->loader->stopped)
        return;
    open_vertex(search, start);
    while (search->stack.count && !search->loader->stopped) {
        Visit *top = &search->stack.items[search->stack.count - 1];
        if (top->next < search->links.count) {
            const Link *link = &search->links.items[top->next++];
            if (link->from && link->from->state == VERTEX_OPEN)
                report_cycle(search, link);
            else if (link->from && link->from->state == VERTEX_UNSEEN)
                open_vertex(search, link->from);
            continue;
        }
        vertex_finish(&search->emitter, top->vertex, search->links.items + top->first, top->next - top->first);
        top->vertex->state = VERTEX_DONE;
        search->links.count = top->first;
        search->stack.count--;
    }
}

static void visit_scope(Search *search, Scope *scope);

static size_t findable_outputs(const Entry *entry)
{
    return entry->interface->outputs.count ? entry->interface->outputs.count : 1;
}

// Returns whether what lies below the replacement is still in force.
static bool visit_replacement(Search *search, Entry *entry, Stage *stage)
{
    Loader *loader = search->loader;
    const Interface *interface = entry->interface;
    const Tree *given = stage->patch->output;
    EACH_ITEM(item, given->kind == TREE_MAP ? given : NULL)
    if (interface_output(interface, item->key) < 0)
        report(loader->messages, entry, tree_key_place(item), "%s has no output '%s'%s",
               interface_title(loader->arena, interface), item->key,
               suggest(loader->arena, item->key,
                       port_names(loader->arena, interface->outputs.items, interface->outputs.count), "it has"));
    if (stage_is_bypassed(loader, entry, stage))
        return false;
    stage->in_force = true;
    visit_scope(search, stage->scope);
    for (size_t i = 0; i < findable_outputs(entry); i++)
        if (stage_output(entry, stage, (int)i))
            visit(search, vertex_of_output(loader, entry, stage, (int)i));
    return stage->uses_original;
}

static void visit_original(Search *search, Entry *entry)
{
    Loader *loader = search->loader;
    const Interface *interface = entry->interface;
    if (interface->type)
        visit(search, vertex_of_node(loader, entry));
    for (size_t i = 0; !interface->type && i < interface->inputs.count; i++) {
        const Writing *writing = entry_writing(entry, input_key(i));
        if (!interface->inputs.items[i].optional &&
            (!writing || (tree_is_text(writing->tree) && !*writing->tree->text)))
            report_unwired(loader, entry, &interface->inputs.items[i]);
    }
    for (Scope *inner = entry->extras ? entry->extras->inner : NULL; inner; inner = inner->next_body)
        visit_scope(search, inner);
    for (size_t i = 0; !interface->type && i < interface->outputs.count; i++)
        visit(search, vertex_of_output(loader, entry, NULL, (int)i));
}

static void visit_entry(Search *search, Entry *entry)
{
    Loader *loader = search->loader;
    bool plain = entry_is_plain(entry), in_force = true;
    for (Writing *writing = entry->writings; writing && !plain; writing = writing->next)
        if (key_is_input(entry->interface, writing->key))
            visit(search, vertex_of_input(loader, entry, writing));
    Stage *stages = entry->extras ? entry->extras->stages : NULL, *top = stage_replacing(stages);
    for (Stage *stage = stages; stage; stage = stage->below)
        if (!stage->patch->output)
            visit_scope(search, stage->scope);
        else if (in_force)
            in_force = visit_replacement(search, entry, stage);
    if (plain || (in_force && !stage_is_bypassed(loader, entry, NULL)))
        visit_original(search, entry);
    // An output that the replacement leaves alone would bring back the node that it discards.
    for (size_t i = 0; !plain && i < findable_outputs(entry); i++)
        if (in_force || !top->in_force || stage_output(entry, top, (int)i))
            visit(search, vertex_of_result(loader, entry, (int)i));
}

static void visit_scope(Search *search, Scope *scope)
{
    for (size_t i = 0; scope->params && i < scope->interface->params.count; i++)
        param_settle(search->loader, &scope->params[i], 0);
    for (size_t i = 0; i < scope->entries.count && !search->loader->stopped; i++)
        if (scope->entries.items[i].interface)
            visit_entry(search, &scope->entries.items[i]);
}

// Nothing reads the outputs of the top file, but they must name nodes.
static void check_outputs(Loader *loader, const Scope *root)
{
    for (size_t i = 0; i < root->interface->outputs.count; i++) {
        const Tree *source = root->interface->output_sources.items[i];
        const char *path = string_copy_n(loader->arena, source->text, strcspn(source->text, ".")), *cause;
        if (!strchr(path, '$') && !string_equal(path, "input") && !scope_find(loader->messages, root, path, &cause))
            report(loader->messages, NULL, source->place, "%s", cause);
    }
}

void wire_graph(Loader *loader)
{
    Scope *root = loader->graph->loaded->root;
    Search search = {loader, {loader}};
    LIST_RESERVE(loader->arena, &root->region->nodes, loader->node_count);
    visit_scope(&search, root);
    check_outputs(loader, root);
    loader->graph->nodes = root->region->nodes.items;
    loader->graph->node_count = root->region->nodes.count;
}

static bool find_wire(Messages *messages, const Scope *root, const char *name, Wire *found, PlushError *error)
{
    PlushArena *arena = messages->arena;
    const char *dot = strchr(name, '.'), *cause;
    const Entry *entry = scope_find(messages, root, string_copy_n(arena, name, strcspn(name, ".")), &cause);
    if (!entry)
        return plush_error_set(error, "%s", cause);
    if (entry->scope->region->outer)
        return plush_error_set(error, "%s is inside a body, which cooks only as part of %s", entry->path,
                               entry->scope->region->scope->owner->path);
    const Interface *interface = entry->interface;
    int output = interface_output(interface, dot ? dot + 1 : NULL);
    if (output < 0 && (dot || !interface->type))
        return plush_error_set(
            error, "%s has no output%s", entry->path,
            !dot ? ": name a node inside it"
                 : plush_format(arena, " '%s'%s", dot + 1,
                                suggest(arena, dot + 1,
                                        port_names(arena, interface->outputs.items, interface->outputs.count),
                                        "it has")));
    output = output < 0 ? 0 : output;
    Vertex *const *results = entry->extras ? entry->extras->results : NULL;
    const Vertex *vertex = entry_is_plain(entry) ? entry->vertex : results ? results[output] : NULL;
    if (!vertex || vertex->state != VERTEX_DONE)
        return plush_error_set(error, "%s is not part of the graph: a bypass or a replacement has taken it out", name);
    Feed feed = vertex->kind == VERTEX_NODE ? (Feed){vertex, output} : vertex->feeds[0];
    *found =
        (Wire){feed.from ? feed.from->index : WIRE_FROM_NOTHING, feed.output, .place = tree_key_place(entry->tree)};
    return true;
}

bool graph_find(PlushArena *arena, const PlushGraph *graph, const char *name, Wire *found, PlushError *error)
{
    if (graph->status != PLUSH_OK)
        return plush_error_set(error, "the graph has errors");
    Messages messages = {plush_arena_create(arena)};
    const Scope *root = graph->loaded->root;
    int output = map_get_name(&root->names, name) ? -1 : interface_output(root->interface, name);
    bool known = find_wire(&messages, root, output < 0 ? name : root->interface->output_sources.items[output]->text,
                           found, error);
    plush_arena_destroy(messages.arena);
    return known;
}
