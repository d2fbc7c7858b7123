// Looking into a file of data, through a graph that the user never sees.
#include "cli/cli.h"

#include <string.h>
#include <strings.h>

bool cli_has_extension(const char *path, const char *const *extensions)
{
    const char *dot = strrchr(path, '.');
    for (; dot && *extensions; extensions++)
        if (!strcasecmp(dot, *extensions))
            return true;
    return false;
}

bool cli_is_usd(const char *path) { return cli_has_extension(path, PLUSH_NAMES(".usd", ".usda", ".usdc", ".usdz")); }

const char *cli_double_dollars(PlushArena *arena, const char *text)
{
    char *written = PLUSH_NEW(arena, char, 2 * strlen(text) + 1), *end = written;
    for (; *text; text++) {
        if (*text == '$')
            *end++ = '$';
        *end++ = *text;
    }
    return written;
}

PlushData cli_record(PlushArena *arena, const char *key, PlushData field)
{
    PlushData record = PLUSH_DATA_EMPTY_RECORD;
    plush_data_put(arena, &record, key, field);
    return record;
}

const PlushGraph *cli_reading_graph(const Call *call, const char *path, PlushData nodes, bool timed)
{
    PlushData graph = cli_record(call->arena, "nodes", nodes), with_frames = cli_record(call->arena, "nodes", nodes);
    plush_data_put(call->arena, &with_frames, "frames", cli_record(call->arena, "of", PLUSH_DATA_OF_TEXT("file")));
    PlushGraph *made = timed ? plush_graph_create(path, &with_frames) : NULL;
    if (!made || plush_graph_status(made) != PLUSH_OK) { // The cook will say what is wrong with the file.
        plush_graph_destroy(made);
        made = plush_graph_create(path, &graph);
    }
    return cli_keep(call, made);
}

void cli_print_cause(void *context, const char *text)
{
    (void)context;
    const char *node = strstr(text, " file (frame "), *cause = node ? strstr(node, ": ") : NULL;
    cli_end_progress();
    if (cause && strstr(text, ": warning:"))
        fprintf(stderr, "plush: warning%.*s\n", (int)strcspn(cause, "\n"), cause);
    else
        fputs(text, stderr);
}

PlushStatus cli_fail_reading(const PlushReport *report)
{
    for (size_t i = 0; i < report->node_count; i++)
        if (report->nodes[i].error)
            return cli_fail(report->status, "%s", report->nodes[i].error);
    fputs(report->messages, stderr);
    return report->status;
}
