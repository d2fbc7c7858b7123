// YAML as it was written: every scalar is text, and everything knows its place.
#pragma once

#include "engine/language/messages.h"

typedef enum {
    TREE_PLAIN,
    TREE_QUOTED,
    TREE_BLOCK, // Text that starts on the line below its place.
    TREE_LOOSE, // A flag's value or a CSV cell: text, unless its declared type calls for more.
    TREE_LIST,
    TREE_MAP,
} TreeKind;

typedef struct Tree Tree;
struct Tree {
    TreeKind kind;
    uint32_t count;
    union {
        const char *text;
        const Tree *items;
    };
    const char *key; // Set on the items of a map.
    int key_line, key_column;
    Place place;
};

enum { MAX_TREE_DEPTH = 100, MAX_TREE_ITEMS = 10000000 };

// `tree` may be NULL.
#define EACH_ITEM(item, tree) for (const Tree *item = tree_begin(tree); item != tree_end(tree); item++)

static inline bool tree_is_text(const Tree *tree) { return tree->kind < TREE_LIST; }
static inline const Tree *tree_begin(const Tree *tree) { return tree && tree->count ? tree->items : NULL; }
static inline const Tree *tree_end(const Tree *tree) { return tree && tree->count ? tree->items + tree->count : NULL; }

static inline Place tree_key_place(const Tree *tree)
{
    return tree->key ? (Place){tree->place.source, tree->key_line, tree->key_column} : tree->place;
}

// Whether a "$(" in it is never closed.
bool text_has_cut_expression(const char *text);
// Nothing, ~ or null.
bool tree_is_null(const Tree *tree);
// True, yes or on; false, no or off. In any case.
bool text_to_bool(const char *text, bool *flag);
bool tree_is_true(const Tree *tree);
// NULL if `map` is NULL, is not a map or lacks the key.
const Tree *tree_find(const Tree *map, const char *key);
// The key's text; "" if there is none.
const char *tree_text(const Tree *map, const char *key);
NameList tree_keys(PlushArena *arena, const Tree *map);
// Whether the name stands after a dollar sign in some scalar: it may be a use of that parameter.
bool tree_mentions(const Tree *tree, const char *name);
// A list as it is; anything else as a list of one.
Tree tree_as_list(const Tree *tree);
// For the fields "a.b", {a: {b: VALUE}}.
const Tree *tree_nest(PlushArena *arena, const char *fields, const Tree *value);
// As plain data, with numbers and booleans guessed and nothing substituted.
PlushData tree_data(PlushArena *arena, const Tree *tree);

// The map, or NULL if it is absent or empty. Reports anything else, showing `example`.
const Tree *tree_expect_map(Messages *messages, const Entry *about, const Tree *tree, const char *example);
// Reports every key that is not among `known`, which ends with NULL.
void tree_expect_keys(Messages *messages, const Entry *about, const Tree *map, const char *const *known);

// Parses `source->text`, with aliases and `<<` resolved. NULL, having reported why, if it is not YAML.
const Tree *yaml_parse(PlushArena *arena, const Source *source, Messages *messages);
// What a loose scalar says if it is read as a list or a map: YAML if it starts with a bracket, else items between
// commas. Any other tree, and text that is neither, comes back as it is.
const Tree *tree_loosen(PlushArena *arena, const Tree *tree);
