#include "base/guard.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Guard {
    jmp_buf exit;
    PlushError *error;
    struct Guard *outer;
} Guard;

static _Thread_local Guard *innermost;

bool plush_guard(bool (*work)(void *context, PlushError *error), void *context, PlushError *error)
{
    Guard guard;
    guard.error = error;
    guard.outer = innermost;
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
    longjmp(innermost->exit, 1);
}
