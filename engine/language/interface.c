// Finding what a `type` names, and what can be written on it.
#include "engine/language/model.h"

#include "base/path.h"
#include "engine/language/plugins.h"

#include <stdlib.h>

enum { MAX_RENAMES = 32 };

bool interface_add_key(PlushArena *arena, Interface *interface, const char *name, int key)
{
    void **slot = map_slot_name(arena, &interface->keys, name);
    if (*slot)
        return false;
    *slot = (void *)(uintptr_t)(key + 1);
    LIST_PUSH(arena, &interface->key_names, name);
    return true;
}

int interface_key(const Interface *interface, const char *name)
{
    for (int i = 0; *name && i < MAX_RENAMES; i++, name = tree_text(interface->renamed, name)) {
        void *found = map_get_name(&interface->keys, name);
        if (found)
            return (int)(uintptr_t)found - 1;
    }
    return KEY_UNKNOWN;
}

int interface_input(const Interface *interface, const char *name)
{
    int key = interface_key(interface, name);
    return key_is_input(interface, key) ? key - KEY_FIRST_INPUT : -1;
}

int interface_output(const Interface *interface, const char *name)
{
    const char *wanted = name ? name : "out";
    for (int hops = 0; *wanted && hops < MAX_RENAMES; hops++, wanted = tree_text(interface->renamed, wanted))
        for (size_t i = 0; i < interface->outputs.count; i++)
            if (string_equal(interface->outputs.items[i].name, wanted))
                return (int)i;
    return !name && interface->outputs.count ? 0 : -1;
}

NameList port_names(PlushArena *arena, const PlushPort *ports, size_t count)
{
    NameList names = {0};
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(arena, &names, ports[i].name);
    return names;
}

const char *interface_title(PlushArena *arena, const Interface *interface)
{
    if (!interface->layers.count)
        return interface->is_slot ? "this slot" : interface->name;
    NameList files = {0};
    for (size_t i = 0; i < interface->layers.count; i++)
        if (interface->layers.items[i]->nodes || !i)
            LIST_PUSH(arena, &files, interface->layers.items[i]->source->name);
    if (!interface->locked)
        return names_join(arena, files);
    const char *version = tree_text(interface->layers.items[interface->layers.count - 1]->header, "version");
    return plush_format(arena, "the template %s (%s%s%s)", interface->name, names_join(arena, files),
                        *version ? ", version " : "", version);
}

const char *interface_lacks(Messages *messages, const Interface *interface, const char *name)
{
    NameList own = {0};
    for (size_t i = 0; i < interface->key_names.count; i++)
        if (interface_key(interface, interface->key_names.items[i]) >= KEY_FIRST_INPUT)
            LIST_PUSH(messages->arena, &own, interface->key_names.items[i]);
    const char *hint = messages_suggest(messages, name, interface->key_names, NULL);
    return plush_format(messages->arena, "%s has no input or parameter '%s'%s",
                        interface_title(messages->arena, interface), name,
                        *hint ? hint : messages_suggest(messages, name, own, "it takes"));
}

// These come last, so that an input or a parameter of the same name wins.
static void add_common_keys(PlushArena *arena, Interface *interface)
{
    interface_add_key(arena, interface, "type", KEY_TYPE);
    interface_add_key(arena, interface, "doc", KEY_DOC);
    interface_add_key(arena, interface, "open", KEY_OPEN);
    interface_add_key(arena, interface, "bypass", KEY_BYPASS);
    interface_add_key(arena, interface, "cache", KEY_CACHE);
    interface_add_key(arena, interface, "farm", KEY_FARM);
    interface_add_key(arena, interface, "preset", KEY_PRESET);

    const char **names = PLUSH_NEW(arena, const char *, interface->presets.count + 1);
    for (size_t i = 0; i < interface->presets.count; i++)
        names[i] = interface->presets.items[i]->key;
    PlushParam name = {.type = PLUSH_PARAM_ENUM, .choices = names};
    interface->preset = (PlushParam){"preset", PLUSH_PARAM_LIST, .of = PLUSH_COPY(arena, PlushParam, &name, 1)};
}

static void add_type_presets(Loader *loader, Interface *interface)
{
    const PlushPreset *presets = interface->type->presets;
    for (size_t i = 0; i < PLUSH_MAX_PRESETS && presets[i].name; i++) {
        Source *source = PLUSH_NEW(loader->arena, Source, 1);
        *source = (Source){plush_format(loader->arena, "<plush>/%s", interface->name), .text = presets[i].values};
        Tree *values = (Tree *)yaml_parse(loader->arena, source, loader->messages);
        if (values) {
            values->key = presets[i].name;
            LIST_PUSH(loader->arena, &interface->presets, values);
        }
    }
}

Interface *interface_of_type(Loader *loader, const char *name, const PlushNodeType *type)
{
    PlushArena *arena = loader->arena;
    Interface *interface = PLUSH_NEW(arena, Interface, 1);
    *interface = (Interface){
        name, {(PlushPort *)type->inputs}, {(PlushPort *)type->outputs}, {(PlushParam *)type->params}, .type = type};
    bool starts = type->step != NULL;
    for (size_t i = 0; i < PLUSH_MAX_INPUTS && type->inputs[i].name; i++, interface->inputs.count++) {
        interface_add_key(arena, interface, type->inputs[i].name, input_key(i));
        starts |= type->inputs[i].at_start;
    }
    while (interface->outputs.count < PLUSH_MAX_OUTPUTS && type->outputs[interface->outputs.count].name)
        interface->outputs.count++;
    for (size_t i = 0; i < PLUSH_MAX_PARAMS && type->params[i].name; i++, interface->params.count++) {
        interface_add_key(arena, interface, type->params[i].name, param_key(interface, i));
        if (type->params[i].type == PLUSH_PARAM_BODY && string_equal(type->params[i].name, "body")) {
            interface_add_key(arena, interface, "nodes", KEY_NODES);
            interface_add_key(arena, interface, "output", KEY_OUTPUT);
        }
        starts |= type->params[i].type == PLUSH_PARAM_BODY;
    }
    if (starts)
        interface_add_key(arena, interface, "start", KEY_START);
    if (type->per_part)
        interface_add_key(arena, interface, "per_part", KEY_PER_PART);
    add_type_presets(loader, interface);
    add_common_keys(arena, interface);
    settings_read_defaults(loader, interface);
    return interface;
}

const Interface *interface_of_layers(Loader *loader, const char *name, Layers layers, bool locked)
{
    Interface *interface = PLUSH_NEW(loader->arena, Interface, 1);
    *interface = (Interface){name, .layers = layers, .locked = locked};
    declare_layers(loader, interface);
    interface_add_key(loader->arena, interface, "start", KEY_START);
    add_common_keys(loader->arena, interface);
    return interface;
}

const Interface *interface_of_slot(Loader *loader, const Tree *slot)
{
    PlushArena *arena = loader->arena;
    Interface *interface = PLUSH_NEW(arena, Interface, 1);
    *interface = (Interface){"slot", .is_slot = true};
    LIST_PUSH(arena, &interface->outputs, (PlushPort){"out", .like = "in"});
    LIST_PUSH(arena, &interface->inputs, (PlushPort){"in", PLUSH_ANY, .optional = true});
    interface_add_key(arena, interface, "in", input_key(0));
    interface_add_key(arena, interface, "keeps", KEY_KEEPS);
    add_common_keys(arena, interface);
    EACH_ITEM(item, slot)
    if (interface_add_key(arena, interface, item->key, input_key(interface->inputs.count)))
        LIST_PUSH(arena, &interface->inputs,
                  (PlushPort){item->key, PLUSH_ANY, .optional = true, .many = !tree_is_text(item)});
    return interface;
}

// These stand for a file that has been reported as broken, and for a template that was looked for in vain.
static const Interface broken, missing;

static const Interface *from_document(Loader *loader, const char *name, const Document *document, bool locked)
{
    const char *key = plush_format(loader->arena, "%p %d", (const void *)document, locked);
    const Interface *interface = map_get_name(&loader->interfaces, key);
    if (interface)
        return interface;
    Layers layers = {0};
    bool whole = layers_add(loader->shelf, loader->messages, &layers, document);
    interface = whole ? interface_of_layers(loader, name, layers, locked) : &broken;
    *map_slot_name(loader->arena, &loader->interfaces, key) = (void *)interface;
    return interface;
}

const Interface *interface_of_file(Loader *loader, const char *path, Place place)
{
    const Document *document = document_read(loader->shelf, loader->messages, path, place);
    // Naming a template by its path does not unlock it.
    const Interface *interface =
        document ? from_document(loader, document->source->name, document, tree_find(document->root, "template"))
                 : &broken;
    return interface == &broken ? NULL : interface;
}

static NameList search_folders(PlushArena *arena, const char *folder, NameList search)
{
    NameList folders = {0};
    if (folder)
        LIST_PUSH(arena, &folders, folder);
    for (size_t i = 0; i < search.count; i++)
        LIST_PUSH(arena, &folders, search.items[i]);
    return folders;
}

static const Interface *find_template(Loader *loader, const char *name, const char *folder)
{
    NameList folders =
        strchr(name, '/') ? (NameList){0} : search_folders(loader->arena, folder, loader->shelf->origin.search);
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = plush_format(loader->arena, "%s/%s.yaml", folders.items[i], name);
        const Document *document = document_read_template(loader->shelf, loader->messages, path);
        if (document)
            return from_document(loader, name, document, true);
    }
    const PlushCatalog *catalog = loader->graph->catalog;
    for (size_t i = 0; i < catalog->template_count; i++)
        if (string_equal(catalog->templates[i].name, name))
            return from_document(loader, name,
                                 document_shipped(loader->shelf, loader->messages, &catalog->templates[i]), true);
    return &missing;
}

static void add_name(PlushArena *arena, NameList *names, const char *name)
{
    if (name_index(*names, name) < 0)
        LIST_PUSH(arena, names, name);
}

NameList type_names(const Loader *loader, const char *folder)
{
    PlushArena *arena = loader->arena;
    const PlushCatalog *catalog = loader->graph->catalog;
    NameList names = {0}, folders = search_folders(arena, folder, search_path(arena));
    for (size_t i = 0; i < catalog->node_count; i++)
        LIST_PUSH(arena, &names, catalog->nodes[i].name);
    for (size_t i = 0; i < catalog->template_count; i++)
        LIST_PUSH(arena, &names, catalog->templates[i].name);
    for (size_t i = 0; i < loader->shelf->plugins.count; i++) {
        NameList types = loader->shelf->plugins.items[i].types;
        for (size_t j = 0; j < types.count; j++)
            add_name(arena, &names, types.items[j]);
    }
    for (size_t i = 0; i < folders.count; i++) {
        NameList files = path_list(arena, folders.items[i]);
        for (const char **file = files.items; file && file < files.items + files.count; file++)
            if (string_ends(*file, ".yaml"))
                add_name(arena, &names, string_copy_n(arena, *file, strlen(*file) - strlen(".yaml")));
    }
    return names;
}

static void report_unknown_type(Loader *loader, const Entry *about, const char *name, Place place)
{
    Messages *messages = loader->messages;
    NameList names = !messages_can_suggest(messages) ? (NameList){0} : type_names(loader, place.source->folder);
    if (name_index(names, name) >= 0) {
        report(messages, about, place,
               "%s.yaml is not a template: give it a 'template' header, or use {type: graph, "
               "file: %s.yaml}",
               name, name);
        return;
    }
    plugins_expect(loader->shelf, name);
    LIST_PUSH(loader->arena, &names, "slot");
    LIST_PUSH(loader->arena, &names, "graph");
    const char *hint = messages_suggest(messages, name, names, NULL);
    report(messages, about, place, "unknown type '%s'%s", name,
           *hint
               ? hint
               : ": no node has that name (see 'plush nodes'), nor any template beside this file or on PLUSH_PATH, nor "
                 "any plug-in on PLUSH_PLUGINS");
}

static int compare_node(const void *name, const void *node)
{
    return strcmp(name, ((const PlushCatalogNode *)node)->name);
}

static const PlushCatalogNode *find_built_in(const PlushCatalog *catalog, const char *name)
{
    return bsearch(name, catalog->nodes, catalog->node_count, sizeof *catalog->nodes, compare_node);
}

bool is_shipped_type(const PlushCatalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->template_count; i++)
        if (string_equal(catalog->templates[i].name, name))
            return true;
    return find_built_in(catalog, name) || string_equal(name, "slot") || string_equal(name, "graph");
}

static const Interface *keep_type(Loader *loader, const char *name, const PlushNodeType *type, const Plugin *plugin)
{
    Interface *interface = interface_of_type(loader, name, type);
    interface->plugin = plugin;
    return *map_slot_name(loader->arena, &loader->interfaces, name) = interface;
}

static const Interface *from_plugin(Loader *loader, const Entry *about, const char *name, Place place, Plugin *plugin)
{
    PlushError error;
    const PlushNodeType *type = plugin_use(loader, plugin, name, &error);
    if (!type)
        report(loader->messages, about, place, "%s", error.message);
    return type ? keep_type(loader, string_copy(loader->arena, name), type, plugin) : NULL;
}

static const Interface *template_in(Loader *loader, const char *name, const char *folder)
{
    Text key = {loader->arena};
    text_add(&key, &folder, sizeof folder);
    text_add(&key, name, strlen(name));
    const Interface *interface = map_get(&loader->interfaces, key.bytes, key.size);
    if (!interface) {
        interface = find_template(loader, name, folder);
        *map_slot(loader->arena, &loader->interfaces, key.bytes, key.size) = (void *)interface;
    }
    return interface;
}

const Interface *interface_find(Loader *loader, const Entry *about, const char *name, Place place)
{
    const Interface *known = map_get_name(&loader->interfaces, name);
    if (known && known->type && !known->plugin)
        return known;
    Plugin *plugin = plugin_declaring(loader->shelf, name);
    if (plugin && is_shipped_type(loader->graph->catalog, name))
        return from_plugin(loader, about, name, place, plugin); // Which refuses it.
    const PlushCatalogNode *node = find_built_in(loader->graph->catalog, name);
    if (node)
        return keep_type(loader, node->name, node->type, NULL);
    const Interface *interface = template_in(loader, name, place.source->folder);
    if (plugin && interface == &missing)
        return known ? known : from_plugin(loader, about, name, place, plugin);
    if (plugin)
        report(loader->messages, about, place, "the plug-in %s declares the type '%s', and so does %s.yaml: rename one",
               path_brief(loader->arena, plugin->path), name, name);
    else if (interface == &missing)
        report_unknown_type(loader, about, name, place);
    return plugin || interface == &broken || interface == &missing ? NULL : interface;
}
