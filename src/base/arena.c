#include "base/memory.h"

#include "base/entry.h"
#include "base/sanitizers.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum {
    INLINE_BYTES = 768,
    FIRST_BLOCK_BYTES = 8 << 10,
    LARGEST_BLOCK_BYTES = 1 << 20,
    HUGE_BLOCK_BYTES = 8 << 20,
    WIDE_FROM_BYTES = 256,
    NARROW_ALIGNMENT = 16,
};

// Its bytes start MEMORY_ALIGNMENT further on.
typedef struct Block {
    struct Block *next;
    size_t size;
} Block;

typedef struct Cleanup {
    struct Cleanup *older, *newer;
    void (*release)(void *thing);
    void *thing;
} Cleanup;

struct PlushArena {
    atomic_bool locked;
    char *next, *end;
    size_t block_bytes; // Of the next shared block.
    Block *blocks;
    Cleanup *newest;
    PlushArena *parent;
    Cleanup in_parent;
    char first[INLINE_BYTES];
};

static void lock(PlushArena *arena)
{
    while (atomic_exchange_explicit(&arena->locked, true, memory_order_acquire))
        sched_yield();
}

static void unlock(PlushArena *arena) { atomic_store_explicit(&arena->locked, false, memory_order_release); }

static void add_cleanup(PlushArena *arena, Cleanup *cleanup)
{
    lock(arena);
    cleanup->older = arena->newest;
    if (arena->newest)
        arena->newest->newer = cleanup;
    arena->newest = cleanup;
    unlock(arena);
}

static void remove_cleanup(PlushArena *arena, Cleanup *cleanup)
{
    lock(arena);
    *(cleanup->newer ? &cleanup->newer->older : &arena->newest) = cleanup->older;
    if (cleanup->older)
        cleanup->older->newer = cleanup->newer;
    unlock(arena);
}

static char *add_block(PlushArena *arena, size_t size)
{
    Block *block = memory_try(size);
    if (!block)
        return NULL;
    *block = (Block){arena->blocks, size};
    arena->blocks = block;
    return (char *)block + MEMORY_ALIGNMENT;
}

static void *carve(PlushArena *arena, size_t size)
{
    size_t alignment = size >= WIDE_FROM_BYTES ? MEMORY_ALIGNMENT : NARROW_ALIGNMENT;
    size_t padding = -(uintptr_t)arena->next & (alignment - 1);
    if (!MEMORY_CHECKED && padding + size <= (size_t)(arena->end - arena->next)) {
        char *bytes = arena->next + padding;
        arena->next = bytes + size;
        return bytes;
    }
    if (MEMORY_CHECKED || size > arena->block_bytes / 4)
        return add_block(arena, MEMORY_ALIGNMENT + size);
    char *bytes = add_block(arena, arena->block_bytes);
    if (bytes) {
        arena->next = bytes + size;
        arena->end = bytes + arena->block_bytes - MEMORY_ALIGNMENT;
        if (arena->block_bytes < LARGEST_BLOCK_BYTES)
            arena->block_bytes *= 2;
    }
    return bytes;
}

void arena_expect(PlushArena *arena, size_t size)
{
    lock(arena);
    if (size >= HUGE_BLOCK_BYTES / 4)
        arena->block_bytes = HUGE_BLOCK_BYTES;
    unlock(arena);
}

static void *try_alloc(PlushArena *arena, size_t size)
{
    lock(arena);
    void *bytes = carve(arena, size);
    unlock(arena);
    return bytes;
}

void plush_arena_clear(PlushArena *arena)
{
    while (arena->newest) {
        Cleanup *cleanup = arena->newest;
        remove_cleanup(arena, cleanup);
        cleanup->release(cleanup->thing);
    }
    while (arena->blocks) {
        Block *block = arena->blocks;
        arena->blocks = block->next;
        memory_give(block, block->size);
    }
    arena->next = arena->first;
    arena->end = arena->first + INLINE_BYTES;
    arena->block_bytes = FIRST_BLOCK_BYTES;
}

static void release_arena(void *arena)
{
    plush_arena_clear(arena);
    memory_give(arena, sizeof(PlushArena));
}

// Raises or, outside any guard, returns NULL.
static void *refuse(size_t count, size_t size)
{
    GUARDED(NULL, NULL);
    memory_exhausted(memory_size(count, size));
}

PlushArena *plush_arena_create(PlushArena *parent)
{
    PlushArena *arena = memory_try(sizeof *arena);
    if (!arena)
        return refuse(1, sizeof *arena);
    memset(arena, 0, offsetof(PlushArena, first));
    plush_arena_clear(arena);
    if (parent) {
        arena->parent = parent;
        arena->in_parent = (Cleanup){.release = release_arena, .thing = arena};
        add_cleanup(parent, &arena->in_parent);
    }
    return arena;
}

void arena_disown(PlushArena *arena)
{
    if (arena->parent)
        remove_cleanup(arena->parent, &arena->in_parent);
    arena->parent = NULL;
}

void plush_arena_destroy(PlushArena *arena)
{
    if (!arena)
        return;
    arena_disown(arena);
    release_arena(arena);
}

bool plush_arena_defer(PlushArena *arena, void (*release)(void *thing), void *thing)
{
    Cleanup *cleanup = try_alloc(arena, sizeof *cleanup);
    if (!cleanup) {
        release(thing);
        return refuse(1, sizeof *cleanup) != NULL;
    }
    *cleanup = (Cleanup){.release = release, .thing = thing};
    add_cleanup(arena, cleanup);
    return true;
}

void *plush_arena_alloc(PlushArena *arena, size_t count, size_t size, bool zeroed)
{
    size_t total;
    void *bytes = __builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2 ? NULL : try_alloc(arena, total);
    if (!bytes)
        return refuse(count, size);
    return zeroed ? memset(bytes, 0, total) : bytes;
}

void *plush_arena_copy(PlushArena *arena, const void *items, size_t count, size_t size)
{
    void *copy = plush_arena_alloc(arena, count, size, false);
    return copy && count && size ? memcpy(copy, items, count * size) : copy;
}
