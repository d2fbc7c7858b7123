// Loading graphs and making variants of them.

#include "engine/script/module.h"

#include "base/list.h"
#include "base/text.h"
#include "engine/cook/session.h"
#include "engine/graph.h"
#include "lua/convert.h"

#define GRAPH_TYPE "plush.graph"

enum { GRAPH_KILOBYTES = 64, NODES_IN_A_KILOBYTE = 2, MOST_VARIANTS = 100000, DEEPEST_FIELD = 32 };

const PlushGraph *graph_check(lua_State *lua, int index)
{
    const PlushGraph *graph = *(PlushGraph **)luaL_checkudata(lua, index, GRAPH_TYPE);
    luaL_argcheck(lua, graph, index, "the graph has been collected");
    return graph;
}

static int release_graph(lua_State *lua)
{
    PlushGraph **graph = luaL_checkudata(lua, 1, GRAPH_TYPE);
    if (*graph)
        plush_graph_destroy(*graph);
    *graph = NULL;
    return 0;
}

static PlushGraph **push_holder(lua_State *lua)
{
    PlushGraph **holder = lua_newuserdatauv(lua, sizeof *holder, 1);
    *holder = NULL;
    luaL_setmetatable(lua, GRAPH_TYPE);
    return holder;
}

// Each only once, or every row of a table and every variant would repeat them. Their further lines are indented.
static void tell_warnings(Script *script, const char *warnings)
{
    for (const char *end = warnings; *warnings; warnings = end) {
        do {
            end = strchrnul(end, '\n');
            end += *end == '\n';
        } while (*end == ' ');
        size_t headline = strcspn(warnings, "\n");
        if (map_get(&script->told, warnings, headline))
            continue;
        char *warning = string_copy_n(script->arena, warnings, (size_t)(end - warnings));
        *map_slot(script->arena, &script->told, warning, headline) = warning;
        engine_tell(script->options.engine, warning);
    }
}

static int adopt(lua_State *lua, PlushGraph **holder, PlushGraph *graph)
{
    if (!(*holder = graph))
        return luaL_error(lua, "out of memory: cannot load the graph");
    if (plush_graph_status(graph) != PLUSH_OK)
        return script_raise(lua, plush_graph_status(graph), plush_graph_messages(graph));
    tell_warnings(script_of(lua), plush_graph_messages(graph));
    script_poll(lua);
    // The collector sees only a pointer, and would let dropped variants pile up.
    lua_gc(lua, LUA_GCSTEP, GRAPH_KILOBYTES + (int)(graph->node_count / NODES_IN_A_KILOBYTE));
    return 1;
}

// Values, with the keys of --set.

// The record under `key`, made if it is absent.
static PlushData *subrecord(lua_State *lua, PlushArena *arena, PlushData *record, const char *key)
{
    if (!plush_data_find(record, key))
        plush_data_put(arena, record, key, PLUSH_DATA_EMPTY_RECORD);
    PlushData *field = (PlushData *)plush_data_find(record, key), grown = PLUSH_DATA_EMPTY_RECORD;
    if (field->type != PLUSH_DATA_RECORD)
        luaL_error(lua, "'%s' is set both as a whole and by its fields", key);
    for (size_t i = 0; i < field->count; i++) // Only a record built by plush_data_put can be added to.
        plush_data_put(arena, &grown, field->items[i].key, field->items[i]);
    field->items = grown.items;
    return field;
}

// NAME is a graph parameter; NODE.NAME.FIELD is an override.
static PlushData layer_of_values(lua_State *lua, PlushArena *arena, const PlushData *values)
{
    PlushData layer = PLUSH_DATA_EMPTY_RECORD;
    if (values->type != PLUSH_DATA_RECORD && (values->type != PLUSH_DATA_LIST || values->count))
        luaL_error(lua, "expected a table of values, such as {gap = 0.01, [\"fx/solve.substeps\"] = 40}");
    for (size_t i = 0; i < values->count; i++) {
        const char *key = values->items[i].key, *dot = strchr(key, '.');
        PlushData *record = subrecord(lua, arena, &layer, dot ? "overrides" : "params");
        for (int depth = 0; dot && depth < DEEPEST_FIELD; key = dot + 1, dot = strchr(key, '.'), depth++) {
            record = subrecord(lua, arena, record, string_copy_n(arena, key, (size_t)(dot - key)));
            record = depth ? record : subrecord(lua, arena, record, "set");
        }
        plush_data_put(arena, record, key, values->items[i]);
    }
    return layer;
}

static void graph_push_with_values(lua_State *lua, const PlushGraph *graph, PlushArena *arena, const PlushData *values)
{
    PlushData layer = layer_of_values(lua, arena, values);
    PlushGraph **holder = push_holder(lua);
    adopt(lua, holder, plush_graph_with(graph, &layer));
}

static int method_set(lua_State *lua)
{
    const PlushGraph *graph = graph_check(lua, 1);
    luaL_checktype(lua, 2, LUA_TTABLE);
    PlushArena *arena = script_scratch(lua);
    PlushData values = convert_read(lua, 2, arena, CONVERT_PLAIN);
    graph_push_with_values(lua, graph, arena, &values);
    return 1;
}

static int method_with(lua_State *lua)
{
    const PlushGraph *graph = graph_check(lua, 1);
    luaL_argexpected(lua, lua_istable(lua, 2) || lua_type(lua, 2) == LUA_TSTRING, 2, "a layer or a file's path");
    PlushData layer = convert_read(lua, 2, script_scratch(lua), CONVERT_PLAIN);
    if (layer.type == PLUSH_DATA_LIST && !layer.count)
        layer = PLUSH_DATA_EMPTY_RECORD;
    PlushGraph **holder = push_holder(lua);
    bool file = layer.type == PLUSH_DATA_TEXT;
    return adopt(lua, holder, file ? plush_graph_with_file(graph, layer.text) : plush_graph_with(graph, &layer));
}

// Loading.

// As --set takes it.
static const char *spell_value(PlushArena *arena, const PlushData *value)
{
    return value->type == PLUSH_DATA_TEXT ? value->text : plush_data_json(arena, value);
}

static NameList names_of(PlushArena *arena, const char *const *names, size_t count)
{
    return (NameList){PLUSH_COPY(arena, const char *, names, count), count, count};
}

int module_load(lua_State *lua)
{
    const char *path = luaL_checkstring(lua, 1);
    lua_settop(lua, 2);
    PlushArena *arena = script_scratch(lua);
    PlushData given = script_options(lua, 2, arena, PLUSH_NAMES("set", "params", "row"));
    PlushGraphOptions options = script_of(lua)->options.graph;

    NameList files = names_of(arena, options.params_files, options.params_file_count);
    if (plush_data_find(&given, "params"))
        LIST_PUSH(arena, &files, spell_value(arena, plush_data_find(&given, "params")));
    NameList sets = {0};
    const PlushData *values = plush_data_find(&given, "set");
    luaL_argcheck(lua,
                  !values || values->type == PLUSH_DATA_RECORD || (values->type == PLUSH_DATA_LIST && !values->count),
                  2, "`set` must be a table of values by name");
    // Each becomes a layer, and a table has no order: a part's own values go last, where the node's cannot beat them.
    for (int of_parts = 0; values && values->count && of_parts < 2; of_parts++)
        for (const PlushData *value = values->items; value < values->items + values->count; value++)
            if ((strstr(value->key, ".per_part") != NULL) == of_parts)
                LIST_PUSH(arena, &sets, plush_format(arena, "%s=%s", value->key, spell_value(arena, value)));
    for (size_t i = 0; i < options.set_count; i++)
        LIST_PUSH(arena, &sets, options.sets[i]);
    const PlushData *row = plush_data_find(&given, "row");
    options.params_files = files.items;
    options.params_file_count = files.count;
    options.row = row ? spell_value(arena, row) : options.row;
    options.sets = sets.items;
    options.set_count = sets.count;

    PlushGraph **holder = push_holder(lua);
    return adopt(lua, holder, plush_graph_load(path, &options));
}

int module_graph(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    PlushData description = convert_read(lua, 1, script_scratch(lua), CONVERT_PLAIN);
    PlushGraph **holder = push_holder(lua);
    return adopt(lua, holder, plush_graph_create(script_of(lua)->path, &description));
}

// Wedges.

static void add_label(Text *label, const PlushData *value)
{
    if (value->type == PLUSH_DATA_TEXT)
        text_print(label, "%s", value->text);
    else if (value->type == PLUSH_DATA_NUMBER)
        text_print(label, "%.10g", value->number); // So 0.1 + 0.2 reads as 0.3.
    else if (value->type != PLUSH_DATA_LIST)
        text_print(label, "%s", plush_data_json(label->arena, value));
    for (size_t i = 0; value->type == PLUSH_DATA_LIST && i < value->count; i++) {
        text_add(label, ",", i > 0);
        add_label(label, &value->items[i]);
    }
}

static void push_variant(lua_State *lua, const PlushGraph *graph, PlushArena *arena, const PlushData *values,
                         size_t number)
{
    Text label = {arena};
    for (size_t i = 0; i < values->count; i++) {
        text_print(&label, "%s%s=", i ? " " : "", values->items[i].key);
        add_label(&label, &values->items[i]);
    }
    const char *out = script_of(lua)->options.run.out;
    lua_newtable(lua);
    graph_push_with_values(lua, graph, arena, values);
    PlushGraph *variant = *(PlushGraph **)lua_touserdata(lua, -1);
    variant->variant = lua_pushstring(lua, text_string(&label));
    lua_setiuservalue(lua, -2, 1); // The label lasts as long as the graph.
    lua_setfield(lua, -2, "graph");
    convert_push(lua, values, CONVERT_PLAIN);
    lua_setfield(lua, -2, "values");
    lua_pushstring(lua, text_string(&label));
    lua_setfield(lua, -2, "label");
    lua_pushstring(lua, plush_format(arena, "%s/wedge_%03zu", out ? out : "out", number));
    lua_setfield(lua, -2, "out");
}

static int method_wedge(lua_State *lua)
{
    const PlushGraph *graph = graph_check(lua, 1);
    luaL_checktype(lua, 2, LUA_TTABLE);
    PlushArena *arena = script_scratch(lua);
    PlushData axes = convert_read(lua, 2, arena, CONVERT_PLAIN);
    luaL_argcheck(lua, axes.type == PLUSH_DATA_RECORD, 2,
                  "expected lists of values by name, such as {gap = {0.01, 0.02}}");
    size_t count = 1;
    for (size_t i = 0; i < axes.count; i++) {
        if (axes.items[i].type != PLUSH_DATA_LIST || !axes.items[i].count)
            luaL_error(lua, "'%s' must be a list of the values to try", axes.items[i].key);
        if ((count *= axes.items[i].count) > MOST_VARIANTS)
            luaL_error(lua, "the wedge has more than %d variants", MOST_VARIANTS);
    }
    lua_createtable(lua, (int)count, 0);
    for (size_t variant = 0; variant < count; variant++) {
        PlushData values = PLUSH_DATA_EMPTY_RECORD;
        for (size_t i = 0, period = count; i < axes.count; i++) {
            const PlushData *axis = &axes.items[i];
            period /= axis->count;
            plush_data_put(arena, &values, axis->key, axis->items[variant / period % axis->count]);
        }
        push_variant(lua, graph, arena, &values, variant + 1);
        lua_rawseti(lua, -2, (lua_Integer)variant + 1);
    }
    return 1;
}

// The object.

static int read_field(lua_State *lua)
{
    const PlushGraph *graph = graph_check(lua, 1);
    const char *key = luaL_checkstring(lua, 2);
    if (lua_getfield(lua, lua_upvalueindex(1), key) != LUA_TNIL)
        return 1;
    PlushRange range = plush_graph_range(graph);
    const PlushData fields[] = {
        {PLUSH_DATA_NUMBER, .key = "first", .number = range.first},
        {PLUSH_DATA_NUMBER, .key = "last", .number = range.last},
        {PLUSH_DATA_NUMBER, .key = "fps", .number = range.fps},
        {PLUSH_DATA_TEXT, .key = "path", .text = graph->path},
        {PLUSH_DATA_TEXT, .key = "warnings", .text = plush_graph_messages(graph)},
    };
    const PlushData *field = plush_data_find(&(PlushData){PLUSH_DATA_RECORD, COUNT_OF(fields), .items = fields}, key);
    if (field)
        convert_push(lua, field, CONVERT_PLAIN);
    return 1;
}

void graphs_open(lua_State *lua)
{
    static const luaL_Reg methods[] = {
        {"with", method_with}, {"set", method_set},   {"wedge", method_wedge},
        {"run", method_run},   {"read", method_read}, {"inspect", method_inspect},
        {NULL, NULL},
    };
    luaL_newmetatable(lua, GRAPH_TYPE);
    luaL_newlib(lua, methods);
    lua_pushcclosure(lua, read_field, 1);
    lua_setfield(lua, -2, "__index");
    lua_pushcfunction(lua, release_graph);
    lua_setfield(lua, -2, "__gc");
    lua_pop(lua, 1);
}
