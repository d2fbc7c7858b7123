#include "lua/wrangle/edits.h"

#include "base/text.h"
#include "lua/library.h"
#include "lua/wrangle/query.h"

#include <float.h>

enum { MOST_BYTES = 512 << 20, LONGEST_NOTE = 500 };

static Editor *editor_of(lua_State *lua)
{
    Editor *editor = lua_touserdata(lua, lua_upvalueindex(1));
    if (editor->arrays)
        sandbox_fail(lua, "the array form can set its own attributes and remove(flags), but cannot add or set others");
    return editor;
}

static void charge(lua_State *lua, Editor *editor, size_t bytes)
{
    if ((editor->edits->bytes += bytes) > MOST_BYTES)
        sandbox_fail(lua, "the code has added or set more than %d MB: look for a loop that never ends",
                     MOST_BYTES >> 20);
}

#define NOTE(lua, editor, list, ...)                                                                                   \
    (charge(lua, editor, sizeof *(editor)->edits->list.items),                                                         \
     LIST_PUSH((editor)->arena, &(editor)->edits->list, __VA_ARGS__))

static const char *keep_text(lua_State *lua, Editor *editor, const char *text)
{
    const char *kept = map_get_name(&editor->names, text);
    if (!kept) {
        charge(lua, editor, strlen(text));
        kept = string_copy(editor->arena, text);
        *map_slot_name(editor->arena, &editor->names, kept) = (void *)kept;
    }
    return kept;
}

static int32_t current_target(lua_State *lua, Editor *editor)
{
    const NameList *targets = &editor->edits->targets;
    if (!targets->count || targets->items[targets->count - 1] != editor->target)
        NOTE(lua, editor, targets, editor->target);
    return (int32_t)targets->count - 1;
}

static size_t count_with_added(const Editor *editor, PlushDomain domain)
{
    const size_t added[] = {editor->edits->points.count, editor->edits->members.count, editor->edits->faces.count};
    return subject_count(editor->subject, domain) + added[domain];
}

static size_t check_element(lua_State *lua, const Editor *editor, PlushDomain domain, int index)
{
    return query_element(lua, luaL_checknumber(lua, index), count_with_added(editor, domain), plush_domain_name(domain),
                         "the geometry");
}

// Settings.

// Takes the value off the top of the stack.
static void note_setting(lua_State *lua, Editor *editor, const char *name, PlushDomain domain, size_t element)
{
    if (!*name || (string_equal(name, "P") && domain != PLUSH_ON_POINT))
        sandbox_fail(lua, "'%s' cannot name an attribute of a %s", name, plush_domain_name(domain));
    Given given;
    given_read(lua, -1, name, &given);
    Setting setting = {keep_text(lua, editor, name), domain, given.type, sandbox_line(lua), element};
    if (given.type == PLUSH_TYPE_TEXT)
        setting.text = keep_text(lua, editor, given.text);
    for (int i = 0; i < given.numbers.width; i++)
        setting.numbers[i] = operand_at(&given.numbers, i, 0);
    NOTE(lua, editor, settings, setting);
    lua_pop(lua, 1);
}

// Notes a table of attributes, if there is one at `index`. On corners each is a list of `count` values.
static void note_settings(lua_State *lua, Editor *editor, int index, PlushDomain domain, size_t first, size_t count)
{
    if (lua_isnoneornil(lua, index))
        return;
    int top = lua_gettop(lua);
    library_push_contents(lua, index);
    for (lua_pushnil(lua); lua_next(lua, top + 1); lua_settop(lua, top + 2)) {
        luaL_argcheck(lua, lua_type(lua, -2) == LUA_TSTRING, index, "attributes are written {name = value}");
        const char *name = lua_tostring(lua, -2);
        if (domain != PLUSH_ON_CORNER) {
            note_setting(lua, editor, name, domain, first);
            continue;
        }
        if (!lua_istable(lua, -1) || luaL_len(lua, -1) != (lua_Integer)count)
            sandbox_fail(lua, "'%s' must be a list of %zu values, one for each point", name, count);
        for (size_t i = 0; i < count; i++) {
            lua_geti(lua, -1, (lua_Integer)i + 1);
            note_setting(lua, editor, name, domain, first + i);
        }
    }
    lua_settop(lua, top);
}

static int set_on(lua_State *lua, PlushDomain domain)
{
    Editor *editor = editor_of(lua);
    luaL_checkany(lua, 3);
    lua_settop(lua, 3);
    note_setting(lua, editor, luaL_checkstring(lua, 1), domain, check_element(lua, editor, domain, 2));
    return 0;
}

static int set_point(lua_State *lua) { return set_on(lua, PLUSH_ON_POINT); }
static int set_face(lua_State *lua) { return set_on(lua, PLUSH_ON_FACE); }

// Additions.

static int choose_target(lua_State *lua)
{
    Editor *editor = editor_of(lua);
    const char *name = luaL_checkstring(lua, 1);
    luaL_argcheck(lua, *name, 1, "a part needs a name");
    editor->target = keep_text(lua, editor, name);
    note_settings(lua, editor, 2, PLUSH_ON_PART, (size_t)current_target(lua, editor), 1);
    return 0;
}

static size_t note_point(lua_State *lua, Editor *editor, const Operand *place)
{
    NewPoint point = {operand_vec3(place, 0), current_target(lua, editor)};
    if (!(vec3d_length(point.place) <= FLT_MAX))
        sandbox_fail(lua, "a new point would be NaN or infinite");
    NOTE(lua, editor, points, point);
    return count_with_added(editor, PLUSH_ON_POINT) - 1;
}

static int add_point(lua_State *lua)
{
    Editor *editor = editor_of(lua);
    Operand place;
    operand_check(lua, 1, 3, &place);
    size_t point = note_point(lua, editor, &place);
    note_settings(lua, editor, 2, PLUSH_ON_POINT, point, 1);
    lua_pushinteger(lua, (lua_Integer)point);
    return 1;
}

static int add_run(lua_State *lua, bool curve)
{
    Editor *editor = editor_of(lua);
    luaL_checktype(lua, 1, LUA_TTABLE);
    NewFace face = {curve, current_target(lua, editor), sandbox_line(lua), editor->edits->members.count,
                    (size_t)luaL_len(lua, 1)};
    luaL_argcheck(lua, face.count >= (curve ? 2U : 3U), 1,
                  curve ? "a curve needs two points" : "a face needs three points");
    for (size_t i = 0; i < face.count; i++, lua_pop(lua, 1)) {
        Operand place;
        bool numbered = lua_geti(lua, 1, (lua_Integer)i + 1) == LUA_TNUMBER;
        if (!numbered && (!operand_read(lua, -1, &place) || place.width != 3))
            luaL_argerror(lua, 1, "each item must be a point's number or a place");
        size_t point = numbered ? check_element(lua, editor, PLUSH_ON_POINT, -1) : note_point(lua, editor, &place);
        NOTE(lua, editor, members, point);
    }
    size_t number = count_with_added(editor, PLUSH_ON_FACE);
    NOTE(lua, editor, faces, face);
    note_settings(lua, editor, 2, PLUSH_ON_FACE, number, 1);
    note_settings(lua, editor, 3, PLUSH_ON_CORNER, subject_count(editor->subject, PLUSH_ON_CORNER) + face.first,
                  face.count);
    lua_pushinteger(lua, (lua_Integer)number);
    return 1;
}

static int add_face(lua_State *lua) { return add_run(lua, false); }
static int add_curve(lua_State *lua) { return add_run(lua, true); }

// Removals.

static int remove_on(lua_State *lua, PlushDomain domain)
{
    Editor *editor = editor_of(lua);
    Removal removal = {domain, check_element(lua, editor, domain, 1)};
    NOTE(lua, editor, removals, removal);
    return 0;
}

static int remove_point(lua_State *lua) { return remove_on(lua, PLUSH_ON_POINT); }
static int remove_face(lua_State *lua) { return remove_on(lua, PLUSH_ON_FACE); }

static int remove_this(lua_State *lua)
{
    Editor *editor = lua_touserdata(lua, lua_upvalueindex(1));
    if (editor->domain != PLUSH_ON_POINT && editor->domain != PLUSH_ON_FACE)
        sandbox_fail(lua, "remove() needs a point, a face or a curve: here use remove_point(i) or remove_face(i)");
    if (lua_isnoneornil(lua, 1))
        lua_pushboolean(lua, lua_isnone(lua, 1));
    Operand wanted;
    operand_check(lua, lua_gettop(lua), 1, &wanted);
    for (size_t lane = 0; lane < editor->lanes; lane++)
        if (operand_at(&wanted, 0, lane) != 0 && (!editor->flags || editor->flags[lane] != 0))
            NOTE(lua, editor, removals, (Removal){editor->domain, editor->element + lane});
    return 0;
}

static int print(lua_State *lua)
{
    Editor *editor = lua_touserdata(lua, lua_upvalueindex(1));
    if (editor->edits->notes.count > MOST_NOTES)
        return 0;
    Text note = {editor->arena};
    for (int i = 1, count = lua_gettop(lua); i <= count && note.size < LONGEST_NOTE; i++, lua_pop(lua, 1))
        text_print(&note, "%s%.*s", i > 1 ? " " : "", LONGEST_NOTE, library_describe(lua, i));
    NOTE(lua, editor, notes, text_string(&note));
    return 0;
}

void edits_open(lua_State *lua, Editor *editor)
{
    static const luaL_Reg functions[] = {
        {"into", choose_target},
        {"add_point", add_point},
        {"add_face", add_face},
        {"add_curve", add_curve},
        {"set_point", set_point},
        {"set_face", set_face},
        {"set_curve", set_face},
        {"remove", remove_this},
        {"remove_point", remove_point},
        {"remove_face", remove_face},
        {"remove_curve", remove_face},
        {"print", print},
        {NULL, NULL},
    };
    lua_pushglobaltable(lua);
    lua_pushlightuserdata(lua, editor);
    luaL_setfuncs(lua, functions, 1);
    lua_pop(lua, 1);
}
