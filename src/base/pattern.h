// Selecting names: globs separated by spaces, or "re:" and a PCRE2 expression.
//
// `*` and `?` stay within one path element and `**` crosses them. A glob that starts with `^` takes its matches away
// from those before it, or from everything if it comes first. A glob with no slash is also tried on the last element
// of a name, and one that matches a path matches all below it. An expression may match anywhere in the name.
#pragma once

#include "plush/base.h"

// Sets a flag for each name. Fails on a malformed or runaway pattern and, unless `allow_empty`, if nothing matches:
// that error lists the nearest names, calling them `noun`s.
bool pattern_select(PlushArena *arena, const char *pattern, const char *const *names, size_t count, bool allow_empty,
                    const char *noun, bool *selected, PlushError *error);

// Checks the syntax alone.
bool pattern_check(PlushArena *arena, const char *pattern, PlushError *error);
