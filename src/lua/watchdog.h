// Calls back on a thread for as long as that thread computes, whatever it is doing.
//
// Lua's own way, a hook that counts instructions, halves its speed and never fires inside a C function. This is a timer
// on the thread's CPU clock, which sends it SIGVTALRM. A busy machine therefore brings no limit nearer.
#pragma once

#include "plush/base.h"

#define WATCHDOG_TICK_SECONDS 0.02

// `tick` runs in a signal handler. It may leave by guard_raise, if it knows that what it interrupted holds no lock.
// Watches do not nest.
bool watchdog_start(void (*tick)(void *context), void *context, PlushError *error);
void watchdog_stop(void);
