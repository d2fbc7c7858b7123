// Resolves the names on wires.
#include "engine/language/links.h"

#include "engine/language/evaluate.h"

static Vertex *vertex_create(Loader *loader, Vertex vertex) { return PLUSH_COPY(loader->arena, Vertex, &vertex, 1); }

Vertex *vertex_of_node(Loader *loader, Entry *entry)
{
    if (!entry->vertex)
        entry->vertex = vertex_create(loader, (Vertex){entry, VERTEX_NODE});
    return entry->vertex;
}

Vertex *vertex_of_input(Loader *loader, Entry *entry, Writing *writing)
{
    if (writing && !writing->vertex)
        writing->vertex = vertex_create(
            loader, (Vertex){entry, VERTEX_INPUT, .index = writing->key - KEY_FIRST_INPUT, .writing = writing});
    return writing ? writing->vertex : NULL;
}

// A writer has no outputs, and is found as if it had one.
static Vertex **output_slot(Loader *loader, const Entry *entry, Vertex ***outputs, int output)
{
    if (!*outputs)
        *outputs = PLUSH_NEW(loader->arena, Vertex *, entry->interface->outputs.count + 1);
    return &(*outputs)[output];
}

Vertex *vertex_of_output(Loader *loader, Entry *entry, Stage *stage, int output)
{
    Vertex **slot = output_slot(loader, entry, stage ? &stage->outputs : &entry_extras(loader, entry)->outputs, output);
    if (!*slot)
        *slot = vertex_create(loader, (Vertex){entry, VERTEX_OUTPUT, .index = output, .stage = stage});
    return *slot;
}

static Vertex *create_guard(Loader *loader, Entry *slot, const Writing *keeps)
{
    static const char key[] = "the guard of a slot";
    if (!map_get_name(&loader->interfaces, key)) {
        const Interface *interface = interface_of_type(loader, "slot", &slot_guard_type);
        *map_slot_name(loader->arena, &loader->interfaces, key) = (void *)interface;
    }
    Entry *guard = PLUSH_COPY(loader->arena, Entry, slot, 1);
    guard->interface = map_get_name(&loader->interfaces, key);
    guard->writings = writing_create(loader, keeps->tree, keeps->scope, keeps->below);
    guard->writings->key = interface_key(guard->interface, "keeps");
    return vertex_create(loader, (Vertex){guard, VERTEX_NODE, .slot = slot});
}

Vertex *vertex_of_result(Loader *loader, Entry *entry, int output)
{
    Extras *extras = entry_extras(loader, entry);
    Vertex **slot = output_slot(loader, entry, &extras->results, output);
    if (!*slot) {
        Stage *stage = stage_replacing(extras->stages);
        const Writing *keeps = stage ? entry_writing(entry, KEY_KEEPS) : NULL;
        *slot = keeps ? create_guard(loader, entry, keeps) : vertex_of_output(loader, entry, stage, output);
    }
    return *slot;
}

bool entry_is_plain(const Entry *entry)
{
    return entry->interface->type && !entry_writing(entry, KEY_BYPASS) &&
           !(entry->extras && stage_replacing(entry->extras->stages));
}

// `bypass: true` applies to the node as its own layer sees it. `bypass: false` also undoes every weaker one.
bool stage_is_bypassed(Loader *loader, const Entry *entry, const Stage *stage)
{
    static const PlushParam flag = {.type = PLUSH_PARAM_BOOL};
    const Stage *above = NULL;
    for (Stage *at = stage_replacing(entry->extras ? entry->extras->stages : NULL); at != stage;
         at = stage_replacing(at->below))
        above = at;
    for (const Writing *writing = entry_writing(entry, KEY_BYPASS); writing; writing = writing->below) {
        PlushData value;
        if ((stage && writing->rank < stage->patch->rank) ||
            !evaluate_constant(loader, entry, "bypass", &(Writing){writing->tree, writing->scope}, &flag, &value) ||
            !value.flag)
            return false;
        if (!above || writing->rank < above->patch->rank)
            return true;
    }
    return false;
}

static int main_output(const Interface *interface)
{
    return interface->outputs.count ? interface_output(interface, NULL) : 0;
}

const Tree *stage_output(const Entry *entry, const Stage *stage, int output)
{
    const Tree *given = stage->patch->output;
    if (given->kind != TREE_MAP)
        return output == main_output(entry->interface) ? given : NULL;
    EACH_ITEM(item, given)
    if (interface_output(entry->interface, item->key) == output)
        return item;
    return NULL;
}

// A name on a wire.
typedef struct {
    Loader *loader;
    const Entry *reader;
    Place place;
    const char *node, *port; // `port` is NULL if there is no dot.
    bool takes_writer;
} Name;

// Which output the name asks for; -1, having reported why, if there is none.
static int pick_output(const Name *name, const Entry *entry)
{
    Messages *messages = name->loader->messages;
    const Interface *interface = entry->interface;
    int output = interface_output(interface, name->port);
    if (output >= 0 || (name->takes_writer && !name->port))
        return output >= 0 ? output : 0;
    if (!interface->outputs.count)
        report(messages, name->reader, name->place, "%s has no output: %s", entry->path,
               interface->type
                   ? "it only writes"
                   : plush_format(messages->arena, "%s lists no 'outputs'; name a node inside it, as in %s/NODE",
                                  interface_title(messages->arena, interface), entry->path));
    else
        report(messages, name->reader, name->place, "%s, which is %s, has no output '%s'%s", entry->path,
               interface_title(messages->arena, interface), name->port,
               suggest(messages->arena, name->port,
                       port_names(messages->arena, interface->outputs.items, interface->outputs.count), "it has"));
    return -1;
}

static bool region_reaches(const Region *region, const Region *outer)
{
    while (region && region != outer)
        region = region->outer;
    return region != NULL;
}

static Link link_to_entry(const Name *name, const Scope *from, Entry *entry)
{
    if (!region_reaches(from->region, entry->scope->region) &&
        !region_reaches(name->reader->scope->region, entry->scope->region)) {
        report(name->loader->messages, name->reader, name->place,
               "%s is inside a body, and cannot be read from outside it", entry->path);
        return (Link){0};
    }
    int output = entry->interface ? pick_output(name, entry) : -1;
    if (output < 0)
        return (Link){0};
    return entry_is_plain(entry) ? (Link){vertex_of_node(name->loader, entry), output}
                                 : (Link){vertex_of_result(name->loader, entry, output)};
}

static Link link_to_original(const Name *name, Stage *stage)
{
    Entry *entry = stage->scope->owner;
    int output = pick_output(name, entry);
    stage->uses_original = true;
    return (Link){output < 0 ? NULL : vertex_of_output(name->loader, entry, stage_replacing(stage->below), output)};
}

// An override's nodes see the inputs as they were before it wired those nodes in. A replacement otherwise follows
// whatever stronger layers wire.
static Writing *input_for_stage(const Stage *stage, Writing *writing)
{
    bool rewires = !stage->patch->output;
    for (const Writing *at = writing; at; at = at->below)
        rewires |= at->patch == stage->patch;
    while (rewires && writing && writing->rank >= stage->patch->rank)
        writing = writing->below;
    return writing;
}

static NameList scope_inputs(PlushArena *arena, const Scope *scope)
{
    const Interface *interface = scope->interface ? scope->interface : scope->owner->interface;
    if (scope->body)
        return names_of(interface->params.items[scope->body->key - param_key(interface, 0)].choices);
    return port_names(arena, interface->inputs.items, interface->inputs.count);
}

// False if the scope has no such input. `link` is then untouched.
static bool link_to_input(const Name *name, const Scope *scope, Link *link, bool *is_none)
{
    Loader *loader = name->loader;
    const char *port = name->port ? name->port : "in";
    const Interface *interface = scope->interface ? scope->interface : scope->owner->interface;
    int index = scope->body ? name_index(scope_inputs(loader->arena, scope), port) : interface_input(interface, port);
    if (index < 0)
        return false;
    if (scope->body) {
        link->from = vertex_create(
            loader, (Vertex){scope->owner, VERTEX_BODY_INPUT, VERTEX_DONE, index, .region = scope->region});
        return true;
    }
    Writing *writing = scope->owner ? entry_writing(scope->owner, input_key((size_t)index)) : NULL;
    link->from = vertex_of_input(loader, scope->owner, scope->stage ? input_for_stage(scope->stage, writing) : writing);
    *is_none = !link->from && interface->inputs.items[index].many;
    return true;
}

static void report_unknown(const Name *name, const Scope *scope)
{
    Messages *messages = name->loader->messages;
    PlushArena *arena = messages->arena;
    bool is_input = string_equal(name->node, "input");
    const char *wrong = is_input ? name->port ? name->port : "in" : name->node, *hint = "";
    NameList names = {0};
    for (const Scope *at = scope; at && messages_can_suggest(messages); at = at->outer) {
        NameList inputs = scope_inputs(arena, at);
        if (!is_input && name_index(inputs, wrong) >= 0)
            hint = plush_format(arena, "; did you mean 'input.%s'?", wrong);
        for (size_t i = 0; is_input && i < inputs.count; i++)
            LIST_PUSH(arena, &names, inputs.items[i]);
        if (!is_input)
            scope_add_names(arena, at, &names);
        if (!is_input && at->stage)
            LIST_PUSH(arena, &names, "original");
    }
    if (string_equal(wrong, "original"))
        hint = "; 'original' exists only among the nodes of an override";
    report(messages, name->reader, name->place, "there is no %s '%s'%s", is_input ? "input" : "node", wrong,
           *hint ? hint : messages_suggest(messages, wrong, names, is_input ? "the inputs here are" : NULL));
}

// False if it stands for no wire at all: nothing, or an unwired list.
static bool resolve_name(const Name *name, const Scope *scope, Link *link)
{
    Messages *messages = name->loader->messages;
    bool is_none = false;
    for (const Scope *at = scope; at; at = at->outer) {
        const char *rest = name->node, *cause = NULL;
        Entry *entry = scope_step(messages->arena, at, &rest);
        if (entry && *rest && entry->interface && !(entry = entry_find(messages, entry, rest, &cause)))
            return !report(messages, name->reader, name->place, "%s", cause);
        if (entry)
            *link = link_to_entry(name, scope, entry);
        else if (at->stage && string_equal(name->node, "original"))
            *link = link_to_original(name, at->stage);
        else if (!string_equal(name->node, "input") || !link_to_input(name, at, link, &is_none))
            continue;
        return !is_none;
    }
    if (!name->port && (!*name->node || string_equal(name->node, "~") || string_equal(name->node, "null")))
        return false;
    report_unknown(name, scope);
    return true;
}

static void add_link(Loader *loader, const Entry *reader, const Tree *tree, Scope *scope, Link like, Links *links)
{
    const char *text = tree_is_text(tree) ? evaluate_name(loader, reader, tree, scope) : NULL;
    if (!tree_is_text(tree))
        report(loader->messages, reader, tree->place, "a wire is a node's name, or NODE.OUTPUT");
    const char *dot = text ? strchr(text, '.') : NULL;
    Name name = {loader,
                 reader,
                 tree->place,
                 dot ? string_copy_n(loader->arena, text, (size_t)(dot - text)) : text,
                 dot ? dot + 1 : NULL,
                 .takes_writer = like.port == LINK_TO_WRITER};
    Link link = {0};
    if (!text || resolve_name(&name, scope, &link) || like.port == LINK_TO_BODY)
        LIST_PUSH(loader->arena, links, (Link){link.from, link.output, like.port, like.label, tree->place});
}

static const Tree *appended(const Tree *tree) { return tree->count == 1 ? tree_find(tree, "append") : NULL; }

// Among the weaker links, from `first` to `end`, the one with this label gives way to the latest link or, if none was
// added, is removed. Returns their new end.
static size_t relabel(Links *links, size_t first, size_t end, const char *label, bool added)
{
    for (size_t i = first; i < end; i++) {
        Link *link = &links->items[i];
        if (!link->label || !string_equal(link->label, label))
            continue;
        links->count--;
        if (added)
            *link = links->items[links->count];
        else
            memmove(link, link + 1, (links->count - i) * sizeof *link);
        return added ? end : end - 1;
    }
    return end;
}

static void add_input_links(Loader *loader, const Entry *entry, const Writing *writing, Links *links)
{
    int port = writing->key - KEY_FIRST_INPUT;
    const PlushPort *declared = &entry->interface->inputs.items[port];
    const Tree *tree = tree_loosen(loader->arena, writing->tree), *more = appended(tree);
    if (!declared->many && !tree_is_text(tree) && (tree->kind == TREE_MAP || tree->count > 1)) {
        report(loader->messages, entry, tree->place, "the input '%s' takes one node; to join several, use a merge",
               declared->name);
        LIST_PUSH(loader->arena, links, (Link){.port = port, .place = tree->place});
        return;
    }
    tree = more ? more : tree;
    // A mapping is a record, and merges: a label keeps its place and takes the stronger node.
    size_t first = links->count;
    if (writing->below && (more || (tree->kind == TREE_MAP && writing->below->tree->kind == TREE_MAP)))
        add_input_links(loader, entry, writing->below, links);
    size_t weaker = links->count;
    if (tree_is_text(tree))
        add_link(loader, entry, tree, writing->scope, (Link){.port = port}, links);
    EACH_ITEM(item, tree)
    {
        size_t before = links->count;
        add_link(loader, entry, item, writing->scope, (Link){.port = port, .label = item->key}, links);
        if (item->key)
            weaker = relabel(links, first, weaker, item->key, links->count > before);
    }
}

static void add_node_links(Loader *loader, const Vertex *vertex, Links *links)
{
    Entry *entry = vertex->entry, *slot = vertex->slot;
    if (slot) {
        Stage *stage = stage_replacing(slot->extras->stages);
        Place place = stage->patch->output->place;
        Link result = {vertex_of_output(loader, slot, stage, 0), .port = 0, .place = place};
        Link before = {vertex_of_input(loader, slot, entry_writing(slot, input_key(0))), .port = 1, .place = place};
        LIST_PUSH(loader->arena, links, result);
        LIST_PUSH(loader->arena, links, before);
        return;
    }
    for (const Writing *writing = entry->writings; writing; writing = writing->next)
        if (key_is_input(entry->interface, writing->key))
            add_input_links(loader, entry, writing, links);
    for (Scope *body = entry->extras ? entry->extras->inner : NULL; body; body = body->next_body) {
        const Tree *output = tree_find(body->body->tree, "output");
        if (output)
            add_link(loader, entry, output, body, (Link){.port = LINK_TO_BODY}, links);
        else
            LIST_PUSH(loader->arena, links, (Link){.port = LINK_TO_BODY, .place = body->body->tree->place});
    }
}

// A bypassed output is the input that it is like, or that has its name. Failing that, the main output is the main
// input.
static int bypass_input(const Interface *interface, int output)
{
    if (!interface->outputs.count || !interface->inputs.count)
        return -1;
    const PlushPort *port = &interface->outputs.items[output];
    int input = interface_input(interface, port->like ? port->like : port->name);
    if (input >= 0 || output != main_output(interface))
        return input;
    input = interface_input(interface, "in");
    return input < 0 ? 0 : input;
}

static void add_output_links(Loader *loader, const Vertex *vertex, Links *links)
{
    Entry *entry = vertex->entry;
    const Interface *interface = entry->interface;
    Stage *stage = vertex->stage;
    Link link = {.place = stage ? stage->patch->place : tree_key_place(entry->tree)};
    const Tree *given = stage ? stage_output(entry, stage, vertex->index) : NULL;
    if (stage_is_bypassed(loader, entry, stage) || (!stage && interface->is_slot)) {
        int input = bypass_input(interface, vertex->index);
        link.from = input < 0 ? NULL : vertex_of_input(loader, entry, entry_writing(entry, input_key((size_t)input)));
    } else if (given) {
        add_link(loader, entry, given, stage->scope, (Link){.port = interface->outputs.count ? 0 : LINK_TO_WRITER},
                 links);
        return;
    } else if (stage) {
        stage->leaks = true;
        link.from = vertex_of_output(loader, entry, stage_replacing(stage->below), vertex->index);
    } else if (interface->type) {
        link = (Link){vertex_of_node(loader, entry), vertex->index, .place = link.place};
    } else if (interface->outputs.count) {
        Scope *inner = entry->extras ? entry->extras->inner : NULL;
        add_link(loader, entry, interface->output_sources.items[vertex->index], inner, (Link){0}, links);
        return;
    }
    LIST_PUSH(loader->arena, links, link);
}

void vertex_add_links(Loader *loader, Vertex *vertex, Links *links)
{
    if (vertex->kind == VERTEX_NODE)
        add_node_links(loader, vertex, links);
    else if (vertex->kind == VERTEX_INPUT)
        add_input_links(loader, vertex->entry, vertex->writing, links);
    else
        add_output_links(loader, vertex, links);
}
