// Geometry as a Lua object, which answers questions about its attributes, neighbours and surface.
#pragma once

#include "lua/wrangle/subject.h"

// With `arrays`, answers are numbers throughout: -1 for nothing found, and 0 or 1 for a bool.
void query_push(lua_State *lua, Subject *subject, bool arrays);
// Raises unless the number is that of one of `count` elements. `noun` and `owner` are for the message.
size_t query_element(lua_State *lua, double number, size_t count, const char *noun, const char *owner);
