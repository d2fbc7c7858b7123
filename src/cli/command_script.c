// plush script FILE.lua [ARG...]

#include "cli/cli.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM};
enum { STOP_SIGNAL_COUNT = sizeof STOP_SIGNALS / sizeof *STOP_SIGNALS };

static struct {
    PlushScript *script;
    pthread_t thread;
    struct sigaction outer[STOP_SIGNAL_COUNT];
} running;

// A second signal ends the program at once, for a script that is waiting in a call of its own.
static void on_stop(int number)
{
    if (!pthread_equal(pthread_self(), running.thread)) {
        pthread_kill(running.thread, number);
        return;
    }
    plush_script_interrupt(running.script);
    signal(number, SIG_DFL);
}

static void restore_signals(void *unused)
{
    (void)unused;
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++)
        sigaction(STOP_SIGNALS[i], &running.outer[i], NULL);
}

PlushStatus command_script(const Call *call)
{
    if (call->argument_count == 0)
        return cli_fail(PLUSH_WRONG, "name a script: plush script FILE.lua [ARG...]");
    PlushEngine *engine = cli_engine(call);
    if (!engine)
        return PLUSH_FAILED;
    running.script = plush_script_create(call->arena, &(PlushScriptOptions){engine, call->graph, call->run});
    running.thread = pthread_self();
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++)
        sigaction(STOP_SIGNALS[i], &(struct sigaction){.sa_handler = on_stop}, &running.outer[i]);
    plush_arena_defer(call->arena, restore_signals, NULL);

    const char *message;
    PlushStatus status =
        plush_script_run(running.script, call->arguments[0], call->arguments + 1, call->argument_count - 1, &message);
    fflush(stdout);
    fputs(message, stderr);
    return status;
}
