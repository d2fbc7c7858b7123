// Text files as editors and spreadsheets save them.
#pragma once

#include "plush/base.h"

typedef struct {
    const char *text; // UTF-8 with no byte order mark, "\n" between lines, and a NUL at the end.
    size_t size;
    int line, column; // On failure, of the fault, from 1. The text is then fit to be shown.
} Decoded;

// Takes UTF-8 or UTF-16 with any line ends. `bytes` must be followed by a NUL, and is not copied if it is fine as it
// is. The error names the likely cause, such as Latin-1.
bool encoding_decode(PlushArena *arena, const char *bytes, size_t size, Decoded *decoded, PlushError *error);
