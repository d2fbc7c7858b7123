// Reads YAML through libyaml's events, which alone keep lines and columns.
#include "engine/language/builder.h"

#include "base/guard.h"
#include "base/memory.h"

#include <yaml.h>

enum { TREE_BYTES_A_CHARACTER = 6 };

typedef struct {
    Builder *builder;
    const Source *source;
    yaml_parser_t parser;
    yaml_event_t event;
} Reader;

static Place place_of(const Reader *reader, yaml_mark_t mark)
{
    return (Place){reader->source, (int)mark.line + 1, (int)mark.column + 1};
}

static bool add_scalar(Reader *reader, Place place)
{
    Builder *builder = reader->builder;
    const yaml_event_t *event = &reader->event;
    yaml_scalar_style_t style = event->data.scalar.style;
    size_t length = event->data.scalar.length;
    const char *text = string_copy_n(builder->arena, (const char *)event->data.scalar.value, length);
    TreeKind kind = TREE_QUOTED;
    if (style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE)
        kind = TREE_BLOCK;
    else if (style == YAML_PLAIN_SCALAR_STYLE && !event->data.scalar.tag)
        kind = TREE_PLAIN;
    if (strlen(text) != length)
        return report(builder->messages, NULL, place, "text cannot hold a NUL character");
    if (kind == TREE_PLAIN && text_has_cut_expression(text))
        return report(builder->messages, NULL, place,
                      "unbalanced '$(': YAML cuts an unquoted expression at ' #', and at ',' or '[' inside braces, "
                      "so quote it");
    return builder_add_scalar(builder, kind, text, length, (const char *)event->data.scalar.anchor, place);
}

static bool take_event(Reader *reader)
{
    Builder *builder = reader->builder;
    const yaml_event_t *event = &reader->event;
    Place place = place_of(reader, event->start_mark);
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        if (!builder->depth && builder->pending.count && !event->data.scalar.length)
            return true; // The empty document after a closing "---".
        return add_scalar(reader, place);
    case YAML_ALIAS_EVENT:
        return builder_add_alias(builder, (const char *)event->data.alias.anchor, place);
    case YAML_SEQUENCE_START_EVENT:
        return builder_open(builder, TREE_LIST, (const char *)event->data.sequence_start.anchor, place);
    case YAML_MAPPING_START_EVENT:
        return builder_open(builder, TREE_MAP, (const char *)event->data.mapping_start.anchor, place);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        builder_close(builder);
        return true;
    default:
        return true;
    }
}

static Place place_at_offset(const Source *source, size_t offset)
{
    Place place = {source, 1, 1};
    for (const char *at = source->text; *at && at < source->text + offset; at++)
        if (*at == '\n')
            place = (Place){source, place.line + 1, 1};
        else
            place.column += (*at & 0xc0) != 0x80;
    return place;
}

// libyaml says what it expected. This says what the author most likely did.
static const char *likely_cause(const char *text, const char *line, const char *problem)
{
    size_t length = strcspn(line, "\n");
    if (memchr(line, '\t', strspn(line, " \t-")) || strstr(problem, "tab character"))
        return "a tab indents this line, and YAML allows only spaces";
    if (strstr(text, "\xc2\xa0") && strstr(text, "\xc2\xa0") < line + length)
        return "there is a no-break space on this line or above it, as pasting from a web page leaves; retype the "
               "spaces";
    if (string_starts(text, "//") || string_starts(line + strspn(line, " "), "//"))
        return "a comment starts with #, not //";
    if (memmem(line, length, "$(", 2) || memmem(line, length, "${", 2))
        return "YAML cannot read this line; quote the value that holds the expression";
    if (strstr(problem, "alphabetic or numeric") && memchr(line, '*', length))
        return "YAML takes a leading * for an alias; put the pattern in quotes";
    if (strstr(problem, "escape") || strstr(problem, "hexdecimal"))
        return "a backslash in double quotes starts an escape; use single quotes";
    if (strstr(problem, "mapping values are not allowed"))
        return "there is a ': ' too many; check the indentation, or put the text in quotes";
    return NULL;
}

static void report_syntax(const Reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    Place place = parser->error == YAML_READER_ERROR ? place_at_offset(reader->source, parser->problem_offset)
                                                     : place_of(reader, parser->problem_mark);
    const char *cause = likely_cause(reader->source->text, source_line(reader->source, place.line), problem);
    if (cause)
        report(reader->builder->messages, NULL, place, "%s", cause);
    else if (parser->context)
        report(reader->builder->messages, NULL, place, "this is not valid YAML: %s, %s that starts on line %zu",
               problem, parser->context, parser->context_mark.line + 1);
    else
        report(reader->builder->messages, NULL, place, "this is not valid YAML: %s", problem);
}

static void release_reader(void *context)
{
    Reader *reader = context;
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
}

bool yaml_read_full(Builder *builder, const Source *source)
{
    Reader *reader = PLUSH_COPY(builder->scratch, Reader, (&(Reader){builder, source}), 1);
    plush_arena_defer(builder->scratch, release_reader, reader);
    if (!yaml_parser_initialize(&reader->parser))
        guard_raise("out of memory");
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)source->text, strlen(source->text));
    do {
        yaml_event_delete(&reader->event);
        if (!yaml_parser_parse(&reader->parser, &reader->event)) {
            report_syntax(reader);
            return false;
        }
        if (!take_event(reader))
            return false;
    } while (reader->event.type != YAML_STREAM_END_EVENT);
    return builder->pending.count < 2 || report(builder->messages, NULL, builder->pending.items[1].place,
                                                "a second YAML document starts here; a file holds one");
}

const Tree *yaml_parse(PlushArena *arena, const Source *source, Messages *messages)
{
    PlushArena *scratch = plush_arena_create(arena);
    size_t expected = strlen(source->text) * TREE_BYTES_A_CHARACTER;
    arena_expect(arena, expected);
    arena_expect(scratch, expected);
    Messages doubts = {scratch};
    Builder builder = {arena, scratch, &doubts};
    bool whole = yaml_read_plain(&builder, source) && !doubts.errors;
    if (!whole) {
        builder = (Builder){arena, scratch, messages};
        whole = yaml_read_full(&builder, source);
    }
    Tree empty = {.kind = TREE_PLAIN, .text = "", .place = {source, 1, 1}};
    const Tree *tree =
        whole ? PLUSH_COPY(arena, Tree, builder.pending.count ? builder.pending.items : &empty, 1) : NULL;
    plush_arena_destroy(scratch);
    return tree;
}
