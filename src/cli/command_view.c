// plush view GRAPH [NODE...]: serves the viewer until Ctrl-C.
#include "cli/cli.h"
#include "view/view.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

static const struct timespec WATCH_INTERVAL = {.tv_nsec = 200000000};
// For a cook or a connection to end. Whatever had finished is in the cache by then.
static const struct itimerval PATIENCE = {.it_value.tv_usec = 250000};

static void leave(int number)
{
    (void)number;
    _exit(PLUSH_OK);
}

PlushStatus command_view(const Call *call)
{
    struct stat status;
    if (stat(call->arguments[0], &status) && plush_graph_status(cli_load(call, call->arguments[0])) != PLUSH_OK)
        return PLUSH_WRONG;
    // Blocked before any thread starts, so that this one alone takes them.
    sigset_t stoppers;
    sigemptyset(&stoppers);
    sigaddset(&stoppers, SIGINT);
    sigaddset(&stoppers, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stoppers, NULL);

    ViewOptions options = {call->arguments[0], call->arguments + 1, call->argument_count - 1, call->graph, call->engine,
                           call->run,          call->port};
    PlushError error;
    Viewer *viewer = view_start(call->arena, &options, &error);
    if (!viewer)
        return cli_fail(PLUSH_FAILED, "%s", error.message);
    puts(view_address(viewer));
    fflush(stdout);
    if (!call->quiet)
        fputs("Open this address in a browser. Ctrl-C stops the viewer.\n", stderr);
    while (sigtimedwait(&stoppers, NULL, &WATCH_INTERVAL) < 0)
        view_watch(viewer);
    signal(SIGALRM, leave);
    setitimer(ITIMER_REAL, &PATIENCE, NULL);
    return PLUSH_OK;
}
