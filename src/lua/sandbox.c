#include "lua/sandbox.h"

#include "base/guard.h"
#include "base/text.h"
#include "lua/heap.h"
#include "lua/watchdog.h"

#include <stdio.h>
#include <stdlib.h>

#define CHUNK_NAME "code"

// Nearly all that a wrangle allocates dies at once, so collecting less often than Lua's 200 costs little memory.
enum { COLLECT_AT_PERCENT = 400 };
enum { INSTRUCTIONS_A_LOOK = 1000 }; // At the clock, where there is no watchdog.

static void *allocate(void *context, void *block, size_t old_size, size_t size)
{
    Sandbox *sandbox = context;
    sig_atomic_t abortable = sandbox->abortable;
    sandbox->abortable = false; // malloc takes locks.
    block = heap_resize(sandbox->heap, block, old_size, size);
    sandbox->abortable = abortable;
    return block;
}

static int on_panic(lua_State *lua)
{
    (void)lua;
    guard_raise("out of memory: cannot start Lua");
}

Sandbox *sandbox_create(PlushArena *arena, SandboxLimits limits)
{
    Sandbox *sandbox = PLUSH_NEW(arena, Sandbox, 1);
    *sandbox = (Sandbox){.heap = heap_create(arena, limits.bytes), .limits = limits};
    lua_State *main_thread = lua_newstate(allocate, sandbox);
    if (!main_thread)
        on_panic(NULL);
    lua_atpanic(main_thread, on_panic);
    *(Sandbox **)lua_getextraspace(main_thread) = sandbox;
    lua_gc(main_thread, LUA_GCINC, COLLECT_AT_PERCENT, 0, 0);
    // A coroutine keeps its stack when it fails, so the line can be found whatever the cause.
    sandbox->lua = lua_newthread(main_thread);
    return sandbox;
}

bool sandbox_overran(const Sandbox *sandbox)
{
    return sandbox->ticks * WATCHDOG_TICK_SECONDS > sandbox->limits.seconds;
}

static void enforce_limits(const Sandbox *sandbox)
{
    plush_poll();
    if (sandbox_overran(sandbox))
        guard_raise("the Lua code is still running after %g s: %s", sandbox->limits.seconds,
                    sandbox->abortable ? "a string pattern or a library call runs away" : sandbox->limits.advice);
}

static void on_hook(lua_State *lua, lua_Debug *place)
{
    (void)place;
    lua_sethook(lua, NULL, 0, 0);
    enforce_limits(sandbox_of(lua));
}

static void on_tick(void *context)
{
    Sandbox *sandbox = context;
    sandbox->ticks++;
    if (sandbox->abortable)
        enforce_limits(sandbox);
    else
        lua_sethook(sandbox->lua, on_hook, LUA_MASKCOUNT | LUA_MASKCALL, 1);
}

static void on_count(lua_State *lua, lua_Debug *place)
{
    (void)place;
    Sandbox *sandbox = sandbox_of(lua);
    sandbox->ticks += watchdog_count_ticks(&sandbox->counted);
    enforce_limits(sandbox);
}

void sandbox_set_ticks(Sandbox *sandbox, int ticks)
{
    sandbox->ticks = ticks;
    sandbox->counted = 0;
}

int sandbox_line(lua_State *lua)
{
    lua_Debug place;
    for (int level = 0; lua_getstack(lua, level, &place); level++)
        if (lua_getinfo(lua, "l", &place) && place.currentline > 0)
            return place.currentline;
    return 0;
}

typedef struct {
    Sandbox *sandbox;
    lua_CFunction work;
    CodeFault *fault;
} Run;

static bool resume(void *context, PlushError *error)
{
    const Run *run = context;
    lua_State *lua = run->sandbox->lua;
    if (!watchdog_is_available())
        lua_sethook(lua, on_count, LUA_MASKCOUNT, INSTRUCTIONS_A_LOOK);
    else if (!watchdog_start(on_tick, run->sandbox, error))
        return false;
    int result_count;
    lua_settop(lua, 0);
    lua_pushcfunction(lua, run->work);
    int status = lua_resume(lua, NULL, 0, &result_count);
    watchdog_stop();
    if (status == LUA_OK)
        return true;
    if (status == LUA_ERRMEM)
        return plush_error_set(error, "the Lua code needs more than its %zu MB of memory",
                               run->sandbox->limits.bytes >> 20);
    if (lua_type(lua, -1) != LUA_TSTRING)
        return plush_error_set(error, "the Lua code raised a %s as its error", luaL_typename(lua, -1));

    const char *message = lua_tostring(lua, -1);
    if (string_starts(message, CHUNK_NAME ":")) {
        char *end;
        run->fault->line = (int)strtol(message + strlen(CHUNK_NAME ":"), &end, 10);
        message = end + strspn(end, ": ");
    }
    return plush_error_set(error, "%s", message);
}

bool sandbox_run(Sandbox *sandbox, lua_CFunction work, void *context, CodeFault *fault)
{
    sandbox->context = context;
    sandbox_set_ticks(sandbox, 0);
    sandbox->dice = (Dice){.lanes = 1};
    fault->line = 0;
    if (plush_guard(resume, &(Run){sandbox, work, fault}, &fault->error))
        return true;
    watchdog_stop();
    plush_poll();
    if (!fault->line)
        fault->line = sandbox_line(sandbox->lua);
    return false;
}

bool sandbox_compile(lua_State *lua, const char *source, int names)
{
    names = lua_absindex(lua, names);
    if (luaL_loadbufferx(lua, source, strlen(source), "=" CHUNK_NAME, "t") != LUA_OK)
        return false;
    lua_pushvalue(lua, names);
    lua_setupvalue(lua, -2, 1);
    return true;
}

void sandbox_fail(lua_State *lua, const char *format, ...)
{
    PlushError error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    lua_pushstring(lua, error.message);
    lua_error(lua);
    __builtin_unreachable();
}

void sandbox_fail_at(lua_State *lua, int line, const char *cause)
{
    sandbox_fail(lua, CHUNK_NAME ":%d: %s", line, cause);
}
