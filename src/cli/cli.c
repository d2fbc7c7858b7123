// Loading graphs, and wording what commands print.
#include "cli/cli.h"

#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

PlushStatus cli_fail(PlushStatus status, const char *format, ...)
{
    cli_end_progress();
    va_list arguments;
    va_start(arguments, format);
    fputs("plush: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return status;
}

static void destroy_graph(void *graph) { plush_graph_destroy(graph); }

const PlushGraph *cli_keep(const Call *call, PlushGraph *graph)
{
    if (!graph) {
        cli_fail(PLUSH_FAILED, "out of memory");
        _exit(PLUSH_FAILED);
    }
    plush_arena_defer(call->arena, destroy_graph, graph);
    fputs(plush_graph_messages(graph), stderr);
    return graph;
}

const PlushGraph *cli_load(const Call *call, const char *path)
{
    return cli_keep(call, plush_graph_load(path, &call->graph));
}

const char *cli_bytes(PlushArena *arena, uint64_t bytes)
{
    static const char *const UNITS[] = {"B", "KB", "MB", "GB", "TB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 1000 && unit + 1 < sizeof UNITS / sizeof *UNITS; unit++)
        size /= 1024;
    return plush_format(arena, "%.*f %s", unit && size < 100, size, UNITS[unit]);
}

const char *cli_duration(PlushArena *arena, double seconds)
{
    long whole = lround(seconds);
    if (seconds < 1)
        return plush_format(arena, "%.0f ms", seconds * 1e3);
    if (whole < 60)
        return plush_format(arena, "%.1f s", seconds);
    return whole < 3600 ? plush_format(arena, "%ld min %02ld s", whole / 60, whole % 60)
                        : plush_format(arena, "%ld h %02ld min", whole / 3600, whole / 60 % 60);
}

const char *cli_brief_path(const char *path)
{
    char here[PATH_MAX];
    size_t length = getcwd(here, sizeof here) ? strlen(here) : 0;
    return length && !strncmp(path, here, length) && path[length] == '/' ? path + length + 1 : path;
}

void cli_print_plan(const PlushReport *report, bool all)
{
    for (const PlushNodeReport *node = report->nodes; node < report->nodes + report->node_count; node++) {
        if (node->status == PLUSH_NODE_OK && !(all && node->reused))
            continue;
        printf("%-10s  %s", node->status == PLUSH_NODE_OK ? "up to date" : plush_node_status_name(node->status),
               node->path);
        if (node->varies && node->pending == 1)
            printf(" (frame %.10g)", node->frame);
        else if (node->varies && node->pending)
            printf(" (frames %.10g-%.10g)", node->frame, node->last_frame);
        putchar('\n');
    }
}
