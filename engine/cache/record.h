// What the cache remembers of one cook, and how that is written in a log.
#pragma once

#include "base/list.h"
#include "base/packed.h"

typedef struct Log Log;

// What a cook asked of time.
typedef enum { READS_FRAME = 1, READS_FPS = 2, READS_RANGE = 4 } Reads;

typedef enum { FILE_ABSENT, FILE_READ, FILE_WRITTEN } FileRole;

typedef struct {
    const char *path;
    FileRole role;
    PlushDigest digest; // Of the content of a file read; of the stamp of a file written.
} FileUse;

typedef LIST(FileUse) FileUses;

void file_use_pack(Text *bytes, const FileUse *use);
FileUse file_use_unpack(Unpacker *from);

// Where values lie in a log's pack. `size` is 0 if they were not kept.
typedef struct {
    uint64_t offset, size, checksum;
} PackSpan;

typedef struct Record Record;
struct Record {
    PlushDigest key;
    // If not 0, this record is only a signpost: the cook asked these things, so look under a key that has the answers.
    uint32_t reads;
    uint32_t digest_count, file_count, warning_count;
    const PlushDigest *digests; // Of the outputs; for a writer, each frame's key.
    const FileUse *files;
    const char *const *warnings;
    PackSpan values;
    Log *log;
    const Record *older; // With the same key.
};

// Appends a framed and checksummed entry.
void record_write(Text *bytes, const Record *record);
// Reads the first sound entry at or after `*offset`, and moves past it. The record points into `bytes`, which must be
// aligned to 8. False, with `*offset` unmoved, if there is none. Sets `*damaged` on stepping over anything but an
// unfinished last entry, which is what a killed writer leaves.
bool record_read(PlushArena *arena, const char *bytes, size_t size, size_t *offset, Record *record, bool *damaged);
