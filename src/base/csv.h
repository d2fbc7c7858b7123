// Tables as spreadsheets and production databases export them.
//
// The separator is a comma, a semicolon, a tab or a bar. Titles above the header, comments, empty rows and columns,
// Markdown's fences and rules, and space around cells are dropped. The text may be in any encoding that base/encoding.h
// takes.
#pragma once

#include "plush/base.h"

typedef struct {
    const char *text; // "" if the cell is empty or the row stops short.
    int line, column; // From 1.
} CsvCell;

typedef struct {
    const char *text; // The whole file, decoded.
    char separator;
    size_t column_count, row_count;
    const CsvCell *header;    // As written.
    const char *const *names; // The header in lower case, with "_" for spaces and hyphens. No two are equal.
    const CsvCell *cells;     // Row by row.
    size_t warning_count;
    const CsvCell *warnings; // What to tell the user of the rows of units or of totals that were left out.
    int line, column;        // On failure, of the fault.
} Csv;

// `bytes` must be followed by a NUL. The error does not say where: `csv` does.
bool csv_parse(PlushArena *arena, const char *bytes, size_t size, Csv *csv, PlushError *error);
// A name as it would stand in `names`.
const char *csv_name(PlushArena *arena, const char *header);
// A cell as a number, with a decimal point or a decimal comma. "1,500" could be either of two numbers in a file that
// is separated by commas, and is refused there.
bool csv_number(char separator, const char *text, double *number);
