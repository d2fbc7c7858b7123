// Digests of content.
#pragma once

#include "base/simd.h"
#include "plush/data.h"

SIMD_DECLARE(PlushDigest, digest_kernel, (const void *bytes, size_t size));

PlushDigest digest_bytes(const void *bytes, size_t size);

static inline bool digest_equal(PlushDigest a, PlushDigest b) { return a.low == b.low && a.high == b.high; }

typedef struct {
    char text[33];
} DigestName;

DigestName digest_name(PlushDigest digest);

// Digests a series of small things. Start with hasher_start.
typedef struct {
    size_t size;
    unsigned char bytes[512];
} Hasher;

static inline void hasher_start(Hasher *hasher) { hasher->size = 0; }

void hasher_add(Hasher *hasher, const void *bytes, size_t size);
void hasher_add_string(Hasher *hasher, const char *string); // With its end, so that "a", "b" is not "ab", "".
void hasher_add_data(Hasher *hasher, const PlushData *data);
PlushDigest hasher_digest(const Hasher *hasher);

// For a variable with no padding and no pointers.
#define HASHER_ADD(hasher, variable) hasher_add(hasher, &(variable), sizeof(variable))
