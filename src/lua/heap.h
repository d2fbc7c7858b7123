// Memory for a Lua state: counted, quick for small things, and freed with an arena.
#pragma once

#include "plush/base.h"

typedef struct Heap Heap;

Heap *heap_create(PlushArena *arena, size_t limit);
// As Lua's allocator: frees if `size` is 0, and gives NULL past the limit. It never raises.
void *heap_resize(Heap *heap, void *block, size_t old_size, size_t size);
