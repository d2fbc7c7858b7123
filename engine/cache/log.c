#include "engine/cache/log.h"

#include "base/files.h"
#include "base/path.h"
#include "base/random.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

enum { RECORDS, PACK };
static const char *const ENDINGS[] = {[RECORDS] = ".log", [PACK] = ".pack"};

static const char *file_of(PlushArena *arena, const Log *log, int which)
{
    return plush_format(arena, "%s%s", log->stem, ENDINGS[which]);
}

NameList log_list(PlushArena *arena, const char *folder)
{
    NameList names = path_list(arena, folder), stems = {0};
    for (size_t i = 0; i < names.count; i++) {
        int length = (int)(strlen(names.items[i]) - strlen(ENDINGS[RECORDS]));
        if (string_ends(names.items[i], ENDINGS[RECORDS]))
            LIST_PUSH(arena, &stems, plush_format(arena, "%s/%.*s", folder, length, names.items[i]));
    }
    return stems;
}

Log *log_open(PlushArena *arena, const char *stem)
{
    Log log = {arena, string_copy(arena, stem), .descriptors = {-1, -1}, .waiting = {{arena}, {arena}}};
    return PLUSH_COPY(arena, Log, &log, 1);
}

static const PlushFile *open_file(PlushArena *arena, const Log *log, int which)
{
    PlushError ignored;
    return plush_files_open(files_create(arena, NULL), file_of(arena, log, which), &ignored);
}

static RecordList read_records(Log *log, const char *bytes, size_t size)
{
    enum { USUAL_ENTRY_BYTES = 88 };
    RecordList records = {0};
    LIST_RESERVE(log->arena, &records, size / USUAL_ENTRY_BYTES);
    size_t offset = 0;
    for (Record record; record_read(log->arena, bytes, size, &offset, &record, &log->damaged);) {
        record.log = log;
        LIST_PUSH(log->arena, &records, record);
    }
    log->seen += offset;
    return records;
}

RecordList log_read_new(Log *log)
{
    PlushArena *scratch = plush_arena_create(log->arena);
    const PlushFile *file = open_file(scratch, log, RECORDS);
    RecordList records = {0};
    if (file && plush_file_size(file) > log->seen) {
        size_t size = plush_file_size(file) - log->seen;
        char *bytes = PLUSH_NEW_RAW(log->arena, char, size);
        PlushError ignored;
        if (plush_file_read(file, log->seen, bytes, size, &ignored))
            records = read_records(log, bytes, size);
    }
    plush_arena_destroy(scratch);
    return records;
}

const char *log_read_pack(PlushArena *arena, const Log *log, PackSpan span)
{
    const PlushFile *file = open_file(arena, log, PACK);
    if (!file || span.size > plush_file_size(file))
        return NULL;
    char *bytes = PLUSH_NEW_RAW(arena, char, span.size);
    PlushError ignored;
    bool read = plush_file_read(file, span.offset, bytes, span.size, &ignored);
    return read && XXH3_64bits(bytes, span.size) == span.checksum ? bytes : NULL;
}

void log_touch(Log *log)
{
    if (!log->touched)
        utimensat(AT_FDCWD, file_of(log->arena, log, RECORDS), NULL, 0);
    log->touched = true;
}

// Named by the time, so that later logs sort later, and by enough chance that two machines do not collide.
Log *log_create(PlushArena *arena, const char *folder)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t time = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    uint64_t chance = random_bits((uint64_t)getpid(), (uintptr_t)&now);
    Log *log = log_open(arena, plush_format(arena, "%s/%016" PRIx64 "%016" PRIx64, folder, time, chance));
    log->own = log->touched = true;
    return log;
}

Record *log_append(Log *log, const Record *record, const Text *values)
{
    Record *copy = PLUSH_COPY(log->arena, Record, record, 1);
    if (values) {
        copy->values = (PackSpan){log->pack_size, values->size, XXH3_64bits(values->bytes, values->size)};
        text_add(&log->waiting[PACK], values->bytes, values->size);
        log->pack_size += values->size;
    }
    Text *waiting = &log->waiting[RECORDS];
    size_t start = waiting->size, offset = 0;
    record_write(waiting, copy);
    size_t size = waiting->size - start;
    record_read(log->arena, PLUSH_COPY(log->arena, char, waiting->bytes + start, size), size, &offset, copy,
                &log->damaged);
    copy->log = log;
    return copy;
}

size_t log_waiting_bytes(const Log *log) { return log->waiting[RECORDS].size + log->waiting[PACK].size; }

static bool flush_file(Log *log, int which, PlushError *error)
{
    Text *waiting = &log->waiting[which];
    size_t size = waiting->size;
    int *descriptor = &log->descriptors[which];
    waiting->size = 0;
    if (size && *descriptor < 0) {
        if (!path_make_folder(path_folder(log->arena, log->stem), error))
            return false;
        *descriptor = open(file_of(log->arena, log, which), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    }
    for (size_t done = 0; done < size;) {
        ssize_t written = *descriptor < 0 ? -1 : write(*descriptor, waiting->bytes + done, size - done);
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            return plush_error_set(error, "%s", strerror(written ? errno : ENOSPC));
    }
    return true;
}

// Values go first, so that a record is seldom without them.
bool log_flush(Log *log, PlushError *error) { return flush_file(log, PACK, error) && flush_file(log, RECORDS, error); }

bool log_vanished(const Log *log)
{
    struct stat status;
    return log->descriptors[RECORDS] >= 0 && (fstat(log->descriptors[RECORDS], &status) || !status.st_nlink);
}

void log_close(Log *log)
{
    for (int which = RECORDS; which <= PACK; which++) {
        if (log->descriptors[which] >= 0)
            close(log->descriptors[which]);
        log->descriptors[which] = -1;
    }
}
