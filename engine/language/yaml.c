// Builds a Tree from libyaml's events, which alone keep lines and columns.
#include "engine/language/tree.h"

#include "base/guard.h"

#include <yaml.h>

enum { FEW_KEYS = 12, MAX_ALIASED_ITEMS = 1000000, ALIASED_BYTES_AN_ITEM = 64 };

typedef struct {
    Tree tree;
    size_t weight; // Items, with every alias spelt out.
    size_t height;
    bool closed;
} Anchor;

// A list or a map whose end is still to come.
typedef struct {
    size_t first; // Among the pending items. The one before it is the list or map itself.
    size_t weight_before, height;
    Anchor *anchor;
    Tree key; // Of the item to come, if its text is not NULL.
} Open;

typedef struct {
    PlushArena *arena, *scratch;
    const Source *source;
    Messages *messages;
    yaml_parser_t parser;
    yaml_event_t event;
    LIST(Tree) pending;
    Open open[MAX_TREE_DEPTH + 1];
    size_t depth, weight, aliased;
    Map anchors;
} Builder;

static Place place_of(const Builder *builder, yaml_mark_t mark)
{
    return (Place){builder->source, (int)mark.line + 1, (int)mark.column + 1};
}

static bool add_item(Builder *builder, Tree item, size_t height)
{
    Open *open = &builder->open[builder->depth];
    if (builder->depth + height > MAX_TREE_DEPTH)
        return report(builder->messages, NULL, item.place, "this is nested more than %d deep", MAX_TREE_DEPTH);
    if (++builder->weight > MAX_TREE_ITEMS)
        return report(builder->messages, NULL, item.place, "the file holds more than %d values", MAX_TREE_ITEMS);
    open->height = height > open->height ? height : open->height;
    item.key = NULL;
    if (builder->depth && builder->pending.items[open->first - 1].kind == TREE_MAP) {
        if (!open->key.text) {
            open->key = item;
            return tree_is_text(&item) || report(builder->messages, NULL, item.place, "a key must be a name");
        }
        item.key = open->key.text;
        item.key_line = open->key.place.line;
        item.key_column = open->key.place.column;
        open->key.text = NULL;
    }
    LIST_PUSH(builder->scratch, &builder->pending, item);
    return true;
}

static Anchor *add_anchor(Builder *builder, const yaml_char_t *name)
{
    if (!name)
        return NULL;
    Anchor *anchor = PLUSH_NEW(builder->scratch, Anchor, 1);
    *map_slot_name(builder->scratch, &builder->anchors, string_copy(builder->scratch, (const char *)name)) = anchor;
    return anchor;
}

static bool is_cut_expression(const char *text)
{
    int depth = 0;
    for (const char *at = strstr(text, "$("); at && *at; at++)
        depth += (*at == '(') - (*at == ')');
    return depth > 0;
}

static bool add_scalar(Builder *builder, Place place)
{
    const yaml_event_t *event = &builder->event;
    yaml_scalar_style_t style = event->data.scalar.style;
    size_t length = event->data.scalar.length;
    Tree tree = {.kind = TREE_QUOTED, .place = place};
    tree.text = string_copy_n(builder->arena, (const char *)event->data.scalar.value, length);
    if (style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE)
        tree.kind = TREE_BLOCK;
    else if (style == YAML_PLAIN_SCALAR_STYLE && !event->data.scalar.tag)
        tree.kind = TREE_PLAIN;
    if (strlen(tree.text) != length)
        return report(builder->messages, NULL, place, "text cannot hold a NUL character");
    if (tree.kind == TREE_PLAIN && is_cut_expression(tree.text))
        return report(
            builder->messages, NULL, place,
            "unbalanced '$(': YAML cuts an unquoted expression at ',' inside braces and at ' #', so quote it");
    Anchor *anchor = add_anchor(builder, event->data.scalar.anchor);
    if (anchor)
        *anchor = (Anchor){tree, .weight = 1 + length / ALIASED_BYTES_AN_ITEM, .closed = true};
    builder->weight += length / ALIASED_BYTES_AN_ITEM;
    return add_item(builder, tree, 0);
}

static bool add_alias(Builder *builder, Place place)
{
    const char *name = (const char *)builder->event.data.alias.anchor;
    const Anchor *anchor = map_get_name(&builder->anchors, name);
    if (!anchor)
        return report(builder->messages, NULL, place,
                      "the alias *%s has no anchor above it; if it is a pattern, put it in quotes", name);
    if (!anchor->closed)
        return report(builder->messages, NULL, place, "the alias *%s is inside its own anchor: a cycle", name);
    builder->weight += anchor->weight;
    builder->aliased += anchor->weight;
    if (builder->aliased > MAX_ALIASED_ITEMS)
        return report(builder->messages, NULL, place, "the aliases expand to more than %d values", MAX_ALIASED_ITEMS);
    return add_item(builder, anchor->tree, anchor->height);
}

static bool open_items(Builder *builder, TreeKind kind, const yaml_char_t *anchor, Place place)
{
    if (!add_item(builder, (Tree){.kind = kind, .place = place}, 1))
        return false;
    builder->open[++builder->depth] = (Open){builder->pending.count, builder->weight, 0, add_anchor(builder, anchor)};
    return true;
}

typedef struct {
    LIST(Tree) items;
    Map index; // From a key to its item's position, from 1. Used only beyond a few keys.
} Fields;

// Adds the item, or returns the one that has its key already.
static const Tree *add_field(Builder *builder, Fields *fields, const Tree *item)
{
    for (size_t i = 0; i < fields->items.count && i < FEW_KEYS; i++)
        if (string_equal(fields->items.items[i].key, item->key))
            return &fields->items.items[i];
    if (fields->items.count >= FEW_KEYS) {
        void **position = map_slot_name(builder->scratch, &fields->index, item->key);
        if (*position)
            return &fields->items.items[(uintptr_t)*position - 1];
        *position = (void *)(uintptr_t)(fields->items.count + 1);
    }
    LIST_PUSH(builder->arena, &fields->items, *item);
    return NULL;
}

static void merge_fields(Builder *builder, Fields *fields, const Tree *merge)
{
    Tree maps = tree_as_list(merge);
    EACH_ITEM(map, &maps)
    {
        if (map->kind != TREE_MAP) {
            report(builder->messages, NULL, tree_key_place(merge), "<< takes a mapping or a list of mappings");
            return;
        }
        EACH_ITEM(item, map)
        add_field(builder, fields, item);
    }
}

static void close_map(Builder *builder, Tree *map)
{
    Fields fields = {{PLUSH_NEW_RAW(builder->arena, Tree, map->count), 0, map->count}};
    EACH_ITEM(item, map)
    {
        const Tree *first = string_equal(item->key, "<<") ? NULL : add_field(builder, &fields, item);
        if (first)
            report(builder->messages, NULL, tree_key_place(item), "duplicate key '%s': it is already on line %d",
                   item->key, first->key_line);
    }
    if (fields.items.count < map->count)
        EACH_ITEM(item, map)
    if (string_equal(item->key, "<<"))
        merge_fields(builder, &fields, item);
    map->items = fields.items.items;
    map->count = (uint32_t)fields.items.count;
}

static void close_items(Builder *builder)
{
    const Open *open = &builder->open[builder->depth--];
    Tree *tree = &builder->pending.items[open->first - 1];
    tree->count = (uint32_t)(builder->pending.count - open->first);
    tree->items = tree + 1;
    if (tree->kind == TREE_MAP)
        close_map(builder, tree);
    else
        tree->items = PLUSH_COPY(builder->arena, Tree, tree->items, tree->count);
    builder->pending.count = open->first;
    if (open->height + 1 > builder->open[builder->depth].height)
        builder->open[builder->depth].height = open->height + 1;
    if (open->anchor)
        *open->anchor = (Anchor){*tree, builder->weight - open->weight_before + 1, open->height + 1, true};
}

static bool take_event(Builder *builder)
{
    const yaml_event_t *event = &builder->event;
    Place place = place_of(builder, event->start_mark);
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        if (!builder->depth && builder->pending.count && !event->data.scalar.length)
            return true; // The empty document after a closing "---".
        return add_scalar(builder, place);
    case YAML_ALIAS_EVENT:
        return add_alias(builder, place);
    case YAML_SEQUENCE_START_EVENT:
        return open_items(builder, TREE_LIST, event->data.sequence_start.anchor, place);
    case YAML_MAPPING_START_EVENT:
        return open_items(builder, TREE_MAP, event->data.mapping_start.anchor, place);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        close_items(builder);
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
static const char *likely_cause(const char *line, const char *problem)
{
    size_t length = strcspn(line, "\n");
    if (memchr(line, '\t', strspn(line, " \t-")) || strstr(problem, "tab character"))
        return "a tab indents this line, and YAML allows only spaces";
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

static void report_syntax(Builder *builder)
{
    const yaml_parser_t *parser = &builder->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    Place place = parser->error == YAML_READER_ERROR ? place_at_offset(builder->source, parser->problem_offset)
                                                     : place_of(builder, parser->problem_mark);
    const char *cause = likely_cause(source_line(builder->source, place.line), problem);
    if (cause)
        report(builder->messages, NULL, place, "%s", cause);
    else if (parser->context)
        report(builder->messages, NULL, place, "this is not valid YAML: %s, %s that starts on line %zu", problem,
               parser->context, parser->context_mark.line + 1);
    else
        report(builder->messages, NULL, place, "this is not valid YAML: %s", problem);
}

static bool take_events(Builder *builder)
{
    do {
        yaml_event_delete(&builder->event);
        if (!yaml_parser_parse(&builder->parser, &builder->event)) {
            report_syntax(builder);
            return false;
        }
        if (!take_event(builder))
            return false;
    } while (builder->event.type != YAML_STREAM_END_EVENT);
    return builder->pending.count < 2 || report(builder->messages, NULL, builder->pending.items[1].place,
                                                "a second YAML document starts here; a file holds one");
}

static void release_builder(void *context)
{
    Builder *builder = context;
    yaml_event_delete(&builder->event);
    yaml_parser_delete(&builder->parser);
}

const Tree *yaml_parse(PlushArena *arena, const Source *source, Messages *messages)
{
    PlushArena *scratch = plush_arena_create(arena);
    Builder *builder = PLUSH_NEW(scratch, Builder, 1);
    builder->arena = arena;
    builder->scratch = scratch;
    builder->source = source;
    builder->messages = messages;
    plush_arena_defer(scratch, release_builder, builder);
    if (!yaml_parser_initialize(&builder->parser))
        guard_raise("out of memory");
    yaml_parser_set_input_string(&builder->parser, (const unsigned char *)source->text, strlen(source->text));

    Tree empty = {.kind = TREE_PLAIN, .text = "", .place = {source, 1, 1}}, *tree = NULL;
    if (take_events(builder))
        tree = PLUSH_COPY(arena, Tree, builder->pending.count ? builder->pending.items : &empty, 1);
    plush_arena_destroy(scratch);
    return tree;
}
