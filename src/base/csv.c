#include "base/csv.h"

#include "base/encoding.h"
#include "base/list.h"
#include "base/map.h"
#include "base/number.h"
#include "base/text.h"

#include <ctype.h>
#include <strings.h>

enum { SNIFFED_ROWS = 50, MAX_CELLS = 20000000 };

static const char no_break_space[] = "\xC2\xA0";

typedef LIST(CsvCell) Row;
typedef LIST(Row) Rows;

typedef struct {
    PlushArena *arena;
    const char *at, *line_start;
    int line;
    char separator;
} Reader;

static const char *trimmed(PlushArena *arena, const char *begin, const char *end)
{
    for (;;) {
        bool long_enough = end - begin >= 2;
        if (begin < end && (*begin == ' ' || *begin == '\t'))
            begin++;
        else if (begin < end && (end[-1] == ' ' || end[-1] == '\t'))
            end--;
        else if (long_enough && memcmp(begin, no_break_space, 2) == 0)
            begin += 2;
        else if (long_enough && memcmp(end - 2, no_break_space, 2) == 0)
            end -= 2;
        else
            return begin == end ? "" : string_copy_n(arena, begin, (size_t)(end - begin));
    }
}

static void read_line_end(Reader *reader)
{
    reader->line++;
    reader->line_start = reader->at + 1;
}

// False if a quote is never closed.
static bool read_cell(Reader *reader, CsvCell *cell)
{
    while (*reader->at == ' ')
        reader->at++;
    *cell = (CsvCell){"", reader->line, (int)(reader->at - reader->line_start) + 1};
    Text text = {reader->arena};
    if (*reader->at == '"') {
        for (reader->at++; *reader->at != '"' || *++reader->at == '"'; reader->at++) {
            if (!*reader->at)
                return false;
            if (*reader->at == '\n')
                read_line_end(reader);
            text_add(&text, reader->at, 1);
        }
    }
    const char *rest = reader->at;
    reader->at += strcspn(rest, (const char[]){reader->separator, '\n', '\0'});
    if (text.size == 0) {
        cell->text = trimmed(reader->arena, rest, reader->at);
    } else {
        text_add(&text, rest, (size_t)(reader->at - rest));
        cell->text = trimmed(reader->arena, text.bytes, text.bytes + text.size);
    }
    return true;
}

static size_t filled_count(const Row *row)
{
    size_t count = 0;
    for (size_t i = 0; i < row->count; i++)
        count += row->items[i].text[0] != '\0';
    return count;
}

// The dashes below a header, in a table that is drawn in text.
static bool is_rule(const char *line)
{
    size_t length = strcspn(line, "\n");
    return strspn(line, "|-:+= ") == length && (memmem(line, length, "---", 3) || memmem(line, length, "===", 3));
}

// Reads the rows that hold something, up to `limit`. On failure `unclosed` is the cell whose quote is never closed.
static bool read_rows(PlushArena *arena, const char *text, char separator, size_t limit, Rows *rows, CsvCell *unclosed)
{
    Reader reader = {arena, text, text, 1, separator};
    bool fenced = false; // In Markdown, the table is what lies between the fences.
    while (*reader.at && rows->count < limit) {
        Row row = {0};
        bool fence = string_starts(reader.at, "```");
        if (fence && fenced)
            break;
        if (fence && !strstr(reader.at, "\n```") && rows->count) // One that closes, though none opened.
            break;
        rows->count = fence ? 0 : rows->count;
        fenced |= fence;
        bool remark = fence || is_rule(reader.at) || string_starts(reader.at, "# ") ||
                      (reader.line == 1 && string_starts(reader.at, "sep="));
        for (bool more = !remark; more; reader.at += more) {
            if (!read_cell(&reader, unclosed))
                return false;
            LIST_PUSH(arena, &row, *unclosed);
            more = *reader.at == separator;
        }
        reader.at += strcspn(reader.at, "\n");
        if (*reader.at) {
            read_line_end(&reader);
            reader.at++;
        }
        if (filled_count(&row))
            LIST_PUSH(arena, rows, row);
    }
    return true;
}

static bool is_number(const char *text)
{
    return number_parse(text, &(double){0}) || number_parse_comma(text, &(double){0});
}

// Whether it has no number, and the row below has one under some of its text.
static bool heads_numbers(const Row *row)
{
    bool heads = false;
    for (size_t i = 0; i < row->count; i++) {
        if (is_number(row->items[i].text))
            return false;
        heads |= row->items[i].text[0] && i < row[1].count && is_number(row[1].items[i].text);
    }
    return heads;
}

static bool is_among(const char *text, const char *const *words)
{
    size_t length = strlen(text) - string_ends(text, ":");
    while (*words && (strlen(*words) != length || strncasecmp(text, *words, length) != 0))
        words++;
    return *words != NULL;
}

static bool is_unit(const char *text)
{
    static const char *const UNITS[] = {
        "-",   "\xE2\x80\x93", "\xE2\x80\x94", "unit", "units", "m",       "cm",  "mm",    "km",     "in", "ft",
        "s",   "ms",           "sec",          "min",  "h",     "seconds", "m/s", "km/h",  "mph",    "kg", "g",
        "deg", "degrees",      "\xC2\xB0",     "rad",  "%",     "px",      "fps", "frame", "frames", NULL};
    return is_among(text, UNITS) || (*text == '(' && string_ends(text, ")") && !strpbrk(text, ", ")) ||
           (*text == '[' && string_ends(text, "]") && !strpbrk(text, ", "));
}

// The row must have another below it.
static bool holds_units(const Row *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (row->items[i].text[0] && !is_unit(row->items[i].text))
            return false;
    return heads_numbers(row);
}

// A word for a total, and then only numbers.
static bool holds_totals(const Row *row)
{
    static const char *const WORDS[] = {"total", "totals", "subtotal", "grand total", "sum",     "summe",
                                        "somme", "gesamt", "totale",   "totaal",      "average", NULL};
    const CsvCell *cell = row->items;
    while (!cell->text[0])
        cell++;
    bool totals = is_among(cell->text, WORDS);
    while (totals && ++cell < row->items + row->count)
        totals = !cell->text[0] || is_number(cell->text);
    return totals;
}

// A title fills one cell, is narrower than the two rows below it, or names groups of a fuller header's columns.
static size_t find_header(const Rows *rows)
{
    for (size_t i = 0; i < rows->count && i < SNIFFED_ROWS; i++) {
        const Row *row = &rows->items[i];
        bool narrow = i + 2 < rows->count && row->count < filled_count(&row[1]) && row[1].count == row[2].count;
        bool groups = i + 2 < rows->count && filled_count(row) < filled_count(&row[1]) && heads_numbers(&row[1]) &&
                      !holds_units(&row[1]);
        if (filled_count(row) > 1 && !narrow && !groups)
            return i;
    }
    return 0;
}

// The separator under which most rows are as wide as the header; then the one that gives most columns.
static char find_separator(PlushArena *arena, const char *text)
{
    char best = ',';
    size_t best_rows = 0, best_width = 0;
    for (const char *separator = ";\t,|"; *separator; separator++) {
        Rows rows = {0};
        CsvCell unclosed;
        read_rows(arena, text, *separator, SNIFFED_ROWS, &rows, &unclosed);
        size_t header = find_header(&rows), width = rows.count ? rows.items[header].count : 0, agreeing = 0;
        for (size_t i = header; i < rows.count; i++)
            agreeing += rows.items[i].count <= width && rows.items[i].count > 1;
        if (agreeing > best_rows || (agreeing && agreeing == best_rows && width > best_width)) {
            best = *separator;
            best_rows = agreeing;
            best_width = width;
        }
    }
    return best;
}

static bool blame(Csv *csv, const CsvCell *cell)
{
    csv->line = cell->line;
    csv->column = cell->column;
    return false;
}

// Keeps the columns that have a name, and sets `kept` to where each column of the file goes, or to -1.
static bool take_header(PlushArena *arena, const Row *row, int *kept, Csv *csv, PlushError *error)
{
    CsvCell *header = PLUSH_NEW(arena, CsvCell, row->count);
    const char **names = PLUSH_NEW(arena, const char *, row->count);
    Map seen = {0};
    for (size_t i = 0; i < row->count; i++) {
        kept[i] = row->items[i].text[0] ? (int)csv->column_count++ : -1;
        if (kept[i] < 0)
            continue;
        header[kept[i]] = row->items[i];
        names[kept[i]] = csv_name(arena, row->items[i].text);
        void **slot = map_slot_name(arena, &seen, names[kept[i]]);
        if (*slot) {
            plush_error_set(error, "two columns are called '%s'", row->items[i].text);
            return blame(csv, &row->items[i]);
        }
        *slot = header;
    }
    csv->header = header;
    csv->names = names;
    return true;
}

// Takes rows of units and of totals out from under the header, which is the first row, and returns how many are left.
static size_t drop_asides(PlushArena *arena, Row *rows, size_t count, Csv *csv)
{
    // In a list of names and values, "total" is a name like any other.
    bool lists_values = rows[0].count == 2 && strcasecmp(rows[0].items[1].text, "value") == 0;
    LIST(CsvCell) warnings = {0};
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        const char *aside = NULL;
        if (i == 1 && count > 2 && holds_units(&rows[i]))
            aside = "this row holds units, and is left out: the numbers below are taken as they are, not converted";
        else if (i > 1 && !lists_values && holds_totals(&rows[i]))
            aside = "this row holds totals, and is left out";
        if (aside)
            LIST_PUSH(arena, &warnings, (CsvCell){aside, rows[i].items[0].line, 1});
        else
            rows[kept++] = rows[i];
    }
    csv->warnings = warnings.items;
    csv->warning_count = warnings.count;
    return kept;
}

static bool take_table(PlushArena *arena, const Row *rows, size_t count, Csv *csv, PlushError *error)
{
    int *kept = PLUSH_NEW(arena, int, rows[0].count);
    if (!take_header(arena, &rows[0], kept, csv, error))
        return false;
    csv->row_count = count - 1;
    if (csv->row_count * csv->column_count > MAX_CELLS)
        return plush_error_set(error, "the table has over %d cells", MAX_CELLS);
    CsvCell *cells = PLUSH_NEW(arena, CsvCell, csv->row_count * csv->column_count);
    csv->cells = cells;
    for (const Row *row = rows + 1; row < rows + count; row++, cells += csv->column_count) {
        for (size_t i = 0; i < csv->column_count; i++)
            cells[i] = (CsvCell){"", row->items[0].line, 1};
        for (size_t i = 0; i < row->count; i++) {
            if (i < rows[0].count && kept[i] >= 0) {
                cells[kept[i]] = row->items[i];
            } else if (i >= rows[0].count && row->items[i].text[0]) {
                plush_error_set(error, "this row has %zu cells and the header has %zu: quote a cell that holds '%c'",
                                row->count, rows[0].count, csv->separator);
                return blame(csv, &row->items[i]);
            }
        }
    }
    return true;
}

bool csv_parse(PlushArena *arena, const char *bytes, size_t size, Csv *csv, PlushError *error)
{
    Decoded decoded;
    bool readable = encoding_decode(arena, bytes, size, &decoded, error);
    *csv = (Csv){.text = decoded.text, .line = 1, .column = 1};
    if (!readable)
        return blame(csv, &(CsvCell){"", decoded.line, decoded.column});
    csv->separator = find_separator(arena, csv->text);
    Rows rows = {0};
    CsvCell unclosed;
    if (!read_rows(arena, csv->text, csv->separator, SIZE_MAX, &rows, &unclosed)) {
        plush_error_set(error, "this quote is never closed");
        return blame(csv, &unclosed);
    }
    if (rows.count == 0)
        return plush_error_set(error, "the table is empty");
    size_t header = find_header(&rows);
    size_t count = drop_asides(arena, rows.items + header, rows.count - header, csv);
    return take_table(arena, rows.items + header, count, csv, error);
}

const char *csv_name(PlushArena *arena, const char *header)
{
    char *name = string_copy(arena, header);
    for (char *c = name; *c; c++)
        *c = *c == ' ' || *c == '-' ? '_' : (char)tolower((unsigned char)*c);
    return name;
}

bool csv_number(char separator, const char *text, double *number)
{
    const char *comma = strchr(text, ',');
    if (!comma)
        return number_parse(text, number);
    bool could_be_thousands = strlen(comma + 1) == 3 && text[*text == '-'] != '0';
    return !(separator == ',' && could_be_thousands) && number_parse_comma(text, number);
}
