#include "base/files.h"

#include "base/digest.h"
#include "base/guard.h"
#include "base/map.h"
#include "base/path.h"
#include "base/sink.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DIGEST_CHUNK_BYTES = 512 << 10 };

struct PlushFile {
    const char *path;
    int descriptor;
    const char *bytes; // Instead of a descriptor.
    uint64_t offset, size;
    Stamp stamp;
};

struct PlushFiles {
    PlushArena *arena;
    const char *out;
    pthread_mutex_t lock;
    Map opened, noted; // By path.
    FileNotes read, written;
    LIST(PlushSink *) sinks;
};

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + time.tv_nsec);
}

static Stamp stamp_of(const struct stat *status)
{
    return (Stamp){(uint64_t)status->st_size, status->st_ino, nanoseconds(status->st_mtim),
                   nanoseconds(status->st_ctim)};
}

FileNote file_note(const char *path)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return (FileNote){path};
    return (FileNote){path, true, stamp_of(&status)};
}

bool file_note_equal(const FileNote *a, const FileNote *b)
{
    return a->exists == b->exists && !memcmp(&a->stamp, &b->stamp, sizeof a->stamp);
}

PlushFiles *files_create(PlushArena *arena, const char *out)
{
    PlushFiles *files = PLUSH_NEW(arena, PlushFiles, 1);
    *files = (PlushFiles){arena, out ? path_absolute(arena, out) : NULL, PTHREAD_MUTEX_INITIALIZER};
    return files;
}

static void add_note(PlushFiles *files, FileNote note)
{
    void **noted = map_slot_name(files->arena, &files->noted, note.path);
    if (!*noted)
        LIST_PUSH(files->arena, &files->read, note);
    *noted = files;
}

static void close_file(void *file) { close(((PlushFile *)file)->descriptor); }

// The path is absolute.
static const PlushFile *open_file(PlushFiles *files, const char *path, PlushError *error)
{
    const PlushFile *known = map_get_name(&files->opened, path);
    if (known)
        return known;

    PlushFile *file = PLUSH_NEW(files->arena, PlushFile, 1);
    *file = (PlushFile){path, open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)}; // A pipe must not block us.
    const char *cause = file->descriptor < 0 ? strerror(errno) : NULL;
    struct stat status;
    if (!cause) {
        plush_arena_defer(files->arena, close_file, file);
        if (fstat(file->descriptor, &status) || !S_ISREG(status.st_mode))
            cause = "it is a folder or a device, not a file";
    }
    if (cause) {
        add_note(files, file_note(path));
        plush_error_set(error, "cannot read %s: %s", path_brief(files->arena, path), cause);
        return NULL;
    }
    file->stamp = stamp_of(&status);
    file->size = file->stamp.size;
    add_note(files, (FileNote){path, true, file->stamp});
    return *map_slot_name(files->arena, &files->opened, path) = file;
}

const PlushFile *plush_files_open(PlushFiles *files, const char *path, PlushError *error)
{
    guard_lock(&files->lock);
    const PlushFile *file = open_file(files, path_absolute(files->arena, path), error);
    guard_unlock(&files->lock);
    return file;
}

bool plush_files_exist(PlushFiles *files, const char *path)
{
    guard_lock(&files->lock);
    FileNote note = file_note(path_absolute(files->arena, path));
    add_note(files, note);
    guard_unlock(&files->lock);
    return note.exists;
}

PlushSink *plush_files_create(PlushFiles *files, const char *path, PlushError *error)
{
    if (!files->out) {
        plush_error_set(error, "cannot write %s: only a writer may write files", path);
        return NULL;
    }
    guard_lock(&files->lock);
    PlushSink *sink = sink_create(files->arena, path_join(files->arena, files->out, path), error);
    if (sink)
        LIST_PUSH(files->arena, &files->sinks, sink);
    guard_unlock(&files->lock);
    return sink;
}

bool files_commit(PlushFiles *files, PlushError *error)
{
    size_t count = files->sinks.count;
    uint64_t *closed = PLUSH_NEW_RAW(files->arena, uint64_t, count);
    int32_t *order = PLUSH_NEW_RAW(files->arena, int32_t, count);
    for (size_t i = 0; i < count; i++) {
        closed[i] = sink_closed_order(files->sinks.items[i]);
        order[i] = (int32_t)i;
    }
    sort_keys(files->arena, closed, order, count);
    files->sinks.count = 0;
    for (size_t i = 0; i < count; i++) {
        PlushSink *sink = files->sinks.items[order[i]];
        if (!closed[i])
            continue;
        if (!sink_commit(sink, error))
            return false;
        LIST_PUSH(files->arena, &files->written, file_note(plush_sink_path(sink)));
    }
    return true;
}

FileNotes files_read(PlushFiles *files)
{
    pthread_mutex_lock(&files->lock);
    FileNotes notes = files->read;
    pthread_mutex_unlock(&files->lock);
    return notes;
}

FileNotes files_written(PlushFiles *files) { return files->written; }

const char *plush_file_path(const PlushFile *file) { return file->path; }
uint64_t plush_file_size(const PlushFile *file) { return file->size; }

// Reading, rather than mapping, keeps a file that shrinks from crashing us, and a long one out of our memory.
bool plush_file_read(const PlushFile *file, uint64_t offset, void *bytes, size_t size, PlushError *error)
{
    if (offset > file->size || size > file->size - offset)
        return plush_error_set(error, "%s is cut short: it has %" PRIu64 " bytes, and %zu are needed at byte %" PRIu64,
                               file->path, file->size, size, offset);
    if (file->bytes) {
        if (size)
            memcpy(bytes, file->bytes + file->offset + offset, size);
        return true;
    }
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file->descriptor, (char *)bytes + done, size - done, (off_t)(file->offset + offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return plush_error_set(error, "cannot read %s: %s", file->path,
                                   got ? strerror(errno) : "it changed while it was being read");
    }
    return true;
}

char *plush_file_read_all(PlushArena *arena, const PlushFile *file, PlushError *error)
{
    char *bytes = PLUSH_NEW_RAW(arena, char, file->size + 1);
    bytes[file->size] = 0;
    return plush_file_read(file, 0, bytes, file->size, error) ? bytes : NULL;
}

const PlushFile *file_slice(PlushArena *arena, const PlushFile *file, uint64_t offset, uint64_t size, const char *path)
{
    if (offset > file->size || size > file->size - offset)
        return NULL;
    PlushFile *slice = PLUSH_COPY(arena, PlushFile, file, 1);
    slice->path = path;
    slice->offset += offset;
    slice->size = size;
    return slice;
}

const PlushFile *file_from_memory(PlushArena *arena, const void *bytes, size_t size, const char *path)
{
    PlushFile file = {path, -1, bytes ? bytes : "", .size = size};
    return PLUSH_COPY(arena, PlushFile, &file, 1);
}

typedef struct {
    const PlushFile *file;
    PlushDigest *digests;
    atomic_bool failed;
    PlushError *error;
} Digesting;

static void digest_chunk(void *context, PlushChunk chunk)
{
    Digesting *job = context;
    size_t size = chunk.end - chunk.begin;
    char *bytes = PLUSH_NEW_RAW(chunk.scratch, char, size);
    PlushError error;
    if (plush_file_read(job->file, chunk.begin, bytes, size, &error))
        job->digests[chunk.index] = digest_bytes(bytes, size);
    else if (!atomic_exchange(&job->failed, true))
        *job->error = error;
}

bool file_digest(PlushArena *arena, const PlushFile *file, PlushDigest *digest, PlushError *error)
{
    size_t chunks = plush_chunk_count(file->size, DIGEST_CHUNK_BYTES);
    Digesting job = {file, PLUSH_NEW(arena, PlushDigest, chunks), .error = error};
    plush_parallel(file->size, DIGEST_CHUNK_BYTES, digest_chunk, &job);
    *digest = digest_bytes(job.digests, chunks * sizeof *digest);
    return !job.failed;
}
