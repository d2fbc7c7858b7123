// plush overrides GRAPH...: what each shot changes, and why it broke a lock.
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>

static void print_fields(PlushArena *arena, const PlushData *record, const char *verb, const char *link)
{
    for (size_t i = 0; record && i < record->count; i++)
        printf("  %s %s%s%s\n", verb, record->items[i].key, link, cli_data_text(arena, &record->items[i]));
}

static void print_override(PlushArena *arena, const PlushData *override)
{
    printf("%s:%.0f: %s\n", plush_data_text(override, "file"), plush_data_number(override, "line"),
           plush_data_text(override, "path"));
    const PlushData *reset = plush_data_find(override, "reset"), *output = plush_data_find(override, "output");
    const PlushData *bypass = plush_data_find(override, "bypass");
    if (reset)
        printf("  reset %s\n",
               reset->type == PLUSH_DATA_BOOL ? "all that lower layers did" : cli_data_text(arena, reset));
    print_fields(arena, plush_data_find(override, "nodes"), "add", ": ");
    print_fields(arena, plush_data_find(override, "set"), "set", " = ");
    if (output)
        printf("  replace with %s\n", cli_data_text(arena, output));
    if (bypass)
        printf("  bypass %s\n", cli_data_text(arena, bypass));
    const char *reason = plush_data_text(override, "force");
    if (*reason)
        printf("  forced: %s%s", reason, reason[strlen(reason) - 1] == '\n' ? "" : "\n");
}

PlushStatus command_overrides(const Call *call)
{
    if (!call->argument_count)
        return cli_fail(PLUSH_WRONG, "overrides takes one or more graph files");
    PlushStatus worst = PLUSH_OK;
    PlushData all = PLUSH_DATA_EMPTY_RECORD;
    for (size_t i = 0; i < call->argument_count; i++) {
        const PlushGraph *graph = cli_load(call, call->arguments[i]);
        PlushStatus status = plush_graph_status(graph);
        worst = status > worst ? status : worst;
        if (status != PLUSH_OK)
            continue;
        PlushData overrides = plush_graph_overrides(call->arena, graph);
        plush_data_put(call->arena, &all, call->arguments[i], overrides);
        if (call->json)
            continue;
        printf("%s%s has %u override%s\n", all.count > 1 ? "\n" : "", call->arguments[i], overrides.count,
               overrides.count == 1 ? "" : "s");
        for (size_t j = 0; j < overrides.count; j++)
            print_override(call->arena, &overrides.items[j]);
    }
    if (call->json)
        puts(plush_data_json(call->arena, &all));
    return worst;
}
