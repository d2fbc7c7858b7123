// A task's turn on a thread: cooking it, or loading its values from disk.
#pragma once

#include "engine/cook/session.h"

struct Job {
    Task *task;
    Job *next; // Among those that are running.
    PlushArena *arena;
    const Input *inputs;
    const Sealed *previous[PLUSH_MAX_OUTPUTS];
    PlushDigest key;
    PlushDigest twin_key; // Equal for two jobs that are likely to give the same.
    const Record *known;  // What the cache has for it already.
    double began;
    // What came of it.
    bool done;
    const Sealed *results[PLUSH_MAX_OUTPUTS];
    const Record *record;
    bool differs; // From `known`.
    Notes notes;
    NameList tried; // If it failed, the files that it looked at.
    Blame blame;
};

// Under the lock. False if the task needs no job after all, having been dealt with. `job->arena` must be set.
bool job_begin(Job *job, Task *task);
// Without the lock. It never raises.
void job_run(Job *job);
// Under the lock.
void job_end(Job *job);

// The files that a cook read. Fails if one has changed during the run.
bool job_files_read(Session *session, PlushCook *cook, FileUses *files);
// Sets a record's files and warnings.
void job_fill_record(Record *record, const PlushCook *cook, FileUses files);
