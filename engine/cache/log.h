// One process's share of a cache: a log of records, and beside it a pack of the values that they point to.
//
// Both only grow, and only their maker writes them, so processes share a folder without locks.
#pragma once

#include "engine/cache/record.h"

struct Log {
    PlushArena *arena;
    const char *stem; // The path without ".log" or ".pack".
    uint64_t seen;    // Bytes of the log that have been read.
    bool damaged;     // Some of them were not sound entries.
    bool touched;
    bool own;
    int descriptors[2]; // For writing the log and the pack, once they exist.
    uint64_t pack_size; // Written or waiting.
    Text waiting[2];
};

typedef LIST(Record) RecordList;

// The stems of the logs in a folder, oldest first.
NameList log_list(PlushArena *arena, const char *folder);
Log *log_open(PlushArena *arena, const char *stem);
// The records added since the last call. They live in the log's arena.
RecordList log_read_new(Log *log);
// NULL if the span is damaged or gone, or still waiting to be written.
const char *log_read_pack(PlushArena *arena, const Log *log, PackSpan span);
// Marks the log as in use, which keeps it from being trimmed.
void log_touch(Log *log);

// A log to write. Its files appear when first flushed.
Log *log_create(PlushArena *arena, const char *folder);
// Adds a record, and `values` if it is not NULL. The answer is a copy in the log's arena.
Record *log_append(Log *log, const Record *record, const Text *values);
size_t log_waiting_bytes(const Log *log);
// After a failure, what was waiting is lost and the log must not be added to.
bool log_flush(Log *log, PlushError *error);
// Whether something has removed its files.
bool log_vanished(const Log *log);
void log_close(Log *log);
