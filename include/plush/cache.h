// Looking after a cache folder. All of this is safe while other processes use it.
#ifndef PLUSH_CACHE_H
#define PLUSH_CACHE_H

#include "plush/base.h"

PLUSH_BEGIN

// `folder` if it is not NULL, else PLUSH_CACHE, else ".plush".
PLUSH_API const char *plush_cache_folder(const char *folder);

typedef struct {
    uint64_t bytes; // Of all that is kept.
    size_t records, buffers;
    size_t foreign_logs; // Those of other builds of plush, which this one never reads.
    uint64_t freed_bytes;
    const char *const *damaged; // The files that were found to be.
    size_t damaged_count;
} PlushCacheSummary;

PLUSH_API PlushCacheSummary plush_cache_info(PlushArena *arena, const char *folder);
// Reads everything against its checksum, and removes only what is damaged.
PLUSH_API PlushCacheSummary plush_cache_verify(PlushArena *arena, const char *folder);
// Removes what has not been used for 30 days, and then the least recently used until the rest fits in `max_bytes`.
PLUSH_API PlushCacheSummary plush_cache_trim(PlushArena *arena, const char *folder, uint64_t max_bytes);

PLUSH_END

#endif
