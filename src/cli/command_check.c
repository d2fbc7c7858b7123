// plush check GRAPH...: loads and type-checks, and cooks nothing.
#include "cli/cli.h"

#include <stdio.h>

PlushStatus command_check(const Call *call)
{
    PlushReport report = {PLUSH_OK, .messages = ""};
    for (size_t i = 0; i < call->argument_count; i++) {
        const PlushGraph *graph = cli_load(call, call->arguments[i]);
        PlushStatus status = plush_graph_status(graph);
        report.status = status > report.status ? status : report.status;
        report.messages = plush_format(call->arena, "%s%s", report.messages, plush_graph_messages(graph));
        if (status != PLUSH_OK || call->quiet || cli_is_stdout(call->report))
            continue;
        PlushRange range = plush_graph_range(graph);
        printf("%s: ok, frames %.10g-%.10g at %.10g fps\n", call->arguments[i], range.first, range.last, range.fps);
    }
    return cli_report(call, &report);
}
