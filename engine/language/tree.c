#include "engine/language/tree.h"

#include "base/number.h"

#include <ctype.h>
#include <strings.h>

bool tree_is_null(const Tree *tree)
{
    return tree->kind == TREE_PLAIN &&
           (!*tree->text || string_equal(tree->text, "~") || string_equal(tree->text, "null"));
}

bool text_to_bool(const char *text, bool *flag)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (!strcasecmp(text, words[i])) {
            *flag = i % 2;
            return true;
        }
    return false;
}

bool tree_is_true(const Tree *tree)
{
    bool flag;
    return tree && tree_is_text(tree) && text_to_bool(tree->text, &flag) && flag;
}

const Tree *tree_find(const Tree *map, const char *key)
{
    if (map && map->kind == TREE_MAP)
        EACH_ITEM(item, map)
    if (string_equal(item->key, key))
        return item;
    return NULL;
}

const char *tree_text(const Tree *map, const char *key)
{
    const Tree *item = tree_find(map, key);
    return item && tree_is_text(item) ? item->text : "";
}

NameList tree_keys(PlushArena *arena, const Tree *map)
{
    NameList keys = {0};
    EACH_ITEM(item, map)
    LIST_PUSH(arena, &keys, item->key);
    return keys;
}

Tree tree_as_list(const Tree *tree)
{
    if (tree && tree->kind == TREE_LIST)
        return *tree;
    return (Tree){.kind = TREE_LIST, .count = tree && !tree_is_null(tree), .items = tree};
}

const Tree *tree_nest(PlushArena *arena, const char *fields, const Tree *value)
{
    Place key = tree_key_place(value);
    Tree *outer = PLUSH_NEW(arena, Tree, 1), *tree = outer;
    for (int depth = 1; fields; depth++) {
        const char *dot = depth < MAX_TREE_DEPTH ? strchr(fields, '.') : NULL;
        Tree *item = PLUSH_COPY(arena, Tree, value, 1);
        *tree = (Tree){TREE_MAP, 1, .items = item, tree->key, key.line, key.column, key};
        item->key = dot ? string_copy_n(arena, fields, (size_t)(dot - fields)) : fields;
        fields = dot ? dot + 1 : NULL;
        tree = item;
    }
    return outer;
}

PlushData tree_data(PlushArena *arena, const Tree *tree)
{
    if (!tree_is_text(tree)) {
        PlushData data = tree->kind == TREE_MAP ? PLUSH_DATA_EMPTY_RECORD : PLUSH_DATA_EMPTY_LIST;
        EACH_ITEM(item, tree)
        plush_data_put(arena, &data, item->key, tree_data(arena, item));
        return data;
    }
    double number;
    if (tree->kind == TREE_QUOTED || tree->kind == TREE_BLOCK)
        return PLUSH_DATA_OF_TEXT(tree->text);
    if (number_guess(tree->text, &number))
        return PLUSH_DATA_OF_NUMBER(number);
    if (!strcasecmp(tree->text, "true") || !strcasecmp(tree->text, "false"))
        return PLUSH_DATA_OF_BOOL(tree_is_true(tree));
    return tree_is_null(tree) ? (PlushData){0} : PLUSH_DATA_OF_TEXT(tree->text);
}

const Tree *tree_expect_map(Messages *messages, const Entry *about, const Tree *tree, const char *example)
{
    if (!tree || tree_is_null(tree) || (!tree_is_text(tree) && !tree->count))
        return NULL;
    if (tree->kind == TREE_MAP)
        return tree;
    report(messages, about, tree->place, "'%s' must be a mapping, such as %s", tree->key ? tree->key : "this", example);
    return NULL;
}

void tree_expect_keys(Messages *messages, const Entry *about, const Tree *map, const char *const *known)
{
    NameList names = names_of(known);
    EACH_ITEM(item, map)
    if (name_index(names, item->key) < 0)
        report(messages, about, tree_key_place(item), "unknown key '%s'%s", item->key,
               messages_suggest(messages, item->key, names, "the keys here are"));
}

static void move_to(Tree *tree, Place place)
{
    tree->place = place;
    tree->key_line = place.line;
    tree->key_column = place.column;
    EACH_ITEM(item, tree)
    move_to((Tree *)item, place);
}

const Tree *tree_loosen(PlushArena *arena, const Tree *tree)
{
    if (tree->kind != TREE_LOOSE)
        return tree;
    bool bracketed = *tree->text == '[' || *tree->text == '{';
    if (!bracketed && (!strchr(tree->text, ',') || strstr(tree->text, "$(")))
        return tree;
    Source source = {.text = bracketed ? tree->text : plush_format(arena, "[%s]", tree->text)};
    Messages ignored = {arena};
    Tree *parsed = (Tree *)yaml_parse(arena, &source, &ignored);
    if (ignored.errors)
        return tree;
    move_to(parsed, tree->place);
    return parsed;
}

static bool is_name_character(char c) { return isalnum((unsigned char)c) || c == '_'; }

bool tree_mentions(const Tree *tree, const char *name)
{
    EACH_ITEM(item, tree)
    if (tree_mentions(item, name))
        return true;
    const char *at = tree_is_text(tree) ? strchr(tree->text, '$') : NULL;
    for (; at && *at && (at = strstr(at + 1, name));)
        if (!is_name_character(at[-1]) && !is_name_character(at[strlen(name)]))
            return true;
    return false;
}
