// plush script FILE.lua [ARG...]
#include "cli/cli.h"

PlushStatus command_script(const Call *call)
{
    if (call->report)
        return cli_fail(PLUSH_WRONG, "script takes no --report: each run gives the script its own, for plush.json");
    PlushEngine *engine = cli_engine(call);
    if (!engine)
        return PLUSH_FAILED;
    PlushScriptOptions options = {engine, call->graph, call->run, call->arguments + 1, call->argument_count - 1};
    const char *message;
    PlushStatus status = plush_script_run(call->arena, call->arguments[0], &options, &message);
    cli_end_progress();
    fflush(stdout);
    fputs(message, stderr);
    return status;
}
