// Sealed Lua expressions: the inside of $(...).
#pragma once

#include "plush/data.h"

// Gives the value of a free name. Leaving `value` as PLUSH_DATA_NONE says that there is no such name; Lua's own
// library is tried next, and then it is an error. Returning false fails the expression with `error`. It may itself
// evaluate expressions.
typedef bool (*ExpressionLookup)(void *context, const char *name, PlushData *value, PlushError *error);

// Safe on any thread. Lists of two or three numbers act as vectors. The result lives in the arena, and is never NaN,
// infinite or nil. Running too long or using too much memory is an error.
bool expression_evaluate(PlushArena *arena, const char *source, ExpressionLookup lookup, void *context,
                         PlushData *result, PlushError *error);

// Checks the syntax, and lists as text every free name that it could read and that Lua's library does not define.
bool expression_names(PlushArena *arena, const char *source, PlushData *names, PlushError *error);

// Checks the syntax of a block of statements, such as a wrangle's. On failure `line` counts from 1.
bool code_check(const char *source, int *line, PlushError *error);
