// What the files of the `plush` module share. Each function here raises Lua errors.
#pragma once

#include "base/map.h"
#include "plush/script.h"

#include <lauxlib.h>

typedef struct {
    PlushArena *arena;
    const char *path;
    PlushScriptOptions options;
    bool compiled;
    PlushStatus status; // That goes with `raised`.
    int raised;         // In the registry: the last of plush's own messages to be raised.
    Map told;           // The warnings of loads that have been printed.
} Script;

static inline Script *script_of(lua_State *lua) { return *(Script **)lua_getextraspace(lua); }

// Pushes an object that owns a new arena, until it is closed or collected.
PlushArena *script_push_arena(lua_State *lua);
// An arena that lasts until the calling function returns. It takes a slot on top of the stack.
PlushArena *script_scratch(lua_State *lua);
// Raises messages that are ready to print. If they end the script, it ends with this status.
int script_raise(lua_State *lua, PlushStatus status, const char *messages);
// If the engine has been interrupted, raises an error that no pcall can carry on past.
void script_poll(lua_State *lua);
// The table at `index` as a record whose keys are all among `known`. Nil is an empty one.
PlushData script_options(lua_State *lua, int index, PlushArena *arena, const char *const *known);

// Graphs.

void graphs_open(lua_State *lua);
const PlushGraph *graph_check(lua_State *lua, int index);
void report_push(lua_State *lua, const PlushReport *report);

// The module's functions, and a graph's methods.

int module_load(lua_State *lua);
int module_graph(lua_State *lua);
int module_run_all(lua_State *lua);
int module_csv(lua_State *lua);
int method_run(lua_State *lua);
int method_inspect(lua_State *lua);
int method_read(lua_State *lua);
