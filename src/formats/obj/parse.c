// The statements of an OBJ file.
#include "base/decimal.h"
#include "base/guard.h"
#include "base/path.h"
#include "formats/obj/obj.h"

typedef struct {
    FormatIo *io;
    const char *name, *at;
    size_t line;
    ObjFile file;
    ObjObject *object;
    Map objects;
    const char *material;
    int32_t groups;
    ObjCorner highest;       // Indices may point ahead, so they are checked at the end,
    size_t highest_lines[3]; // against these lines.
    size_t stranger;         // The first line that we do not know.
} Parser;

static bool ends_word(char letter)
{
    return !letter || letter == ' ' || (letter >= '\t' && letter <= '\r') || letter == '#';
}

_Noreturn static void fail(const Parser *parser, const char *expected)
{
    enum { MOST_SHOWN = 24 };
    int length = (int)min_size(strcspn(parser->at, " \t\r\n"), MOST_SHOWN);
    if (!length)
        guard_raise("%s:%zu: expected %s, and the line ends: the file may be cut short", parser->name, parser->line,
                    expected);
    guard_raise("%s:%zu: expected %s, and found '%.*s'", parser->name, parser->line, expected, length, parser->at);
}

static void take_newline(Parser *parser)
{
    parser->at += parser->at[0] == '\r' && parser->at[1] == '\n' ? 2 : 1;
    parser->line++;
}

// Whether the statement has another word. A backslash carries it on to the next line.
static bool more(Parser *parser)
{
    for (;;) {
        while (*parser->at == ' ' || *parser->at == '\t' || *parser->at == '\v' || *parser->at == '\f')
            parser->at++;
        if (*parser->at != '\\' || (parser->at[1] != '\n' && parser->at[1] != '\r'))
            return !ends_word(*parser->at);
        parser->at++;
        take_newline(parser);
    }
}

// Normals and texture coordinates that are not finite become 0, since exporters leave such on faces with no area.
static size_t read_numbers(Parser *parser, double *numbers, size_t least, size_t most, bool strict)
{
    size_t count = 0;
    for (; count < most && (more(parser) || count < least); count++) {
        const char *after = parser->at;
        bool read = decimal_scan(&after, &numbers[count]), finite = read && isfinite((float)numbers[count]);
        if (!read || !ends_word(*after) || (strict && !finite))
            fail(parser,
                 *after == ',' ? "a number, with a point for its decimals and a space after" : "a finite number");
        numbers[count] = finite ? numbers[count] : 0;
        parser->at = after;
    }
    return count;
}

static void read_point(Parser *parser)
{
    static const Vec3 WHITE = {1, 1, 1};
    PlushArena *arena = parser->io->arena;
    ObjFile *file = &parser->file;
    double n[6];
    bool colored = read_numbers(parser, n, 3, COUNT_OF(n), true) == COUNT_OF(n);
    if (file->points.count >= PLUSH_MAX_COUNT)
        fail(parser, "under two billion points");
    while ((colored || file->colors.count) && file->colors.count < file->points.count)
        LIST_PUSH(arena, &file->colors, WHITE);
    if (colored || file->colors.count)
        LIST_PUSH(arena, &file->colors, colored ? vec3_from((Vec3d){n[3], n[4], n[5]}) : WHITE);
    LIST_PUSH(arena, &parser->object->points, (int32_t)file->points.count);
    LIST_PUSH(arena, &file->points, (Vec3d){n[0], n[1], n[2]});
}

// Indices count from 1, or back from the latest if they are negative.
static int32_t read_index(Parser *parser, size_t so_far, int32_t *highest, size_t *highest_line)
{
    const char *at = parser->at + (*parser->at == '-' || *parser->at == '+');
    int64_t number = 0;
    for (; *at >= '0' && *at <= '9' && number <= PLUSH_MAX_COUNT; at++)
        number = number * 10 + (*at - '0');
    int64_t index = *parser->at == '-' ? (int64_t)so_far - number : number - 1;
    if (!number || index < 0 || index >= PLUSH_MAX_COUNT || (*at != '/' && !ends_word(*at)))
        fail(parser, plush_format(parser->io->arena, "an index from 1, or from -1 to -%zu", so_far));
    if (index > *highest) {
        *highest = (int32_t)index;
        *highest_line = parser->line;
    }
    parser->at = at;
    return (int32_t)index;
}

static bool has_slot(Parser *parser)
{
    if (*parser->at != '/')
        return false;
    parser->at++;
    return *parser->at != '/' && !ends_word(*parser->at);
}

static void read_element(Parser *parser, ObjElements *elements, size_t least)
{
    ObjFile *file = &parser->file;
    ObjElement element = {file->corners.count, 0, parser->groups, parser->material};
    for (; more(parser); element.count++) {
        ObjCorner corner = {read_index(parser, file->points.count, &parser->highest.point, parser->highest_lines), -1,
                            -1};
        if (has_slot(parser))
            corner.st = read_index(parser, file->sts.count, &parser->highest.st, parser->highest_lines + 1);
        if (has_slot(parser))
            corner.normal = read_index(parser, file->normals.count, &parser->highest.normal, parser->highest_lines + 2);
        LIST_PUSH(parser->io->arena, &file->corners, corner);
    }
    if (element.count >= least)
        LIST_PUSH(parser->io->arena, elements, element);
    else if (!*parser->at)
        fail(parser, "another corner");
    else
        format_warn(parser->io, "%s:%zu: a face of under three corners is left out", parser->name, parser->line);
}

// Bytes that are not UTF-8 are taken as Latin-1.
static const char *read_name(Parser *parser, const char *stops)
{
    more(parser);
    size_t length = strcspn(parser->at, stops);
    while (length && ends_word(parser->at[length - 1]))
        length--;
    Text name = {parser->io->arena};
    for (size_t i = 0, size; i < length; i += size ? size : 1) {
        unsigned char letter = (unsigned char)parser->at[i];
        if ((size = utf8_length(parser->at + i, length - i)))
            text_add(&name, parser->at + i, size);
        else
            text_print(&name, "%c%c", 0xC0 | letter >> 6, 0x80 | (letter & 0x3F));
    }
    parser->at += length;
    return text_string(&name);
}

static void enter_object(Parser *parser, const char *name)
{
    PlushArena *arena = parser->io->arena;
    name = *name == '/' ? name : plush_format(arena, "/%s", *name ? name : "object");
    // Unless it is used, the object named after the file keeps no place at the front for a later one of that name.
    if (parser->file.objects.count == 1 && !parser->object->points.count && !parser->object->faces.count &&
        !parser->object->lines.count)
        parser->objects = (Map){0};
    void **slot = map_slot_name(arena, &parser->objects, name);
    if (!*slot) {
        *slot = PLUSH_COPY(arena, ObjObject, &(ObjObject){name}, 1);
        LIST_PUSH(arena, &parser->file.objects, *slot);
    }
    parser->object = *slot;
    parser->groups = -1;
}

static void read_groups(Parser *parser)
{
    NameList names = {0};
    while (more(parser))
        LIST_PUSH(parser->io->arena, &names, read_name(parser, " \t\v\f\r\n#"));
    if (names.count == 1 && !strcmp(names.items[0], "default")) // The format's name for no group.
        names.count = 0;
    parser->groups = (int32_t)parser->file.groups.count;
    LIST_PUSH(parser->io->arena, &parser->file.groups, names);
}

static bool is_keyword(Parser *parser, const char *word)
{
    size_t length = strlen(word);
    bool found = *parser->at == *word && !strncmp(parser->at, word, length) && ends_word(parser->at[length]);
    parser->at += found ? length : 0;
    return found;
}

static void pass_statement(Parser *parser)
{
    static const char *const harmless[] = {"s", "p", "mtllib", "usemap", "maplib", "mg", "vp", "lod", "bevel"};
    if (is_keyword(parser, "cstype") || is_keyword(parser, "curv") || is_keyword(parser, "surf"))
        guard_raise("%s:%zu: free-form curves and surfaces are not supported: export polygons", parser->name,
                    parser->line);
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        if (is_keyword(parser, harmless[i]))
            return;
    parser->stranger = parser->stranger ? parser->stranger : parser->line;
}

static void read_statement(Parser *parser)
{
    PlushArena *arena = parser->io->arena;
    double n[3] = {0};
    if (is_keyword(parser, "v")) {
        read_point(parser);
    } else if (is_keyword(parser, "f")) {
        read_element(parser, &parser->object->faces, 3);
    } else if (is_keyword(parser, "vt")) {
        read_numbers(parser, n, 1, 2, false);
        LIST_PUSH(arena, &parser->file.sts, (Vec2){(float)n[0], (float)n[1]});
    } else if (is_keyword(parser, "vn")) {
        read_numbers(parser, n, 3, 3, false);
        LIST_PUSH(arena, &parser->file.normals, vec3_from((Vec3d){n[0], n[1], n[2]}));
    } else if (is_keyword(parser, "l")) {
        read_element(parser, &parser->object->lines, 1);
    } else if (is_keyword(parser, "o")) {
        enter_object(parser, read_name(parser, "\r\n#"));
    } else if (is_keyword(parser, "g")) {
        read_groups(parser);
    } else if (is_keyword(parser, "usemtl")) {
        parser->material = read_name(parser, "\r\n#");
    } else {
        pass_statement(parser);
    }
}

// Files often point at texture coordinates or normals and hold none at all, which does no harm.
static void check_indices(const Parser *parser)
{
    static const char *const nouns[] = {"point", "texture coordinate", "normal"};
    const size_t counts[] = {parser->file.points.count, parser->file.sts.count, parser->file.normals.count};
    const int32_t highest[] = {parser->highest.point, parser->highest.st, parser->highest.normal};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (highest[i] >= (int64_t)counts[i] && (!i || counts[i]))
            guard_raise("%s:%zu: it uses %s %d, and the file has %zu", parser->name, parser->highest_lines[i], nouns[i],
                        highest[i] + 1, counts[i]);
}

ObjFile obj_parse(FormatIo *io, const char *path)
{
    Parser parser = {io, path_brief(io->arena, path), .line = 1, .material = "", .highest = {-1, -1, -1}};
    parser.at = format_text(io->arena, format_open_file(io, path), parser.name);
    if (!*parser.at)
        guard_raise("%s is empty: its export may have failed", parser.name);
    enter_object(&parser, format_part_name(io->arena, path));
    while (*parser.at) {
        if (more(&parser))
            read_statement(&parser);
        parser.at += strcspn(parser.at, "\r\n");
        if (*parser.at)
            take_newline(&parser);
        plush_poll();
    }
    if (parser.stranger && !parser.file.points.count)
        guard_raise("%s:%zu: this is not an OBJ statement, and the file has no points", parser.name, parser.stranger);
    if (parser.stranger)
        format_warn(io, "%s:%zu: statements such as this one are not known, and are passed over", parser.name,
                    parser.stranger);
    check_indices(&parser);
    return parser.file;
}
