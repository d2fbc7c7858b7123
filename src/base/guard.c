#include "base/guard.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_LOCKS = 4 };

typedef struct Guard {
    jmp_buf exit;
    PlushError *error;
    struct Guard *outer;
    pthread_mutex_t *locks[MOST_LOCKS];
    int lock_count;
} Guard;

static _Thread_local Guard *innermost;

bool plush_guard(bool (*work)(void *context, PlushError *error), void *context, PlushError *error)
{
    Guard guard;
    guard.error = error;
    guard.outer = innermost;
    guard.lock_count = 0;
    innermost = &guard;
    if (setjmp(guard.exit)) {
        innermost = guard.outer;
        return false;
    }
    bool answer = work(context, error);
    innermost = guard.outer;
    return answer;
}

void guard_raise(const char *format, ...)
{
    if (!innermost)
        abort(); // The caller broke the contract of plush_guard.
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(innermost->error->message, sizeof innermost->error->message, format, arguments);
    va_end(arguments);
    while (innermost->lock_count)
        guard_unlock(innermost->locks[innermost->lock_count - 1]);
    longjmp(innermost->exit, 1);
}

void guard_lock(pthread_mutex_t *lock)
{
    if (innermost && innermost->lock_count == MOST_LOCKS)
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
