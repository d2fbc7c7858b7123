#include "base/text.h"

#include "base/entry.h"
#include "base/list.h"
#include "base/vec.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_SPELLING = 255 };

// Room for `size` more bytes and a NUL.
static char *make_room(Text *text, size_t size)
{
    if (text->size + size >= text->capacity)
        text->bytes = list_grow(text->arena, text->bytes, text->size, &text->capacity, text->size + size + 1, 1);
    return text->bytes + text->size;
}

void text_add(Text *text, const void *bytes, size_t size)
{
    char *end = make_room(text, size);
    if (size)
        memcpy(end, bytes, size);
    end[size] = 0;
    text->size += size;
}

void text_print_list(Text *text, const char *format, va_list arguments)
{
    char brief[256];
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(brief, sizeof brief, format, arguments);
    if (size < (int)sizeof brief)
        text_add(text, brief, size > 0 ? (size_t)size : 0);
    else
        text->size += (size_t)vsnprintf(make_room(text, (size_t)size), (size_t)size + 1, format, again);
    va_end(again);
}

void text_print(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_print_list(text, format, arguments);
    va_end(arguments);
}

char *plush_format(PlushArena *arena, const char *format, ...)
{
    GUARDED(NULL, NULL);
    Text text = {arena};
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&text, format, arguments);
    va_end(arguments);
    return text.bytes;
}

void text_add_number(Text *text, double number)
{
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number + 0.0); // Adding zero turns -0 into 0.
        if (strtod(digits, NULL) == number)
            break;
    }
    text_add(text, digits, strlen(digits));
}

const char *text_string(const Text *text) { return text->bytes ? text->bytes : ""; }

char *string_copy_n(PlushArena *arena, const char *bytes, size_t size)
{
    char *copy = PLUSH_NEW_RAW(arena, char, size + 1);
    if (size)
        memcpy(copy, bytes, size);
    copy[size] = 0;
    return copy;
}

char *string_copy(PlushArena *arena, const char *string) { return string_copy_n(arena, string, strlen(string)); }

bool string_ends(const char *string, const char *suffix)
{
    size_t length = strlen(string), tail = strlen(suffix);
    return length >= tail && string_equal(string + length - tail, suffix);
}

size_t utf8_length(const char *bytes, size_t size)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *at = (const unsigned char *)bytes;
    if (!size || at[0] < 0x80)
        return size > 0;
    size_t length = at[0] >= 0xf8 ? 0 : at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : at[0] >= 0xc0 ? 2 : 0;
    if (!length || length > size)
        return 0;
    uint32_t code = at[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

static bool same_letter(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

// Levenshtein's distance, with a swap of neighbours as one edit.
size_t spelling_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_SPELLING), columns = strnlen(b, LONGEST_SPELLING);
    size_t table[3][LONGEST_SPELLING + 1];
    for (size_t i = 0; i <= rows; i++) {
        size_t *row = table[i % 3];
        const size_t *above = table[(i + 2) % 3], *further = table[(i + 1) % 3];
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            row[j] = min_size(min_size(above[j], row[j - 1]) + 1, above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                row[j] = min_size(row[j], further[j - 2] + 1);
        }
    }
    return table[rows % 3][columns];
}

const char *spelling_nearest(const char *wrong, const char *const *names, size_t count)
{
    const char *nearest = NULL;
    size_t least = strlen(wrong) / 3 + 2;
    for (size_t i = 0; i < count; i++) {
        size_t distance = spelling_distance(wrong, names[i]);
        if (distance < least) {
            least = distance;
            nearest = names[i];
        }
    }
    return nearest;
}

const char *plush_nearest_name(const char *wrong, const char *const *names, size_t count)
{
    return spelling_nearest(wrong, names, count);
}
