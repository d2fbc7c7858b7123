// Packed files that one process leaves for another, which end in a digest so that damage shows.
#pragma once

#include "base/list.h"
#include "base/packed.h"

void pack_strings(Text *text, const char *const *strings, size_t count);
NameList unpack_strings(PlushArena *arena, Unpacker *from);

// Appends the digest of all that is there.
void parcel_seal(Text *text);
// Reads a whole file into the arena, and checks its digest. The error names the path.
bool parcel_open(PlushArena *arena, const char *path, Unpacker *from, PlushError *error);
