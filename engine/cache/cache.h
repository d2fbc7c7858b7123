// The cache on disk. Any of its files may be damaged or vanish at any time: that is a miss.
//
//   records/BUILD/NAME.log, NAME.pack   what one process cooked (log.h)
//   buffers/D/DIGEST                    large buffers (values.h)
//   runs/DIGEST                         each graph's last run, for `plush why`
#pragma once

#include "engine/cache/record.h"
#include "value/sealed.h"

// Any thread may call these, but for cache_refresh. Records last as long as the cache.
typedef struct Cache Cache;

// Records reach the disk in batches this far apart. Flush after any longer work, so that a killed run loses no more.
static const double CACHE_FLUSH_SECONDS = 0.005;

// Touches no file. The arena closes the cache.
Cache *cache_create(PlushArena *arena, const char *folder, const char *build);
const char *cache_folder(const Cache *cache);
// The folder of one build's logs.
const char *cache_build_folder(PlushArena *arena, const char *folder, const char *build);

// Reads what other processes have added. Call it between runs.
void cache_refresh(Cache *cache);
// The newest record with this key; NULL if there is none.
const Record *cache_find(Cache *cache, PlushDigest key);
// Notes that a record was of use, so that trimming keeps it longer.
void cache_touch(Cache *cache, const Record *record);
// Adds a copy of the record. `values`, if not NULL, are its outputs, to be kept on disk.
const Record *cache_add(PlushArena *scratch, Cache *cache, const Record *record, const Sealed *const *values);
// The outputs of a record that has them on disk, held by the arena.
bool cache_load(PlushArena *arena, Cache *cache, const Record *record, const Sealed **values);
void cache_flush(Cache *cache);
// A cache that cannot be written to slows later runs but fails none. This says why, once.
bool cache_take_trouble(Cache *cache, PlushError *trouble);
