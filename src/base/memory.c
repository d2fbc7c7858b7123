#include "base/memory.h"

#include "base/guard.h"
#include "base/sanitizers.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LARGE_BYTES = 128 << 10,
    HUGE_PAGE_BYTES = 2 << 20,
    IDLE_SLACK_BYTES = 16 << 20, // How far idle blocks may raise the peak.
    MOST_IDLE = 256,
};

typedef struct {
    void *address;
    size_t size;
} Block;

static struct {
    pthread_mutex_t lock;
    Block idle[MOST_IDLE]; // Oldest first.
    size_t idle_count, idle_bytes, live_bytes, peak_bytes;
} large = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool is_large(size_t size) { return size >= LARGE_BYTES && !MEMORY_CHECKED; }

// Eight sizes to each doubling, so that blocks of nearly one size serve for each other.
static size_t size_class(size_t size)
{
    size_t step = (size_t)1 << (60 - __builtin_clzll(size));
    return (size + step - 1) & ~(step - 1);
}

static Block remove_idle(size_t index)
{
    Block block = large.idle[index];
    memmove(&large.idle[index], &large.idle[index + 1], (--large.idle_count - index) * sizeof block);
    large.idle_bytes -= block.size;
    return block;
}

static void unmap_oldest(void)
{
    Block block = remove_idle(0);
    munmap(block.address, block.size);
}

static void *find_or_map(size_t size)
{
    for (size_t i = large.idle_count; i-- > 0;)
        if (large.idle[i].size == size)
            return remove_idle(i).address;
    while (large.idle_count && large.live_bytes + large.idle_bytes + size > large.peak_bytes + IDLE_SLACK_BYTES)
        unmap_oldest();
    void *address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (address == MAP_FAILED)
        return NULL;
    if (size >= 2 * HUGE_PAGE_BYTES)
        madvise(address, size, MADV_HUGEPAGE);
    return address;
}

uint64_t memory_installed(void)
{
    static _Atomic uint64_t bytes;
    if (!bytes)
        bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return bytes;
}

// malloc is several times quicker than aligned_alloc. The byte before a block says how far back its allocation starts.
static void *take_small(size_t size)
{
    void *exact;
    if (MEMORY_CHECKED)
        return posix_memalign(&exact, MEMORY_ALIGNMENT, size ? size : 1) ? NULL : exact;
    uint8_t *start = malloc(size + MEMORY_ALIGNMENT);
    if (!start)
        return NULL;
    size_t padding = MEMORY_ALIGNMENT - (uintptr_t)start % MEMORY_ALIGNMENT;
    start[padding - 1] = (uint8_t)padding;
    return start + padding;
}

static void give_small(uint8_t *block) { free(MEMORY_CHECKED ? block : block - block[-1]); }

void *memory_try(size_t size)
{
    void *address = NULL;
    if (size > memory_installed())
        return NULL;
    if (!is_large(size))
        return take_small(size);

    size = size_class(size);
    pthread_mutex_lock(&large.lock);
    // The kernel would promise more than it has, and kill the process later.
    if (large.live_bytes + size <= memory_installed() && (address = find_or_map(size))) {
        large.live_bytes += size;
        if (large.live_bytes > large.peak_bytes)
            large.peak_bytes = large.live_bytes;
    }
    pthread_mutex_unlock(&large.lock);
    return address;
}

void memory_exhausted(size_t size)
{
    guard_raise("out of memory: cannot find %.1f MB more on a machine of %.1f GB", (double)size / 1e6,
                (double)memory_installed() / 1e9);
}

void *memory_take(size_t size)
{
    void *block = memory_try(size);
    if (!block)
        memory_exhausted(size);
    return block;
}

void memory_give(void *block, size_t size)
{
    if (!is_large(size)) {
        give_small(block);
        return;
    }
    size = size_class(size);
    pthread_mutex_lock(&large.lock);
    if (large.idle_count == MOST_IDLE)
        unmap_oldest();
    large.idle[large.idle_count++] = (Block){block, size};
    large.idle_bytes += size;
    large.live_bytes -= size;
    pthread_mutex_unlock(&large.lock);
}

size_t memory_size(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        guard_raise("out of memory: %zu items of %zu bytes", count, size);
    return bytes;
}
