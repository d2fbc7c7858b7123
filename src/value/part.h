// What the value floor knows of parts beyond the public header.
#pragma once

#include "plush/value.h"
#include "value/buffer.h"

enum { TYPE_COUNT = PLUSH_TYPE_TEXT + 1, DOMAIN_COUNT = PLUSH_ON_PART + 1 };

Scalar type_scalar(PlushType type);
// Adds or replaces an attribute of `count` unfilled items, and returns them.
void *part_new_raw(PlushArena *arena, PlushPart *part, const char *name, PlushDomain domain, PlushType type,
                   size_t count);
// "point", "corner", "face", "curve", "tet" or "item".
const char *part_element_name(const PlushPart *part, PlushDomain domain);
// The items of an array on the part; NULL unless it has this type and count.
const void *part_array(const PlushPart *part, const char *name, PlushType type, size_t count);
// Makes the part, with its names and buffers, last as long as the arena.
void part_hold(PlushArena *arena, PlushPart *part);
// The strings of a text attribute.
const char **attribute_texts(PlushArena *arena, const PlushAttribute *attribute);

// Whether the two are poses of the same thing: equal counts, and equal faces.
bool part_is_pose_of(const PlushPart *part, const PlushPart *rest);
bool value_is_pose_of(const PlushValue *value, const PlushValue *rest);
