#include "lua/heap.h"

#include "base/sanitizers.h"
#include "base/vec.h"

#include <stdlib.h>
#include <string.h>

enum { STEP_BYTES = 16, SMALL_BYTES = MEMORY_CHECKED ? 0 : 256, SLAB_BYTES = 32 << 10 };

// Stands before each large block and each slab of small ones.
typedef struct Link {
    struct Link *previous, *next;
} Link;

struct Heap {
    size_t used, limit;
    Link ring;
    char *slab;
    size_t slab_left;
    void *spare[SMALL_BYTES / STEP_BYTES + 1]; // For each size, a chain of freed blocks.
};

static void release_heap(void *thing)
{
    Heap *heap = thing;
    for (Link *link = heap->ring.next, *next; link != &heap->ring; link = next) {
        next = link->next;
        free(link);
    }
}

Heap *heap_create(PlushArena *arena, size_t limit)
{
    Heap *heap = PLUSH_NEW(arena, Heap, 1);
    heap->limit = limit;
    heap->ring = (Link){&heap->ring, &heap->ring};
    plush_arena_defer(arena, release_heap, heap);
    return heap;
}

static size_t size_class(size_t size) { return (size + STEP_BYTES - 1) / STEP_BYTES; }

static void *take_large(Heap *heap, size_t size)
{
    Link *link = malloc(sizeof *link + size);
    if (!link)
        return NULL;
    *link = (Link){&heap->ring, heap->ring.next};
    link->previous->next = link->next->previous = link;
    return link + 1;
}

static void *take(Heap *heap, size_t size)
{
    if (size > SMALL_BYTES)
        return take_large(heap, size);
    void **spare = &heap->spare[size_class(size)], *block = *spare;
    if (block) {
        *spare = *(void **)block;
        return block;
    }
    size = size_class(size) * STEP_BYTES;
    if (heap->slab_left < size) {
        char *slab = take_large(heap, SLAB_BYTES);
        if (!slab)
            return NULL;
        heap->slab = slab;
        heap->slab_left = SLAB_BYTES;
    }
    heap->slab_left -= size;
    return heap->slab + heap->slab_left;
}

static void give(Heap *heap, void *block, size_t size)
{
    if (size > SMALL_BYTES) {
        Link *link = (Link *)block - 1;
        link->previous->next = link->next;
        link->next->previous = link->previous;
        free(link);
        return;
    }
    void **spare = &heap->spare[size_class(size)];
    *(void **)block = *spare;
    *spare = block;
}

void *heap_resize(Heap *heap, void *block, size_t old_size, size_t size)
{
    old_size = block ? old_size : 0;
    if (size > old_size && size - old_size > heap->limit - heap->used)
        return NULL;
    void *moved = size ? take(heap, size) : NULL;
    if (size && !moved)
        return NULL;
    if (block && moved)
        memcpy(moved, block, min_size(old_size, size));
    if (block)
        give(heap, block, old_size);
    heap->used += size - old_size;
    return moved;
}
