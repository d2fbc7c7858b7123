// The checks that every value passes once, so that nodes can trust their inputs.
#pragma once

#include "plush/value.h"

// Finite numbers, indices in range, and attributes of the right lengths. Every array must be a buffer of exactly its
// count. A buffer that has been seen before costs nothing.
bool part_validate(const PlushPart *part, PlushError *error);
