// The guard that a public function sets up when its caller has none.
#pragma once

#include "plush/base.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>

// After the jump, only arguments that the function never changes are read.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wclobbered"
#endif

// As a message that is ready to print.
#define OUT_OF_MEMORY "plush: error: out of memory\n"

enum { GUARD_MOST_LOCKS = 4 };

typedef struct Guard {
    jmp_buf exit;
    bool entered;
    PlushError *error;
    struct Guard *outer;
    pthread_mutex_t *locks[GUARD_MOST_LOCKS];
    int lock_count;
    locale_t host_locale; // These two are kept by a thread's outermost guard.
    femode_t host_modes;
} Guard;

// False if it is not `always` wanted, and the thread has a guard already.
bool guard_enter(Guard *guard, PlushError *error, bool always);
void guard_leave(Guard *guard);

#define GUARD_REST(error, answer, always)                                                                              \
    __attribute__((cleanup(guard_leave))) Guard entry_guard;                                                           \
    if (guard_enter(&entry_guard, error, always))                                                                      \
        if (setjmp(entry_guard.exit))                                                                                  \
    return answer

// Opens each public function that can raise or that handles numbers as text. If the caller has no guard, a raise in the
// rest of the function fills `error`, which may be NULL, and makes it return `answer`.
#define GUARDED(error, answer) GUARD_REST(error, answer, false)
// The same, even under another guard.
#define GUARDED_ALWAYS(error, answer) GUARD_REST(error, answer, true)
