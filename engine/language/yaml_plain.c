// A scanner for the style in which programs write large graphs: ASCII block mappings that hold simple lists, flow
// collections, one-line scalars and literal blocks. libyaml alone would take longer than all the rest of an up-to-date
// run. At anything else, or any doubt, it gives up and libyaml reads the file from the start.
#include "engine/language/builder.h"

enum { LONGEST_KEY = 500 }; // YAML's limit is 1024, from the key's start to its colon.

typedef struct {
    Builder *builder;
    const Source *source;
    char *copy; // Of the source's text. Scalars are cut out of it in place.
    const char *at, *line_start;
    int line;
} Scanner;

static Place here(const Scanner *scanner)
{
    return (Place){scanner->source, scanner->line, (int)(scanner->at - scanner->line_start) + 1};
}

static bool is_printable(char c) { return c >= ' ' && c <= '~'; }
static bool is_word(char c) { return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || is_digit(c) || c == '_' || c == '/'; }

static void skip_spaces(Scanner *scanner)
{
    while (*scanner->at == ' ')
        scanner->at++;
}

static void next_line(Scanner *scanner)
{
    scanner->line_start = ++scanner->at;
    scanner->line++;
}

// Passes over spaces, comments and line ends.
static void skip_blank(Scanner *scanner)
{
    for (skip_spaces(scanner);; skip_spaces(scanner)) {
        if (*scanner->at == '#' && (scanner->at == scanner->line_start || scanner->at[-1] == ' '))
            while (is_printable(*scanner->at))
                scanner->at++;
        if (*scanner->at != '\n')
            return;
        next_line(scanner);
    }
}

static bool add_text(Scanner *scanner, TreeKind kind, const char *start, const char *end, Place place)
{
    char *text = scanner->copy + (start - scanner->source->text);
    text[end - start] = 0;
    return builder_add_scalar(scanner->builder, kind, text, (size_t)(end - start), NULL, place);
}

static bool read_quoted(Scanner *scanner)
{
    const char *start = scanner->at + 1, *end = start;
    while (is_printable(*end) && *end != *scanner->at && (*end != '\\' || *scanner->at == '\''))
        end++;
    if (*end != *scanner->at || end[1] == *end)
        return false;
    Place place = here(scanner);
    scanner->at = end + 1;
    return add_text(scanner, TREE_QUOTED, start, end, place);
}

static bool ends_plain(const char *at, bool in_flow)
{
    switch (*at) {
    case ':':
    case '#':
        return true;
    case ',':
    case '?':
    case '[':
    case ']':
    case '{':
    case '}':
        return in_flow;
    default:
        return !is_printable(*at);
    }
}

// Stops at every colon and hash. The caller gives up if one turns out to be part of the scalar.
static bool read_scalar(Scanner *scanner, bool in_flow)
{
    const char *start = scanner->at, *end = start;
    if (*start == '"' || *start == '\'')
        return read_quoted(scanner);
    if (!is_word(*start) && *start != '$' && !((*start == '-' || *start == '.' || *start == '+') && is_word(start[1])))
        return false;
    bool has_dollar = false;
    for (; is_word(*end) || !ends_plain(end, in_flow); end++)
        has_dollar |= *end == '$';
    while (end[-1] == ' ')
        end--;
    Place place = here(scanner);
    scanner->at = end;
    return add_text(scanner, TREE_PLAIN, start, end, place) &&
           !(has_dollar && text_has_cut_expression(scanner->copy + (start - scanner->source->text)));
}

static bool read_key(Scanner *scanner, bool in_flow)
{
    const char *start = scanner->at;
    if (!read_scalar(scanner, in_flow) || *scanner->at != ':' || scanner->at - start > LONGEST_KEY)
        return false;
    scanner->at++;
    return *scanner->at == ' ' || (in_flow ? *start == '"' : *scanner->at == '\n');
}

static bool read_inline(Scanner *scanner, bool in_flow)
{
    bool is_map = *scanner->at == '{';
    if (!is_map && *scanner->at != '[')
        return read_scalar(scanner, in_flow);
    char close = is_map ? '}' : ']';
    if (!builder_open(scanner->builder, is_map ? TREE_MAP : TREE_LIST, NULL, here(scanner)))
        return false;
    for (scanner->at++, skip_blank(scanner); *scanner->at != close; skip_blank(scanner)) {
        if (is_map && !read_key(scanner, true))
            return false;
        skip_spaces(scanner);
        if (!read_inline(scanner, true))
            return false;
        skip_blank(scanner);
        if (*scanner->at != ',' && *scanner->at != close)
            return false;
        scanner->at += *scanner->at == ',';
    }
    scanner->at++;
    builder_close(scanner->builder);
    return true;
}

// "|", then lines that are indented further than the key.
static bool read_literal(Scanner *scanner, int key_column)
{
    Place place = here(scanner);
    if (*++scanner->at != '\n')
        return false;
    size_t indent = strspn(scanner->at + 1, " "), kept = 0;
    if ((int)indent < key_column || !is_printable(scanner->at[1 + indent]))
        return false;
    char *text = scanner->copy + (scanner->at - scanner->source->text), *end = text;
    while (scanner->at[1] == '\n' || strspn(scanner->at + 1, " ") >= indent) {
        next_line(scanner);
        bool empty = *scanner->at == '\n';
        scanner->at += empty ? 0 : indent;
        if (!empty && !is_printable(*scanner->at))
            return false;
        while (is_printable(*scanner->at))
            *end++ = *scanner->at++;
        if (*scanner->at != '\n')
            return false;
        *end++ = '\n';
        kept = empty ? kept : (size_t)(end - text);
    }
    text[kept] = 0;
    // A shallow line of spaces alone would not have ended it.
    return scanner->at[1 + strspn(scanner->at + 1, " ")] != '\n' &&
           builder_add_scalar(scanner->builder, TREE_BLOCK, text, kept, NULL, place);
}

// Passes to the next line that says anything. False if this one has more to say.
static bool end_line(Scanner *scanner)
{
    int line = scanner->line;
    skip_blank(scanner);
    return !*scanner->at || scanner->line > line;
}

static bool at_dash(const Scanner *scanner) { return scanner->at[0] == '-' && scanner->at[1] == ' '; }

static bool read_dashes(Scanner *scanner)
{
    int column = here(scanner).column;
    if (!builder_open(scanner->builder, TREE_LIST, NULL, here(scanner)))
        return false;
    while (at_dash(scanner) && here(scanner).column == column) {
        scanner->at++;
        skip_spaces(scanner);
        if (!read_inline(scanner, false) || !end_line(scanner))
            return false;
    }
    builder_close(scanner->builder);
    return true;
}

static bool read_block(Scanner *scanner);

static bool read_value(Scanner *scanner, int key_column)
{
    if (!end_line(scanner))
        return (*scanner->at == '|' ? read_literal(scanner, key_column) : read_inline(scanner, false)) &&
               end_line(scanner);
    if (at_dash(scanner))
        return here(scanner).column >= key_column && read_dashes(scanner);
    return *scanner->at && here(scanner).column > key_column && read_block(scanner);
}

static bool read_block(Scanner *scanner)
{
    int column = here(scanner).column;
    if (!builder_open(scanner->builder, TREE_MAP, NULL, here(scanner)))
        return false;
    while (*scanner->at && here(scanner).column == column)
        if (!read_key(scanner, false) || !read_value(scanner, column))
            return false;
    builder_close(scanner->builder);
    return !*scanner->at || here(scanner).column < column;
}

bool yaml_read_plain(Builder *builder, const Source *source)
{
    Scanner scanner = {builder, source, string_copy(builder->arena, source->text), source->text, source->text, 1};
    skip_blank(&scanner);
    if (scanner.at == scanner.line_start && string_starts(scanner.at, "---\n")) {
        scanner.at += strlen("---");
        skip_blank(&scanner);
    }
    if (!*scanner.at ||
        !(*scanner.at == '{' || *scanner.at == '[' ? read_inline(&scanner, false) : read_block(&scanner)))
        return false;
    skip_blank(&scanner);
    return !*scanner.at;
}
