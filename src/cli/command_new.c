// plush new SHOT [FILE]: starts a character file from what a shot holds.
#include "cli/new/new.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// With its last slash; "" for the working directory.
static const char *folder_of(PlushArena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return plush_format(arena, "%.*s", slash ? (int)(slash + 1 - path) : 0, path);
}

// With links followed, and its last slash. NULL if it does not exist.
static const char *real_folder_of(PlushArena *arena, const char *path)
{
    char *real = realpath(plush_format(arena, "%s.", folder_of(arena, path)), NULL);
    plush_arena_defer(arena, free, real);
    return real ? plush_format(arena, "%s/", real[1] ? real : "") : NULL;
}

// A path in a graph is relative to that graph. A relative one stays so, for the two to be moved together.
static const char *way_to_shot(PlushArena *arena, const char *file, const char *shot)
{
    const char *from = real_folder_of(arena, file), *to = real_folder_of(arena, shot), *up = "";
    if (*shot == '/' || !from || !to || !strchr(file, '/'))
        return shot;
    size_t shared = path_shared(from, to) + 1;
    for (const char *at = from + shared; strcmp(from, to) != 0 && (at = strchr(at, '/')); at++)
        up = plush_format(arena, "../%s", up);
    return plush_format(arena, "%s%s%s", up, strcmp(from, to) ? to + shared : "",
                        shot + strlen(folder_of(arena, shot)));
}

// NFS cannot rename on this condition, and FAT has no links.
static bool take_name(const char *draft, const char *file)
{
    return !renameat2(AT_FDCWD, draft, AT_FDCWD, file, RENAME_NOREPLACE) || (errno != EEXIST && !link(draft, file));
}

// The file takes its name only once it is known to load, and only if nothing else has that name.
static PlushStatus save(const Call *call, const char *file, const Shot *shot)
{
    const char *draft = plush_format(call->arena, "%s.plush-new-%d.yaml", folder_of(call->arena, file), (int)getpid());
    PlushError error;
    bool has_folder = plush_save(call->arena, draft, "", 0, &error); // The way to the shot starts from there.
    const char *text = character_file(shot, way_to_shot(call->arena, file, call->arguments[0]));
    PlushStatus status = PLUSH_OK;
    if (!has_folder || !plush_save(call->arena, draft, text, strlen(text), &error))
        status = cli_fail(PLUSH_FAILED, "%s was not written: %s", file, error.message);
    else if (plush_graph_status(cli_keep(call, plush_graph_load(draft, NULL))) != PLUSH_OK)
        status = cli_fail(PLUSH_FAILED, "%s was not written, because it would not load", file);
    else if (!take_name(draft, file))
        status = cli_fail(PLUSH_FAILED, "cannot write %s: %s", file, strerror(errno));
    unlink(draft);
    return status;
}

static PlushStatus refuse_shot(const Call *call, Shot *shot, const char *root)
{
    if (!root || !shot_cast(shot, NULL))
        return cli_fail(PLUSH_FAILED, "%s has no mesh that could be a skin", call->arguments[0]);
    return cli_fail(PLUSH_WRONG, "%s has no mesh under %s; there is a character at %s", call->arguments[0], root,
                    character_root(shot, shot->hero));
}

// With a slash before it and none after; NULL for the whole stage.
static const char *root_of(const Call *call)
{
    char *root = plush_format(call->arena, "/%s", call->root ? call->root + strspn(call->root, "/") : "");
    for (char *end = root + strlen(root); end > root && end[-1] == '/';)
        *--end = 0;
    return *root ? root : NULL;
}

PlushStatus command_new(const Call *call)
{
    const char *path = call->arguments[0], *file = call->argument_count > 1 ? call->arguments[1] : "character.yaml";
    bool prints = cli_is_stdout(file);
    struct stat existing;
    if (!cli_is_usd(path))
        return cli_fail(PLUSH_WRONG, "%s is not a USD shot; usage: plush new SHOT [FILE.yaml]", path);
    if (!prints && !cli_has_extension(file, PLUSH_NAMES(".yaml", ".yml")))
        return cli_fail(PLUSH_WRONG, "the name of a character file ends in .yaml, unlike %s", file);
    if (!prints && !lstat(file, &existing))
        return cli_fail(PLUSH_WRONG, "%s exists, and is left as it is: give another name after the shot", file);

    Shot shot;
    PlushStatus status = shot_survey(call, path, &shot);
    if (status != PLUSH_OK)
        return status;
    if (!shot_cast(&shot, root_of(call)))
        return refuse_shot(call, &shot, root_of(call));
    if (prints)
        fputs(character_file(&shot, path), stdout);
    else if ((status = save(call, file, &shot)) != PLUSH_OK)
        return status;
    if (call->quiet)
        return PLUSH_OK;
    bool ready = character_report(prints ? stderr : stdout, &shot);
    if (!prints)
        printf("Wrote %s: %s.\n", file,
               ready ? "`plush run` cooks it, and `plush view` shows it"
                     : "correct its `params` before you run it. `plush inspect` lists the shot's prims");
    return PLUSH_OK;
}
