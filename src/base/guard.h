// Leaving a computation from any depth: see plush_guard.
#pragma once

#include "plush/base.h"

// Goes to the nearest guard. For exhausted resources and broken limits; bad input is an ordinary error.
_Noreturn void guard_raise(const char *format, ...) PLUSH_PRINTF(1, 2);
