#include "base/shipped.h"

#include "base/path.h"
#include "base/text.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

static const char PREFIX[] = "plush:", LANDMARK[] = "graphs/characters/generic.yaml";
enum { MOST_LEVELS = 5 }; // As from build/sanitize/tests/graphs up to a checkout.

// Of libplush, or of the program that it is linked into. False if the system cannot say.
static bool find_own_file(char path[PATH_MAX])
{
    Dl_info ignored;
    struct link_map *module;
    if (dladdr1(PREFIX, &ignored, (void **)&module, RTLD_DL_LINKMAP) && *module->l_name)
        return realpath(module->l_name, path) != NULL;
    return readlink("/proc/self/exe", path, PATH_MAX - 1) > 0;
}

static bool is_home(PlushArena *arena, const char *folder) { return !access(path_join(arena, folder, LANDMARK), F_OK); }

// No prefix is compiled in, so an install can be moved, or mounted elsewhere on a farm.
static const char *find_home(PlushArena *arena)
{
    const char *chosen = getenv("PLUSH_HOME");
    if (chosen && *chosen)
        return path_absolute(arena, chosen);
    char own[PATH_MAX] = "";
    const char *folder = find_own_file(own) ? own : NULL;
    for (int level = 0; folder && level < MOST_LEVELS; level++) {
        folder = path_folder(arena, folder);
        const char *installed = path_join(arena, folder, "share/plush");
        if (is_home(arena, installed))
            return installed;
        if (is_home(arena, folder))
            return folder;
    }
    return path_absolute(arena, "$PLUSH_HOME"); // So that the error about the missing file says what to set.
}

const char *shipped_path(PlushArena *arena, const char *path)
{
    if (!string_starts(path, PREFIX))
        return path;
    path += strlen(PREFIX);
    return path_join(arena, find_home(arena), path + strspn(path, "/"));
}
