#include "engine/language/plugins.h"

#include "base/digest.h"
#include "base/entry.h"
#include "base/files.h"
#include "base/native.h"
#include "base/path.h"
#include "plush/describe.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#define SPELT(symbol) #symbol
#define SPELT_OUT(symbol) SPELT(symbol)

// A node's symbol is the stem, the version of the interface, an underscore and the node's name.
static const char STEM[] = "plush_node_v", PREFIX[] = SPELT_OUT(PLUSH_NODE_SYMBOL()), ENDING[] = ".so";

// Finding.

static bool refuse_version(const char *symbol, PlushError *error)
{
    return plush_error_set(error,
                           "it was built for version %ld of the node interface, and plush %s has version %ld: build "
                           "it again with this plush's headers",
                           strtol(symbol + strlen(STEM), NULL, 10), PLUSH_VERSION,
                           strtol(PREFIX + strlen(STEM), NULL, 10));
}

// Sets its types, even if they are of another version.
static bool read_types(PlushArena *arena, Plugin *plugin, const PlushFile *file, PlushError *error)
{
    NameList symbols = {0};
    if (!file || !native_variables(arena, file, &symbols, error))
        return false;
    bool current = true;
    plugin->types = (NameList){0};
    for (size_t i = 0; i < symbols.count; i++) {
        const char *symbol = symbols.items[i];
        const char *name = string_starts(symbol, STEM) ? strchr(symbol + strlen(STEM), '_') : NULL;
        if (!name)
            continue;
        LIST_PUSH(arena, &plugin->types, name + 1);
        current = current && (string_starts(symbol, PREFIX) || refuse_version(symbol, error));
    }
    return plugin->types.count ? current : plush_error_set(error, "it declares no node with PLUSH_NODE");
}

static void set_fault(PlushArena *arena, Plugin *plugin, const char *cause)
{
    plugin->fault = plush_format(arena, "cannot use the plug-in %s: %s", path_brief(arena, plugin->path), cause);
    const char *name = path_name(plugin->path);
    if (!plugin->types.count && string_ends(name, ENDING)) // The likeliest, so that its node gets the true cause.
        LIST_PUSH(arena, &plugin->types, string_copy_n(arena, name, strlen(name) - strlen(ENDING)));
}

// One with the same file name earlier on the path hides it.
static void add_file(Shelf *shelf, const char *path)
{
    for (size_t i = 0; i < shelf->plugins.count; i++)
        if (string_equal(path_name(shelf->plugins.items[i].path), path_name(path)))
            return;
    Plugin plugin = {origin_note(&shelf->origin, path)->path};
    PlushArena *scratch = plush_arena_create(shelf->arena);
    PlushError error;
    if (!read_types(shelf->arena, &plugin, plush_files_open(files_create(scratch, NULL), path, &error), &error))
        set_fault(shelf->arena, &plugin, error.message);
    plush_arena_destroy(scratch);
    LIST_PUSH(shelf->arena, &shelf->plugins, plugin);
}

static void add_folder(Shelf *shelf, const char *folder)
{
    PlushArena *arena = shelf->arena;
    LIST_PUSH(arena, &shelf->plugin_folders, folder);
    if (access(folder, R_OK | X_OK) != 0)
        LIST_PUSH(arena, &shelf->plugins,
                  (Plugin){folder, .fault = "this is on the path of plug-ins, but is no .so file or readable folder"});
    NameList names = path_list(arena, folder);
    for (size_t i = 0; i < names.count; i++)
        if (string_ends(names.items[i], ENDING) && *names.items[i] != '.')
            add_file(shelf, path_join(arena, folder, names.items[i]));
}

// A frozen graph holds those that it uses, so that rebuilding one changes no job that is under way.
static void add_frozen(Shelf *shelf, const OriginFile *held, bool trusted)
{
    PlushArena *arena = shelf->arena;
    Plugin plugin = {held->path};
    PlushError error;
    if (!read_types(arena, &plugin, file_from_memory(arena, held->bytes, held->size, held->path), &error))
        set_fault(arena, &plugin, error.message);
    else if (!trusted)
        set_fault(arena, &plugin,
                  "this frozen graph holds its native code: if you trust it, run it with --frozen-plugins");
    LIST_PUSH(arena, &shelf->plugins, plugin);
}

void plugins_find(Shelf *shelf, const PlushGraphOptions *options)
{
    for (size_t i = 0; shelf->below && i < shelf->below->plugins.count; i++) {
        LIST_PUSH(shelf->arena, &shelf->plugins, shelf->below->plugins.items[i]);
        shelf->plugins.items[i].used = false;
    }
    const Origin *origin = &shelf->origin;
    for (size_t i = 0; origin->frozen && i < origin->files.count; i++)
        if (origin->files.items[i]->bytes && string_ends(origin->files.items[i]->path, ENDING))
            add_frozen(shelf, origin->files.items[i], options && options->frozen_plugins);
    if (shelf->below || origin->frozen)
        return;
    NameList places =
        split_path(shelf->arena, options && options->plugins ? options->plugins : getenv("PLUSH_PLUGINS"));
    for (size_t i = 0; i < places.count; i++)
        (string_ends(places.items[i], ENDING) ? add_file : add_folder)(shelf, places.items[i]);
}

void plugins_expect(Shelf *shelf, const char *type)
{
    for (size_t i = 0; i < shelf->plugin_folders.count; i++) {
        const char *folder = shelf->plugin_folders.items[i];
        origin_note(&shelf->origin, folder);
        origin_note(&shelf->origin, plush_format(shelf->arena, "%s/%s%s", folder, type, ENDING));
    }
}

Plugin *plugin_declaring(const Shelf *shelf, const char *type)
{
    for (size_t i = 0; i < shelf->plugins.count; i++)
        if (name_index(shelf->plugins.items[i].types, type) >= 0)
            return &shelf->plugins.items[i];
    return NULL;
}

// Using.

static const PlushNodeType *find_type(PlushArena *arena, const Plugin *plugin, const char *type)
{
    return dlsym(plugin->module, plush_format(arena, "%s%s", PREFIX, type));
}

// The file may have changed since it was listed, so the bytes that will run are checked again.
static bool load_module(Shelf *shelf, Plugin *plugin, PlushError *error)
{
    PlushArena *arena = shelf->arena;
    size_t size;
    const char *bytes = origin_read(&shelf->origin, plugin->path, &size, error);
    if (!bytes || !read_types(arena, plugin, file_from_memory(arena, bytes, size, plugin->path), error))
        return false;
    plugin->digest = digest_bytes(bytes, size);
    PlushArena *scratch = plush_arena_create(arena);
    plugin->module = native_load(path_name(plugin->path), native_isolate(scratch, bytes, size), size, error);
    plush_arena_destroy(scratch);
    for (size_t i = 0; plugin->module && i < plugin->types.count; i++) {
        const PlushNodeType *type = find_type(arena, plugin, plugin->types.items[i]);
        if (!type)
            return plush_error_set(error, "it does not export its node %s", plugin->types.items[i]);
        if (!node_type_is_sound(arena, type, error))
            return plush_error_prefix(error, "its node %s is wrongly declared", plugin->types.items[i]);
    }
    return plugin->module != NULL;
}

static bool make_ready(Shelf *shelf, Plugin *plugin)
{
    PlushError error;
    if (!plugin->fault && !plugin->module && !load_module(shelf, plugin, &error))
        set_fault(shelf->arena, plugin, error.message);
    return !plugin->fault;
}

static bool owns_name(const Loader *loader, const Plugin *plugin, const char *type, PlushError *error)
{
    PlushArena *arena = loader->arena;
    const Shelf *shelf = loader->shelf;
    const char *rival = is_shipped_type(loader->graph->catalog, type) ? "plush itself" : NULL;
    for (const Plugin *other = shelf->plugins.items; other < shelf->plugins.items + shelf->plugins.count; other++)
        if (!rival && other != plugin && name_index(other->types, type) >= 0)
            rival = path_brief(arena, other->path);
    return !rival || plush_error_set(error, "the plug-in %s declares the type '%s', and so does %s: rename it",
                                     path_brief(arena, plugin->path), type, rival);
}

const PlushNodeType *plugin_use(Loader *loader, Plugin *plugin, const char *type, PlushError *error)
{
    bool known = plugin->used;
    plugin->used = true;
    if (!owns_name(loader, plugin, type, error))
        return NULL;
    if (!make_ready(loader->shelf, plugin)) {
        plush_error_set(error, "%s", plugin->fault);
        return NULL;
    }
    if (!known)
        LIST_PUSH(loader->arena, &loader->graph->plugins, (GraphPlugin){path_name(plugin->path), plugin->digest});
    const PlushNodeType *found = find_type(loader->arena, plugin, type);
    if (!found)
        plush_error_set(error, "the plug-in %s no longer declares '%s'", path_brief(loader->arena, plugin->path), type);
    return found;
}

void plugins_warn(Loader *loader)
{
    for (size_t i = 0; i < loader->shelf->plugins.count; i++) {
        const Plugin *plugin = &loader->shelf->plugins.items[i];
        if (plugin->used)
            continue;
        Place place = {source_of_text(loader->arena, path_brief(loader->arena, plugin->path), ""), 1, 1};
        PlushError clash;
        if (plugin->fault)
            report_warning(loader->messages, NULL, place, "%s", plugin->fault);
        for (size_t t = 0; !plugin->fault && t < plugin->types.count; t++)
            if (!owns_name(loader, plugin, plugin->types.items[t], &clash))
                report_warning(loader->messages, NULL, place, "%s", clash.message);
    }
}

const char *plush_plugins_check(PlushArena *arena, const PlushGraphOptions *options)
{
    GUARDED(NULL, NULL);
    Loader loader = loader_for_types(arena, options);
    for (size_t i = 0; i < loader.shelf->plugins.count; i++)
        make_ready(loader.shelf, &loader.shelf->plugins.items[i]);
    plugins_warn(&loader);
    return messages_print(loader.messages);
}
