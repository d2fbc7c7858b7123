// libyaml finds where each value lies, and the text is spliced there, one value at a time.
#include "view/patch.h"

#include "view/data.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

enum { MOST_DEPTH = 32, BLOCK_DEPTH = 2, INDENT = 2, MOST_COLUMNS = 120 };

typedef struct {
    PlushArena *arena;
    const char *text, *newline;
    const char *keys[MOST_DEPTH]; // The way to the value being written.
    yaml_document_t document;
    PlushError *error;
} Patch;

static const char *scalar(PlushArena *arena, const char *text)
{
    static const char *const RESERVED[] = {"null", "true", "false", "yes", "no", "on", "off"};
    bool plain = (isalpha((unsigned char)*text) || *text == '/') && text[strlen(text) - 1] != ' ';
    for (const char *at = text; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr(" _./-", *at);
    for (size_t i = 0; i < sizeof RESERVED / sizeof *RESERVED; i++)
        plain &= strcasecmp(text, RESERVED[i]) != 0;
    return plain ? text : plush_data_json(arena, &PLUSH_DATA_OF_TEXT(text));
}

const char *patch_flow(PlushArena *arena, const PlushData *value)
{
    if (value->type < PLUSH_DATA_LIST)
        return value->type == PLUSH_DATA_TEXT ? scalar(arena, value->text) : plush_data_json(arena, value);
    bool is_record = value->type == PLUSH_DATA_RECORD;
    const char *items = "";
    for (const PlushData *item = value->items; item < value->items + value->count; item++)
        items = plush_format(arena, "%s%s%s%s%s", items, *items ? ", " : "", is_record ? scalar(arena, item->key) : "",
                             is_record ? ": " : "", patch_flow(arena, item));
    return plush_format(arena, is_record ? "{%s}" : "[%s]", items);
}

// A new line with a field. The outer levels of a layer, and whatever is too long, go on in lines of their own.
static const char *block(const Patch *patch, const PlushData *field, size_t depth, size_t column)
{
    PlushArena *arena = patch->arena;
    const char *head = plush_format(arena, "%s%*s%s:", patch->newline, (int)column, "", scalar(arena, field->key));
    const char *line = plush_format(arena, "%s %s", head, patch_flow(arena, field));
    if (!field->count || (depth >= BLOCK_DEPTH && strlen(line) <= MOST_COLUMNS) ||
        (field->type == PLUSH_DATA_LIST && strlen(line) <= MOST_COLUMNS))
        return line;
    for (const PlushData *item = field->items; item < field->items + field->count; item++)
        head = field->type == PLUSH_DATA_RECORD
                   ? plush_format(arena, "%s%s", head, block(patch, item, depth + 1, column + INDENT))
                   : plush_format(arena, "%s%s%*s- %s", head, patch->newline, (int)column + INDENT, "",
                                  patch_flow(arena, item));
    return head;
}

// The length of the line break here, or 0. To libyaml, three characters of Unicode also end a line.
static size_t break_at(const char *at)
{
    static const char *const BREAKS[] = {"\r\n", "\r", "\n", "\xc2\x85", "\u2028", "\u2029"};
    for (size_t i = 0; i < sizeof BREAKS / sizeof *BREAKS; i++)
        if (*at == *BREAKS[i] && !strncmp(at, BREAKS[i], strlen(BREAKS[i])))
            return strlen(BREAKS[i]);
    return 0;
}

// libyaml counts columns in characters.
static size_t offset_of(const Patch *patch, yaml_mark_t mark)
{
    const char *at = patch->text + (strncmp(patch->text, "\xef\xbb\xbf", 3) ? 0 : 3);
    for (size_t line = 0; line < mark.line && *at; line++) {
        while (*at && !break_at(at))
            at++;
        at += break_at(at);
    }
    for (size_t column = 0; column < mark.column && *at; column++)
        for (at++; (*at & 0xc0) == 0x80;)
            at++;
    return (size_t)(at - patch->text);
}

static yaml_node_t *node_at(Patch *patch, int index) { return yaml_document_get_node(&patch->document, index); }

static bool is_block(const yaml_node_t *node)
{
    return node->type == YAML_MAPPING_NODE    ? node->data.mapping.style == YAML_BLOCK_MAPPING_STYLE
           : node->type == YAML_SEQUENCE_NODE ? node->data.sequence.style == YAML_BLOCK_SEQUENCE_STYLE
                                              : false;
}

// Where the value that follows a place ends. An alias is known only by its anchor, so it is looked for in the text.
static size_t end_of(Patch *patch, const yaml_node_t *node, size_t after)
{
    const char *text = patch->text;
    if (offset_of(patch, node->start_mark) < after) {
        size_t star = after + strcspn(text + after, "*#");
        while (text[star] == '#') {
            star += strcspn(text + star, "\r\n");
            star += strcspn(text + star, "*#");
        }
        return star + strcspn(text + star, " \t\r\n,]}");
    }
    size_t end = offset_of(patch, is_block(node) ? node->start_mark : node->end_mark);
    if (is_block(node) && node->type == YAML_MAPPING_NODE) {
        const yaml_node_pair_t *last = node->data.mapping.pairs.top - 1;
        return end_of(patch, node_at(patch, last->value), offset_of(patch, node_at(patch, last->key)->end_mark));
    }
    for (const int *item = node->data.sequence.items.start; is_block(node) && item < node->data.sequence.items.top;
         item++)
        end = end_of(patch, node_at(patch, *item), end);
    while (end > after && isspace((unsigned char)text[end - 1])) // A block of text takes in the lines after it.
        end--;
    return end;
}

static const yaml_node_pair_t *find_pair(Patch *patch, const yaml_node_t *map, const char *key)
{
    for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start;
         map->type == YAML_MAPPING_NODE && pair < map->data.mapping.pairs.top; pair++) {
        const yaml_node_t *name = node_at(patch, pair->key);
        if (name->type == YAML_SCALAR_NODE && !strcmp((const char *)name->data.scalar.value, key))
            return pair;
    }
    return NULL;
}

static void splice(Patch *patch, size_t begin, size_t end, const char *text)
{
    patch->text = plush_format(patch->arena, "%.*s%s%s", (int)begin, patch->text, text, patch->text + end);
}

static void add_field(Patch *patch, const yaml_node_t *map, const PlushData *field, size_t depth)
{
    const yaml_node_pair_t *first = map->data.mapping.pairs.start, *last = map->data.mapping.pairs.top - 1;
    size_t end = last < first ? offset_of(patch, map->end_mark) - 1
                              : end_of(patch, node_at(patch, last->value),
                                       offset_of(patch, node_at(patch, last->key)->end_mark));
    if (is_block(map)) {
        end += strcspn(patch->text + end, "\r\n");
        splice(patch, end, end, block(patch, field, depth, node_at(patch, first->key)->start_mark.column));
    } else {
        splice(patch, end, end,
               plush_format(patch->arena, "%s%s: %s", last < first ? "" : ", ", scalar(patch->arena, field->key),
                            patch_flow(patch->arena, field)));
    }
}

static void add_items(Patch *patch, const yaml_node_t *list, const PlushData *items)
{
    const int *first = list->data.sequence.items.start, *top = list->data.sequence.items.top;
    size_t end = offset_of(patch, first < top ? list->start_mark : list->end_mark) - (first == top);
    for (const int *item = first; item < top; item++)
        end = end_of(patch, node_at(patch, *item), end);
    const char *lead = ", ";
    if (is_block(list)) {
        const char *line = patch->text + offset_of(patch, (yaml_mark_t){.line = list->start_mark.line});
        lead = plush_format(patch->arena, "%s%*s- ", patch->newline, (int)strspn(line, " "), "");
        end += strcspn(patch->text + end, "\r\n");
    }
    for (size_t i = items->count; i-- > 0;)
        splice(patch, end, end,
               plush_format(patch->arena, "%s%s", i || first < top ? lead : "",
                            patch_flow(patch->arena, &items->items[i])));
}

// Where the text of a scalar begins, past its anchor, its tag and the header of a block, which may all have comments.
static size_t content_of(const Patch *patch, const yaml_node_t *node)
{
    bool is_quoted = node->data.scalar.style == YAML_SINGLE_QUOTED_SCALAR_STYLE ||
                     node->data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    const char *at = patch->text + offset_of(patch, node->start_mark);
    while (*at == '&' || *at == '!' || *at == '#') {
        at += strcspn(at, *at == '#' ? "\r\n" : " \t\r\n");
        at += strspn(at, " \t\r\n");
    }
    return (size_t)(at - patch->text) + (is_quoted ? 0 : strcspn(at, "\r\n"));
}

// Whatever in the old value may be a comment goes on lines of its own, above the line where that began.
static void replace_value(Patch *patch, const yaml_node_pair_t *pair, const PlushData *value)
{
    const char *text = patch->text, *comments = "";
    const yaml_node_t *key = node_at(patch, pair->key), *old = node_at(patch, pair->value);
    size_t begin = offset_of(patch, key->end_mark), end = end_of(patch, old, begin);
    size_t line = offset_of(patch, (yaml_mark_t){.line = key->start_mark.line});
    bool is_alias = offset_of(patch, old->start_mark) < begin;
    size_t searched = old->type == YAML_SCALAR_NODE && !is_alias ? content_of(patch, old) : end;
    for (size_t at = begin; at < searched && at < end; at++)
        if (text[at] == '#' && strchr(" \t\r\n,[]{}", text[at - 1])) {
            size_t length = strcspn(text + at, "\r\n");
            comments = plush_format(patch->arena, "%s%*s%.*s%s", comments, (int)strspn(text + line, " "), "",
                                    (int)length, text + at, patch->newline);
            at += length;
        }
    splice(patch, begin, end, plush_format(patch->arena, ": %s", patch_flow(patch->arena, value)));
    splice(patch, line, line, comments);
}

// The value under the keys from `depth` to `count`, as a field.
static PlushData nest(Patch *patch, size_t depth, size_t count, PlushData value)
{
    while (--count > depth)
        value = data_of_field(patch->arena, patch->keys[count], value);
    value.key = patch->keys[depth];
    return value;
}

// A parameter in its long form keeps its declaration.
static bool is_declaration(Patch *patch, size_t depth, const yaml_node_t *node)
{
    return depth == 1 && !strcmp(patch->keys[0], "params") &&
           (find_pair(patch, node, "type") || find_pair(patch, node, "default") || find_pair(patch, node, "doc"));
}

static void write_value(Patch *patch, size_t count, const PlushData *value)
{
    const yaml_node_t *map = yaml_document_get_root_node(&patch->document);
    const char *const *given = patch->keys;
    Patch *way = PLUSH_COPY(patch->arena, Patch, patch, 1); // Its keys may gain "default".
    for (size_t depth = 0;; depth++) {
        const yaml_node_pair_t *pair = find_pair(patch, map, way->keys[depth]);
        const yaml_node_t *found = pair ? node_at(patch, pair->value) : NULL;
        if (found && is_declaration(patch, depth, found)) {
            memcpy(way->keys + depth + 2, given + depth + 1, (count++ - depth - 1) * sizeof *given);
            way->keys[depth + 1] = "default";
        }
        PlushData field = nest(way, depth, count, *value);
        if (!found) {
            add_field(patch, map, &field, depth);
            return;
        }
        bool appends = value->type == PLUSH_DATA_LIST && !strcmp(way->keys[count - 1], "append");
        if (appends && depth + 2 >= count && found->type == YAML_SEQUENCE_NODE) {
            add_items(patch, found, value);
            return;
        }
        if (depth + 1 == count || found->type != YAML_MAPPING_NODE) {
            replace_value(patch, pair, &field);
            return;
        }
        map = found;
    }
}

static void release_document(void *document) { yaml_document_delete(document); }

static bool write_leaf(Patch *patch, size_t count, const PlushData *value)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return plush_error_set(patch->error, "out of memory");
    yaml_parser_set_input_string(&parser, (const unsigned char *)patch->text, strlen(patch->text));
    bool loaded = yaml_parser_load(&parser, &patch->document) ||
                  plush_error_set(patch->error, "line %zu: %s", parser.problem_mark.line + 1, parser.problem);
    yaml_parser_delete(&parser);
    if (!loaded)
        return false;
    PlushArena *hold = plush_arena_create(patch->arena);
    plush_arena_defer(hold, release_document, PLUSH_COPY(hold, yaml_document_t, &patch->document, 1));
    const yaml_node_t *root = yaml_document_get_root_node(&patch->document);
    bool is_graph = root && find_pair(patch, root, "plush");
    if (is_graph)
        write_value(patch, count, value);
    plush_arena_destroy(hold);
    return is_graph || plush_error_set(patch->error, "it is not a graph file in UTF-8");
}

// Keys replace the weaker keys whole, where other records merge.
static bool write_fields(Patch *patch, size_t depth, const PlushData *record)
{
    for (const PlushData *field = record->items; field < record->items + record->count; field++) {
        patch->keys[depth] = field->key;
        bool merges = field->type == PLUSH_DATA_RECORD && strcmp(field->key, "keys") != 0 && depth + 3 < MOST_DEPTH;
        if (!(merges ? write_fields(patch, depth + 1, field) : write_leaf(patch, depth + 1, field)))
            return false;
    }
    return true;
}

const char *patch_text(PlushArena *arena, const char *text, const PlushData *layer, PlushError *error)
{
    Patch patch = {arena, text, strstr(text, "\r\n") ? "\r\n" : "\n", .error = error};
    return write_fields(&patch, 0, layer) ? patch.text : NULL;
}
