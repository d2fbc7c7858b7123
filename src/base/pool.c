#include "base/pool.h"

#include "base/entry.h"
#include "base/guard.h"
#include "base/vec.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

enum { MOST_THREADS = 256, MOST_NESTED = 3, STACK_BYTES = 16 << 20 };
static const double SPIN_SECONDS = 100e-6; // A solver's next loop usually comes sooner than a sleeper could wake.
static const double YIELD_SECONDS = 1e-3;

// A loop's slot outlives the loop, so a helper may look at `unclaimed` at any time. The other fields hold from when it
// claims a chunk until it reports that chunk finished.
typedef struct {
    // How many chunks are unclaimed in the first half of the loop, and in the high bits the second. The owner starts on
    // the first and helpers on the second, so that loop after loop each core finds its own data in its cache. All go
    // forwards, which is the way that prefetching expects.
    _Alignas(64) _Atomic uint64_t unclaimed;
    _Atomic size_t unfinished;
    atomic_bool failed;
    void (*work)(void *context, PlushChunk chunk);
    void *context;
    size_t count, grain;
    PlushError error;
} Loop;

typedef struct {
    Loop loops[MOST_NESTED];
    Pool *pool;
    pthread_t handle;
} Thread;

struct Pool {
    Thread *threads; // The first is whoever entered the pool.
    int size;
    atomic_int started;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_int sleepers, serving;
    _Atomic uint64_t wakes;
    atomic_bool open, stopping, interrupted;
    PoolAnswer (*serve)(void *context);
    void *context;
};

static _Thread_local struct {
    Pool *pool;
    int index, depth;
} self;

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// One turn of waiting, for something that has kept us `waited` seconds so far.
static void relax(double waited)
{
    if (waited > YIELD_SECONDS)
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    else if (waited > SPIN_SECONDS)
        sched_yield();
#if defined(__x86_64__)
    else
        __builtin_ia32_pause();
#endif
}

static void rouse(Pool *pool)
{
    if (!pool->sleepers)
        return;
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

// Loops.

typedef struct {
    Loop *loop;
    bool owner;
    size_t claimed;
    PlushArena *scratch;
} Share;

static bool claim(Share *share, size_t *index)
{
    Loop *loop = share->loop;
    uint64_t counts = loop->unclaimed;
    bool first_half;
    do {
        if (!counts)
            return false;
        first_half = share->owner ? (uint32_t)counts != 0 : counts >> 32 == 0;
    } while (!atomic_compare_exchange_weak(&loop->unclaimed, &counts, counts - ((uint64_t)1 << (first_half ? 0 : 32))));
    size_t chunks = plush_chunk_count(loop->count, loop->grain);
    *index = first_half ? chunks / 2 - (uint32_t)counts : chunks - (counts >> 32);
    share->claimed++;
    return true;
}

static bool run_chunks(void *context, PlushError *error)
{
    (void)error;
    Share *share = context;
    Loop *loop = share->loop;
    for (size_t index; claim(share, &index);) {
        if (loop->failed)
            continue;
        plush_poll();
        if (share->scratch)
            plush_arena_clear(share->scratch);
        else
            share->scratch = plush_arena_create(NULL);
        size_t begin = index * loop->grain;
        loop->work(loop->context,
                   (PlushChunk){begin, min_size(begin + loop->grain, loop->count), index, share->scratch});
    }
    return true;
}

static void take_share(Loop *loop, bool owner)
{
    Share share = {loop, owner};
    PlushError error;
    while (!plush_guard(run_chunks, &share, &error))
        if (!atomic_exchange(&loop->failed, true))
            loop->error = error;
    plush_arena_destroy(share.scratch);
    loop->unfinished -= share.claimed;
}

static Loop *find_loop(Pool *pool)
{
    for (int depth = 0; depth < MOST_NESTED; depth++)
        for (int i = 0; i < pool->size; i++)
            if (pool->threads[i].loops[depth].unclaimed)
                return &pool->threads[i].loops[depth];
    return NULL;
}

bool plush_parallel(size_t count, size_t grain, void (*work)(void *context, PlushChunk chunk), void *context)
{
    GUARDED(NULL, false);
    size_t chunks = plush_chunk_count(count, grain);
    if (chunks > UINT32_MAX)
        guard_raise("a loop of %zu items is too long", count);
    Loop alone;
    bool shared = self.pool && self.pool->size > 1 && chunks > 1 && self.depth < MOST_NESTED;
    Loop *loop = shared ? &self.pool->threads[self.index].loops[self.depth++] : &alone;
    loop->work = work;
    loop->context = context;
    loop->count = count;
    loop->grain = grain;
    atomic_store_explicit(&loop->failed, false, memory_order_relaxed);
    atomic_store_explicit(&loop->unfinished, chunks, memory_order_relaxed);
    loop->unclaimed = (uint64_t)(chunks - chunks / 2) << 32 | chunks / 2;
    if (shared)
        rouse(self.pool);

    take_share(loop, true);
    if (loop->unfinished) {
        double began = clock_seconds();
        while (loop->unfinished)
            relax(clock_seconds() - began);
    }
    self.depth -= shared;
    if (loop->failed)
        guard_raise("%s", loop->error.message);
    return true;
}

// Jobs.

static void wait_for_work(Pool *pool, uint64_t wakes_seen)
{
    double began = clock_seconds();
    while (pool->wakes == wakes_seen && !find_loop(pool)) {
        if (clock_seconds() - began < SPIN_SECONDS) {
            relax(0);
            continue;
        }
        pthread_mutex_lock(&pool->lock);
        pool->sleepers++;
        if (pool->wakes == wakes_seen && !find_loop(pool))
            pthread_cond_wait(&pool->changed, &pool->lock);
        pool->sleepers--;
        pthread_mutex_unlock(&pool->lock);
        began = clock_seconds();
    }
}

static void run_jobs(Pool *pool)
{
    pool->serving++;
    PoolAnswer answer = POOL_WORKED;
    while (answer == POOL_WORKED && pool->open)
        answer = pool->serve(pool->context);
    if (answer == POOL_DONE) {
        pool->open = false;
        pool_wake(pool);
    }
    pool->serving--;
}

// Whole jobs come before other threads' loops: they need no hand-overs.
static void work_while(Pool *pool, const atomic_bool *flag, bool value)
{
    for (;;) {
        uint64_t wakes_seen = pool->wakes;
        if (*flag != value)
            return;
        run_jobs(pool);
        while (pool->wakes == wakes_seen) {
            Loop *loop = find_loop(pool);
            if (loop)
                take_share(loop, false);
            else
                wait_for_work(pool, wakes_seen);
        }
    }
}

void pool_wake(Pool *pool)
{
    pool->wakes++;
    rouse(pool);
}

void pool_serve(Pool *pool, PoolAnswer (*serve)(void *context), void *context)
{
    Pool *outer = pool_enter(pool);
    pool->serve = serve;
    pool->context = context;
    pool->open = true;
    work_while(pool, &pool->open, true);
    double began = clock_seconds();
    while (pool->serving)
        relax(clock_seconds() - began);
    pool_enter(outer);
}

// The pool.

static void *run_thread(void *context)
{
    Thread *thread = context;
    self.pool = thread->pool;
    self.index = (int)(thread - thread->pool->threads);
    work_while(self.pool, &self.pool->stopping, false);
    return NULL;
}

static void stop_pool(void *thing)
{
    Pool *pool = thing;
    pool->stopping = true;
    pool_wake(pool);
    for (int i = 1; i < pool->started; i++)
        pthread_join(pool->threads[i].handle, NULL);
    if (self.pool == pool)
        self.pool = NULL;
}

static int core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? 1 : CPU_COUNT(&cores);
}

// A new thread inherits this mask, so the host's signals go to the host's threads. Those that a thread brings on itself
// stay open, for crash reporters and profilers.
static void block_signals(sigset_t *before)
{
    static const int OPEN[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS, SIGPROF};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < sizeof OPEN / sizeof *OPEN; i++)
        sigdelset(&signals, OPEN[i]);
    pthread_sigmask(SIG_BLOCK, &signals, before);
}

Pool *pool_create(PlushArena *arena, int threads)
{
    Pool *pool = PLUSH_NEW(arena, Pool, 1);
    pool->size = (int)min_size(threads > 0 ? threads : core_count(), MOST_THREADS);
    pool->threads = PLUSH_NEW(arena, Thread, pool->size);
    pool->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pool->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    plush_arena_defer(arena, stop_pool, pool);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t mask;
    block_signals(&mask);
    // If the system refuses a thread, the others do its share.
    for (pool->started = 1; pool->started < pool->size; pool->started++) {
        Thread *thread = &pool->threads[pool->started];
        thread->pool = pool;
        if (pthread_create(&thread->handle, &attributes, run_thread, thread))
            break;
    }
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    pthread_attr_destroy(&attributes);
    return pool;
}

Pool *pool_enter(Pool *pool)
{
    Pool *outer = self.pool;
    self.pool = pool;
    return outer;
}

int pool_size(const Pool *pool) { return pool->size; }
int pool_thread_index(void) { return self.index; }
void pool_interrupt(Pool *pool) { pool->interrupted = true; }
void pool_resume(Pool *pool) { pool->interrupted = false; }
bool pool_interrupted(const Pool *pool) { return pool->interrupted; }

void plush_poll(void)
{
    if (self.pool && self.pool->interrupted)
        guard_raise("interrupted");
}
