// A Lua state with limits on its time and memory. An arena owns all of that memory, so the state can be left at any
// moment, by guard_raise too, and is never closed.
#pragma once

#include "plush/base.h"

#include <lauxlib.h>
#include <lua.h>
#include <signal.h>

typedef struct {
    double seconds; // Of CPU time, for each run or since `ticks` was last zeroed.
    size_t bytes;
    const char *advice; // Follows the message that time ran out.
} SandboxLimits;

// What math.random draws from: the elements being run, and how many numbers each has drawn.
typedef struct {
    uint64_t seed, draws;
    size_t first, lanes;
} Dice;

typedef struct Heap Heap;

typedef struct {
    lua_State *lua;
    Heap *heap;
    SandboxLimits limits;
    void *context; // As given to sandbox_run.
    Dice dice;
    int vector_type;                 // The metatable of vectors, in the registry.
    double counted;                  // See watchdog_count_ticks.
    volatile sig_atomic_t ticks;     // Of the watchdog.
    volatile sig_atomic_t abortable; // Inside a function of Lua's that takes no lock and may never return.
} Sandbox;

typedef struct {
    PlushError error;
    int line; // Of the source, from 1; 0 if none applies.
} CodeFault;

// Its global table is empty: see library.h.
Sandbox *sandbox_create(PlushArena *arena, SandboxLimits limits);
// Calls `work` on an empty stack. After a failure the sandbox must not be run again. An interrupt raises.
bool sandbox_run(Sandbox *sandbox, lua_CFunction work, void *context, CodeFault *fault);
// Turns its clock back, so that work since then is not charged to the code.
void sandbox_set_ticks(Sandbox *sandbox, int ticks);
// Whether the last run used up its time.
bool sandbox_overran(const Sandbox *sandbox);

// The rest is for use inside a run, and raises Lua errors.

static inline Sandbox *sandbox_of(lua_State *lua) { return *(Sandbox **)lua_getextraspace(lua); }

// Pushes the source as a function whose free names are looked up in the table at `names`. Otherwise it pushes the
// syntax error and returns false.
bool sandbox_compile(lua_State *lua, const char *source, int names);
// The line that is running; 0 if none is.
int sandbox_line(lua_State *lua);
// As luaL_error, with all of printf's formats.
_Noreturn void sandbox_fail(lua_State *lua, const char *format, ...) PLUSH_PRINTF(2, 3);
// The same, for a line that is not the one running.
_Noreturn void sandbox_fail_at(lua_State *lua, int line, const char *cause);
