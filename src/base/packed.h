// Numbers and strings packed end to end in this machine's byte order: the cache's own encoding.
#pragma once

#include "base/text.h"

// For a variable with no padding and no pointers.
#define PACK(text, variable) text_add(text, &(variable), sizeof(variable))

static inline void pack_string(Text *text, const char *string) { text_add(text, string, strlen(string) + 1); }

// Reading past the end sets `failed` and gives zeros, so a caller checks once, when it is done.
typedef struct {
    const char *at;
    size_t left;
    bool failed;
} Unpacker;

// NULL past the end.
const void *unpack_bytes(Unpacker *from, size_t size);
void unpack_into(Unpacker *from, void *variable, size_t size);
const char *unpack_string(Unpacker *from);
// A count of things that take a byte or more each, written by pack_count.
size_t unpack_count(Unpacker *from);
void pack_count(Text *text, size_t count);

#define UNPACK(from, variable) unpack_into(from, &(variable), sizeof(variable))
