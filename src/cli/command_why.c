// plush why
#include "cli/cli.h"

static void print_changes(const PlushData *changes)
{
    if (changes->type == PLUSH_DATA_NONE)
        puts("This graph has not run on this cache.");
    else
        puts(changes->count ? "Since the last run:" : "No file, parameter or override has changed since the last run.");
    for (size_t i = 0; i < changes->count; i++) {
        const char *node = plush_data_text(&changes->items[i], "node");
        printf("  %s%s%s\n", node, *node ? ": " : "", plush_data_text(&changes->items[i], "text"));
    }
}

static void print_effects(const PlushReport *report)
{
    bool dirty = false;
    for (size_t i = 0; i < report->node_count; i++)
        dirty |= report->nodes[i].status != PLUSH_NODE_OK;
    puts(dirty ? "" : "Everything is up to date.");
    cli_print_plan(report, false);
}

PlushStatus command_why(const Call *call)
{
    PlushRunOptions run;
    PlushEngine *engine = cli_begin_run(call, &run);
    if (!engine)
        return PLUSH_FAILED;
    PlushReport report;
    PlushData changes = plush_why(call->arena, engine, &run, &report);
    cli_end_progress();
    if (report.status != PLUSH_OK || cli_is_stdout(call->report))
        return cli_report(call, &report);
    if (call->json) {
        PlushData data = plush_report_data(call->arena, &report);
        plush_data_put(call->arena, &data, "changes", changes);
        puts(plush_data_json(call->arena, &data));
    } else {
        print_changes(&changes);
        print_effects(&report);
    }
    return cli_report(call, &report);
}
