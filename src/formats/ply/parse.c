// The header and the tables of a PLY file.
#include "base/decimal.h"
#include "base/guard.h"
#include "base/path.h"
#include "base/vec.h"
#include "formats/ply/ply.h"

enum { MOST_COLUMNS = 1024 };

static const PlyType TYPES[] = {
    {"char", "int8", 1, PLY_SIGNED},       {"uchar", "uint8", 1, PLY_UNSIGNED}, {"short", "int16", 2, PLY_SIGNED},
    {"ushort", "uint16", 2, PLY_UNSIGNED}, {"int", "int32", 4, PLY_SIGNED},     {"uint", "uint32", 4, PLY_UNSIGNED},
    {"float", "float32", 4, PLY_REAL},     {"double", "float64", 8, PLY_REAL},
};

typedef struct {
    PlushArena *arena;
    const char *name, *start, *at, *end;
    enum { UNKNOWN, TEXT, LITTLE_ENDIAN_BYTES, BIG_ENDIAN_BYTES } encoding;
    bool in_body;
} Parser;

_Noreturn static void fail(const Parser *parser, const char *cause)
{
    if (parser->in_body && parser->encoding != TEXT)
        guard_raise("%s: at byte %zu: %s", parser->name, (size_t)(parser->at - parser->start), cause);
    size_t line = 1;
    for (const char *at = parser->start; at < parser->at; at++)
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    guard_raise("%s:%zu: %s", parser->name, line, cause);
}

// "" at the end of the line.
static const char *read_word(Parser *parser)
{
    parser->at += strspn(parser->at, " \t");
    size_t length = strcspn(parser->at, " \t\r\n");
    parser->at += length;
    return string_copy_n(parser->arena, parser->at - length, length);
}

static const PlyType *type_named(const Parser *parser, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (string_equal(name, TYPES[i].name) || string_equal(name, TYPES[i].alias))
            return &TYPES[i];
    fail(parser, plush_format(parser->arena, "'%.40s' is not a type of PLY", name));
}

static void read_column(Parser *parser, PlyElements *elements)
{
    if (!elements->count || elements->items[elements->count - 1].columns.count >= MOST_COLUMNS)
        fail(parser, "a property comes before any element, or after a thousand others");
    PlyColumn column = {0};
    const char *type = read_word(parser);
    if (string_equal(type, "list")) {
        column.count_type = type_named(parser, read_word(parser));
        type = read_word(parser);
    }
    column.type = type_named(parser, type);
    column.name = read_word(parser);
    if (!*column.name)
        fail(parser, "a property has no name");
    LIST_PUSH(parser->arena, &elements->items[elements->count - 1].columns, column);
}

static void read_element(Parser *parser, PlyElements *elements)
{
    const char *name = read_word(parser), *count = read_word(parser);
    double rows;
    if (!decimal_scan(&count, &rows) || *count || !(rows >= 0 && rows <= PLUSH_MAX_COUNT) || rows != floor(rows))
        fail(parser, "an element needs a name and a count, of at most two billion");
    LIST_PUSH(parser->arena, elements, (PlyElement){name, (size_t)rows});
}

static void read_encoding(Parser *parser)
{
    const char *name = read_word(parser);
    parser->encoding = string_equal(name, "ascii")                  ? TEXT
                       : string_equal(name, "binary_little_endian") ? LITTLE_ENDIAN_BYTES
                       : string_equal(name, "binary_big_endian")    ? BIG_ENDIAN_BYTES
                                                                    : UNKNOWN;
}

static PlyElements read_header(Parser *parser)
{
    PlyElements elements = {0};
    parser->at += strspn(parser->at, " \t\r\n");
    if (!string_equal(read_word(parser), "ply"))
        fail(parser, "this is not a PLY file: it does not start with 'ply'");
    bool crlf = string_starts(parser->at + strspn(parser->at, " \t"), "\r\n"); // The body may start with such a byte.
    for (bool ended = false;;) {
        parser->at += strcspn(parser->at, "\r\n");
        if (!*parser->at && !(ended && parser->at == parser->end))
            fail(parser, "the header has no end_header: the file may be cut short");
        parser->at += !*parser->at ? 0 : (crlf || !ended) && string_starts(parser->at, "\r\n") ? 2 : 1;
        if (ended)
            break;
        const char *keyword = read_word(parser);
        ended = string_equal(keyword, "end_header");
        if (string_equal(keyword, "format"))
            read_encoding(parser);
        else if (string_equal(keyword, "element"))
            read_element(parser, &elements);
        else if (string_equal(keyword, "property"))
            read_column(parser, &elements);
    }
    if (parser->encoding == UNKNOWN)
        fail(parser, "its format should be ascii, binary_little_endian or binary_big_endian");
    parser->in_body = true;
    return elements;
}

static double read_binary(Parser *parser, const PlyType *type)
{
    if ((size_t)(parser->end - parser->at) < type->size)
        fail(parser, "the file is cut short, or its header counts too many rows");
    uint64_t bits = 0;
    for (size_t i = 0; i < type->size; i++)
        bits = bits << 8 | (unsigned char)parser->at[parser->encoding == BIG_ENDIAN_BYTES ? i : type->size - 1 - i];
    parser->at += type->size;
    union {
        uint64_t bits;
        float single;
        double wide;
    } number = {bits};
    if (type->kind == PLY_REAL)
        return type->size == sizeof(float) ? number.single : number.wide;
    bool negative = type->kind == PLY_SIGNED && bits >> (8 * type->size - 1);
    return (double)bits - (negative ? ldexp(1, 8 * (int)type->size) : 0);
}

static double read_number(Parser *parser, const PlyType *type)
{
    if (parser->encoding != TEXT)
        return read_binary(parser, type);
    double number;
    parser->at += strspn(parser->at, " \t\r\n");
    if (!*parser->at)
        fail(parser, "the file is cut short, or its header counts too many rows");
    if (!decimal_scan(&parser->at, &number) || (unsigned char)*parser->at > ' ')
        fail(parser, "expected a number, with a point for its decimals and a space after");
    return number;
}

static void read_rows(Parser *parser, PlyElement *element)
{
    for (size_t row = 0; element->columns.count && row < element->rows; row++) {
        for (size_t i = 0; i < element->columns.count; i++) {
            PlyColumn *column = &element->columns.items[i];
            double count = column->count_type ? read_number(parser, column->count_type) : 1;
            if (!(count >= 0 && count <= PLUSH_MAX_COUNT) || count != floor(count))
                fail(parser, "the length of a list is not a count");
            if (column->count_type)
                LIST_PUSH(parser->arena, &column->counts, (int32_t)count);
            for (size_t k = 0; k < (size_t)count; k++)
                LIST_PUSH(parser->arena, &column->numbers, read_number(parser, column->type));
        }
        plush_poll();
    }
}

PlyElements ply_parse(FormatIo *io, const char *path)
{
    const PlushFile *file = format_open_file(io, path);
    const char *bytes = plush_file_read_all(io->arena, file, io->error);
    format_check(io, bytes != NULL);
    Parser parser = {io->arena, path_brief(io->arena, path), bytes, bytes, bytes + plush_file_size(file)};
    if ((unsigned char)*bytes > 0x7F) { // A byte order mark.
        parser.start = parser.at = format_text(io->arena, file, parser.name);
        parser.end = parser.at + strlen(parser.at);
    }
    PlyElements elements = read_header(&parser);
    for (size_t i = 0; i < elements.count; i++)
        read_rows(&parser, &elements.items[i]);
    if (parser.at + strspn(parser.at, " \t\r\n\x1A") < parser.end)
        fail(&parser, "there is more than the header counts");
    return elements;
}
