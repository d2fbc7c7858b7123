// plush.csv: a shot list as Lua tables.

#include "engine/script/module.h"

#include "base/csv.h"
#include "base/files.h"
#include "base/number.h"
#include "base/shipped.h"
#include "base/text.h"
#include "engine/cook/session.h"
#include "lua/vector.h"

// 010 is a shot's name, not ten.
static void push_cell(lua_State *lua, const Csv *csv, const char *text, bool as_text)
{
    double number;
    bool decimal_comma = csv->separator != ',' && strchr(text, ',');
    if (!as_text && (decimal_comma ? csv_number(csv->separator, text, &number) : number_guess(text, &number)))
        number_push(lua, number);
    else
        lua_pushstring(lua, text);
}

int module_csv(lua_State *lua)
{
    const char *path = luaL_checkstring(lua, 1);
    lua_settop(lua, 2);
    PlushArena *arena = script_scratch(lua);
    PlushData options = script_options(lua, 2, arena, PLUSH_NAMES("text"));
    PlushError error;
    const PlushFile *file = plush_files_open(files_create(arena, NULL), shipped_path(arena, path), &error);
    const char *bytes = file ? plush_file_read_all(arena, file, &error) : NULL;
    if (!bytes)
        return script_raise(lua, PLUSH_FAILED, plush_format(arena, "plush: error: %s", error.message));
    Csv csv;
    if (!csv_parse(arena, bytes, plush_file_size(file), &csv, &error))
        return script_raise(lua, PLUSH_FAILED,
                            plush_format(arena, "%s:%d:%d: error: %s", path, csv.line, csv.column, error.message));
    for (size_t i = 0; i < csv.warning_count; i++)
        engine_tell(script_of(lua)->options.engine,
                    plush_format(arena, "%s:%d:1: warning: %s\n", path, csv.warnings[i].line, csv.warnings[i].text));

    lua_createtable(lua, (int)csv.row_count, 0);
    for (size_t row = 0; row < csv.row_count; row++) {
        lua_createtable(lua, 0, (int)csv.column_count);
        for (size_t column = 0; column < csv.column_count; column++) {
            const char *text = csv.cells[row * csv.column_count + column].text;
            if (!*text)
                continue;
            push_cell(lua, &csv, text, plush_data_number(&options, "text") != 0);
            lua_setfield(lua, -2, csv.names[column]);
        }
        lua_rawseti(lua, -2, (lua_Integer)row + 1);
    }
    lua_createtable(lua, (int)csv.column_count, 0);
    for (size_t column = 0; column < csv.column_count; column++) {
        lua_pushstring(lua, csv.names[column]);
        lua_rawseti(lua, -2, (lua_Integer)column + 1);
    }
    return 2;
}
