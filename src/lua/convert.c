#include "lua/convert.h"

#include "base/text.h"
#include "lua/library.h"
#include "lua/vector.h"

#include <math.h>
#include <stdlib.h>

enum { DEEPEST = 100, MOST_VALUES = 4000000, STACK_SLOTS = 8 };

static bool is_vector(const PlushData *data)
{
    bool fits = data->type == PLUSH_DATA_LIST && (data->count == 2 || data->count == 3);
    for (size_t i = 0; fits && i < data->count; i++)
        fits = data->items[i].type == PLUSH_DATA_NUMBER;
    return fits;
}

static void push_items(lua_State *lua, const PlushData *data, Conversion conversion)
{
    if (conversion != CONVERT_PLAIN && is_vector(data)) {
        double *values = vector_push(lua, (int)data->count, 1)->values;
        for (size_t i = 0; i < data->count; i++)
            values[i] = data->items[i].number;
        return;
    }
    bool list = data->type == PLUSH_DATA_LIST;
    luaL_checkstack(lua, STACK_SLOTS, "data is nested too deeply");
    lua_createtable(lua, list ? (int)data->count : 0, list ? 0 : (int)data->count);
    for (size_t i = 0; i < data->count; i++) {
        convert_push(lua, &data->items[i], conversion);
        if (list)
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
        else
            lua_setfield(lua, -2, data->items[i].key);
    }
}

void convert_push(lua_State *lua, const PlushData *data, Conversion conversion)
{
    if (data->type == PLUSH_DATA_NONE)
        lua_pushnil(lua);
    else if (data->type == PLUSH_DATA_BOOL)
        lua_pushboolean(lua, data->flag);
    else if (data->type == PLUSH_DATA_NUMBER)
        number_push(lua, data->number);
    else if (data->type == PLUSH_DATA_TEXT)
        lua_pushstring(lua, data->text);
    else
        push_items(lua, data, conversion);
    if (conversion == CONVERT_FROZEN)
        library_freeze(lua);
}

typedef struct {
    lua_State *lua;
    PlushArena *arena;
    bool sandboxed;
    size_t values;
    bool in_keys; // The next value is a ramp's `keys`: {[1] = 0, [2] = 5} is no list there.
} Reader;

static PlushData read_value(Reader *reader, int index, int depth);

static PlushData read_number(lua_State *lua, double number)
{
    if (!isfinite(number))
        luaL_error(lua, "the result is %s", isnan(number) ? "not a number (NaN)" : "infinite");
    return PLUSH_DATA_OF_NUMBER(number);
}

static const char *read_text(Reader *reader, int index)
{
    size_t size;
    const char *text = lua_tolstring(reader->lua, index, &size);
    if (strlen(text) != size)
        luaL_error(reader->lua, "text cannot hold a zero byte");
    reader->values += size / sizeof(PlushData);
    return string_copy_n(reader->arena, text, size);
}

static const char *read_key(Reader *reader, int index)
{
    if (lua_type(reader->lua, index) == LUA_TSTRING)
        return read_text(reader, index);
    if (lua_type(reader->lua, index) != LUA_TNUMBER)
        luaL_error(reader->lua, "a key must be text or a number, not a %s", luaL_typename(reader->lua, index));
    Text text = {reader->arena};
    text_add_number(&text, lua_tonumber(reader->lua, index));
    return text_string(&text);
}

static int field_compare(const void *a, const void *b)
{
    return strcmp(((const PlushData *)a)->key, ((const PlushData *)b)->key);
}

// Reads the table on top of the stack.
static PlushData read_table(Reader *reader, int depth)
{
    lua_State *lua = reader->lua;
    int table = lua_gettop(lua);
    size_t count = 0, length = lua_rawlen(lua, table);
    bool list = !reader->in_keys;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1), count++)
        list = list && lua_isinteger(lua, -2) && (size_t)lua_tointeger(lua, -2) - 1 < length;
    list = list && count == length;

    PlushData *items = PLUSH_NEW_RAW(reader->arena, PlushData, count), *next = items;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        PlushData *item = list ? &items[lua_tointeger(lua, -2) - 1] : next++;
        const char *key = list ? NULL : read_key(reader, table + 1);
        reader->in_keys = key && string_equal(key, "keys");
        *item = read_value(reader, table + 2, depth + 1);
        item->key = key;
    }
    if (!list)
        qsort(items, count, sizeof *items, field_compare);
    return (PlushData){list ? PLUSH_DATA_LIST : PLUSH_DATA_RECORD, (uint32_t)count, .items = items};
}

static PlushData read_value(Reader *reader, int index, int depth)
{
    lua_State *lua = reader->lua;
    if (depth > DEEPEST || ++reader->values > MOST_VALUES)
        luaL_error(lua, "a table holds itself, or has more than %d levels or %d values", DEEPEST, MOST_VALUES);
    int type = lua_type(lua, index);
    if (type == LUA_TNIL || type == LUA_TNONE)
        return (PlushData){0};
    if (type == LUA_TBOOLEAN)
        return PLUSH_DATA_OF_BOOL(lua_toboolean(lua, index));
    if (type == LUA_TNUMBER)
        return read_number(lua, lua_tonumber(lua, index));
    if (type == LUA_TSTRING)
        return PLUSH_DATA_OF_TEXT(read_text(reader, index));

    const Vector *vector = reader->sandboxed ? vector_at(lua, index) : NULL;
    PlushData data = PLUSH_DATA_EMPTY_LIST;
    if (vector) {
        for (int i = 0; i < vector->width; i++)
            plush_data_push(reader->arena, &data, read_number(lua, vector->values[i]));
        return data;
    }
    if (type != LUA_TTABLE)
        luaL_error(lua, "a %s cannot be used as a value here", luaL_typename(lua, index));
    luaL_checkstack(lua, STACK_SLOTS, "a table is nested too deeply");
    lua_pushvalue(lua, index);
    data = read_table(reader, depth);
    lua_pop(lua, 1);
    return data;
}

PlushData convert_read(lua_State *lua, int index, PlushArena *arena, Conversion conversion)
{
    return read_value(&(Reader){lua, arena, conversion != CONVERT_PLAIN}, lua_absindex(lua, index), 0);
}
