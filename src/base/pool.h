// The thread pool, which runs both jobs and the loops inside them.
#pragma once

#include "plush/base.h"

typedef struct Pool Pool;

// `threads` counts the caller's; 0 means one for each core. The arena owns the pool.
Pool *pool_create(PlushArena *arena, int threads);
int pool_size(const Pool *pool);
// This thread's number in its pool, from 0.
int pool_thread_index(void);

// Makes the calling thread's parallel loops use this pool, and returns the one before. With NULL they run serially.
Pool *pool_enter(Pool *pool);

typedef enum {
    POOL_WORKED, // It ran a job: ask again.
    POOL_IDLE,   // Nothing is ready until pool_wake.
    POOL_DONE,
} PoolAnswer;

// Has every thread call `serve` over and over, helping with loops while idle, until one is told POOL_DONE.
void pool_serve(Pool *pool, PoolAnswer (*serve)(void *context), void *context);
// Says that `serve` has more to do.
void pool_wake(Pool *pool);

// Makes plush_poll and parallel loops raise, on all of the pool's threads. Safe in a signal handler.
void pool_interrupt(Pool *pool);
void pool_resume(Pool *pool);
bool pool_interrupted(const Pool *pool);

// Seconds on a clock that never goes back.
double clock_seconds(void);
