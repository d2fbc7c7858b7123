// A finished value: checked, digested, reference-counted, and independent of the arena that it was built in.
#pragma once

#include "plush/value.h"

typedef struct {
    PlushValue value;
    PlushDigest digest;
    PlushKind kinds; // Of its parts.
    uint64_t bytes;  // In its buffers, whether or not they are shared.
} Sealed;

// The arena holds one reference. NULL if the value has a number that is not finite or broken topology.
const Sealed *sealed_create(PlushArena *arena, const PlushValue *value, PlushError *error);
// Has the arena hold one more.
void sealed_hold(PlushArena *arena, const Sealed *sealed);
void sealed_retain(const Sealed *sealed);
void sealed_release(const Sealed *sealed);

// The value with no parts. It is never freed.
const Sealed *sealed_empty(void);
