#include "lua/maths.h"

#include "base/list.h"
#include "base/random.h"
#include "base/vec.h"
#include "geo/noise.h"
#include "lua/vector.h"

#include <string.h>

enum { MOST_ARGUMENTS = 5, MOST_OCTAVES = 16 };

typedef struct {
    Operand operands[MOST_ARGUMENTS];
    int count;
    size_t lanes;
} Arguments;

// `widths` has a digit for each argument: its width, or 0 for any. Those past `required` may be left out.
static void read_arguments(lua_State *lua, const char *widths, int required, Arguments *arguments)
{
    int given = lua_gettop(lua), most = (int)strlen(widths);
    if (given > most)
        luaL_argerror(lua, most + 1, "too many arguments");
    arguments->count = given > required ? given : required;
    arguments->lanes = 1;
    for (int i = 0; i < arguments->count; i++)
        arguments->lanes =
            max_size(arguments->lanes, operand_check(lua, i + 1, widths[i] - '0', &arguments->operands[i]));
}

// Functions that work on each component by itself.

static double clamp(double x, double low, double high) { return x < low ? low : x > high ? high : x; }
static double share(double x, double from, double to)
{
    return from == to ? x >= to : clamp((x - from) / (to - from), 0, 1);
}
static double ease(double t) { return t * t * (3 - 2 * t); }

// Each has a name, a number of arguments, and a formula in x[0], x[1] and so on.
#define FORMULAS(X)                                                                                                    \
    X(sin, 1, sin(x[0]))                                                                                               \
    X(cos, 1, cos(x[0]))                                                                                               \
    X(tan, 1, tan(x[0]))                                                                                               \
    X(asin, 1, asin(x[0]))                                                                                             \
    X(acos, 1, acos(x[0]))                                                                                             \
    X(atan, 2, atan2(x[0], x[1]))                                                                                      \
    X(sqrt, 1, sqrt(x[0]))                                                                                             \
    X(exp, 1, exp(x[0]))                                                                                               \
    X(log, 1, log(x[0]))                                                                                               \
    X(abs, 1, fabs(x[0]))                                                                                              \
    X(floor, 1, floor(x[0]))                                                                                           \
    X(ceil, 1, ceil(x[0]))                                                                                             \
    X(rad, 1, x[0] * RADIANS_PER_DEGREE)                                                                               \
    X(deg, 1, x[0] * (180 / PI))                                                                                       \
    X(min, 2, x[1] < x[0] ? x[1] : x[0])                                                                               \
    X(max, 2, x[1] > x[0] ? x[1] : x[0])                                                                               \
    X(round, 1, round(x[0]))                                                                                           \
    X(fract, 1, x[0] - floor(x[0]))                                                                                    \
    X(sign, 1, (x[0] > 0) - (x[0] < 0))                                                                                \
    X(clamp, 3, clamp(x[0], x[1], x[2]))                                                                               \
    X(lerp, 3, x[0] + (x[1] - x[0]) * x[2])                                                                            \
    X(fit, 5, x[3] + (x[4] - x[3]) * share(x[0], x[1], x[2]))                                                          \
    X(smoothstep, 3, ease(share(x[2], x[0], x[1])))                                                                    \
    X(less, 2, x[0] < x[1])                                                                                            \
    X(equal, 2, x[0] == x[1])                                                                                          \
    X(where, 3, x[0] != 0 ? x[1] : x[2])

typedef struct {
    const char *name;
    int arity;
    double (*formula)(const double *x);
} Formula;

#define DEFINE_FORMULA(name, arity, body)                                                                              \
    static double formula_##name(const double *x) { return body; }
#define LIST_FORMULA(name, arity, body) {#name, arity, formula_##name},
FORMULAS(DEFINE_FORMULA)
static const Formula FORMULA_TABLE[] = {FORMULAS(LIST_FORMULA)};

static bool has_vectors(lua_State *lua)
{
    for (int i = lua_gettop(lua); i > 0; i--)
        if (lua_type(lua, i) == LUA_TUSERDATA || lua_type(lua, i) == LUA_TTABLE)
            return true;
    return false;
}

// Its upvalues are the Formula, and Lua's function of that name or nil.
static int apply_formula(lua_State *lua)
{
    lua_CFunction original = lua_tocfunction(lua, lua_upvalueindex(2));
    if (original && !has_vectors(lua))
        return original(lua);
    const Formula *formula = lua_touserdata(lua, lua_upvalueindex(1));
    if (formula->formula == formula_atan && lua_gettop(lua) == 1)
        lua_pushinteger(lua, 1);
    Arguments arguments;
    Result result;
    read_arguments(lua, &"00000"[MOST_ARGUMENTS - formula->arity], formula -> arity, &arguments);
    result_begin(lua, &result, operands_width(lua, arguments.operands, arguments.count), arguments.lanes);
    for (int component = 0; component < result.width; component++)
        for (size_t lane = 0; lane < result.lanes; lane++) {
            double x[MOST_ARGUMENTS];
            for (int i = 0; i < arguments.count; i++)
                x[i] = operand_at(&arguments.operands[i], component, lane);
            result_set(&result, component, lane, formula->formula(x));
        }
    if (result.values != &result.own)
        return 1;
    number_push(lua, result.own);
    return 1;
}

// Functions of whole vectors. They see one lane: each argument's components, with zeros for what is absent.

typedef struct {
    union {
        double at[MOST_COMPONENTS];
        Vec3d xyz;
        double number;
    };
    int width;
} Lane;

static double lane_dot(const Lane *a, const Lane *b) { return vec3d_dot(a->xyz, b->xyz) + a->at[3] * b->at[3]; }

static void dot(const Lane *x, Lane *out) { out->number = lane_dot(&x[0], &x[1]); }
static void length(const Lane *x, Lane *out) { out->number = sqrt(lane_dot(x, x)); }
static void length2(const Lane *x, Lane *out) { out->number = lane_dot(x, x); }
static void cross(const Lane *x, Lane *out) { out->xyz = vec3d_cross(x[0].xyz, x[1].xyz); }

static void distance(const Lane *x, Lane *out)
{
    Lane step;
    for (int i = 0; i < MOST_COMPONENTS; i++)
        step.at[i] = x[0].at[i] - x[1].at[i];
    length(&step, out);
}

static void normalize(const Lane *x, Lane *out)
{
    double size = sqrt(lane_dot(x, x));
    for (int i = 0; i < MOST_COMPONENTS; i++)
        out->at[i] = size == 0 ? 0 : x->at[i] / size;
}

// Rodrigues' formula.
static void rotate(const Lane *x, Lane *out)
{
    Lane axis;
    normalize(&x[1], &axis);
    double angle = lane_dot(&axis, &axis) > 0 ? x[2].number * RADIANS_PER_DEGREE : 0;
    Vec3d along = vec3d_scale(axis.xyz, vec3d_dot(axis.xyz, x->xyz));
    Vec3d across = vec3d_scale(vec3d_sub(x->xyz, along), cos(angle));
    out->xyz = vec3d_add(vec3d_add(along, across), vec3d_scale(vec3d_cross(axis.xyz, x->xyz), sin(angle)));
}

static uint64_t hash_lanes(const Lane *x)
{
    uint64_t hash = 0;
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        for (int component = 0; component < x[i].width; component++) {
            double number = x[i].at[component] + 0.0; // Makes -0 into 0.
            uint64_t bits;
            memcpy(&bits, &number, sizeof bits);
            hash = random_bits(hash, bits);
        }
    return hash;
}

static void hashed(const Lane *x, Lane *out)
{
    uint64_t hash = hash_lanes(x);
    for (int i = 0; i < out->width; i++)
        out->at[i] = random_unit(hash, (uint64_t)i);
}

static Noise noise_of(const Lane *x)
{
    return (Noise){.seed = (int)fmin(fabs(x[2].number), INT32_MAX),
                   .octaves = (int)fmin(fmax(x[1].number, 1), MOST_OCTAVES),
                   .roughness = 0.5F};
}

// Noise repeats, so a far place can be brought near before it is rounded to floats. A lone number runs along a slanted
// line, since noise is zero at every whole place.
static Vec3 noise_place(const Lane *x)
{
    const double period = 256;
    Vec3d place = x->width > 1 ? x->xyz : (Vec3d){x->number, 0.37, 0.71};
    if (!isfinite(place.x + place.y + place.z))
        return (Vec3){0};
    return vec3_from((Vec3d){fmod(place.x, period), fmod(place.y, period), fmod(place.z, period)});
}

static void noise(const Lane *x, Lane *out) { out->number = noise_value(noise_of(x), noise_place(x)); }
static void noise3(const Lane *x, Lane *out) { out->xyz = vec3d_from(noise_vector(noise_of(x), noise_place(x))); }
static void curl(const Lane *x, Lane *out) { out->xyz = vec3d_from(noise_curl(noise_of(x), noise_place(x))); }

typedef struct {
    const char *name;
    const char *widths; // As read_arguments takes them.
    int required;
    int width; // Of the result; 0 for that of the first argument.
    void (*kernel)(const Lane *x, Lane *out);
} Kernel;

static const Kernel KERNELS[] = {
    {"dot", "00", 2, 1, dot},        {"cross", "33", 2, 3, cross},       {"length", "0", 1, 1, length},
    {"length2", "0", 1, 1, length2}, {"distance", "00", 2, 1, distance}, {"normalize", "0", 1, 0, normalize},
    {"rotate", "331", 3, 3, rotate}, {"rand", "00000", 1, 1, hashed},    {"rand3", "00000", 1, 3, hashed},
    {"noise", "011", 1, 1, noise},   {"noise3", "011", 1, 3, noise3},    {"curl", "011", 1, 3, curl},
};

static int apply_kernel(lua_State *lua)
{
    const Kernel *kernel = lua_touserdata(lua, lua_upvalueindex(1));
    Arguments arguments;
    read_arguments(lua, kernel->widths, kernel->required, &arguments);
    Lane x[MOST_ARGUMENTS] = {0}, out = {.width = kernel->width ? kernel->width : arguments.operands[0].width};
    for (int i = 0; i < arguments.count; i++)
        x[i].width = arguments.operands[i].width;
    if (kernel->required == 2 && x[0].width != x[1].width)
        luaL_argerror(lua, 2, "it must have as many components as the first");
    Result result;
    result_begin(lua, &result, out.width, arguments.lanes);
    for (size_t lane = 0; lane < result.lanes; lane++) {
        for (int i = 0; i < arguments.count; i++)
            for (int component = 0; component < x[i].width; component++)
                x[i].at[component] = operand_at(&arguments.operands[i], component, lane);
        kernel->kernel(x, &out);
        for (int component = 0; component < out.width; component++)
            result_set(&result, component, lane, out.at[component]);
    }
    return result_end(lua, &result);
}

// The rest.

// vec(x, y, z), vec(xy, z), vec(v) for a copy, vec(x) for three alike, vec() for zero.
static int make_vector(lua_State *lua)
{
    if (lua_gettop(lua) == 0)
        lua_pushinteger(lua, 0);
    Arguments arguments;
    read_arguments(lua, "0000", 1, &arguments);
    int width = 0;
    for (int i = 0; i < arguments.count; i++)
        width += arguments.operands[i].width;
    if (width > MOST_COMPONENTS)
        sandbox_fail(lua, "a vector has at most %d components, not %d", MOST_COMPONENTS, width);
    double *out = vector_push(lua, width == 1 ? 3 : width, arguments.lanes)->values;
    for (int i = 0; i < arguments.count; i++)
        for (int component = 0; component < (width == 1 ? 3 : arguments.operands[i].width); component++)
            for (size_t lane = 0; lane < arguments.lanes; lane++)
                *out++ = operand_at(&arguments.operands[i], component, lane);
    return 1;
}

// As Lua's math.random, from the seed, the element and the number of draws so far.
static int draw(lua_State *lua)
{
    Dice *dice = &sandbox_of(lua)->dice;
    int given = lua_gettop(lua);
    double low = given > 1 ? (double)luaL_checkinteger(lua, 1) : 1;
    double high = given ? (double)luaL_checkinteger(lua, given) : 1;
    luaL_argcheck(lua, low <= high, given, "interval is empty");
    uint64_t seed = random_bits(dice->seed, dice->draws++);
    Result result;
    result_begin(lua, &result, 1, dice->lanes);
    for (size_t lane = 0; lane < dice->lanes; lane++) {
        double unit = random_unit(seed, dice->first + lane);
        result_set(&result, 0, lane, given ? low + floor(unit * (high - low + 1)) : unit);
    }
    if (!given || dice->lanes > 1)
        return result_end(lua, &result);
    number_push(lua, result.own);
    return 1;
}

static int reseed(lua_State *lua)
{
    Dice *dice = &sandbox_of(lua)->dice;
    dice->seed = hash_lanes((Lane[MOST_ARGUMENTS]){{.number = luaL_checknumber(lua, 1), .width = 1}});
    dice->draws = 0;
    return 0;
}

static int sample_ramp(lua_State *lua)
{
    const PlushRamp *ramp = lua_touserdata(lua, lua_upvalueindex(1));
    Operand at;
    Result result;
    result_begin(lua, &result, (int)ramp->width, operand_check(lua, 1, 1, &at));
    for (int component = 0; component < result.width; component++)
        for (size_t lane = 0; lane < result.lanes; lane++)
            result_set(&result, component, lane, plush_ramp_at(ramp, operand_at(&at, 0, lane), (size_t)component));
    return result_end(lua, &result);
}

void maths_push_ramp(lua_State *lua, const PlushRamp *ramp)
{
    lua_pushlightuserdata(lua, (void *)ramp);
    lua_pushcclosure(lua, sample_ramp, 1);
}

void maths_open(lua_State *lua)
{
    int math = lua_gettop(lua);
    for (const Formula *formula = FORMULA_TABLE; formula < FORMULA_TABLE + COUNT_OF(FORMULA_TABLE); formula++) {
        lua_pushlightuserdata(lua, (void *)formula);
        bool replaces = lua_getfield(lua, math, formula->name) != LUA_TNIL;
        lua_pushcclosure(lua, apply_formula, 2);
        if (replaces) {
            lua_pushvalue(lua, -1);
            lua_setfield(lua, math, formula->name);
        }
        lua_setglobal(lua, formula->name);
    }
    for (const Kernel *kernel = KERNELS; kernel < KERNELS + COUNT_OF(KERNELS); kernel++) {
        lua_pushlightuserdata(lua, (void *)kernel);
        lua_pushcclosure(lua, apply_kernel, 1);
        lua_setglobal(lua, kernel->name);
    }
    luaL_setfuncs(lua, (const luaL_Reg[]){{"random", draw}, {"randomseed", reseed}, {NULL, NULL}}, 0);
    lua_getglobal(lua, "lerp");
    lua_setglobal(lua, "mix");
    lua_register(lua, "random", draw);
    lua_register(lua, "vec", make_vector);
    lua_pushnumber(lua, PI);
    lua_setglobal(lua, "pi");
}
