#include "lua/vector.h"

#include "base/vec.h"

#include <string.h>

static const double MOST_WHOLE = 1e15; // Doubles hold every whole number up to here.

Vector *vector_push(lua_State *lua, int width, size_t lanes)
{
    Vector *vector = lua_newuserdatauv(lua, sizeof *vector + (size_t)width * lanes * sizeof(double), 0);
    *vector = (Vector){USERDATA_VECTOR, (uint8_t)width, false, lanes};
    lua_rawgeti(lua, LUA_REGISTRYINDEX, sandbox_of(lua)->vector_type);
    lua_setmetatable(lua, -2);
    return vector;
}

void vector_push_vec3(lua_State *lua, Vec3d value) { memcpy(vector_push(lua, 3, 1)->values, &value, sizeof value); }

Vector *vector_at(lua_State *lua, int index)
{
    const UserdataTag *tag = lua_touserdata(lua, index);
    return tag && *tag == USERDATA_VECTOR ? (Vector *)tag : NULL;
}

void number_push(lua_State *lua, double number)
{
    if (fabs(number) <= MOST_WHOLE && number == (double)(lua_Integer)number)
        lua_pushinteger(lua, (lua_Integer)number);
    else
        lua_pushnumber(lua, number);
}

static bool read_table(lua_State *lua, int index, Operand *operand)
{
    index = lua_absindex(lua, index);
    lua_Integer width = luaL_len(lua, index);
    bool fits = width >= 2 && width <= MOST_COMPONENTS;
    for (int i = 0; fits && i < width; i++) {
        fits = lua_geti(lua, index, i + 1) == LUA_TNUMBER;
        operand->own[i] = lua_tonumber(lua, -1);
        lua_pop(lua, 1);
    }
    operand->width = (int)width;
    operand->component_step = 1;
    return fits;
}

bool operand_read(lua_State *lua, int index, Operand *operand)
{
    operand->width = 1;
    operand->lanes = 1;
    operand->lane_step = operand->component_step = 0;
    operand->values = operand->own;
    int type = lua_type(lua, index);
    if (type == LUA_TNUMBER || type == LUA_TBOOLEAN) {
        operand->own[0] = type == LUA_TNUMBER ? lua_tonumber(lua, index) : lua_toboolean(lua, index);
        return true;
    }
    const Vector *vector = vector_at(lua, index);
    if (!vector)
        return type == LUA_TTABLE && read_table(lua, index, operand);
    operand->width = vector->width;
    operand->lanes = vector->lanes;
    operand->lane_step = vector->lanes > 1;
    operand->component_step = vector->width > 1 ? vector->lanes : 0;
    operand->values = vector->values;
    return true;
}

size_t operand_check(lua_State *lua, int index, int width, Operand *operand)
{
    static const char *const expected[] = {"number or vector", "number", "vector of 2", "vector of 3", "vector of 4"};
    if (!operand_read(lua, index, operand) || (width && operand->width != width))
        luaL_typeerror(lua, index, expected[width]);
    return operand->lanes;
}

int operands_width(lua_State *lua, const Operand *operands, int count)
{
    int width = 1;
    for (int i = 0; i < count; i++) {
        if (width > 1 && operands[i].width > 1 && operands[i].width != width)
            sandbox_fail(lua, "cannot combine a vector of %d with a vector of %d", width, operands[i].width);
        width = operands[i].width > 1 ? operands[i].width : width;
    }
    return width;
}

void result_begin(lua_State *lua, Result *result, int width, size_t lanes)
{
    result->width = width;
    result->lanes = lanes;
    result->values = width > 1 || lanes > 1 ? vector_push(lua, width, lanes)->values : &result->own;
}

int result_end(lua_State *lua, const Result *result)
{
    if (result->values == &result->own)
        lua_pushnumber(lua, result->own);
    return 1;
}

// Operators.

// Inlined into each operator, whose loops over lanes then hold no call.
static inline __attribute__((always_inline)) int combine(lua_State *lua, double (*operation)(double a, double b))
{
    Operand operands[2];
    for (int i = 0; i < 2; i++)
        if (!operand_read(lua, i + 1, &operands[i]))
            sandbox_fail(lua, "attempt to perform arithmetic on a vector and a %s value", luaL_typename(lua, i + 1));
    const Operand *a = &operands[0], *b = &operands[1];
    Vector *result = vector_push(lua, operands_width(lua, operands, 2), max_size(a->lanes, b->lanes));
    double *out = result->values;
    for (int component = 0; component < result->width; component++)
        for (size_t lane = 0; lane < result->lanes; lane++)
            *out++ = operation(operand_at(a, component, lane), operand_at(b, component, lane));
    return 1;
}

// As Lua's own: with the sign of the divisor.
static double floored_remainder(double rest, double divisor)
{
    return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

#define OPERATOR(name, formula)                                                                                        \
    static double name##_numbers(double a, double b)                                                                   \
    {                                                                                                                  \
        (void)b;                                                                                                       \
        return formula;                                                                                                \
    }                                                                                                                  \
    static int name(lua_State *lua) { return combine(lua, name##_numbers); }

OPERATOR(add, a + b)
OPERATOR(subtract, a - b)
OPERATOR(multiply, (a * b))
OPERATOR(divide, a / b)
OPERATOR(divide_down, floor(a / b))
OPERATOR(modulo, floored_remainder(fmod(a, b), b))
OPERATOR(power, b == 2 ? a * a : pow(a, b))
OPERATOR(negate, -a)

static int refuse_order(lua_State *lua)
{
    sandbox_fail(lua, "vectors and arrays have no order: compare components or lengths and, in the array form, choose "
                      "with where(less(a, b), this, that)");
}

static int equal(lua_State *lua)
{
    const Vector *a = vector_at(lua, 1), *b = vector_at(lua, 2);
    bool same = a && b && a->width == b->width;
    if (same && (a->lanes > 1 || b->lanes > 1))
        sandbox_fail(lua, "== cannot compare arrays: use equal(a, b)");
    for (int i = 0; same && i < a->width; i++)
        same = a->values[i] == b->values[i];
    lua_pushboolean(lua, same);
    return 1;
}

// Components.

// The component that the key names, by letter or from 1; -1 if it is a number that names none.
static int find_component(lua_State *lua, const Vector *vector)
{
    if (lua_type(lua, 2) == LUA_TNUMBER) {
        lua_Integer position = lua_tointeger(lua, 2);
        return position >= 1 && position <= vector->width ? (int)position - 1 : -1;
    }
    const char *key = luaL_checkstring(lua, 2);
    int component = *key && !key[1] ? vector_component(*key) : -1;
    if (component < 0 || component >= vector->width || vector->width == 1)
        sandbox_fail(lua, "a vector of %d has no '%s'", vector->width, key);
    return component;
}

static int get(lua_State *lua)
{
    const Vector *vector = vector_at(lua, 1);
    int component = find_component(lua, vector);
    if (component < 0)
        return 0;
    const double *values = vector->values + (size_t)component * vector->lanes;
    if (vector->lanes > 1)
        memcpy(vector_push(lua, 1, vector->lanes)->values, values, vector->lanes * sizeof *values);
    else if (lua_type(lua, 2) == LUA_TNUMBER)
        number_push(lua, *values); // It may be a list of whole numbers.
    else
        lua_pushnumber(lua, *values);
    return 1;
}

static int set(lua_State *lua)
{
    Vector *vector = vector_at(lua, 1);
    int component = find_component(lua, vector);
    Operand value;
    if (vector->frozen)
        sandbox_fail(lua, "this vector is read-only: change a copy, made with vec(...)");
    if (component < 0)
        sandbox_fail(lua, "a vector of %d has no component %g", vector->width, lua_tonumber(lua, 2));
    if (!operand_read(lua, 3, &value) || value.width > 1)
        sandbox_fail(lua, "a component of a vector must be a number");
    if (value.lanes > vector->lanes)
        sandbox_fail(lua, "one vector cannot hold an array: build a new one with vec(x, y, z)");
    for (size_t lane = 0; lane < vector->lanes; lane++)
        vector->values[(size_t)component * vector->lanes + lane] = operand_at(&value, 0, lane);
    return 0;
}

static int count_components(lua_State *lua)
{
    lua_pushinteger(lua, vector_at(lua, 1)->width);
    return 1;
}

// An array shows its first element.
static int describe(lua_State *lua)
{
    const Vector *vector = vector_at(lua, 1);
    for (int i = 0; i < vector->width; i++) {
        lua_pushstring(lua, i ? ", " : "(");
        number_push(lua, vector->values[(size_t)i * vector->lanes]);
    }
    lua_pushstring(lua, vector->lanes > 1 ? ")..." : ")");
    lua_concat(lua, 2 * vector->width + 1);
    return 1;
}

void vector_open(lua_State *lua)
{
    static const luaL_Reg methods[] = {
        {"__add", add},         {"__sub", subtract},      {"__mul", multiply},
        {"__div", divide},      {"__idiv", divide_down},  {"__mod", modulo},
        {"__pow", power},       {"__unm", negate},        {"__lt", refuse_order},
        {"__le", refuse_order}, {"__eq", equal},          {"__index", get},
        {"__newindex", set},    {"__tostring", describe}, {"__len", count_components},
        {NULL, NULL},
    };
    luaL_newlib(lua, methods);
    lua_pushliteral(lua, "vector");
    lua_setfield(lua, -2, "__name");
    sandbox_of(lua)->vector_type = luaL_ref(lua, LUA_REGISTRYINDEX);
}
