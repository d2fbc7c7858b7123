#include "lua/library.h"

#include "base/text.h"
#include "base/vec.h"
#include "lua/maths.h"
#include "lua/vector.h"

#include <lualib.h>
#include <stdio.h>

static const char *const WITHHELD[] = {
    "_G",     "collectgarbage", "coroutine", "debug",        "dofile", "getmetatable", "io",
    "load",   "loadfile",       "os",        "package",      "print",  "rawequal",     "rawget",
    "rawlen", "rawset",         "require",   "setmetatable", "warn",   "xpcall",
};

bool library_withholds(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(WITHHELD); i++)
        if (string_equal(name, WITHHELD[i]))
            return true;
    return false;
}

void library_explain(PlushError *error)
{
    char name[32];
    const char *mention = strstr(error->message, "a nil value (global '");
    if (mention && sscanf(strchr(mention, '\''), "'%31[^']", name) == 1 && library_withholds(name))
        plush_error_set(error, "'%s' is not available: Lua in a graph is sealed, so that its results can be cached",
                        name);
}

// Read-only tables. Each is an empty table whose metatable leads to the real one.

void library_push_contents(lua_State *lua, int index)
{
    luaL_checktype(lua, index, LUA_TTABLE);
    if (luaL_getmetafield(lua, index, "__index") == LUA_TNIL)
        lua_pushvalue(lua, index);
}

static int refuse_change(lua_State *lua) { sandbox_fail(lua, "this table is read-only: change a copy"); }

static int frozen_length(lua_State *lua)
{
    library_push_contents(lua, 1);
    lua_len(lua, -1);
    return 1;
}

void library_freeze(lua_State *lua)
{
    Vector *vector = vector_at(lua, -1);
    if (vector)
        vector->frozen = true;
    if (!lua_istable(lua, -1))
        return;
    lua_newtable(lua);
    lua_createtable(lua, 0, 3);
    luaL_setfuncs(lua, (const luaL_Reg[]){{"__newindex", refuse_change}, {"__len", frozen_length}, {NULL, NULL}}, 0);
    lua_rotate(lua, -3, -1);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
}

// Order. Lua's own `next` follows hashes that differ from run to run, and its `sort` picks pivots by the clock.

typedef bool (*Precedes)(lua_State *lua, int a, int b);

// Merges the runs of `from` that meet at `middle` into `to`.
static void merge_runs(lua_State *lua, int from, int to, const lua_Integer bounds[3], Precedes precedes)
{
    int top = lua_gettop(lua);
    for (lua_Integer left = bounds[0], right = bounds[1], out = left; out < bounds[2]; out++) {
        lua_geti(lua, from, left);
        lua_geti(lua, from, right);
        bool takes_right = left == bounds[1] || (right < bounds[2] && precedes(lua, top + 2, top + 1));
        lua_settop(lua, takes_right ? top + 2 : top + 1);
        lua_seti(lua, to, out);
        lua_settop(lua, top);
        ++*(takes_right ? &right : &left);
    }
}

// A stable merge sort.
static void sort_list(lua_State *lua, int list, Precedes precedes)
{
    lua_Integer end = luaL_len(lua, list) + 1;
    lua_newtable(lua);
    int spare = lua_gettop(lua);
    for (lua_Integer run = 1; run < end - 1; run *= 2) {
        plush_poll();
        for (lua_Integer i = 1; i < end; i++) {
            if (lua_geti(lua, list, i) == LUA_TNIL)
                sandbox_fail(lua, "cannot sort a list with holes");
            lua_seti(lua, spare, i);
        }
        for (lua_Integer i = 1; i < end; i += 2 * run) {
            lua_Integer bounds[] = {i, i + run < end ? i + run : end, i + 2 * run < end ? i + 2 * run : end};
            merge_runs(lua, spare, list, bounds, precedes);
        }
    }
    lua_pop(lua, 1);
}

static bool value_precedes(lua_State *lua, int a, int b)
{
    if (lua_isnil(lua, 2))
        return lua_compare(lua, a, b, LUA_OPLT);
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, a);
    lua_pushvalue(lua, b);
    lua_call(lua, 2, 1);
    return lua_toboolean(lua, -1);
}

static int sort(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    sort_list(lua, 1, value_precedes);
    return 0;
}

// Bools, then numbers, then text.
static bool key_precedes(lua_State *lua, int a, int b)
{
    int type = lua_type(lua, a), other = lua_type(lua, b);
    if (type > LUA_TSTRING || other > LUA_TSTRING)
        sandbox_fail(lua, "only tables whose keys are numbers, text or bools can be walked in a fixed order");
    if (type != other)
        return type < other;
    return type == LUA_TBOOLEAN ? lua_toboolean(lua, a) < lua_toboolean(lua, b) : lua_compare(lua, a, b, LUA_OPLT);
}

static int next_in_order(lua_State *lua)
{
    enum { AFTER = 2, CONTENTS, BEST, KEY };
    lua_settop(lua, AFTER);
    library_push_contents(lua, 1);
    lua_pushnil(lua);
    for (lua_pushnil(lua); lua_next(lua, CONTENTS); lua_settop(lua, KEY))
        if (key_precedes(lua, AFTER, KEY) && (lua_isnil(lua, BEST) || key_precedes(lua, KEY, BEST)))
            lua_copy(lua, KEY, BEST);
    lua_pushvalue(lua, BEST);
    lua_rawget(lua, CONTENTS);
    return 2;
}

// Its upvalues are the table, its sorted keys, and how many of them are done.
static int step_pairs(lua_State *lua)
{
    lua_Integer done = lua_tointeger(lua, lua_upvalueindex(3));
    do {
        lua_settop(lua, 0);
        if (lua_rawgeti(lua, lua_upvalueindex(2), ++done) == LUA_TNIL)
            return 1;
        lua_pushvalue(lua, 1);
    } while (lua_rawget(lua, lua_upvalueindex(1)) == LUA_TNIL);
    lua_pushinteger(lua, done);
    lua_replace(lua, lua_upvalueindex(3));
    return 2;
}

static int pairs_in_order(lua_State *lua)
{
    enum { CONTENTS = 2, KEYS, KEY };
    lua_settop(lua, 1);
    if (vector_at(lua, 1)) {
        lua_getglobal(lua, "ipairs");
        lua_insert(lua, 1);
        lua_call(lua, 1, 3);
        return 3;
    }
    library_push_contents(lua, 1);
    lua_newtable(lua);
    lua_Integer count = 0;
    for (lua_pushnil(lua); lua_next(lua, CONTENTS);) {
        lua_copy(lua, KEY, -1);
        lua_rawseti(lua, KEYS, ++count);
    }
    sort_list(lua, KEYS, key_precedes);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, step_pairs, 3);
    return 1;
}

// Text.

const char *library_describe(lua_State *lua, int index)
{
    if (lua_type(lua, index) > LUA_TSTRING && !vector_at(lua, index))
        return lua_pushstring(lua, luaL_typename(lua, index));
    return luaL_tolstring(lua, index, NULL);
}

static int describe(lua_State *lua)
{
    luaL_checkany(lua, 1);
    library_describe(lua, 1);
    return 1;
}

// The wrappers below have the function that they wrap as their first upvalue.

static int call_original(lua_State *lua) { return lua_tocfunction(lua, lua_upvalueindex(1))(lua); }

static int format(lua_State *lua)
{
    size_t size;
    const char *layout = luaL_checklstring(lua, 1, &size);
    for (size_t i = 0; i < size; i++)
        if (layout[i] == '%' && layout[i += 1 + strspn(layout + i + 1, "-+ #.0123456789")] == 'p')
            luaL_argerror(lua, 1, "addresses differ from run to run, so %p is not available");
    for (int i = lua_gettop(lua); i > 1; i--)
        if (lua_type(lua, i) > LUA_TSTRING) {
            library_describe(lua, i);
            lua_replace(lua, i);
        }
    return call_original(lua);
}

// Functions that can run away inside C, where only the watchdog's signal reaches them.

static int call_marked(lua_State *lua, bool abortable, bool direct)
{
    Sandbox *sandbox = sandbox_of(lua);
    sig_atomic_t before = sandbox->abortable;
    sandbox->abortable = abortable;
    int result_count;
    if (direct) {
        result_count = call_original(lua); // Errors then name the function as the user did.
    } else {
        lua_pushvalue(lua, lua_upvalueindex(1));
        lua_insert(lua, 1);
        lua_call(lua, lua_gettop(lua) - 1, LUA_MULTRET);
        result_count = lua_gettop(lua);
    }
    sandbox->abortable = before;
    return result_count;
}

static int call_abortable(lua_State *lua) { return call_marked(lua, true, true); }
static int call_abortable_closure(lua_State *lua) { return call_marked(lua, true, false); }
static int call_unabortable(lua_State *lua) { return call_marked(lua, false, false); }

static int gmatch(lua_State *lua)
{
    call_original(lua);
    lua_pushcclosure(lua, call_abortable_closure, 1);
    return 1;
}

static int gsub(lua_State *lua)
{
    if (lua_isfunction(lua, 3)) {
        lua_pushvalue(lua, 3);
        lua_pushcclosure(lua, call_unabortable, 1);
        lua_replace(lua, 3);
    }
    return call_abortable(lua);
}

// Opening.

// Wraps functions of the table on top of the stack.
static void wrap(lua_State *lua, const luaL_Reg *wrappers)
{
    for (; wrappers->name; wrappers++) {
        lua_getfield(lua, -1, wrappers->name);
        lua_pushcclosure(lua, wrappers->func, 1);
        lua_setfield(lua, -2, wrappers->name);
    }
}

static void open_part(lua_State *lua, lua_CFunction open)
{
    lua_pushcfunction(lua, open);
    lua_call(lua, 0, 1);
}

static void publish(lua_State *lua, const char *name)
{
    library_freeze(lua);
    lua_setglobal(lua, name);
}

void library_open(lua_State *lua)
{
    vector_open(lua);
    open_part(lua, luaopen_base);
    luaL_setfuncs(
        lua, (const luaL_Reg[]){{"next", next_in_order}, {"pairs", pairs_in_order}, {"tostring", describe}, {0}}, 0);
    wrap(lua, (const luaL_Reg[]){{"pcall", call_unabortable}, {0}}); // An error skips the clearing of the mark.
    for (size_t i = 0; i < COUNT_OF(WITHHELD); i++) {
        lua_pushnil(lua);
        lua_setfield(lua, -2, WITHHELD[i]);
    }
    lua_pop(lua, 1);

    open_part(lua, luaopen_string);
    wrap(lua, (const luaL_Reg[]){{"find", call_abortable},
                                 {"match", call_abortable},
                                 {"rep", call_abortable},
                                 {"gmatch", gmatch},
                                 {"gsub", gsub},
                                 {"format", format},
                                 {0}});
    lua_pushnil(lua);
    lua_setfield(lua, -2, "dump");
    publish(lua, "string");

    open_part(lua, luaopen_table);
    wrap(lua,
         (const luaL_Reg[]){{"move", call_abortable}, {"insert", call_abortable}, {"remove", call_abortable}, {0}});
    luaL_setfuncs(lua, (const luaL_Reg[]){{"sort", sort}, {0}}, 0);
    publish(lua, "table");

    open_part(lua, luaopen_math);
    maths_open(lua);
    publish(lua, "math");
}

void library_names(lua_State *lua, PlushArena *arena, NameList *names)
{
    lua_pushglobaltable(lua);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        LIST_PUSH(arena, names, string_copy(arena, lua_tostring(lua, -2)));
    lua_pop(lua, 1);
}
