// Plain data to Lua values and back. Faults raise Lua errors.
#pragma once

#include "plush/data.h"

#include <lua.h>

typedef enum {
    CONVERT_PLAIN,   // For any Lua state. The others are for a sandbox.
    CONVERT_VECTORS, // Lists of two or three numbers become vectors.
    CONVERT_FROZEN,  // The same, and all of it is read-only.
} Conversion;

// Whole numbers become integers.
void convert_push(lua_State *lua, const PlushData *data, Conversion conversion);
// A table whose keys are 1 to n, or that has none, becomes a list; any other, and a ramp's `keys`, a record sorted by
// key. Numbers must be finite. Pass CONVERT_PLAIN for a state that is not a sandbox.
PlushData convert_read(lua_State *lua, int index, PlushArena *arena, Conversion conversion);
