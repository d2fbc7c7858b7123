// Noticing that files have changed. It polls, which also works on NFS.
#include "view/viewer.h"

#include <search.h>
#include <string.h>
#include <sys/stat.h>

static const double TICK_SECONDS = 0.011; // Of the clock that the kernel stamps files with.

typedef struct Stamp {
    const char *path;
    struct stat status; // All zero if there is no such file.
    const struct Stamp *next;
} Stamp;

struct Stamps {
    PlushArena *arena;
    double since;
    const Stamp *latest;
    void *by_path;
    bool late; // A file changed before it was stamped, and perhaps after it was read.
};

static double seconds_of(struct timespec time) { return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec; }

double wall_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return seconds_of(now);
}

static struct stat status_of(const char *path)
{
    struct stat status;
    return stat(path, &status) ? (struct stat){0} : status;
}

static void keep(void *path) { (void)path; }
static void forget(void *stamps) { tdestroy(((Stamps *)stamps)->by_path, keep); }
static int by_text(const void *a, const void *b) { return strcmp(a, b); }

Stamps *stamps_create(PlushArena *arena, double since)
{
    Stamps *stamps = PLUSH_COPY(arena, Stamps, (&(Stamps){arena, since - TICK_SECONDS}), 1);
    plush_arena_defer(arena, forget, stamps);
    return stamps;
}

void stamps_add(Stamps *stamps, const char *path)
{
    if (tfind(path, &stamps->by_path, by_text))
        return;
    Stamp stamp = {plush_format(stamps->arena, "%s", path), status_of(path), stamps->latest};
    stamps->latest = PLUSH_COPY(stamps->arena, Stamp, &stamp, 1);
    tsearch(stamp.path, &stamps->by_path, by_text);
    double changed = seconds_of(stamp.status.st_ctim);
    stamps->late |= changed >= stamps->since && changed <= wall_seconds(); // Later still is another machine's clock.
}

bool stamps_changed(const Stamps *stamps)
{
    for (const Stamp *stamp = stamps->latest; stamp && !stamps->late; stamp = stamp->next) {
        struct stat now = status_of(stamp->path);
        if (now.st_ino != stamp->status.st_ino || now.st_size != stamp->status.st_size ||
            seconds_of(now.st_ctim) != seconds_of(stamp->status.st_ctim))
            return true;
    }
    return stamps->late;
}
