// The reference-counted arrays that parts are made of. A buffer is known by the address of its items.
#pragma once

#include "plush/base.h"

// What a buffer holds, which says what to look for in it.
typedef enum { SCALAR_BYTE, SCALAR_INT, SCALAR_FLOAT, SCALAR_DOUBLE } Scalar;

// Unfilled. The arena holds one reference.
void *buffer_create(PlushArena *arena, size_t count, size_t item_size, Scalar scalar);
// Has the arena hold one more.
void buffer_hold(PlushArena *arena, const void *buffer);
// False for most addresses that are not a buffer's: a check on nodes' mistakes.
bool buffer_is_one(const void *address);
size_t buffer_size(const void *buffer);
Scalar buffer_scalar(const void *buffer);
// The bytes in all buffers that exist.
uint64_t buffer_total(void);

typedef struct {
    PlushDigest digest;
    bool finite;                       // Of floats and doubles.
    int32_t low, high;                 // Of ints.
    int32_t least_step, greatest_step; // From one int to the next.
} BufferFacts;

// Found in one pass when first asked for: the buffer must not change after that.
BufferFacts buffer_facts(const void *buffer);

static inline PlushDigest buffer_digest(const void *buffer) { return buffer_facts(buffer).digest; }
