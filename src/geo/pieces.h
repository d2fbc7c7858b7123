// Taking a value apart by an attribute.
#pragma once

#include "base/list.h"
#include "plush/value.h"

typedef LIST(PlushValue) ValueList;

// A piece for each value that the attribute takes, in rising order, holding a part for each part that has the value.
// The attribute is one number or a text, on points, faces or parts. A face whose points differ in it is in no piece.
// Fails if a part that has any elements lacks the attribute.
bool value_split(PlushArena *arena, const PlushValue *value, const char *name, ValueList *pieces, PlushError *error);
