// A report as a Lua table. A table for each of a large graph's nodes costs more than a small run, so `nodes` is filled
// in only when the script looks at it.

#include "engine/script/module.h"

#include "base/list.h"
#include "base/text.h"
#include "lua/convert.h"

enum { NODES_IN_A_KILOBYTE = 8 };

static const PlushReport *copy_nodes(PlushArena *arena, const PlushReport *report)
{
    PlushNodeReport *nodes = PLUSH_COPY(arena, PlushNodeReport, report->nodes, report->node_count);
    for (size_t i = 0; i < report->node_count; i++) {
        nodes[i].path = string_copy(arena, nodes[i].path);
        nodes[i].type = string_copy(arena, nodes[i].type);
        nodes[i].error = nodes[i].error ? string_copy(arena, nodes[i].error) : NULL;
    }
    PlushReport copy = {report->status, report->seconds, "", nodes, report->node_count};
    return PLUSH_COPY(arena, PlushReport, &copy, 1);
}

// nodes["fx/solve"]
static int find_by_path(lua_State *lua)
{
    for (lua_Integer i = 1; lua_type(lua, 2) == LUA_TSTRING && lua_rawgeti(lua, 1, i) == LUA_TTABLE; i++) {
        lua_getfield(lua, -1, "path");
        bool found = lua_rawequal(lua, 2, -1);
        lua_pop(lua, 1);
        if (found)
            return 1;
        lua_pop(lua, 1);
    }
    return 0;
}

// The upvalues of the two functions after this one are the arena's owner and the copy.
static void fill_nodes(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    PlushData data = plush_report_data(script_scratch(lua), lua_touserdata(lua, lua_upvalueindex(2)));
    lua_pushliteral(lua, "nodes");
    convert_push(lua, plush_data_find(&data, "nodes"), CONVERT_PLAIN);
    lua_newtable(lua);
    lua_pushcfunction(lua, find_by_path);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_rawset(lua, 1);
    lua_pushnil(lua);
    lua_setmetatable(lua, 1);
}

static int read_field(lua_State *lua)
{
    if (lua_type(lua, 2) != LUA_TSTRING || !string_equal(lua_tostring(lua, 2), "nodes"))
        return 0;
    fill_nodes(lua);
    lua_getfield(lua, 1, "nodes");
    return 1;
}

static int walk(lua_State *lua)
{
    fill_nodes(lua);
    lua_getglobal(lua, "next");
    lua_pushvalue(lua, 1);
    return 2;
}

void report_push(lua_State *lua, const PlushReport *report)
{
    script_poll(lua);
    size_t cooked = 0, reused = 0;
    for (size_t i = 0; i < report->node_count; i++) {
        cooked += report->nodes[i].cooked;
        reused += report->nodes[i].reused;
    }
    const PlushData fields[] = {
        {PLUSH_DATA_BOOL, .key = "ok", .flag = report->status == PLUSH_OK},
        {PLUSH_DATA_NUMBER, .key = "seconds", .number = report->seconds},
        {PLUSH_DATA_NUMBER, .key = "cooked", .number = (double)cooked},
        {PLUSH_DATA_NUMBER, .key = "reused", .number = (double)reused},
        {PLUSH_DATA_TEXT, .key = "messages", .text = report->messages},
    };
    convert_push(lua, &(PlushData){PLUSH_DATA_RECORD, COUNT_OF(fields), .items = fields}, CONVERT_PLAIN);
    lua_createtable(lua, (int)report->file_count, 0);
    for (size_t i = 0; i < report->file_count; i++) {
        lua_pushstring(lua, report->files[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_setfield(lua, -2, "files");

    lua_newtable(lua);
    lua_pushlightuserdata(lua, (void *)copy_nodes(script_push_arena(lua), report));
    luaL_setfuncs(lua, (const luaL_Reg[]){{"__index", read_field}, {"__pairs", walk}, {NULL, NULL}}, 2);
    lua_setmetatable(lua, -2);
    lua_gc(lua, LUA_GCSTEP, 1 + (int)(report->node_count / NODES_IN_A_KILOBYTE));
}
