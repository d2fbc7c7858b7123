// plush run
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { MOST_FILES_SHOWN = 6, MOST_ROWS = 50 };

static int slowest_first(const void *a, const void *b)
{
    const PlushNodeReport *first = a, *second = b;
    int order = (first->seconds < second->seconds) - (first->seconds > second->seconds);
    return order ? order : strcmp(first->path, second->path);
}

static void print_stats(PlushArena *arena, const PlushReport *report)
{
    PlushNodeReport *nodes = PLUSH_COPY(arena, PlushNodeReport, report->nodes, report->node_count);
    qsort(nodes, report->node_count, sizeof *nodes, slowest_first);
    printf("%9s %9s %7s %7s %9s  %s\n", "seconds", "ms a cook", "cooked", "reused", "result", "node");
    size_t rows = 0;
    for (const PlushNodeReport *node = nodes; node < nodes + report->node_count; node++)
        if (node->cooked + node->reused && rows++ < MOST_ROWS)
            printf("%9.3f %9.2f %7zu %7zu %9s  %s (%s)\n", node->seconds,
                   node->cooked ? 1e3 * node->seconds / (double)node->cooked : 0, node->cooked, node->reused,
                   node->bytes ? cli_bytes(arena, node->bytes) : "-", node->path, node->type);
    if (rows > MOST_ROWS)
        printf("and %zu quicker nodes, which --report lists\n", rows - MOST_ROWS);
    struct rusage usage;
    if (!getrusage(RUSAGE_SELF, &usage))
        printf("peak memory: %s\n", cli_bytes(arena, (uint64_t)usage.ru_maxrss * 1024));
}

// The last files are shown, since a writer names its main file last.
static void print_summary(PlushArena *arena, const PlushReport *report)
{
    size_t hidden = report->file_count > MOST_FILES_SHOWN ? report->file_count - MOST_FILES_SHOWN : 0;
    for (size_t i = hidden; i < report->file_count; i++)
        printf("  %s\n", cli_brief_path(report->files[i]));
    if (hidden)
        printf("  and %zu more\n", hidden);

    size_t cooked = 0, reused = 0, failed = 0, blocked = 0;
    for (const PlushNodeReport *node = report->nodes; node < report->nodes + report->node_count; node++) {
        failed += node->status == PLUSH_NODE_FAILED;
        blocked += node->status == PLUSH_NODE_BLOCKED;
        cooked += node->status == PLUSH_NODE_OK && node->cooked;
        reused += node->status == PLUSH_NODE_OK && !node->cooked && node->reused;
    }
    printf("%s in %s: %zu node%s cooked, %zu reused", report->status == PLUSH_OK ? "done" : "stopped",
           cli_duration(arena, report->seconds), cooked, cooked == 1 ? "" : "s", reused);
    if (failed + blocked)
        printf(", %zu failed, %zu blocked", failed, blocked);
    putchar('\n');
}

PlushStatus command_run(const Call *call)
{
    PlushRunOptions run;
    PlushEngine *engine = cli_begin_run(call, &run);
    run.trace = call->trace != NULL;
    run.remember = true;
    if (!engine)
        return PLUSH_FAILED;
    PlushReport report = plush_run(call->arena, engine, &run);
    cli_end_progress();

    bool started = report.node_count && report.status != PLUSH_WRONG;
    bool prints_json = cli_is_stdout(call->report) || cli_is_stdout(call->trace);
    if (started && call->stats)
        print_stats(call->arena, &report);
    if (started && !prints_json && run.dry)
        cli_print_plan(&report, true);
    else if (started && !prints_json && !call->quiet)
        print_summary(call->arena, &report);
    bool traced = !call->trace || cli_save_json(call, call->trace, plush_report_trace(call->arena, &report));
    PlushStatus status = cli_report(call, &report);
    return status == PLUSH_OK && !traced ? PLUSH_FAILED : status;
}
