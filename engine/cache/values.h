// Values on disk: a node's outputs as one entry of a pack, and their large buffers as files named by digest.
#pragma once

#include "engine/cache/record.h"
#include "value/stored.h"

typedef LIST(PlushDigest) DigestList;

// Writes the large buffers that `folder` lacks, and appends the entry to `entry`.
bool values_write(const char *folder, const Sealed *const *values, size_t count, Text *entry, PlushError *error);
// A record's outputs, held by the arena. False if any part of them is damaged or gone; a damaged file is removed.
bool values_read(PlushArena *arena, const char *folder, const Record *record, const Sealed **values);
// The large buffers that a record's outputs need.
DigestList values_buffers(PlushArena *arena, const Record *record);
const char *values_buffer_path(PlushArena *arena, const char *folder, PlushDigest digest);
