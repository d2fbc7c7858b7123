#include "lua/watchdog.h"

#include "base/sanitizers.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static _Thread_local struct {
    void (*volatile tick)(void *context);
    void *volatile context;
    volatile sig_atomic_t armed;
    bool has_timer;
    timer_t timer;
} watch;

static pthread_key_t timer_owner;
static int lent_signal;

static void set_period(double seconds)
{
    struct timespec period = {.tv_nsec = (long)(seconds * 1e9)};
    watch.armed = seconds > 0;
    timer_settime(watch.timer, 0, &(struct itimerspec){period, period}, NULL);
}

// The timer is disarmed by the first tick that finds nothing to watch, so most watches make no system call.
static void on_signal(int number)
{
    (void)number;
    if (watch.tick)
        watch.tick(watch.context);
    else if (watch.has_timer)
        set_period(0);
}

static void delete_timer(void *timer) { timer_delete(*(timer_t *)timer); }

void plush_lend_signal(int number)
{
    // ThreadSanitizer holds a signal back until the thread calls the C library, which a loop in Lua may never do.
    if (lent_signal || THREADS_CHECKED || pthread_key_create(&timer_owner, delete_timer))
        return;
    // A handler that is left by a jump must not have blocked its signal.
    if (!sigaction(number, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_NODEFER}, NULL))
        lent_signal = number;
}

bool watchdog_is_available(void) { return lent_signal != 0; }

int watchdog_count_ticks(double *since)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    double now = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
    int ticks = *since ? (int)((now - *since) / WATCHDOG_TICK_SECONDS) : 0;
    *since = *since ? *since + ticks * WATCHDOG_TICK_SECONDS : now;
    return ticks;
}

static bool create_timer(PlushError *error)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = lent_signal, ._sigev_un._tid = gettid()};
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &watch.timer))
        return plush_error_set(error, "cannot start the timer that limits Lua: %s", strerror(errno));
    watch.has_timer = true;
    pthread_setspecific(timer_owner, &watch.timer);

    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, lent_signal);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    return true;
}

bool watchdog_start(void (*tick)(void *context), void *context, PlushError *error)
{
    if (!watch.has_timer && !create_timer(error))
        return false;
    watch.context = context;
    watch.tick = tick;
    if (!watch.armed)
        set_period(WATCHDOG_TICK_SECONDS);
    return true;
}

void watchdog_stop(void) { watch.tick = NULL; }
