#include "engine/language/builder.h"

enum { FEW_KEYS = 12, MAX_ALIASED_ITEMS = 1000000, BYTES_AN_ITEM = 64 };

struct Anchor {
    Tree tree;
    size_t weight; // Items, with every alias spelt out.
    size_t height;
    bool closed;
};

static bool add_item(Builder *builder, const Tree *item, size_t height)
{
    Unclosed *open = &builder->open[builder->depth];
    if (builder->depth + height > MAX_TREE_DEPTH)
        return report(builder->messages, NULL, item->place, "this is nested more than %d deep", MAX_TREE_DEPTH);
    if (++builder->weight > MAX_TREE_ITEMS)
        return report(builder->messages, NULL, item->place, "the file holds more than %d values", MAX_TREE_ITEMS);
    open->height = height > open->height ? height : open->height;
    if (!open->key && builder->depth && builder->pending.items[open->first - 1].kind == TREE_MAP) {
        open->key = item->text;
        open->key_place = item->place;
        return tree_is_text(item) || report(builder->messages, NULL, item->place, "a key must be a name");
    }
    LIST_PUSH(builder->scratch, &builder->pending,
              (Tree){item->kind, item->count, .items = item->items, open->key, open->key_place.line,
                     open->key_place.column, item->place});
    open->key = NULL;
    return true;
}

static Anchor *add_anchor(Builder *builder, const char *name)
{
    if (!name)
        return NULL;
    Anchor *anchor = PLUSH_NEW(builder->scratch, Anchor, 1);
    *map_slot_name(builder->scratch, &builder->anchors, string_copy(builder->scratch, name)) = anchor;
    return anchor;
}

bool builder_add_scalar(Builder *builder, TreeKind kind, const char *text, size_t length, const char *anchor,
                        Place place)
{
    Tree tree = {kind, .text = text, .place = place};
    if (anchor)
        *add_anchor(builder, anchor) = (Anchor){tree, .weight = 1 + length / BYTES_AN_ITEM, .closed = true};
    builder->weight += length / BYTES_AN_ITEM;
    return add_item(builder, &tree, 0);
}

bool builder_add_alias(Builder *builder, const char *name, Place place)
{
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
    return add_item(builder, &anchor->tree, anchor->height);
}

bool builder_open(Builder *builder, TreeKind kind, const char *anchor, Place place)
{
    if (!add_item(builder, &(Tree){.kind = kind, .place = place}, 1))
        return false;
    builder->open[++builder->depth] =
        (Unclosed){builder->pending.count, builder->weight, 0, add_anchor(builder, anchor)};
    return true;
}

typedef struct {
    LIST(Tree) items;
    Map index; // From a key to its item. Used only beyond a few keys.
} Fields;

// Adds the item, or returns the one that has its key already.
static const Tree *add_field(Builder *builder, Fields *fields, const Tree *item)
{
    for (size_t i = 0; i < fields->items.count && i < FEW_KEYS; i++)
        if (*fields->items.items[i].key == *item->key && string_equal(fields->items.items[i].key, item->key))
            return &fields->items.items[i];
    if (fields->items.count >= FEW_KEYS) {
        map_reserve(builder->scratch, &fields->index, fields->items.capacity);
        const Tree **first = (const Tree **)map_slot_name(builder->scratch, &fields->index, item->key);
        if (*first)
            return *first;
        *first = item;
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

static bool is_merge(const Tree *item) { return *item->key == '<' && string_equal(item->key, "<<"); }

static void close_map(Builder *builder, Tree *map)
{
    Fields fields = {{PLUSH_NEW_RAW(builder->arena, Tree, map->count), 0, map->count}};
    EACH_ITEM(item, map)
    {
        const Tree *first = is_merge(item) ? NULL : add_field(builder, &fields, item);
        if (first)
            report(builder->messages, NULL, tree_key_place(item), "duplicate key '%s': it is already on line %d",
                   item->key, first->key_line);
    }
    if (fields.items.count < map->count)
        EACH_ITEM(item, map)
    if (is_merge(item))
        merge_fields(builder, &fields, item);
    map->items = fields.items.items;
    map->count = (uint32_t)fields.items.count;
}

void builder_close(Builder *builder)
{
    const Unclosed *open = &builder->open[builder->depth--];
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
