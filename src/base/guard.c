#include "base/guard.h"

#include "base/entry.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local Guard *innermost;
static locale_t plain_locale;

// This takes no memory, so it cannot fail.
static void find_plain_locale(void) { plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0); }

// A host's decimal comma, or its flushing of tiny numbers to zero, would change results and so poison a shared cache.
static void set_host_aside(Guard *guard)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_plain_locale);
    guard->host_locale = uselocale(plain_locale);
    fegetmode(&guard->host_modes);
    fesetmode(FE_DFL_MODE);
}

bool guard_enter(Guard *guard, PlushError *error, bool always)
{
    guard->entered = always || !innermost;
    if (!guard->entered)
        return false;
    guard->error = error;
    guard->outer = innermost;
    guard->lock_count = 0;
    if (!innermost)
        set_host_aside(guard);
    innermost = guard;
    return true;
}

void guard_leave(Guard *guard)
{
    if (!guard->entered)
        return;
    innermost = guard->outer;
    if (!innermost) {
        uselocale(guard->host_locale);
        fesetmode(&guard->host_modes);
    }
}

bool plush_guard(bool (*work)(void *context, PlushError *error), void *context, PlushError *error)
{
    GUARDED_ALWAYS(error, false);
    return work(context, error);
}

// Every way into the library that leads here is GUARDED.
void guard_raise(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (innermost->error)
        vsnprintf(innermost->error->message, sizeof innermost->error->message, format, arguments);
    va_end(arguments);
    while (innermost->lock_count)
        guard_unlock(innermost->locks[innermost->lock_count - 1]);
    longjmp(innermost->exit, 1);
}

void guard_lock(pthread_mutex_t *lock)
{
    if (innermost && innermost->lock_count == GUARD_MOST_LOCKS)
        guard_raise("locks are nested too deeply");
    pthread_mutex_lock(lock);
    if (innermost)
        innermost->locks[innermost->lock_count++] = lock;
}

void guard_unlock(pthread_mutex_t *lock)
{
    if (innermost)
        innermost->lock_count--;
    pthread_mutex_unlock(lock);
}
