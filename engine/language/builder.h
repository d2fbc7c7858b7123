// Puts a Tree together from what a YAML reader finds, in the order in which it finds it.
#pragma once

#include "engine/language/tree.h"

typedef struct Anchor Anchor;

// A list or a map whose end is still to come.
typedef struct {
    size_t first; // Among the pending items. The one before it is the list or map itself.
    size_t weight_before, height;
    Anchor *anchor;
    const char *key; // Of the item to come, or NULL.
    Place key_place;
} Unclosed;

// Start with the first three set. What is pending at the end is the documents.
typedef struct {
    PlushArena *arena, *scratch;
    Messages *messages;
    LIST(Tree) pending;
    Unclosed open[MAX_TREE_DEPTH + 1];
    size_t depth, weight, aliased;
    Map anchors;
} Builder;

// Each is false, having reported why, if reading cannot go on. In a map, keys and values alternate. `text` is not
// copied, and `anchor` may be NULL.
bool builder_add_scalar(Builder *builder, TreeKind kind, const char *text, size_t length, const char *anchor,
                        Place place);
bool builder_add_alias(Builder *builder, const char *name, Place place);
bool builder_open(Builder *builder, TreeKind kind, const char *anchor, Place place);
// Reports duplicate keys, and resolves `<<`.
void builder_close(Builder *builder);

// Reads the plain style that programs write, many times faster than libyaml. False for anything else, valid or not.
bool yaml_read_plain(Builder *builder, const Source *source);
// Reads any YAML. False, having reported why, if that is not what it is.
bool yaml_read_full(Builder *builder, const Source *source);
