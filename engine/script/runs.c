// Cooking graphs from a script, and reading their values.

#include "engine/script/module.h"

#include "base/pattern.h"
#include "base/text.h"
#include "lua/convert.h"
#include "lua/wrangle/strip.h"

#include <stdio.h>

#define RUN_OPTIONS "out", "nodes", "frames", "dry", "verify"

// Options.

static bool read_frames(const PlushData *frames, PlushRunOptions *run)
{
    run->has_frames = true;
    int end = 0;
    if (frames->type == PLUSH_DATA_TEXT)
        return sscanf(frames->text, "%lf-%lf%n", &run->first, &run->last, &end) == 2 && !frames->text[end] &&
               isfinite(run->first + run->last);
    bool pair = frames->type == PLUSH_DATA_LIST && frames->count == 2;
    const PlushData *first = pair ? &frames->items[0] : frames, *last = pair ? &frames->items[1] : frames;
    run->first = first->number;
    run->last = last->number;
    return first->type == PLUSH_DATA_NUMBER && last->type == PLUSH_DATA_NUMBER;
}

static bool read_nodes(PlushArena *arena, const PlushData *nodes, PlushRunOptions *run)
{
    bool list = nodes->type == PLUSH_DATA_LIST;
    run->node_count = list ? nodes->count : 1;
    const char **names = PLUSH_NEW(arena, const char *, run->node_count);
    run->nodes = names;
    for (size_t i = 0; i < run->node_count; i++) {
        const PlushData *name = list ? &nodes->items[i] : nodes;
        if (name->type != PLUSH_DATA_TEXT)
            return false;
        names[i] = name->text;
    }
    return true;
}

static void lay_option(lua_State *lua, PlushArena *arena, const PlushData *option, PlushRunOptions *run)
{
    const char *wanted = NULL;
    if (string_equal(option->key, "out")) {
        run->out = option->text;
        wanted = option->type == PLUSH_DATA_TEXT ? NULL : "a folder";
    } else if (string_equal(option->key, "nodes")) {
        wanted = read_nodes(arena, option, run) ? NULL : "a node's name, or a list of them";
    } else if (string_equal(option->key, "frames")) {
        wanted =
            read_frames(option, run) && run->first <= run->last ? NULL : "a frame, {first, last} or \"first-last\"";
    } else {
        wanted = option->type == PLUSH_DATA_BOOL ? NULL : "true or false";
        *(string_equal(option->key, "dry") ? &run->dry : &run->verify) = !wanted && option->flag;
    }
    if (wanted)
        luaL_error(lua, "'%s' must be %s", option->key, wanted);
}

static PlushRunOptions shared_options(lua_State *lua, int index, PlushArena *arena)
{
    PlushRunOptions run = script_of(lua)->options.run;
    PlushData options = script_options(lua, index, arena, PLUSH_NAMES(RUN_OPTIONS));
    for (size_t i = 0; i < options.count; i++)
        lay_option(lua, arena, &options.items[i], &run);
    return run;
}

// Reads the job on top of the stack: a graph, or a table with one, options, and any fields of the script's own.
static void read_job(lua_State *lua, PlushArena *arena, PlushRunOptions *run)
{
    int job = lua_gettop(lua);
    if (lua_istable(lua, job)) {
        for (const char *const *name = PLUSH_NAMES(RUN_OPTIONS); *name; name++) {
            lua_getfield(lua, job, *name);
            PlushData option = convert_read(lua, -1, arena, CONVERT_PLAIN);
            option.key = *name;
            if (option.type != PLUSH_DATA_NONE)
                lay_option(lua, arena, &option, run);
        }
        if (lua_getfield(lua, job, "graph") == LUA_TNIL)
            lua_geti(lua, job, 1);
    }
    if (!lua_isuserdata(lua, -1))
        luaL_error(lua, "each job must be a graph, or a table such as {graph = shot, out = \"out/a\"}");
    run->graph = graph_check(lua, -1);
    lua_settop(lua, job);
}

// Running.

int method_run(lua_State *lua)
{
    const PlushGraph *graph = graph_check(lua, 1);
    lua_settop(lua, 2);
    PlushArena *arena = script_scratch(lua);
    PlushRunOptions run = shared_options(lua, 2, arena);
    run.graph = graph;
    PlushReport report = plush_run(arena, script_of(lua)->options.engine, &run);
    report_push(lua, &report);
    return 1;
}

int module_run_all(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    PlushArena *arena = script_scratch(lua);
    PlushRunOptions shared = shared_options(lua, 2, arena);
    size_t count = lua_rawlen(lua, 1);
    PlushRunOptions *runs = PLUSH_NEW(arena, PlushRunOptions, count);
    for (size_t i = 0; i < count; i++, lua_pop(lua, 1)) {
        runs[i] = shared;
        lua_rawgeti(lua, 1, (lua_Integer)i + 1);
        read_job(lua, arena, &runs[i]);
    }
    PlushReport *reports = PLUSH_NEW(arena, PlushReport, count);
    bool all_ok = plush_run_all(arena, script_of(lua)->options.engine, runs, count, reports) == PLUSH_OK;
    lua_createtable(lua, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        report_push(lua, &reports[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_pushboolean(lua, all_ok);
    return 2;
}

// Values. The first three arguments are a graph, a node and a frame.

static const PlushValue *evaluate(lua_State *lua, PlushArena *arena)
{
    const PlushGraph *graph = graph_check(lua, 1);
    double frame = luaL_optnumber(lua, 3, plush_graph_range(graph).first);
    luaL_argcheck(lua, isfinite(frame), 3, "a frame must be finite");
    PlushReport report;
    const PlushValue *value =
        plush_evaluate(arena, script_of(lua)->options.engine, graph, luaL_checkstring(lua, 2), frame, &report);
    script_poll(lua);
    if (!value)
        script_raise(lua, report.status, report.messages);
    return value;
}

int method_inspect(lua_State *lua)
{
    lua_settop(lua, 3);
    PlushArena *arena = script_scratch(lua);
    PlushData description = plush_value_describe(arena, evaluate(lua, arena));
    convert_push(lua, &description, CONVERT_PLAIN);
    return 1;
}

static void push_item(lua_State *lua, const Strip *strip, size_t index)
{
    int width = strip->width;
    if (width <= 1) {
        strip_push(lua, strip, -1, index, 1, false);
        return;
    }
    lua_createtable(lua, width, 0);
    for (int component = 0; component < width; component++) {
        double number;
        strip_read(strip, component, index, 1, &number);
        lua_pushnumber(lua, number);
        lua_rawseti(lua, -2, component + 1);
    }
}

int method_read(lua_State *lua)
{
    const char *name = luaL_optstring(lua, 4, "P"), *pattern = luaL_optstring(lua, 5, "**");
    lua_settop(lua, 5);
    PlushArena *arena = script_scratch(lua);
    const PlushValue *value = evaluate(lua, arena);
    const char **names = PLUSH_NEW(arena, const char *, value->part_count);
    bool *selected = PLUSH_NEW(arena, bool, value->part_count);
    for (size_t i = 0; i < value->part_count; i++)
        names[i] = value->parts[i].name;
    PlushError error;
    if (!pattern_select(arena, pattern, names, value->part_count, !value->part_count, "part", selected, &error))
        return luaL_error(lua, "%s", error.message);

    lua_newtable(lua);
    lua_Integer count = 0;
    for (size_t i = 0; i < value->part_count; i++) {
        const PlushPart *part = &value->parts[i];
        PlushAttribute points = {"P", PLUSH_ON_POINT, PLUSH_TYPE_POSITION, part->point_count, part->points};
        const PlushAttribute *attribute = string_equal(name, "P") ? &points : plush_part_find(part, name);
        if (!selected[i])
            continue;
        if (!attribute)
            return luaL_error(lua, "%s has no attribute '%s'", part->name, name);
        Strip strip = strip_of(attribute, part->origin);
        strip.uniform = false;
        for (size_t k = 0; k < attribute->count; k++) {
            push_item(lua, &strip, k);
            lua_rawseti(lua, -2, ++count);
        }
    }
    return 1;
}
