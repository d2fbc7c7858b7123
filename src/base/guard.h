// Leaving a computation from any depth: see plush_guard.
#pragma once

#include "plush/base.h"

#include <pthread.h>

// Goes to the nearest guard. For exhausted resources and broken limits; bad input is an ordinary error, but
// for the geometry formats, which raise it to a guard of their own.
_Noreturn void guard_raise(const char *format, ...) PLUSH_PRINTF(1, 2);

// A lock that is let go if control leaves for the guard. Unlock in the reverse order, under the same guard.
void guard_lock(pthread_mutex_t *lock);
void guard_unlock(pthread_mutex_t *lock);
