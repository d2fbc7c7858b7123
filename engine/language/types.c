// Finding what a `type` names: a node, a template, a plug-in's node or a graph file.
#include "engine/language/model.h"

#include "base/path.h"
#include "engine/language/plugins.h"

#include <stdlib.h>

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
