// Functions of numbers, vectors and arrays alike: docs/wrangle.md lists them.
#pragma once

#include "lua/sandbox.h"
#include "plush/node.h"

// Adds them to the global table. Those that Lua has too replace its own in the `math` table on top of the stack.
void maths_open(lua_State *lua);
// Pushes a function that samples the ramp, which must outlive it.
void maths_push_ramp(lua_State *lua, const PlushRamp *ramp);
