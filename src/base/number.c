#include "base/number.h"

#include "base/decimal.h"

#include <math.h>
#include <string.h>

enum { LONGEST_NUMBER = 64 };

bool number_parse(const char *text, double *number)
{
    return decimal_scan(&text, number) && !*text && isfinite(*number);
}

bool number_parse_comma(const char *text, double *number)
{
    char copy[LONGEST_NUMBER];
    const char *comma = strchr(text, ',');
    size_t size = strlen(text) + 1;
    if (!comma || size > sizeof copy)
        return false;
    memcpy(copy, text, size);
    copy[comma - text] = '.';
    return number_parse(copy, number);
}

bool number_guess(const char *text, double *number)
{
    return !(text[0] == '0' && is_digit(text[1])) && number_parse(text, number);
}
