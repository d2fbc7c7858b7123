// An engine's link to the terminal: its messages, its progress, and Ctrl-C.
#include "cli/cli.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <unistd.h>

enum { BAR_CELLS = 24, USUAL_COLUMNS = 80 };
static const double BAR_SECONDS = 0.1, FIRST_LINE_SECONDS = 1, LINE_SECONDS = 5;
// A node that is slow to notice a signal is not waited for. Whatever had finished is in the cache by then.
static const suseconds_t PATIENCE_MICROSECONDS = 700000;

static struct {
    PlushArena *scratch;
    bool is_terminal, bar_shown;
    double latest_seconds, next_seconds;
} console;

static _Atomic(PlushEngine *) running;
static atomic_int caught;

void cli_end_progress(void)
{
    if (console.bar_shown)
        fputs("\r\033[K", stderr);
    console.bar_shown = false;
}

static void print_message(void *context, const char *text)
{
    (void)context;
    cli_end_progress();
    fputs(text, stderr);
}

static void print_bar(const PlushProgress *progress, const char *words)
{
    struct winsize window;
    int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) || !window.ws_col ? USUAL_COLUMNS : window.ws_col;
    char bar[BAR_CELLS + 1] = {0};
    memset(bar, '.', BAR_CELLS);
    memset(bar, '#', BAR_CELLS * progress->done / progress->total);
    fprintf(stderr, "\r%.*s\033[K", columns - 1, plush_format(console.scratch, "[%s] %s", bar, words));
    console.bar_shown = true;
}

static void print_progress(void *context, const PlushProgress *progress)
{
    (void)context;
    if (progress->seconds < console.latest_seconds || !console.next_seconds) // A new run.
        console.next_seconds = console.is_terminal ? BAR_SECONDS : FIRST_LINE_SECONDS;
    console.latest_seconds = progress->seconds;
    if (progress->seconds < console.next_seconds)
        return;
    console.next_seconds = progress->seconds + (console.is_terminal ? BAR_SECONDS : LINE_SECONDS);

    PlushArena *scratch = console.scratch;
    const char *left = progress->seconds_left < 0
                           ? ""
                           : plush_format(scratch, ", %s left", cli_duration(scratch, progress->seconds_left));
    const char *words = plush_format(scratch, "%zu/%zu frames%s: %s (frame %.10g)", progress->done, progress->total,
                                     left, progress->node, progress->frame);
    if (console.is_terminal)
        print_bar(progress, words);
    else
        fprintf(stderr, "%s\n", words);
    plush_arena_clear(scratch);
}

static void stop_at_once(int number)
{
    (void)number;
    signal(caught, SIG_DFL);
    raise(caught);
}

static void stop(int number)
{
    PlushEngine *engine = running;
    if (atomic_exchange(&caught, number) || !engine) {
        stop_at_once(number);
        return;
    }
    plush_engine_interrupt(engine);
    signal(SIGALRM, stop_at_once);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = PATIENCE_MICROSECONDS}, NULL);
}

int cli_signal(void) { return caught; }

static void destroy_engine(void *engine)
{
    running = NULL;
    cli_end_progress();
    plush_engine_destroy(engine);
}

PlushEngine *cli_engine(const Call *call)
{
    const char *terminal = getenv("TERM");
    console.scratch = plush_arena_create(call->arena);
    console.is_terminal = isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
    PlushEngineOptions options = call->engine;
    options.on_message = options.on_message ? options.on_message : print_message;
    options.on_progress = call->quiet ? NULL : print_progress;
    PlushError error;
    PlushEngine *engine = plush_engine_create(&options, &error);
    if (!engine) {
        cli_fail(PLUSH_FAILED, "%s", error.message);
        return NULL;
    }
    plush_arena_defer(call->arena, destroy_engine, engine);
    running = engine;
    struct sigaction action = {.sa_handler = stop, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return engine;
}
