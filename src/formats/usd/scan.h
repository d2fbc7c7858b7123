// The tokens and values of a usda file.
#pragma once

#include "formats/usd/layer.h"

typedef struct {
    PlushArena *arena;
    const char *name; // Of the file, for messages.
    const char *text; // With a NUL at the end.
    const char *at;
    size_t line, column; // In the file, of the start of the text, from 0.
    size_t depth;
} Scanner;

// Moves a line and a column on over some text.
void scan_count_lines(const char *from, const char *to, size_t *line, size_t *column);
// Raises "FILE:LINE:COLUMN: expected WHAT, and found ...".
_Noreturn void scan_expected(const Scanner *scanner, const char *what);
// Every call first passes over blanks and comments. This one returns the next character.
char scan_peek(Scanner *scanner);
bool scan_accept(Scanner *scanner, char mark);
void scan_expect(Scanner *scanner, char mark);
bool scan_accept_word(Scanner *scanner, const char *word);
// For a loop over items with optional commas or semicolons between: false once it has taken the closing mark.
bool scan_more(Scanner *scanner, char closer);
// A name, which may have colons in it.
const char *scan_word(Scanner *scanner);
// A string in quotes, an @asset@ or a <path>.
const char *scan_string(Scanner *scanner);
double scan_number(Scanner *scanner);
// Passes over a value of any kind without decoding it.
void scan_skip(Scanner *scanner);
// An attribute's value, or a dictionary entry's. With no type it is skipped, and is USD_NONE.
UsdValue scan_typed(Scanner *scanner, const UsdType *type);
// A type's name, with its "[]".
const char *scan_type_name(Scanner *scanner);
UsdValue scan_dictionary(Scanner *scanner);
// Counts a level of nesting, and fails past the limit. The caller takes it off `depth` again.
void scan_deeper(Scanner *scanner);
