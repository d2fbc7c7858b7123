// Measuring, checking and trimming a cache folder. Only files named as the cache names them are ever removed.
#include "base/digest.h"
#include "base/entry.h"
#include "base/files.h"
#include "base/map.h"
#include "base/path.h"
#include "engine/cache/cache.h"
#include "engine/cache/log.h"
#include "engine/cache/values.h"
#include "plush/cache.h"
#include "plush/node.h"
#include "value/buffer.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    NAME_DIGITS = 32,
    UNUSED_SECONDS = 30 * 24 * 3600,
    SETTLED_SECONDS = 3600, // A younger file that nothing refers to may be a running process's.
};

typedef struct {
    const char *path;
    uint64_t bytes;
    double age; // Seconds since it was written or used.
    bool kept;
} Item;

typedef LIST(Item) Items;

typedef struct {
    PlushArena *arena;
    const char *folder, *own_build;
    Items logs, packs, buffers, runs, leftovers;
    Map by_path; // Packs and buffers.
    PlushCacheSummary summary;
    NameList damaged;
} Survey;

const char *plush_cache_folder(const char *folder)
{
    const char *usual = getenv("PLUSH_CACHE");
    return folder ? folder : usual && *usual ? usual : ".plush";
}

static bool is_named(const char *name, const char *ending)
{
    return strspn(name, "0123456789abcdef") == NAME_DIGITS && string_equal(name + NAME_DIGITS, ending);
}

// `plain` takes the files that are named by a digest alone.
static void list_files(Survey *survey, const char *folder, Items *plain)
{
    NameList names = path_list(survey->arena, folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        Items *list = is_named(name, "")                                            ? plain
                      : is_named(name, ".log")                                      ? &survey->logs
                      : is_named(name, ".pack")                                     ? &survey->packs
                      : string_starts(name, ".plush-") && string_ends(name, ".tmp") ? &survey->leftovers
                                                                                    : NULL;
        FileNote note = file_note(plush_format(survey->arena, "%s/%s", folder, name));
        if (!list || !note.exists)
            continue;
        double age = (double)time(NULL) - (double)note.stamp.modified * 1e-9;
        LIST_PUSH(survey->arena, list, (Item){note.path, note.stamp.size, age});
        survey->summary.bytes += note.stamp.size;
    }
}

static void list_folders(Survey *survey, const char *name, Items *plain)
{
    const char *parent = path_join(survey->arena, survey->folder, name);
    NameList names = path_list(survey->arena, parent);
    for (size_t i = 0; i < names.count; i++)
        list_files(survey, path_join(survey->arena, parent, names.items[i]), plain);
}

static void index_items(Survey *survey, const Items *items)
{
    for (size_t i = 0; i < items->count; i++)
        *map_slot_name(survey->arena, &survey->by_path, items->items[i].path) = &items->items[i];
}

static Survey take_survey(PlushArena *arena, const char *folder)
{
    Survey survey = {arena, path_absolute(arena, plush_cache_folder(folder))};
    survey.own_build = cache_build_folder(arena, survey.folder, plush_catalog()->build);
    list_folders(&survey, "records", NULL);
    list_folders(&survey, "buffers", &survey.buffers);
    list_files(&survey, path_join(arena, survey.folder, "runs"), &survey.runs);
    index_items(&survey, &survey.packs);
    index_items(&survey, &survey.buffers);
    return survey;
}

static bool is_own(const Survey *survey, const Item *log) { return string_starts(log->path, survey->own_build); }

static Log *open_log(PlushArena *arena, const Item *item)
{
    return log_open(arena, string_copy_n(arena, item->path, (size_t)(path_extension(item->path) - item->path)));
}

static Item *pack_of(const Survey *survey, const Log *log)
{
    return map_get_name(&survey->by_path, plush_format(log->arena, "%s.pack", log->stem));
}

static void remove_item(Survey *survey, const Item *item)
{
    if (item && !unlink(item->path))
        survey->summary.freed_bytes += item->bytes;
}

PlushCacheSummary plush_cache_info(PlushArena *arena, const char *folder)
{
    GUARDED(NULL, (PlushCacheSummary){0});
    Survey survey = take_survey(plush_arena_create(arena), folder);
    PlushArena *scratch = plush_arena_create(survey.arena);
    for (size_t i = 0; i < survey.logs.count; i++) {
        if (is_own(&survey, &survey.logs.items[i]))
            survey.summary.records += log_read_new(open_log(scratch, &survey.logs.items[i])).count;
        else
            survey.summary.foreign_logs++;
        plush_arena_clear(scratch);
    }
    survey.summary.buffers = survey.buffers.count;
    plush_arena_destroy(survey.arena);
    return survey.summary;
}

static PlushCacheSummary sum_up(const Survey *survey)
{
    PlushCacheSummary summary = plush_cache_info(survey->arena, survey->folder);
    summary.freed_bytes = survey->summary.freed_bytes;
    summary.damaged = survey->damaged.items;
    summary.damaged_count = survey->damaged.count;
    return summary;
}

// Verifying.

// Copies what is sound of each record to `sound`, if that is not NULL. False if any values are damaged.
static bool copy_records(const Log *log, RecordList records, Log *sound)
{
    PlushArena *scratch = plush_arena_create(log->arena);
    PlushError ignored;
    bool whole = true;
    for (Record *record = records.items; record < records.items + records.count; record++) {
        PackSpan span = record->values;
        Text values = {.bytes = span.size ? (char *)log_read_pack(scratch, log, span) : NULL, .size = span.size};
        whole &= values.bytes || !span.size;
        if (sound) {
            record->values = (PackSpan){0};
            log_append(sound, record, values.bytes ? &values : NULL);
            if (!log_flush(sound, &ignored))
                break;
        }
        plush_arena_clear(scratch);
    }
    return whole;
}

static void verify_log(Survey *survey, PlushArena *scratch, const Item *item)
{
    Log *log = open_log(scratch, item);
    RecordList records = log_read_new(log);
    const Item *pack = pack_of(survey, log);
    bool pack_damaged = pack && !copy_records(log, records, NULL) && file_note(pack->path).exists;
    if (!log->damaged && !pack_damaged)
        return;
    LIST_PUSH(survey->arena, &survey->damaged, log->damaged ? item->path : pack->path);
    Log *sound = log_create(scratch, survey->own_build);
    copy_records(log, records, sound);
    log_close(sound);
    remove_item(survey, item);
    remove_item(survey, pack);
}

static void verify_buffer(Survey *survey, PlushArena *scratch, const Item *item)
{
    PlushError ignored;
    const PlushFile *file = plush_files_open(files_create(scratch, NULL), item->path, &ignored);
    if (!file)
        return;
    void *buffer = buffer_create(scratch, plush_file_size(file), 1, SCALAR_BYTE);
    if (plush_file_read(file, 0, buffer, buffer_size(buffer), &ignored) &&
        string_equal(digest_name(buffer_digest(buffer)).text, path_name(item->path)))
        return;
    LIST_PUSH(survey->arena, &survey->damaged, item->path);
    remove_item(survey, item);
}

PlushCacheSummary plush_cache_verify(PlushArena *arena, const char *folder)
{
    GUARDED(NULL, (PlushCacheSummary){0});
    Survey survey = take_survey(arena, folder);
    PlushArena *scratch = plush_arena_create(arena);
    for (size_t i = 0; i < survey.logs.count; i++, plush_arena_clear(scratch))
        if (is_own(&survey, &survey.logs.items[i]))
            verify_log(&survey, scratch, &survey.logs.items[i]);
    for (size_t i = 0; i < survey.buffers.count; i++, plush_arena_clear(scratch))
        verify_buffer(&survey, scratch, &survey.buffers.items[i]);
    return sum_up(&survey);
}

// Trimming.

static int youngest_first(const void *a, const void *b)
{
    double first = ((const Item *)a)->age, second = ((const Item *)b)->age;
    return (first > second) - (first < second);
}

typedef struct {
    LIST(Item *) items;
    uint64_t bytes;
} Holding;

static void hold(PlushArena *arena, Holding *holding, Item *item)
{
    if (!item || item->kept)
        return;
    item->kept = true;
    holding->bytes += item->bytes;
    LIST_PUSH(arena, &holding->items, item);
}

// Keeps a log with its pack and buffers, if they all fit in the room that is left.
static void keep_log(const Survey *survey, PlushArena *scratch, Item *item, uint64_t *room)
{
    Log *log = open_log(scratch, item);
    Holding holding = {0};
    hold(scratch, &holding, item);
    hold(scratch, &holding, pack_of(survey, log));
    RecordList records = log_read_new(log);
    PlushArena *entry = plush_arena_create(scratch);
    for (size_t r = 0; r < records.count; r++, plush_arena_clear(entry)) {
        DigestList buffers = values_buffers(entry, &records.items[r]);
        for (size_t i = 0; i < buffers.count; i++)
            hold(scratch, &holding,
                 map_get_name(&survey->by_path, values_buffer_path(entry, survey->folder, buffers.items[i])));
    }
    if (holding.bytes <= *room)
        *room -= holding.bytes;
    else
        for (size_t i = 0; i < holding.items.count; i++)
            holding.items.items[i]->kept = false;
}

// Removes what is not kept, but for what is young enough and fits.
static void sweep(Survey *survey, const Items *items, double oldest, uint64_t *room)
{
    for (const Item *item = items->items; item < items->items + items->count; item++) {
        if (!item->kept && item->age < oldest && item->bytes <= *room)
            *room -= item->bytes;
        else if (!item->kept)
            remove_item(survey, item);
    }
}

PlushCacheSummary plush_cache_trim(PlushArena *arena, const char *folder, uint64_t max_bytes)
{
    GUARDED(NULL, (PlushCacheSummary){0});
    Survey survey = take_survey(arena, folder);
    PlushArena *scratch = plush_arena_create(arena);
    uint64_t room = max_bytes;
    if (survey.logs.count)
        qsort(survey.logs.items, survey.logs.count, sizeof(Item), youngest_first);
    for (size_t i = 0; i < survey.logs.count; i++, plush_arena_clear(scratch))
        if (survey.logs.items[i].age < UNUSED_SECONDS)
            keep_log(&survey, scratch, &survey.logs.items[i], &room);
    sweep(&survey, &survey.logs, -INFINITY, &room);
    sweep(&survey, &survey.runs, UNUSED_SECONDS, &room);
    sweep(&survey, &survey.packs, SETTLED_SECONDS, &room);
    sweep(&survey, &survey.buffers, SETTLED_SECONDS, &room);
    sweep(&survey, &survey.leftovers, SETTLED_SECONDS, &room);
    return sum_up(&survey);
}
