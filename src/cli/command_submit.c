// plush submit
#include "cli/cli.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

bool cli_farm_options(const Call *call, PlushFarmOptions *options)
{
    char *program = PLUSH_NEW(call->arena, char, PATH_MAX);
    if (readlink("/proc/self/exe", program, PATH_MAX - 1) < 0) {
        cli_fail(PLUSH_FAILED, "cannot find this program's own path, which jobs need: %s", strerror(errno));
        return false;
    }
    *options = (PlushFarmOptions){
        call->run, program, call->engine.cache, call->partition, call->engine.threads, call->engine.memory};
    options->run.nodes = call->arguments + 1;
    options->run.node_count = call->argument_count ? call->argument_count - 1 : 0;
    return true;
}

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static void print_job(PlushArena *arena, const PlushData *job, int width)
{
    const PlushData *tasks = plush_data_find(job, "tasks"), *after = plush_data_find(job, "after");
    double first = plush_data_number(tasks->items, "first");
    double last = plush_data_number(&tasks->items[tasks->count - 1], "last");
    printf("%4.0f  %-*s  %-6s  %-11s %5u  %5.0f", plush_data_number(job, "id"), width, plush_data_text(job, "node"),
           plush_data_text(job, "kind"),
           first == last ? plush_format(arena, "%.10g", first) : plush_format(arena, "%.10g-%.10g", first, last),
           tasks->count, plush_data_number(job, "cores"));
    for (size_t i = 0; i < after->count; i++)
        printf("%s%.0f", i ? " " : "  ", plush_data_number(&after->items[i], "job"));
    if (plush_data_find(job, "partition"))
        printf("  on %s", plush_data_text(job, "partition"));
    if (plush_data_find(job, "megabytes"))
        printf("  in %s", cli_bytes(arena, (uint64_t)plush_data_number(job, "megabytes") << 20));
    if (plush_data_find(job, "minutes"))
        printf("  within %.0f min", plush_data_number(job, "minutes"));
    putchar('\n');
}

static void print_plan(PlushArena *arena, const PlushSubmission *submission)
{
    const PlushData *jobs = plush_data_find(&submission->plan, "jobs");
    if (!jobs->count) {
        puts("up to date: there is nothing to submit");
        return;
    }
    size_t tasks = 0, width = strlen("node");
    for (size_t i = 0; i < jobs->count; i++) {
        size_t length = strlen(plush_data_text(&jobs->items[i], "node"));
        width = length > width ? length : width;
        tasks += plush_data_find(&jobs->items[i], "tasks")->count;
    }
    printf(" job  %-*s  kind    frames      tasks  cores  after\n", (int)width, "node");
    for (size_t i = 0; i < jobs->count; i++)
        print_job(arena, &jobs->items[i], (int)width);
    printf("%u job%s of %zu task%s", jobs->count, plural(jobs->count), tasks, plural(tasks));
    if (submission->folder)
        printf(", sent as submission %s: `plush status` follows it", plush_data_text(&submission->plan, "submission"));
    putchar('\n');
}

PlushStatus cli_show_submission(const Call *call, const PlushSubmission *submission)
{
    fputs(submission->messages, stderr);
    if (submission->status != PLUSH_OK)
        return submission->status;
    if (call->json && !call->wait)
        puts(plush_data_json(call->arena, &submission->plan));
    else if (!call->json && !(call->wait && cli_is_stdout(call->report)) && (!call->quiet || !submission->folder))
        print_plan(call->arena, submission);
    fflush(stdout);
    return call->wait ? cli_show_status(call, submission->folder) : PLUSH_OK;
}

PlushStatus command_submit(const Call *call)
{
    if (call->wait && (call->json || call->run.dry))
        return cli_fail(PLUSH_WRONG, "%s submits nothing, so there is nothing to --wait for",
                        call->json ? "--json" : "--dry-run");
    PlushFarmOptions options;
    if (!cli_farm_options(call, &options))
        return PLUSH_FAILED;
    options.run.graph = cli_load(call, call->arguments[0]);
    if (plush_graph_status(options.run.graph) != PLUSH_OK)
        return plush_graph_status(options.run.graph);
    PlushFarmStep step = call->json ? PLUSH_FARM_PREPARE : call->run.dry ? PLUSH_FARM_PLAN : PLUSH_FARM_SUBMIT;
    PlushSubmission submission = plush_farm_submit(call->arena, &options, step);
    return cli_show_submission(call, &submission);
}
