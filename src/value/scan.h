// The vector loops behind buffer_facts.
#pragma once

#include "base/simd.h"
#include "value/buffer.h"

SIMD_DECLARE(bool, scan_finite, (const float *numbers, size_t count));
// Widens the ranges in `facts`. With `has_next`, the step to numbers[count] counts too.
SIMD_DECLARE(void, scan_ints, (const int32_t *numbers, size_t count, bool has_next, BufferFacts *facts));
