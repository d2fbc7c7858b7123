#include "base/decimal.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

enum { EXACT_POWERS = 22, MOST_DIGITS = 19 };

static const double POWERS[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static locale_t plain_locale;

static void make_locale(void) { plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0); }

static bool scan_slowly(const char **at, double *number)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_locale);
    char *end;
    *number = strtod_l(*at, &end, plain_locale);
    *at = end;
    return true;
}

// Clinger's fast path: where the digits and the power of ten are both exact, one division rounds correctly.
bool decimal_scan(const char **at, double *number)
{
    const char *next = *at + (**at == '-' || **at == '+');
    uint64_t digits = 0;
    size_t count = 0, decimals = 0;
    for (; is_digit(*next); next++, count++)
        digits = digits * 10 + (uint64_t)(*next - '0');
    if (*next == '.')
        for (next++; is_digit(*next); next++, count++, decimals++)
            digits = digits * 10 + (uint64_t)(*next - '0');
    if (!count)
        return next == *at + (**at == '-' || **at == '+') &&
               (!strncasecmp(next, "inf", 3) || !strncasecmp(next, "nan", 3)) && scan_slowly(at, number);
    if (*next == 'e' || *next == 'E' || count > MOST_DIGITS || digits >> 53)
        return scan_slowly(at, number);
    *number = (**at == '-' ? -1 : 1) * ((double)digits / POWERS[decimals]);
    *at = next;
    return true;
}

static void add_fixed(Text *text, bool negative, uint64_t digits, int decimals)
{
    char bytes[32], *at = bytes + sizeof bytes;
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place == decimals && decimals)
            *--at = '.';
        *--at = (char)('0' + digits % 10);
    }
    if (negative)
        *--at = '-';
    text_add(text, at, (size_t)(bytes + sizeof bytes - at));
}

void decimal_add_int(Text *text, int64_t number)
{
    add_fixed(text, number < 0, number < 0 ? -(uint64_t)number : (uint64_t)number, 0);
}

void decimal_add_float(Text *text, float number)
{
    static const double LARGEST = 1e15; // Digits below this are exact in a double.
    double size = fabsf(number);
    int decimals = 0;
    while (decimals < EXACT_POWERS && size > 0 && size * POWERS[decimals + 1] < 1e6) // Shorter ones end in zeros.
        decimals++;
    for (; decimals <= EXACT_POWERS && size * POWERS[decimals] < LARGEST; decimals++) {
        uint64_t digits = (uint64_t)(size * POWERS[decimals] + 0.5);
        if ((float)((double)digits / POWERS[decimals]) != (float)size)
            continue;
        for (; decimals && digits % 10 == 0; decimals--)
            digits /= 10;
        add_fixed(text, number < 0, digits, decimals);
        return;
    }
    text_add_number(text, number);
}
