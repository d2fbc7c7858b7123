// Makes an entry for every node of every instance, from the outside in: an instance's parameters and overrides are all
// known before anything inside it is looked at.
#include "engine/language/evaluate.h"

#include "base/memory.h"

enum { BYTES_A_NODE = 1000 };

static void expand_scope(Loader *loader, Scope *scope, const Routes *routes);

Extras *entry_extras(Loader *loader, Entry *entry)
{
    if (!entry->extras)
        entry->extras = PLUSH_NEW(loader->arena, Extras, 1);
    return entry->extras;
}

static bool reserve_entries(Loader *loader, Scope *scope, size_t count, Place place)
{
    loader->node_count += count + 1;
    if (loader->node_count > MAX_NODES && !loader->stopped) {
        report(loader->messages, scope->owner, place, "the graph expands to more than %d nodes", MAX_NODES);
        loader->stopped = true;
    }
    if (loader->stopped)
        return false;
    arena_expect(loader->arena, loader->node_count * BYTES_A_NODE);
    scope->entries.items = PLUSH_NEW_RAW(loader->arena, Entry, count);
    map_reserve(loader->arena, &scope->names, count);
    return true;
}

static void add_entries(Loader *loader, Scope *scope, const Tree *nodes)
{
    EACH_ITEM(node, nodes)
    {
        size_t length = strcspn(node->key, "/.$ \t\n");
        if (!length || node->key[length]) {
            report(loader->messages, NULL, tree_key_place(node),
                   "'%s' cannot be a node's name, which has no space, dot, slash or dollar sign%s", node->key,
                   node->key[length] == '/' ? "; to change a node inside an instance, use 'overrides'" : "");
            continue;
        }
        void **slot = map_slot(loader->arena, &scope->names, node->key, length);
        if (*slot) {
            report(loader->messages, NULL, tree_key_place(node),
                   "the node '%s' is already defined at %s; a layer changes it under 'overrides'", node->key,
                   place_brief(loader->arena, tree_key_place(((Entry *)*slot)->tree)));
            continue;
        }
        Entry *entry = &scope->entries.items[scope->entries.count++];
        *entry = (Entry){.tree = node, .scope = scope};
        *slot = entry;
    }
}

Scope *scope_create(Loader *loader, Entry *owner, Scope *outer, const Tree *nodes)
{
    Scope *scope = PLUSH_NEW(loader->arena, Scope, 1);
    *scope = (Scope){owner, outer, outer->home, owner->scope->region, owner->scope->depth + 1};
    if (nodes && reserve_entries(loader, scope, nodes->count, nodes->place))
        add_entries(loader, scope, nodes);
    return scope;
}

static Scope *scope_of_file(Loader *loader, Entry *owner, const Interface *interface)
{
    Scope *scope = PLUSH_NEW(loader->arena, Scope, 1);
    *scope = (Scope){owner, NULL, scope, .interface = interface};
    scope->region = owner ? owner->scope->region : PLUSH_NEW(loader->arena, Region, 1);
    scope->depth = owner ? owner->scope->depth + 1 : 0;
    const Layers *layers = &interface->layers;
    size_t count = 0;
    for (size_t i = 0; i < layers->count; i++)
        count += layers->items[i]->nodes ? layers->items[i]->nodes->count : 0;
    if (reserve_entries(loader, scope, count, owner ? tree_key_place(owner->tree) : layers->items[0]->root->place))
        for (size_t i = 0; i < layers->count; i++)
            add_entries(loader, scope, layers->items[i]->nodes);
    return scope;
}

static void add_writing(Loader *loader, Entry *entry, int key, const Tree *tree, Scope *scope, const Patch *patch)
{
    Writing **link = &entry->writings;
    while (*link && (*link)->key < key)
        link = &(*link)->next;
    Writing *below = *link && (*link)->key == key ? *link : NULL;
    Writing *writing = PLUSH_NEW_RAW(loader->arena, Writing, 1);
    *writing =
        (Writing){tree, scope, below, below ? below->next : *link, patch, .key = key, .rank = patch ? patch->rank : 0};
    *link = writing;
}

static bool is_graph(const Entry *entry) { return string_equal(tree_text(entry->tree, "type"), "graph"); }

static void report_unknown_key(Loader *loader, const Entry *entry, const Tree *item, const char *name, bool overriding)
{
    Messages *messages = loader->messages;
    report(messages, entry, tree_key_place(item), "%s", interface_lacks(messages, entry->interface, name));
    if (entry->interface->layers.count)
        for (size_t i = 0; i < entry->interface->layers.count; i++)
            if (tree_find(entry->interface->layers.items[i]->nodes, name))
                report_note(messages, "'%s' is a node inside it: its path is %s/%s", name, entry->path, name);
    if (overriding)
        report_note(messages, "%s is written at %s", entry->path,
                    place_brief(loader->arena, tree_key_place(entry->tree)));
}

void entry_write(Loader *loader, Entry *entry, const Tree *item, Scope *scope, const Patch *patch)
{
    const char *name = item->key, *dot = strchr(name, '.');
    const Tree *value = item;
    if (dot) {
        name = string_copy_n(loader->arena, name, (size_t)(dot - name));
        value = tree_nest(loader->arena, dot + 1, item);
    }
    int key = string_equal(name, "type") && !patch ? KEY_TYPE : interface_key(entry->interface, name);
    if (!entry->interface->type && string_equal(name, "file") && is_graph(entry))
        key = KEY_FILE;
    if (patch && patch_undoes(patch, name))
        return;
    if (key == KEY_UNKNOWN)
        report_unknown_key(loader, entry, item, name, patch);
    else if (patch && (key == KEY_TYPE || key == KEY_OPEN))
        report(loader->messages, entry, tree_key_place(item), "an override cannot set '%s'%s", name,
               key == KEY_TYPE ? "; replace the node, with 'nodes' and an 'output'" : "; give it 'force' and a reason");
    else if (patch && (key == KEY_NODES || key == KEY_OUTPUT))
        report(loader->messages, entry, tree_key_place(item),
               "to give a loop another body, set 'body: {nodes: ..., output: ...}'");
    else if (key != KEY_TYPE && key != KEY_DOC)
        add_writing(loader, entry, key, value, scope, patch);
}

// The file decides which other keys exist, so it is looked up ahead of them.
static const Interface *find_graph(Loader *loader, Entry *entry)
{
    static const PlushParam path = {.type = PLUSH_PARAM_PATH, .required = true};
    Writing writing = {tree_find(entry->tree, "file"), entry->scope};
    for (size_t i = 0; entry->extras && i < entry->extras->routes.count; i++) {
        const Route *route = &entry->extras->routes.items[i];
        const Patch *patch = route->patch;
        if (!*route->rest && !patch->dropped && tree_find(patch->set, "file") && !patch_undoes(patch, "file"))
            writing = (Writing){tree_find(patch->set, "file"), patch->writer};
    }
    PlushData file;
    if (!writing.tree)
        report(loader->messages, entry, tree_key_place(entry->tree), "a node of type graph needs a 'file'");
    else if (evaluate_constant(loader, entry, "file", &writing, &path, &file))
        return interface_of_file(loader, file.text, writing_place(&writing, NULL));
    return NULL;
}

static const Interface *find_interface(Loader *loader, Entry *entry)
{
    const Tree *type = tree_find(entry->tree, "type");
    if (!type || tree_is_null(type)) {
        const char *near =
            !type && entry->tree->kind == TREE_MAP
                ? spelling_nearest("type", tree_keys(loader->arena, entry->tree).items, entry->tree->count)
                : NULL;
        report(loader->messages, entry, tree_key_place(near ? tree_find(entry->tree, near) : entry->tree),
               "a node needs a 'type', as in {type: grid}%s", near ? "; is this key misspelt?" : "");
        return NULL;
    }
    const char *name = evaluate_name(loader, entry, type, entry->scope);
    if (name && string_equal(name, "slot"))
        return interface_of_slot(loader, entry->tree);
    if (name && string_equal(name, "graph"))
        return find_graph(loader, entry);
    return name ? interface_find(loader, entry, name, type->place) : NULL;
}

static const Document *top_layer(const Interface *interface)
{
    return interface->layers.items[interface->layers.count - 1];
}

// Filling a template's slot with the same template is no cycle: only the files that wrote the node count.
static bool contains_itself(Loader *loader, const Entry *entry)
{
    const Document *file = top_layer(entry->interface);
    const Scope *home = entry->scope->home;
    for (; home->owner && top_layer(home->interface) != file;)
        home = home->owner->scope->home;
    bool found = false;
    for (size_t i = 0; i < home->interface->layers.count; i++)
        found |= home->interface->layers.items[i] == file;
    if (!found || (!home->owner && entry->scope->home == home && entry->tree->place.source != file->source))
        return false;
    const char *names = entry->interface->name;
    for (const Scope *at = entry->scope->home; at != home; at = at->owner->scope->home)
        names = plush_format(loader->arena, "%s -> %s", at->interface->name, names);
    return !report(loader->messages, entry, tree_key_place(entry->tree), "%s contains itself, in a cycle: %s -> %s",
                   interface_title(loader->arena, entry->interface), entry->interface->name, names);
}

static void add_body(Loader *loader, Entry *entry, const Writing *writing)
{
    const Tree *tree = writing->tree;
    if (tree != entry->tree && !tree_expect_map(loader->messages, entry, tree, "{nodes: {...}, output: NODE}"))
        return;
    if (tree != entry->tree)
        tree_expect_keys(loader->messages, entry, tree, PLUSH_NAMES("nodes", "output", "doc"));
    if (!tree_find(tree, "output"))
        report(loader->messages, entry, tree_key_place(tree),
               "a body needs an 'output': the node that gives its result");
    const Tree *nodes = tree_expect_map(loader->messages, entry, tree_find(tree, "nodes"), "{move: {type: transform}}");
    Scope *scope = scope_create(loader, entry, writing->scope, nodes);
    scope->body = writing;
    scope->region = PLUSH_COPY(loader->arena, Region, (&(Region){scope, entry->scope->region}), 1);
    Extras *extras = entry_extras(loader, entry);
    scope->next_body = extras->inner;
    extras->inner = scope;
}

static void add_insides(Loader *loader, Entry *entry)
{
    const Interface *interface = entry->interface;
    if (interface->layers.count)
        entry_extras(loader, entry)->inner = scope_of_file(loader, entry, interface);
    for (const Writing *writing = entry->writings; writing && interface->type; writing = writing->next)
        if (key_is_param(interface, writing->key) &&
            interface->params.items[writing->key - param_key(interface, 0)].type == PLUSH_PARAM_BODY)
            add_body(loader, entry, writing);
}

static void expand_insides(Loader *loader, Entry *entry)
{
    overrides_passing(loader, entry, NULL);
    for (Scope *inner = entry->extras->inner; inner; inner = inner->next_body) {
        Routes routes = overrides_passing(loader, entry, inner);
        expand_scope(loader, inner, &routes);
    }
    for (const Stage *stage = entry->extras->stages; stage; stage = stage->below) {
        Routes routes = overrides_passing(loader, entry, stage->scope);
        expand_scope(loader, stage->scope, &routes);
    }
}

static void expand_entry(Loader *loader, Entry *entry)
{
    if (entry->extras)
        overrides_reset(loader, entry);
    entry->interface = find_interface(loader, entry);
    if (entry->interface && entry->interface->layers.count && contains_itself(loader, entry))
        entry->interface = NULL;
    if (!entry->interface)
        return;
    EACH_ITEM(item, entry->tree)
    entry_write(loader, entry, item, entry->scope, NULL);
    if (entry_writing(entry, KEY_NODES) || entry_writing(entry, KEY_OUTPUT))
        add_writing(loader, entry, interface_key(entry->interface, "body"), entry->tree, entry->scope, NULL);
    if (entry->extras)
        overrides_apply(loader, entry);
    add_insides(loader, entry);
    if (entry->extras)
        expand_insides(loader, entry);
    if (entry_writing(entry, KEY_OPEN) && !loader->stopped)
        locks_check_open(loader, entry);
}

// A node that a stronger replacement hides with one of the same name lies under "original/".
static const char *entry_path(Loader *loader, const Scope *scope, const char *name)
{
    if (!scope->owner)
        return name;
    Text path = {loader->arena};
    text_add(&path, scope->owner->path, strlen(scope->owner->path));
    for (const Stage *stage = scope->owner->extras->stages; stage && stage != scope->stage; stage = stage->below)
        if (map_get_name(&stage->scope->names, name))
            text_print(&path, "/original");
    text_add(&path, "/", 1);
    text_add(&path, name, strlen(name));
    return path.bytes;
}

static void expand_scope(Loader *loader, Scope *scope, const Routes *routes)
{
    if (scope->depth >= MAX_NESTING && !loader->stopped) {
        report(loader->messages, scope->owner, tree_key_place(scope->owner->tree),
               "instances, bodies and overrides nest more than %d deep", MAX_NESTING);
        loader->stopped = true;
    }
    if (loader->stopped)
        return;
    for (size_t i = 0; i < scope->entries.count; i++)
        scope->entries.items[i].path = entry_path(loader, scope, scope->entries.items[i].tree->key);
    Routes own = {0};
    if (scope->interface)
        scope_read_layers(loader, scope, &own);
    Routes strays = {0};
    routes_deliver(loader, scope, &own, &strays);
    routes_deliver(loader, scope, routes, &strays);
    for (size_t i = 0; i < scope->entries.count && !loader->stopped; i++)
        expand_entry(loader, &scope->entries.items[i]);
    routes_report_orphans(loader, scope, &strays);
}

Scope *expand_root(Loader *loader, const Interface *interface)
{
    Scope *scope = scope_of_file(loader, NULL, interface);
    expand_scope(loader, scope, &(Routes){0});
    return scope;
}
