// plush status
#include "cli/cli.h"

#include <string.h>

static const char *const STATES[] = {"done", "running", "waiting", "failed", "blocked", "cancelled"};

enum { STATE_COUNT = sizeof STATES / sizeof *STATES };

static size_t count_in_state(const PlushData *list, const char *state)
{
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += !strcmp(plush_data_text(&list->items[i], "state"), state);
    return count;
}

// Tasks often fail alike, so only the first is quoted.
static void print_error(const PlushData *tasks)
{
    for (size_t i = 0; i < tasks->count; i++) {
        const char *error = plush_data_text(&tasks->items[i], "error");
        if (!*error)
            continue;
        for (size_t length; *error; error += length + (error[length] != 0))
            printf("      %.*s\n", (int)(length = strcspn(error, "\n")), error);
        printf("      log: %s\n", cli_brief_path(plush_data_text(&tasks->items[i], "log")));
        return;
    }
}

static void print_job(PlushArena *arena, const PlushData *job, int width)
{
    const PlushData *tasks = plush_data_find(job, "tasks");
    double seconds = 0, cooked = 0;
    for (size_t i = 0; i < tasks->count; i++) {
        seconds += plush_data_number(&tasks->items[i], "seconds");
        cooked += plush_data_number(&tasks->items[i], "cooked");
    }
    printf("  %-*s  %-9s  %zu/%u", width, plush_data_text(job, "stage"), plush_data_text(job, "state"),
           count_in_state(tasks, "done"), tasks->count);
    if (cooked)
        printf("  %.0f cooked in %s", cooked, cli_duration(arena, seconds));
    if (plush_data_find(job, "reason"))
        printf("  Slurm says %s", plush_data_text(job, "reason"));
    putchar('\n');
    print_error(tasks);
}

static void print_character(PlushArena *arena, const PlushData *jobs, const char *name, bool *shown, int width)
{
    bool headed = false;
    for (size_t i = 0; i < jobs->count; i++) {
        if (strcmp(plush_data_text(&jobs->items[i], "character"), name) != 0)
            continue;
        if (!headed)
            puts(*name ? name : "the shot");
        headed = shown[i] = true;
        print_job(arena, &jobs->items[i], width);
    }
}

static void print_status(PlushArena *arena, const PlushData *status)
{
    const PlushData *jobs = plush_data_find(status, "jobs");
    size_t width = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        size_t length = strlen(plush_data_text(&jobs->items[i], "stage"));
        width = length > width ? length : width;
    }
    bool *shown = PLUSH_NEW(arena, bool, jobs->count);
    for (size_t i = 0; i < jobs->count; i++)
        if (!shown[i] && *plush_data_text(&jobs->items[i], "character"))
            print_character(arena, jobs, plush_data_text(&jobs->items[i], "character"), shown, (int)width);
    print_character(arena, jobs, "", shown, (int)width);

    printf("submission %s of %s:%s", plush_data_text(status, "submission"),
           cli_brief_path(plush_data_text(status, "graph")), jobs->count ? "" : " all was up to date");
    for (size_t i = 0, listed = 0; i < STATE_COUNT; i++)
        if (count_in_state(jobs, STATES[i]))
            printf("%s %zu %s", listed++ ? "," : "", count_in_state(jobs, STATES[i]), STATES[i]);
    putchar('\n');
}

PlushStatus cli_show_status(const Call *call, const char *folder)
{
    PlushData status;
    PlushError error;
    if (!plush_farm_status(call->arena, folder, call->wait, &status, &error))
        return cli_fail(PLUSH_FAILED, "%s", error.message);
    bool ok = plush_data_number(&status, "ok");
    if (call->json)
        puts(plush_data_json(call->arena, &status));
    else if ((!call->quiet || !ok) && !cli_is_stdout(call->report))
        print_status(call->arena, &status);
    if (call->report && !cli_save_json(call, call->report, plush_farm_report(call->arena, &status)))
        return PLUSH_FAILED;
    return ok || call->cancel ? PLUSH_OK : PLUSH_FAILED;
}

PlushStatus command_status(const Call *call)
{
    if (call->cancel && call->resubmit)
        return cli_fail(PLUSH_WRONG, "give --cancel or --resubmit: a resubmission cancels what is left anyway");
    PlushError error;
    const char *folder =
        plush_farm_find(call->arena, call->engine.cache, call->argument_count ? call->arguments[0] : NULL, &error);
    if (!folder)
        return cli_fail(PLUSH_WRONG, "%s", error.message);
    if (call->cancel && !plush_farm_cancel(call->arena, folder, &error))
        return cli_fail(PLUSH_FAILED, "%s", error.message);
    if (!call->resubmit)
        return cli_show_status(call, folder);
    PlushFarmOptions options;
    if (!cli_farm_options(call, &options))
        return PLUSH_FAILED;
    PlushSubmission submission = plush_farm_resubmit(call->arena, folder, options.program);
    return cli_show_submission(call, &submission);
}
