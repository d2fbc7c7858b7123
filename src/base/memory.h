// The only source of memory, under arenas and buffers. Large blocks are recycled, since touching fresh pages costs
// more than most of what is done with them.
#pragma once

#include "plush/base.h"

enum { MEMORY_ALIGNMENT = 64 };

// NULL if the machine cannot hold it.
void *memory_try(size_t size);
// Raises instead.
void *memory_take(size_t size);
_Noreturn void memory_exhausted(size_t size);
// `size` is what was asked for.
void memory_give(void *block, size_t size);
// count * size. Raises if that is beyond any machine.
size_t memory_size(size_t count, size_t size);
uint64_t memory_installed(void);

// Takes an arena from its parent. Until then, the parent frees it if anything raises.
void arena_disown(PlushArena *arena);
// A hint that the arena is about to be asked for about this much in small pieces, which huge pages supply faster.
void arena_expect(PlushArena *arena, size_t size);
