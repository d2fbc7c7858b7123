// plush cache
#include "cli/cli.h"

#include <string.h>

static void print_json(PlushArena *arena, const char *folder, const PlushCacheSummary *summary)
{
    PlushData record = PLUSH_DATA_EMPTY_RECORD, damaged = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < summary->damaged_count; i++)
        plush_data_push(arena, &damaged, PLUSH_DATA_OF_TEXT(summary->damaged[i]));
    plush_data_put(arena, &record, "folder", PLUSH_DATA_OF_TEXT(folder));
    plush_data_put(arena, &record, "bytes", PLUSH_DATA_OF_NUMBER(summary->bytes));
    plush_data_put(arena, &record, "records", PLUSH_DATA_OF_NUMBER(summary->records));
    plush_data_put(arena, &record, "buffers", PLUSH_DATA_OF_NUMBER(summary->buffers));
    plush_data_put(arena, &record, "foreign_logs", PLUSH_DATA_OF_NUMBER(summary->foreign_logs));
    plush_data_put(arena, &record, "freed_bytes", PLUSH_DATA_OF_NUMBER(summary->freed_bytes));
    plush_data_put(arena, &record, "damaged", damaged);
    puts(plush_data_json(arena, &record));
}

static void print_text(PlushArena *arena, const char *folder, const PlushCacheSummary *summary)
{
    printf("%s: %s, %zu records, %zu large buffers", folder, cli_bytes(arena, summary->bytes), summary->records,
           summary->buffers);
    if (summary->foreign_logs)
        printf(", and the records of %zu runs by other builds", summary->foreign_logs);
    putchar('\n');
}

PlushStatus command_cache(const Call *call)
{
    PlushArena *arena = call->arena;
    const char *action = call->arguments[0], *folder = plush_cache_folder(call->engine.cache);
    bool verify = !strcmp(action, "verify"), trim = !strcmp(action, "gc");
    if (!verify && !trim && strcmp(action, "info") != 0)
        return cli_fail(PLUSH_WRONG, "cache takes info, verify or gc, not `%s`", action);
    PlushCacheSummary summary = verify ? plush_cache_verify(arena, folder)
                                : trim ? plush_cache_trim(arena, folder, call->size)
                                       : plush_cache_info(arena, folder);
    for (size_t i = 0; i < summary.damaged_count; i++)
        cli_fail(PLUSH_FAILED, "%s was damaged; what was lost will cook again", cli_brief_path(summary.damaged[i]));
    if (call->json) {
        print_json(arena, folder, &summary);
    } else if (!call->quiet) {
        if (trim)
            printf("freed %s\n", cli_bytes(arena, summary.freed_bytes));
        if (verify && !summary.damaged_count)
            puts("nothing is damaged");
        print_text(arena, folder, &summary);
    }
    return summary.damaged_count ? PLUSH_FAILED : PLUSH_OK;
}
