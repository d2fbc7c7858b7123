// Numbers in text files, in bulk. Neither direction depends on the locale.
#pragma once

#include "base/text.h"

// Reads a number such as -2, .5, 1e-3, inf or nan, and moves past it. False if none starts there.
bool decimal_scan(const char **at, double *number);
// Few digits that read back as the same float.
void decimal_add_float(Text *text, float number);
void decimal_add_int(Text *text, int64_t number);
