// plush watch
#include "cli/cli.h"

#include <time.h>

static void print_event(void *context, const char *line)
{
    const Call *call = context;
    if (call->quiet || cli_is_stdout(call->report))
        return;
    char clock[sizeof "00:00:00"];
    struct tm local;
    strftime(clock, sizeof clock, "%T", localtime_r(&(time_t){time(NULL)}, &local));
    printf("%s  %s\n", clock, line);
    fflush(stdout);
}

static void print_message(void *context, const char *text)
{
    (void)context;
    fputs(text, stderr);
}

static void save_report(void *context, const PlushData *report)
{
    Call call = *(const Call *)context;
    if (!call.report)
        return;
    call.arena = plush_arena_create(call.arena); // A watch runs for months.
    cli_save_json(&call, call.report, *report);
    fflush(stdout);
    plush_arena_destroy(call.arena);
}

PlushStatus command_watch(const Call *call)
{
    PlushWatchOptions options = {call->arguments[0],          call->graph,
                                 .submit = call->submit,      .override = call->override,
                                 .then = call->then,          .settle = call->settle,
                                 .once = call->once,          .on_event = print_event,
                                 .on_message = print_message, .on_report = save_report,
                                 .context = (void *)call};
    return cli_farm_options(call, &options.farm) ? plush_watch(&options) : PLUSH_FAILED;
}
