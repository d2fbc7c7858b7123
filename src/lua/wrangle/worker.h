// One thread's Lua state, running a program on one element or block after another.
#pragma once

#include "lua/wrangle/edits.h"
#include "lua/wrangle/program.h"

enum { BLOCK_LANES = 512 }; // In the array form. A few blocks of vectors fit the first-level cache.

// What all threads share.
typedef struct {
    PlushArena *arena;
    Program program;
    const PlushValue *parts; // That the code runs over: the input or, for `once`, one part that stands for it.
    Subject *elements;       // Of those.
    bool *runs;              // For each of them.
    Strip *group;            // For each of them; NULL if every element runs.
    pthread_mutex_t lock;    // Over giving a column its type.
} Job;

typedef struct Worker Worker;

// The first worker of a job binds its program. NULL on failure.
Worker *worker_create(Job *job, CodeFault *fault);
// Runs the elements from `begin` to `end`. After a failure the worker is destroyed, and `overran` says whether the
// code ran out of time.
bool worker_run(Worker *worker, size_t begin, size_t end, Edits *edits, CodeFault *fault, bool *overran);
// Gives the column a type, and a strip to write for each part that runs, starting from what its strips hold.
void job_open_column(Job *job, Column *column, PlushType type);
