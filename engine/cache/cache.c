#include "engine/cache/cache.h"

#include "base/guard.h"
#include "base/map.h"
#include "base/path.h"
#include "base/pool.h"
#include "engine/cache/log.h"
#include "engine/cache/values.h"

enum { FLUSH_BYTES = 256 << 10 };

struct Cache {
    PlushArena *arena;
    pthread_mutex_t lock;
    const char *folder, *build_folder;
    Map records; // By key.
    Map logs;    // By stem.
    Log *own;
    bool unwritable; // Until the next run, records stay in memory.
    double flushed_at;
    bool has_trouble, told_trouble;
    PlushError trouble;
};

static void note_trouble(Cache *cache, const PlushError *error)
{
    if (!cache->has_trouble)
        cache->trouble = *error;
    cache->has_trouble = true;
}

static void flush(Cache *cache)
{
    PlushError error;
    if (cache->own && !cache->unwritable && !log_flush(cache->own, &error)) {
        note_trouble(cache, &error);
        cache->unwritable = true;
    }
    cache->flushed_at = clock_seconds();
}

static void close_own_log(void *thing)
{
    Cache *cache = thing;
    if (cache->own)
        log_close(cache->own);
    cache->own = NULL;
    cache->unwritable = false;
}

const char *cache_build_folder(PlushArena *arena, const char *folder, const char *build)
{
    return plush_format(arena, "%s/records/%.16s", folder, build);
}

Cache *cache_create(PlushArena *arena, const char *folder, const char *build)
{
    Cache *cache = PLUSH_NEW(arena, Cache, 1);
    *cache = (Cache){arena, PTHREAD_MUTEX_INITIALIZER, path_absolute(arena, folder)};
    cache->build_folder = cache_build_folder(arena, cache->folder, build);
    plush_arena_defer(arena, close_own_log, cache);
    return cache;
}

const char *cache_folder(const Cache *cache) { return cache->folder; }

static void index_record(Cache *cache, Record *record)
{
    void **newest = map_slot(cache->arena, &cache->records, &record->key, sizeof record->key);
    record->older = *newest;
    *newest = record;
}

static Log *enlist(Cache *cache, Log *log) { return *map_slot_name(cache->arena, &cache->logs, log->stem) = log; }

void cache_refresh(Cache *cache)
{
    if (cache->own && (cache->unwritable || log_vanished(cache->own)))
        close_own_log(cache);
    PlushArena *scratch = plush_arena_create(cache->arena);
    NameList stems = log_list(scratch, cache->build_folder);
    for (size_t i = 0; i < stems.count; i++) {
        Log *log = map_get_name(&cache->logs, stems.items[i]);
        if (!log)
            log = enlist(cache, log_open(cache->arena, stems.items[i]));
        RecordList records = log->own ? (RecordList){0} : log_read_new(log);
        map_reserve(cache->arena, &cache->records, cache->records.count + records.count);
        for (size_t r = 0; r < records.count; r++)
            index_record(cache, &records.items[r]);
    }
    plush_arena_destroy(scratch);
}

const Record *cache_find(Cache *cache, PlushDigest key)
{
    pthread_mutex_lock(&cache->lock);
    const Record *record = map_get(&cache->records, &key, sizeof key);
    pthread_mutex_unlock(&cache->lock);
    return record;
}

void cache_touch(Cache *cache, const Record *record)
{
    guard_lock(&cache->lock);
    log_touch(record->log);
    guard_unlock(&cache->lock);
}

const Record *cache_add(PlushArena *scratch, Cache *cache, const Record *record, const Sealed *const *values)
{
    Text entry = {scratch};
    PlushError error;
    bool written = values && values_write(cache->folder, values, record->digest_count, &entry, &error);

    guard_lock(&cache->lock);
    if (values && !written)
        note_trouble(cache, &error);
    if (!cache->own)
        cache->own = enlist(cache, log_create(cache->arena, cache->build_folder));
    Record *added = log_append(cache->own, record, written && !cache->unwritable ? &entry : NULL);
    index_record(cache, added);
    if (log_waiting_bytes(cache->own) > FLUSH_BYTES || clock_seconds() - cache->flushed_at > CACHE_FLUSH_SECONDS)
        flush(cache);
    guard_unlock(&cache->lock);
    return added;
}

void cache_flush(Cache *cache)
{
    guard_lock(&cache->lock);
    flush(cache);
    guard_unlock(&cache->lock);
}

bool cache_load(PlushArena *arena, Cache *cache, const Record *record, const Sealed **values)
{
    if (record->log->own)
        cache_flush(cache);
    return values_read(arena, cache->folder, record, values);
}

bool cache_take_trouble(Cache *cache, PlushError *trouble)
{
    pthread_mutex_lock(&cache->lock);
    bool news = cache->has_trouble && !cache->told_trouble;
    if (news)
        *trouble = cache->trouble;
    cache->told_trouble |= news;
    pthread_mutex_unlock(&cache->lock);
    return news;
}
