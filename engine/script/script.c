// The Lua state that a batch script runs in.

#include "engine/script/module.h"

#include "base/entry.h"
#include "base/guard.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/shipped.h"
#include "base/text.h"
#include "lua/convert.h"

#include <lualib.h>

#define ARENA_TYPE "plush.arena"

// What the module's functions share.

static int release_arena(lua_State *lua)
{
    PlushArena **arena = luaL_checkudata(lua, 1, ARENA_TYPE);
    plush_arena_destroy(*arena);
    *arena = NULL;
    return 0;
}

PlushArena *script_push_arena(lua_State *lua)
{
    PlushArena **arena = lua_newuserdatauv(lua, sizeof *arena, 0);
    *arena = NULL;
    if (luaL_newmetatable(lua, ARENA_TYPE))
        luaL_setfuncs(lua, (const luaL_Reg[]){{"__gc", release_arena}, {"__close", release_arena}, {0}}, 0);
    lua_setmetatable(lua, -2);
    return *arena = plush_arena_create(NULL);
}

PlushArena *script_scratch(lua_State *lua)
{
    PlushArena *arena = script_push_arena(lua);
    lua_toclose(lua, -1);
    return arena;
}

int script_raise(lua_State *lua, PlushStatus status, const char *messages)
{
    Script *script = script_of(lua);
    size_t size = strlen(messages);
    lua_pushlstring(lua, messages, size - (size && messages[size - 1] == '\n'));
    lua_Debug caller;
    if (lua_getstack(lua, 1, &caller) && lua_getinfo(lua, "Sl", &caller) && caller.currentline > 0) {
        lua_pushfstring(lua, "\n%s:%d: note: the script asked for this here", caller.short_src, caller.currentline);
        lua_concat(lua, 2);
    }
    script->status = status;
    lua_pushvalue(lua, -1);
    lua_rawseti(lua, LUA_REGISTRYINDEX, script->raised);
    return lua_error(lua);
}

static void stop(lua_State *lua, lua_Debug *place)
{
    (void)place;
    lua_pushliteral(lua, "interrupted");
    lua_error(lua);
}

void script_poll(lua_State *lua)
{
    if (!plush_engine_interrupted(script_of(lua)->options.engine))
        return;
    lua_sethook(lua, stop, LUA_MASKCOUNT, 1);
    stop(lua, NULL);
}

PlushData script_options(lua_State *lua, int index, PlushArena *arena, const char *const *known)
{
    PlushData options = convert_read(lua, index, arena, CONVERT_PLAIN);
    if (options.type == PLUSH_DATA_NONE || (options.type == PLUSH_DATA_LIST && !options.count))
        return PLUSH_DATA_EMPTY_RECORD;
    if (options.type != PLUSH_DATA_RECORD)
        luaL_error(lua, "expected a table of options, such as {%s = ...}", known[0]);
    for (size_t i = 0; i < options.count; i++) {
        Text all = {arena};
        bool found = false;
        for (const char *const *name = known; *name; name++) {
            found = found || string_equal(*name, options.items[i].key);
            text_print(&all, "%s%s", name == known ? "" : ", ", *name);
        }
        if (!found)
            luaL_error(lua, "unknown option '%s': the options are %s", options.items[i].key, text_string(&all));
    }
    return options;
}

// The module.

static int module_clock(lua_State *lua)
{
    lua_pushnumber(lua, clock_seconds());
    return 1;
}

static int module_json(lua_State *lua)
{
    lua_settop(lua, 1);
    if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) { // A report fills itself in when it is walked.
        lua_pushvalue(lua, 1);
        lua_call(lua, 1, 0);
    }
    PlushArena *arena = script_scratch(lua);
    PlushData data = convert_read(lua, 1, arena, CONVERT_PLAIN);
    lua_pushstring(lua, plush_data_json(arena, &data));
    return 1;
}

static int open_module(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"load", module_load}, {"graph", module_graph}, {"run_all", module_run_all},
        {"csv", module_csv},   {"json", module_json},   {"clock", module_clock},
        {NULL, NULL},
    };
    graphs_open(lua);
    luaL_newlib(lua, functions);
    const char *out = script_of(lua)->options.run.out;
    lua_pushstring(lua, out ? out : "out");
    lua_setfield(lua, -2, "out");
    lua_pushliteral(lua, PLUSH_VERSION);
    lua_setfield(lua, -2, "version");
    return 1;
}

// Running.

static bool is_own_message(lua_State *lua, int index)
{
    lua_rawgeti(lua, LUA_REGISTRYINDEX, script_of(lua)->raised);
    bool own = lua_isstring(lua, -1) && lua_rawequal(lua, index, -1);
    lua_pop(lua, 1);
    return own;
}

static int add_traceback(lua_State *lua)
{
    if (!is_own_message(lua, 1))
        luaL_traceback(lua, lua, luaL_tolstring(lua, 1, NULL), 1);
    return 1;
}

// `require` looks beside the script first.
static void prepare_require(lua_State *lua, const char *folder)
{
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    lua_pushcfunction(lua, open_module);
    lua_setfield(lua, -2, "plush");
    lua_getglobal(lua, "package");
    lua_pushfstring(lua, "%s/?.lua;", folder);
    lua_getfield(lua, -2, "path");
    lua_concat(lua, 2);
    lua_setfield(lua, -2, "path");
    lua_pop(lua, 2);
}

static int launch_script(lua_State *lua)
{
    Script *script = script_of(lua);
    const PlushScriptOptions *options = &script->options;
    lua_pushboolean(lua, false);
    script->raised = luaL_ref(lua, LUA_REGISTRYINDEX);
    luaL_openlibs(lua);
    prepare_require(lua, path_folder(script->arena, path_absolute(script->arena, script->path)));
    lua_newtable(lua);
    for (size_t i = 0; i <= options->argument_count; i++) {
        lua_pushstring(lua, i ? options->arguments[i - 1] : script->path);
        lua_rawseti(lua, -2, (lua_Integer)i);
    }
    lua_setglobal(lua, "arg");

    lua_settop(lua, 0);
    lua_pushcfunction(lua, add_traceback);
    if (luaL_loadfilex(lua, script->path, "t") != LUA_OK)
        return lua_error(lua);
    script->compiled = true;
    luaL_checkstack(lua, (int)options->argument_count, "too many arguments");
    for (size_t i = 0; i < options->argument_count; i++)
        lua_pushstring(lua, options->arguments[i]);
    return lua_pcall(lua, (int)options->argument_count, 1, 1) == LUA_OK ? 1 : lua_error(lua);
}

static void close_lua(void *lua) { lua_close(lua); }

PlushStatus plush_script_run(PlushArena *arena, const char *path, const PlushScriptOptions *options,
                             const char **message)
{
    *message = OUT_OF_MEMORY;
    GUARDED(NULL, PLUSH_FAILED);
    PlushArena *own_arena = plush_arena_create(arena);
    Script *script = PLUSH_NEW(own_arena, Script, 1);
    *script = (Script){own_arena, shipped_path(own_arena, path), *options};
    lua_State *lua = luaL_newstate();
    if (!lua)
        guard_raise("out of memory: cannot start Lua");
    *(Script **)lua_getextraspace(lua) = script;
    plush_arena_defer(own_arena, close_lua, lua);

    PlushStatus status;
    *message = "";
    lua_pushcfunction(lua, launch_script);
    if (lua_pcall(lua, 0, 1, 0) == LUA_OK) {
        status = lua_isboolean(lua, -1) && !lua_toboolean(lua, -1) ? PLUSH_FAILED : PLUSH_OK;
    } else {
        bool own = is_own_message(lua, lua_gettop(lua));
        status = own ? script->status : script->compiled ? PLUSH_FAILED : PLUSH_WRONG;
        const char *cause = plush_engine_interrupted(options->engine) ? "interrupted" : lua_tostring(lua, -1);
        *message = plush_format(arena, "%s%s\n", own ? "" : "plush: error: ", cause);
    }
    plush_arena_destroy(own_arena);
    return status;
}
