// What sealed code may call: the part of Lua's library that reaches nothing outside and answers alike on every run,
// and maths.h. None of it can be changed, so one run leaves nothing for the next to find.
#pragma once

#include "base/list.h"
#include "lua/sandbox.h"

// Fills the sandbox's global table. Code never sees that table itself, only the names that it is handed from it.
void library_open(lua_State *lua);
// Makes the table or vector on top of the stack read-only, though not what it holds.
void library_freeze(lua_State *lua);
// Pushes a table that lua_next can walk: the one at `index` or, if that is read-only, the one behind it.
void library_push_contents(lua_State *lua, int index);
// As Lua's tostring, but with no addresses. Pushes the text and returns it.
const char *library_describe(lua_State *lua, int index);
// Whether this is one of the names in Lua's library that sealed code goes without, such as `io`.
bool library_withholds(const char *name);
// Adds to an error about one of those names that it is withheld.
void library_explain(PlushError *error);
// Appends the names in the global table, in no fixed order.
void library_names(lua_State *lua, PlushArena *arena, NameList *names);
