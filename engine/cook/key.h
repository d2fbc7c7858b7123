// Cache keys. A key holds what a cook can see, and never a node's name or place.
#pragma once

#include "engine/cache/file_states.h"
#include "engine/cook/cook.h"

enum { EVERY_PORT = -1 };

// Of `seed`, and of the wiring and values of the ports whose bits are set.
PlushDigest key_of_inputs(PlushDigest seed, const GraphNode *node, const Input *inputs, size_t count, uint32_t ports);
// Of `key`, and of the answers to what was asked of time.
PlushDigest key_with_time(PlushDigest key, uint32_t reads, double frame, PlushRange range);

typedef struct {
    const Record *record; // NULL on a miss.
    uint32_t reads;       // What the cook asked of time; on a miss, what such cooks have asked before.
} Found;

// The newest record whose files are as they were, by way of any signposts under a key that has no time in it.
Found key_look_up(Cache *cache, FileStates *files, PlushDigest key, double frame, PlushRange range);
// Adds a record whose key has no time in it yet, with a signpost if it needs one.
const Record *key_record(Cache *cache, Record record, const PlushCook *cook, const Sealed *const *values);
