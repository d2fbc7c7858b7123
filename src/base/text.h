// Building and comparing strings.
#pragma once

#include "plush/base.h"

#include <stdarg.h>
#include <string.h>

// Start with `Text text = {arena}`. It can hold any bytes.
typedef struct {
    PlushArena *arena;
    char *bytes;
    size_t size, capacity;
} Text;

void text_add(Text *text, const void *bytes, size_t size);
void text_print(Text *text, const char *format, ...) PLUSH_PRINTF(2, 3);
void text_print_list(Text *text, const char *format, va_list arguments) PLUSH_PRINTF(2, 0);
// The shortest digits that read back as the same number: 5, 0.1, 1e+30.
void text_add_number(Text *text, double number);
// NUL-terminated, and never NULL.
const char *text_string(const Text *text);

char *string_copy(PlushArena *arena, const char *string);
char *string_copy_n(PlushArena *arena, const char *bytes, size_t size);

// Unlike isdigit, it takes any char and ignores the locale.
static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

static inline bool string_equal(const char *a, const char *b) { return strcmp(a, b) == 0; }

static inline bool string_starts(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends(const char *string, const char *suffix);
// The length of the well-formed UTF-8 character at `bytes`; 0 if there is none.
size_t utf8_length(const char *bytes, size_t size);

// Edits, ignoring case, that turn one name into the other. Only the first 255 bytes count.
size_t spelling_distance(const char *a, const char *b);
// The name that `wrong` is most likely a misspelling of; NULL if none is close.
const char *spelling_nearest(const char *wrong, const char *const *names, size_t count);
