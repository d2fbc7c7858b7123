// Numbers as people write them.
#pragma once

#include "plush/base.h"

// The whole text as a finite decimal number, such as -2, .5 or 1e-3. It does not depend on the locale.
bool number_parse(const char *text, double *number);
// As number_parse, but with a comma for the decimal point.
bool number_parse_comma(const char *text, double *number);
// The number that a text stands for where no type is declared: 010 and 1_000 stay text.
bool number_guess(const char *text, double *number);
