// Calls back on a thread for as long as that thread computes, whatever it is doing.
//
// Lua's own way, a hook that counts instructions, halves its speed and never fires inside a C function. This is a timer
// on the thread's CPU clock, which sends it the signal of plush_lend_signal. A busy machine brings no limit nearer.
#pragma once

#include "plush/base.h"

#define WATCHDOG_TICK_SECONDS 0.02

// Whether a signal has been lent. Without one, the caller must ask for ticks from time to time.
bool watchdog_is_available(void);
// Those that have passed since a reading of this thread's CPU clock, which it moves on. Start that at 0.
int watchdog_count_ticks(double *since);

// `tick` runs in a signal handler. It may leave by guard_raise, if it knows that what it interrupted holds no lock.
// Watches do not nest.
bool watchdog_start(void (*tick)(void *context), void *context, PlushError *error);
void watchdog_stop(void);
