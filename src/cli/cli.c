// Loading graphs, and wording what commands print.
#include "cli/cli.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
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

PlushEngine *cli_begin_run(const Call *call, PlushRunOptions *run)
{
    *run = call->run;
    run->graph = cli_load(call, call->arguments[0]);
    run->nodes = call->arguments + 1;
    run->node_count = call->argument_count - 1;
    Call once = *call;
    once.engine.once = true;
    return cli_engine(&once);
}

const PlushGraph *cli_load(const Call *call, const char *path)
{
    return cli_keep(call, plush_graph_load(path, &call->graph));
}

bool cli_is_stdout(const char *path) { return path && (!strcmp(path, "-") || !strcmp(path, "/dev/stdout")); }

// What is written to in place, and never replaced. The names of descriptors count even when they lead to a file.
static bool is_stream(const char *path)
{
    struct stat status;
    return !strcmp(path, "/dev/stderr") || !strncmp(path, "/dev/fd/", strlen("/dev/fd/")) ||
           (!stat(path, &status) && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode)));
}

static bool write_stream(const char *path, const char *text, PlushError *error)
{
    FILE *stream = fopen(path, "a");
    bool written = stream && fputs(text, stream) >= 0;
    written &= stream && !fclose(stream);
    return written || plush_error_set(error, "cannot write %s: %s", path, strerror(errno));
}

bool cli_save_json(const Call *call, const char *path, PlushData data)
{
    const char *json = plush_format(call->arena, "%s\n", plush_data_json(call->arena, &data));
    if (cli_is_stdout(path))
        return fputs(json, stdout) >= 0;
    PlushError error;
    bool saved =
        is_stream(path) ? write_stream(path, json, &error) : plush_save(call->arena, path, json, strlen(json), &error);
    if (!saved)
        cli_fail(PLUSH_FAILED, "%s", error.message);
    return saved;
}

PlushStatus cli_report(const Call *call, const PlushReport *report)
{
    bool saved = !call->report || cli_save_json(call, call->report, plush_report_data(call->arena, report));
    return report->status == PLUSH_OK && !saved ? PLUSH_FAILED : report->status;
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
