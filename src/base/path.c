#include "base/path.h"

#include "base/guard.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// Removes the last element, unless ".." would lead somewhere else.
static bool step_back(Text *path)
{
    const char *name = path_name(text_string(path));
    struct stat status;
    if (!*name)
        return path->size > 0; // The root is its own parent.
    if (string_equal(name, "..") || (!lstat(path->bytes, &status) && S_ISLNK(status.st_mode)))
        return false;
    size_t size = (size_t)(name - path->bytes);
    path->size = size > 1 ? size - 1 : size;
    path->bytes[path->size] = 0;
    return true;
}

static void add_elements(Text *path, const char *elements)
{
    if (*elements == '/') {
        path->size = 0;
        text_add(path, "/", 1);
    }
    for (const char *at = elements; *at; at += *at == '/') {
        size_t length = strcspn(at, "/");
        bool here = length == 0 || (length == 1 && *at == '.'), up = length == 2 && string_starts(at, "..");
        if (!here && !(up && step_back(path))) {
            text_add(path, "/", path->size && path->bytes[path->size - 1] != '/');
            text_add(path, at, length);
        }
        at += length;
    }
}

char *path_join(PlushArena *arena, const char *folder, const char *path)
{
    Text joined = {arena};
    if (*path != '/')
        add_elements(&joined, folder);
    add_elements(&joined, path);
    text_add(&joined, ".", !joined.size);
    return joined.bytes;
}

char *path_absolute(PlushArena *arena, const char *path)
{
    char folder[PATH_MAX];
    return path_join(arena, *path != '/' && getcwd(folder, sizeof folder) ? folder : ".", path);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_folder(PlushArena *arena, const char *path)
{
    size_t size = (size_t)(path_name(path) - path);
    return size ? string_copy_n(arena, path, size > 1 ? size - 1 : size) : string_copy(arena, ".");
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path_name(path), '.');
    return dot ? dot : "";
}

char *path_relative(PlushArena *arena, const char *folder, const char *path)
{
    const char *from = string_ends(folder, "/") ? folder : plush_format(arena, "%s/", folder);
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == path[i]; i++)
        if (from[i] == '/')
            shared = i + 1;
    Text way = {arena};
    for (const char *at = from + shared; *at; at++)
        text_add(&way, "../", *at == '/' ? 3 : 0);
    text_print(&way, "%s", path + shared);
    return way.bytes;
}

const char *path_brief(PlushArena *arena, const char *path)
{
    if (*path != '/')
        return path;
    const char *relative = path_relative(arena, path_absolute(arena, "."), path);
    return strlen(relative) < strlen(path) ? relative : path;
}

bool path_make_folder(const char *folder, PlushError *error)
{
    char above[PATH_MAX];
    struct stat status;
    size_t length = strlen(folder);
    if (!stat(folder, &status) && S_ISDIR(status.st_mode))
        return true;
    if (length >= sizeof above)
        return plush_error_set(error, "cannot make the folder %.80s...: %s", folder, strerror(ENAMETOOLONG));
    memcpy(above, folder, length + 1);
    for (size_t i = 1; i <= length; i++) {
        if (folder[i] != '/' && folder[i])
            continue;
        above[i] = 0;
        int cause = mkdir(above, 0777) ? errno : 0;
        if (cause && (stat(above, &status) || !S_ISDIR(status.st_mode)))
            return plush_error_set(error, "cannot make the folder %s: %s", above,
                                   cause == EEXIST ? "a file is in the way" : strerror(cause));
        above[i] = folder[i];
    }
    return true;
}

static void close_folder(void *folder) { closedir(folder); }

NameList path_list(PlushArena *arena, const char *folder)
{
    NameList names = {0};
    PlushArena *scratch = plush_arena_create(arena);
    DIR *listing = opendir(folder);
    if (!listing && errno == ENOMEM)
        guard_raise("out of memory");
    if (listing)
        plush_arena_defer(scratch, close_folder, listing);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (!string_equal(entry->d_name, ".") && !string_equal(entry->d_name, ".."))
            LIST_PUSH(arena, &names, string_copy(arena, entry->d_name));
    plush_arena_destroy(scratch);
    sort_names(names.items, names.count);
    return names;
}
