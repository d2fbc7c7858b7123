#include "base/number.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A double holds this many decimal digits exactly, so one division rounds correctly (Clinger's fast path).
enum { EXACT_DIGITS = 15, LONGEST_NUMBER = 64 };

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool parse_slowly(const char *text, double *number)
{
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    char *end;
    *number = strtod_l(text, &end, plain);
    freelocale(plain);
    return *end == '\0' && isfinite(*number);
}

bool number_parse(const char *text, double *number)
{
    const char *at = text + (*text == '-' || *text == '+');
    double whole = 0, scale = 1;
    size_t digits = 0;
    for (; is_digit(*at); at++, digits++)
        whole = whole * 10 + (*at - '0');
    if (*at == '.')
        for (at++; is_digit(*at); at++, digits++, scale *= 10)
            whole = whole * 10 + (*at - '0');
    if (digits == 0 || (*at && *at != 'e' && *at != 'E'))
        return false;
    if (*at || digits > EXACT_DIGITS)
        return parse_slowly(text, number);
    *number = *text == '-' ? -whole / scale : whole / scale;
    return true;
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
