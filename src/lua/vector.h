// Vectors in Lua, and arrays: a number or a vector for each of many elements, which the same operators work on.
#pragma once

#include "lua/sandbox.h"

enum { MOST_COMPONENTS = 4 };

// The first field of every userdata in a sandbox.
typedef enum { USERDATA_VECTOR = 1, USERDATA_GEOMETRY } UserdataTag;

typedef struct {
    UserdataTag tag;
    uint8_t width; // Components. Only an array has just one.
    bool frozen;
    size_t lanes;    // Elements: more than one in an array.
    double values[]; // Every lane's x, then every lane's y, and so on.
} Vector;

// Anything that arithmetic takes. A number serves for every component, and one element for every lane. It may point
// into itself, so it must not be copied.
typedef struct {
    int width;
    size_t lanes, lane_step, component_step;
    const double *values;
    double own[MOST_COMPONENTS];
} Operand;

// A result being made.
typedef struct {
    int width;
    size_t lanes;
    double *values, own;
} Result;

void vector_open(lua_State *lua);
// 0 to 3 for x, y, z and w; else -1.
static inline int vector_component(char letter)
{
    return letter == 'w' ? 3 : letter >= 'x' && letter <= 'z' ? letter - 'x' : -1;
}
// Unfilled.
Vector *vector_push(lua_State *lua, int width, size_t lanes);
void vector_push_vec3(lua_State *lua, PlushVec3d value);
// NULL if the value is something else.
Vector *vector_at(lua_State *lua, int index);
// Pushes a number, as an integer if it is whole, so that it prints as 5 and not as 5.0.
void number_push(lua_State *lua, double number);

// Takes a number, a bool, a vector, an array, or a table of two to four numbers.
bool operand_read(lua_State *lua, int index, Operand *operand);
// The same for an argument, which must have this width; any width if it is 0. Returns the lanes.
size_t operand_check(lua_State *lua, int index, int width, Operand *operand);

static inline double operand_at(const Operand *operand, int component, size_t lane)
{
    return operand->values[(size_t)component * operand->component_step + lane * operand->lane_step];
}

static inline PlushVec3d operand_vec3(const Operand *operand, size_t lane)
{
    return (PlushVec3d){operand_at(operand, 0, lane), operand_at(operand, 1, lane), operand_at(operand, 2, lane)};
}

// The width that these have in common. Raises if two vectors differ in it.
int operands_width(lua_State *lua, const Operand *operands, int count);

// Between these two, fill the result and leave the stack alone. Then it is on top, as a plain number if it is one.
void result_begin(lua_State *lua, Result *result, int width, size_t lanes);
int result_end(lua_State *lua, const Result *result); // Returns 1.

static inline void result_set(const Result *result, int component, size_t lane, double value)
{
    result->values[(size_t)component * result->lanes + lane] = value;
}

static inline void result_set_vec3(const Result *result, size_t lane, PlushVec3d value)
{
    result_set(result, 0, lane, value.x);
    result_set(result, 1, lane, value.y);
    result_set(result, 2, lane, value.z);
}
