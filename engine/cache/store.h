// Values in memory, by digest. Those in use are pinned; the rest wait to be reused until memory is short.
#pragma once

#include "value/sealed.h"

// Not for several threads at once.
typedef struct Store Store;
typedef struct Pin Pin;

// The arena owns it. `budget` is in bytes, and counts every buffer of the process.
Store *store_create(PlushArena *arena, uint64_t budget);
// NULL if the value is not in memory.
Pin *store_find(Store *store, PlushDigest digest);
Pin *store_add(Store *store, const Sealed *value);
const Sealed *pin_value(const Pin *pin);
// Gives up a pin, saying the last frame at which the value may be wanted: INFINITY if there is no telling.
void store_unpin(Store *store, Pin *pin, double wanted_until);
// From now on, drops unpinned values that are wanted only before this frame.
void store_pass(Store *store, double frame);
