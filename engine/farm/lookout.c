#include "engine/farm/lookout.h"

#include "base/path.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/vfs.h>
#include <unistd.h>

static int open_to_look(const char *path) { return open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC); }

static void refresh(const char *path)
{
    int descriptor = open_to_look(path);
    if (descriptor >= 0)
        close(descriptor);
}

// NFS may answer stat from what it heard a minute ago, but asks the server whenever a file or a folder is opened.
static FileNote fresh_note(PlushArena *arena, const char *path)
{
    PlushArena *scratch = plush_arena_create(arena);
    refresh(path_folder(scratch, path));
    plush_arena_destroy(scratch);
    if (file_note(path).exists)
        refresh(path);
    return file_note(path);
}

bool lookout_add(Lookout *lookout, NameList paths)
{
    size_t before = lookout->files.count;
    for (size_t i = 0; i < paths.count; i++) {
        if (map_get_name(&lookout->known, paths.items[i]))
            continue;
        char *path = string_copy(lookout->arena, paths.items[i]);
        *map_slot_name(lookout->arena, &lookout->known, path) = path;
        LIST_PUSH(lookout->arena, &lookout->files, fresh_note(lookout->arena, path));
    }
    return lookout->files.count > before;
}

void lookout_keep_only(Lookout *lookout, NameList paths)
{
    PlushArena *scratch = plush_arena_create(lookout->arena);
    Map wanted = {0};
    for (size_t i = 0; i < paths.count; i++)
        *map_slot_name(scratch, &wanted, paths.items[i]) = lookout;
    size_t kept = 0;
    for (size_t i = 0; i < lookout->files.count; i++) {
        FileNote note = lookout->files.items[i];
        if (map_get_name(&wanted, note.path))
            lookout->files.items[kept++] = note;
        else
            *map_slot_name(lookout->arena, &lookout->known, note.path) = NULL;
    }
    lookout->files.count = kept;
    plush_arena_destroy(scratch);
}

const char *lookout_look(Lookout *lookout)
{
    const char *changed = NULL;
    for (size_t i = 0; i < lookout->files.count; i++) {
        FileNote *then = &lookout->files.items[i], now = fresh_note(lookout->arena, then->path);
        if (!changed && !file_note_equal(then, &now))
            changed = then->path;
        *then = now;
    }
    return changed;
}

// A network's file system refuses leases for reasons of its own.
static bool is_local(int descriptor)
{
    struct statfs system;
    if (fstatfs(descriptor, &system))
        return false;
    uint32_t type = (uint32_t)system.f_type;
    return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC || type == TMPFS_MAGIC ||
           type == OVERLAYFS_SUPER_MAGIC;
}

// Linux refuses a lease for reading on a file that is open for writing. A writer who comes in the instant for which we
// hold one sends us a signal, so that is made one which does nothing.
static bool is_open_for_writing(const char *path)
{
    int descriptor = open_to_look(path);
    if (descriptor < 0)
        return false;
    bool busy = is_local(descriptor) && !fcntl(descriptor, F_SETSIG, SIGURG) &&
                fcntl(descriptor, F_SETLEASE, F_RDLCK) && errno == EAGAIN;
    close(descriptor);
    return busy;
}

const char *lookout_busy(const Lookout *lookout)
{
    for (size_t i = 0; i < lookout->files.count; i++)
        if (lookout->files.items[i].exists && is_open_for_writing(lookout->files.items[i].path))
            return lookout->files.items[i].path;
    return NULL;
}
