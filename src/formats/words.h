// Reading a text file word by word. Failure is by guard_raise, with the file's name and the line.
#pragma once

#include "formats/format.h"

typedef struct {
    PlushArena *arena;
    const char *name; // The file's.
    const char *text, *at;
} Words;

Words words_open(FormatIo *io, const char *path);
// Raises "FILE:LINE: cause".
_Noreturn void words_fail(const Words *words, const char *format, ...) PLUSH_PRINTF(2, 3);
// Raises that `wanted` should be where the next word is.
_Noreturn void words_fail_wanting(Words *words, const char *wanted);

// Moves to the next word. False at the end of the file.
bool words_next(Words *words);
// The same, but false at the end of the line.
bool words_next_on_line(Words *words);
// Moves past the next word if it is this one, in any case. Braces and colons need no space around them.
bool words_take(Words *words, const char *word);
void words_expect(Words *words, const char *word);
// A number below 1e12 in size, with a decimal point or comma.
double words_number(Words *words, const char *wanted);
// Reads a line that is just `count` such numbers, with decimal points, from its first. False for any other line.
bool words_plain_line(const char *at, double *numbers, size_t count);
// Up to the end of the line or any of `stops`, without the space around it.
const char *words_rest(Words *words, const char *stops);
