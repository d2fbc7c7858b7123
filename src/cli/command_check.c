// plush check GRAPH...: loads and type-checks, and cooks nothing.
#include "cli/cli.h"

#include <stdio.h>

PlushStatus command_check(const Call *call)
{
    if (!call->argument_count)
        return cli_fail(PLUSH_WRONG, "check takes a graph file");
    PlushStatus worst = PLUSH_OK;
    for (size_t i = 0; i < call->argument_count; i++) {
        const PlushGraph *graph = cli_load(call, call->arguments[i]);
        PlushStatus status = plush_graph_status(graph);
        worst = status > worst ? status : worst;
        if (status != PLUSH_OK || call->quiet)
            continue;
        PlushRange range = plush_graph_range(graph);
        printf("%s: ok, frames %.10g-%.10g at %.10g fps\n", call->arguments[i], range.first, range.last, range.fps);
    }
    return worst;
}
