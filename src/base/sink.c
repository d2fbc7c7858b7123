// A file is written with no name where the file system allows, so that a killed run leaves nothing behind, and
// otherwise under a hidden one. Either way it appears by rename.
#include "base/sink.h"

#include "base/entry.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/random.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { BUFFER_BYTES = 64 << 10, LARGEST_WRITE = 32 << 20, MOST_NAMELESS = 256 };

// Timestamps move in ticks of some milliseconds. Dating a file before the present tick makes any later edit show.
static const long BACKDATE_NANOSECONDS = 20000000;

struct PlushSink {
    PlushArena *arena, *buffers;
    const char *path, *hidden;
    int descriptor;
    bool nameless;
    int failure; // An errno.
    uint64_t flushed, closed_order;
    Text pending;
};

static atomic_int nameless_count; // Each holds a descriptor until it is committed.
static _Atomic uint64_t ticket;

static void close_descriptor(PlushSink *sink)
{
    if (sink->descriptor >= 0 && close(sink->descriptor) && !sink->failure)
        sink->failure = errno;
    sink->descriptor = -1;
    nameless_count -= sink->nameless;
    sink->nameless = false;
}

static void discard(void *thing)
{
    PlushSink *sink = thing;
    if (!sink->nameless && sink->hidden)
        unlink(sink->hidden);
    close_descriptor(sink);
}

static bool report(PlushSink *sink, PlushError *error)
{
    return !sink->failure ||
           plush_error_set(error, "cannot write %s: %s", path_brief(sink->arena, sink->path), strerror(sink->failure));
}

PlushSink *sink_create(PlushArena *arena, const char *path, PlushError *error)
{
    const char *folder = path_folder(arena, path);
    if (!path_make_folder(folder, error))
        return NULL;
    PlushSink *sink = PLUSH_NEW(arena, PlushSink, 1);
    uint64_t unique = random_bits((uint64_t)getpid() << 32 | ++ticket, (uint64_t)(clock_seconds() * 1e9));
    *sink = (PlushSink){arena, plush_arena_create(arena), path, .descriptor = -1};
    sink->hidden = plush_format(arena, "%s/.plush-%016" PRIx64 ".tmp", folder, unique);
    sink->pending.arena = sink->buffers;
    plush_arena_defer(arena, discard, sink);

    struct stat status;
    if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
        plush_error_set(error, "cannot write %s: it is a folder or a device", path_brief(arena, path));
        return NULL;
    }
    if (nameless_count < MOST_NAMELESS && !access("/proc/self/fd", X_OK))
        sink->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    sink->nameless = sink->descriptor >= 0;
    nameless_count += sink->nameless;
    if (!sink->nameless)
        sink->descriptor = open(sink->hidden, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    sink->failure = sink->descriptor < 0 ? errno : 0;
    return report(sink, error) ? sink : NULL;
}

static void write_at(PlushSink *sink, uint64_t offset, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size && !sink->failure;) {
        if (done)
            plush_poll();
        size_t piece = size - done < LARGEST_WRITE ? size - done : LARGEST_WRITE;
        ssize_t written = pwrite(sink->descriptor, bytes + done, piece, (off_t)(offset + done));
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            sink->failure = written ? errno : ENOSPC;
    }
}

static void flush(PlushSink *sink)
{
    write_at(sink, sink->flushed, sink->pending.bytes, sink->pending.size);
    sink->flushed += sink->pending.size;
    sink->pending.size = 0;
}

void plush_sink_write(PlushSink *sink, const void *bytes, size_t size)
{
    if (sink->pending.size + size > BUFFER_BYTES)
        flush(sink);
    if (size < BUFFER_BYTES) {
        text_add(&sink->pending, bytes, size);
        return;
    }
    write_at(sink, sink->flushed, bytes, size);
    sink->flushed += size;
}

void plush_sink_print(PlushSink *sink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&sink->pending, format, arguments);
    va_end(arguments);
    if (sink->pending.size > BUFFER_BYTES)
        flush(sink);
}

void plush_sink_patch(PlushSink *sink, uint64_t offset, const void *bytes, size_t size)
{
    flush(sink);
    write_at(sink, offset, bytes, size);
}

static void backdate(const PlushSink *sink)
{
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    times[1].tv_nsec -= BACKDATE_NANOSECONDS;
    if (times[1].tv_nsec < 0) {
        times[1].tv_nsec += 1000000000;
        times[1].tv_sec--;
    }
    futimens(sink->descriptor, times);
}

bool plush_sink_close(PlushSink *sink, PlushError *error)
{
    flush(sink);
    plush_arena_clear(sink->buffers);
    sink->pending = (Text){sink->buffers};
    backdate(sink);
    if (!sink->nameless)
        close_descriptor(sink);
    sink->closed_order = sink->failure ? 0 : ++ticket;
    return report(sink, error);
}

bool sink_commit(PlushSink *sink, PlushError *error)
{
    if (sink->nameless) {
        char link[64];
        snprintf(link, sizeof link, "/proc/self/fd/%d", sink->descriptor);
        // A new file takes its name at once; one that replaces another goes by way of the hidden name.
        if (!linkat(AT_FDCWD, link, AT_FDCWD, sink->path, AT_SYMLINK_FOLLOW))
            sink->hidden = NULL;
        else if (linkat(AT_FDCWD, link, AT_FDCWD, sink->hidden, AT_SYMLINK_FOLLOW))
            sink->failure = errno;
        close_descriptor(sink);
    }
    if (!sink->failure && sink->hidden && rename(sink->hidden, sink->path))
        sink->failure = errno;
    if (!sink->failure)
        sink->hidden = NULL;
    return report(sink, error);
}

bool plush_save(PlushArena *arena, const char *path, const void *bytes, size_t size, PlushError *error)
{
    GUARDED(error, false);
    PlushArena *scratch = plush_arena_create(arena);
    PlushSink *sink = sink_create(scratch, path_absolute(scratch, path), error);
    if (sink)
        plush_sink_write(sink, bytes, size);
    bool saved = sink && plush_sink_close(sink, error) && sink_commit(sink, error);
    plush_arena_destroy(scratch);
    return saved;
}

const char *plush_sink_path(const PlushSink *sink) { return sink->path; }
uint64_t plush_sink_size(const PlushSink *sink) { return sink->flushed + sink->pending.size; }
uint64_t sink_closed_order(const PlushSink *sink) { return sink->closed_order; }
