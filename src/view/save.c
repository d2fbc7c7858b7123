// Saving the edits as a layer.
#include "view/patch.h"
#include "view/viewer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FILE_BYTES = 16 << 20 };

const char *file_name(const char *path) { return strrchr(path, '/') ? strrchr(path, '/') + 1 : path; }

static const char *real_path(PlushArena *arena, const char *path)
{
    char *real = realpath(path, NULL);
    plush_arena_defer(arena, free, real);
    return real ? real : path;
}

// How a layer beside the graph names it. A shipped graph's layers go in the working directory, never in the install.
static const char *name_from_layer(const char *path)
{
    return strncmp(path, "plush:", strlen("plush:")) ? file_name(path) : path;
}

// Where layers go: "" or a folder with its last slash.
static const char *folder_of(PlushArena *arena, const char *path)
{
    return plush_format(arena, "%.*s", (int)(name_from_layer(path) - path), path);
}

const char *graph_folder(PlushArena *arena, const Viewer *viewer)
{
    const char *folder = real_path(arena, plush_format(arena, "%s.", folder_of(arena, viewer->options.path)));
    return plush_format(arena, "%s/", strcmp(folder, "/") ? folder : "");
}

static bool is_layer_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && *name != '.' && !strchr(name, '/') && (!strcmp(dot, ".yaml") || !strcmp(dot, ".yml"));
}

static const char *read_text(PlushArena *arena, const char *path, size_t size, PlushError *error)
{
    char *text = PLUSH_NEW(arena, char, size + 1);
    FILE *file = fopen(path, "rb");
    bool whole = file && fread(text, 1, size, file) == size;
    if (!whole)
        plush_error_set(error, "cannot read it: %s", strerror(errno));
    if (file)
        fclose(file);
    return whole && (strlen(text) == size || plush_error_set(error, "it is not UTF-8")) ? text : NULL;
}

// The page gives paths from the root, and a file that may be moved wants them from its own folder.
static PlushData shorten_paths(PlushArena *arena, PlushData value, const char *folder)
{
    if (value.type == PLUSH_DATA_TEXT && strlen(folder) > 1 && !strncmp(value.text, folder, strlen(folder)))
        value.text += strlen(folder);
    if (value.type >= PLUSH_DATA_LIST) {
        PlushData *items = PLUSH_NEW(arena, PlushData, value.count);
        for (size_t i = 0; i < value.count; i++)
            items[i] = shorten_paths(arena, value.items[i], folder);
        value.items = items;
    }
    return value;
}

// A flag would win over the file, where the edit won over the flag.
static bool is_superseded(PlushArena *arena, const PlushData *edits, const char *flag)
{
    size_t length = strcspn(flag, ".=");
    const char *name = plush_format(arena, "%.*s", (int)length, flag), *rest = flag + length + (flag[length] != '\0');
    const PlushData *set = plush_data_find(plush_data_find(plush_data_find(edits, "overrides"), name), "set");
    return plush_data_find(plush_data_find(edits, "params"), name) ||
           plush_data_find(set, plush_format(arena, "%.*s", (int)strcspn(rest, "="), rest));
}

static PlushGraphOptions flags_after(Viewer *viewer, PlushArena *arena)
{
    PlushGraphOptions options = viewer->options.graph;
    const char **sets = PLUSH_NEW(viewer->arena, const char *, options.set_count);
    size_t count = 0;
    for (size_t i = 0; i < options.set_count; i++)
        if (!is_superseded(arena, &viewer->edits, options.sets[i]))
            sets[count++] = options.sets[i];
    options.sets = sets;
    options.set_count = count;
    return options;
}

// Of flat graphs: where a node is written does not count, nor the order of fields.
static bool is_same(const PlushData *a, const PlushData *b)
{
    if (!b || a->type != b->type || a->count != b->count)
        return false;
    bool is_node = plush_data_find(a, "bodies") && plush_data_find(a, "line");
    for (size_t i = 0; a->type >= PLUSH_DATA_LIST && i < a->count; i++) {
        const PlushData *item = &a->items[i];
        bool is_place = is_node && (!strcmp(item->key, "file") || !strcmp(item->key, "line"));
        if (!is_place && !is_same(item, a->type == PLUSH_DATA_LIST ? &b->items[i] : plush_data_find(b, item->key)))
            return false;
    }
    return a->type == PLUSH_DATA_TEXT     ? !strcmp(a->text, b->text)
           : a->type == PLUSH_DATA_NUMBER ? a->number == b->number
                                          : a->type != PLUSH_DATA_BOOL || a->flag == b->flag;
}

// Loads the text from beside the graph, and compares that with what is on show.
static bool reproduces(Viewer *viewer, PlushArena *arena, const char *text, const PlushGraphOptions *flags,
                       PlushError *error)
{
    const char *trial =
        plush_format(arena, "%s.plush-view-%d.yaml", folder_of(arena, viewer->options.path), (int)getpid());
    if (!plush_save(arena, trial, text, strlen(text), error))
        return false;
    const PlushGraph *written = graph_keep(arena, plush_graph_load(trial, flags));
    unlink(trial);
    const PlushGraph *edited = graph_keep(arena, plush_graph_with(viewer->saved, &viewer->edits));
    if (!written || !edited || plush_graph_status(edited) != PLUSH_OK)
        return plush_error_set(error, "the graph has errors");
    if (plush_graph_status(written) != PLUSH_OK)
        return plush_error_set(error, "it would not load: %s", plush_graph_messages(written));
    PlushData theirs = plush_graph_describe(arena, written), ours = plush_graph_describe(arena, edited);
    return is_same(&ours, &theirs) ||
           plush_error_set(error, "it would not give what you see, because of what else it holds or because --params "
                                  "overrules it; try a new name");
}

// Loading takes a while, in which an editor may have saved.
static bool is_untouched(PlushArena *arena, const char *path, const char *old, PlushError *error)
{
    struct stat status;
    const char *now = stat(path, &status) ? NULL : read_text(arena, path, (size_t)status.st_size, error);
    return (old && now ? !strcmp(old, now) : old == now) || plush_error_set(error, "it has just changed; try again");
}

static bool write_layer(Viewer *viewer, PlushArena *arena, const char *path, PlushError *error)
{
    struct stat status;
    bool exists = !stat(path, &status);
    if (exists && (!S_ISREG(status.st_mode) || status.st_size > MOST_FILE_BYTES || access(path, W_OK)))
        return plush_error_set(error, "it is not a writable file of under 16 MB");
    const char *base = patch_flow(arena, &PLUSH_DATA_OF_TEXT(name_from_layer(viewer->options.path)));
    const char *text = exists ? read_text(arena, path, (size_t)status.st_size, error)
                              : plush_format(arena, "plush: 1\nextends: %s\n", base);
    const char *old = exists ? text : NULL;
    PlushData layer = shorten_paths(arena, data_as_record(&viewer->edits), graph_folder(arena, viewer));
    PlushGraphOptions flags = flags_after(viewer, arena);
    if (!text || !(text = patch_text(arena, text, &layer, error)) || !reproduces(viewer, arena, text, &flags, error) ||
        !is_untouched(arena, path, old, error) || !plush_save(arena, real_path(arena, path), text, strlen(text), error))
        return false;
    if (exists)
        chmod(path, status.st_mode & ALLPERMS);
    viewer->options.graph = flags;
    return true;
}

bool save_edits(Viewer *viewer, PlushArena *arena, const char *name, PlushError *error)
{
    if (!is_layer_name(name))
        return plush_error_set(error, "give a name that ends in .yaml, with no folder: the file goes beside the graph");
    if (stamps_changed(viewer->sources))
        viewer_reload(viewer);
    if (viewer->error)
        return plush_error_set(error, "nothing was saved, because the graph has errors");
    const char *path = plush_format(viewer->arena, "%s%s", folder_of(arena, viewer->options.path), name);
    if (!write_layer(viewer, arena, path, error))
        return plush_error_prefix(error, "%s was not saved", name);
    viewer->options.path = path;
    viewer->edits = PLUSH_DATA_EMPTY_RECORD;
    viewer_reload(viewer);
    return true;
}

static void push_flags(PlushArena *arena, PlushData *words, const char *flag, const char *const *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        plush_data_push(arena, words, PLUSH_DATA_OF_TEXT(flag));
        plush_data_push(arena, words, PLUSH_DATA_OF_TEXT(values[i]));
    }
}

PlushData save_command(PlushArena *arena, const Viewer *viewer)
{
    const PlushGraphOptions *flags = &viewer->options.graph;
    PlushData words = data_of_names(arena, (const char *[]){"plush", "run", viewer->options.path}, 3);
    push_flags(arena, &words, "--params", flags->params_files, flags->params_file_count);
    push_flags(arena, &words, "--row", &flags->row, flags->row != NULL);
    push_flags(arena, &words, "--set", flags->sets, flags->set_count);
    return words;
}
