#include "lua/wrangle/strip.h"

#include "base/list.h"
#include "base/text.h"
#include "geo/attribute.h"
#include "value/part.h"

#include <float.h>
#include <math.h>

// Types.

int type_declared(const PlushData *types, const char *name)
{
    const char *wanted = plush_data_text(types, name);
    for (int type = 0; *wanted && type < TYPE_COUNT; type++)
        if (string_equal(wanted, plush_type_name((PlushType)type)))
            return type;
    return TYPE_UNKNOWN;
}

bool types_check(const PlushData *types, PlushError *error)
{
    for (size_t i = 0; i < types->count; i++) {
        const char *name = types->items[i].key;
        if (string_equal(name, "P"))
            return plush_error_set(error, "types: P is always a position");
        if (type_declared(types, name) == TYPE_UNKNOWN)
            return plush_error_set(error,
                                   "types: '%s' must be one of bool, int, float, double, vec2, vec3, vector, normal, "
                                   "position, vec4 and text",
                                   name);
    }
    return true;
}

int type_conventional(const char *name)
{
    static const struct {
        const char *name;
        PlushType type;
    } conventions[] = {
        {"P", PLUSH_TYPE_POSITION}, {"N", PLUSH_TYPE_NORMAL}, {"v", PLUSH_TYPE_VECTOR},    {"Cd", PLUSH_TYPE_VEC3},
        {"st", PLUSH_TYPE_VEC2},    {"id", PLUSH_TYPE_INT},   {"width", PLUSH_TYPE_FLOAT}, {"pin", PLUSH_TYPE_FLOAT},
    };
    for (size_t i = 0; i < COUNT_OF(conventions); i++)
        if (string_equal(name, conventions[i].name))
            return (int)conventions[i].type;
    return TYPE_UNKNOWN;
}

// Reading.

Strip strip_of(const PlushAttribute *attribute, PlushVec3d origin)
{
    Strip strip = {attribute->name,
                   attribute->domain,
                   attribute->type,
                   (int)type_width(attribute->type),
                   (void *)attribute->items,
                   attribute->text,
                   .uniform = attribute->domain == PLUSH_ON_PART};
    if (strip.type == PLUSH_TYPE_POSITION)
        memcpy(strip.origin, &origin, sizeof origin);
    return strip;
}

void strip_read(const Strip *strip, int component, size_t first, size_t count, double *values)
{
    size_t step = strip->uniform ? 0 : (size_t)strip->width, at = first * step + (size_t)component;
    if (!strip->items) {
        memset(values, 0, count * sizeof *values);
    } else if (strip->type == PLUSH_TYPE_BOOL) {
        for (size_t i = 0; i < count; i++)
            values[i] = ((const uint8_t *)strip->items)[at + i * step];
    } else if (strip->type == PLUSH_TYPE_INT) {
        for (size_t i = 0; i < count; i++)
            values[i] = ((const int32_t *)strip->items)[at + i * step];
    } else if (strip->type == PLUSH_TYPE_DOUBLE) {
        for (size_t i = 0; i < count; i++)
            values[i] = ((const double *)strip->items)[at + i * step];
    } else {
        double origin = strip->origin[component];
        for (size_t i = 0; i < count; i++)
            values[i] = origin + ((const float *)strip->items)[at + i * step];
    }
}

static const char *strip_text(const Strip *strip, size_t index)
{
    index = strip->uniform ? 0 : index;
    if (strip->strings)
        return strip->strings[index] ? strip->strings[index] : "";
    return strip->items ? strip->text + ((const int32_t *)strip->items)[index] : "";
}

static bool has_component(const Strip *strip, int component, PlushError *error)
{
    int width = strip->width;
    return component < 0 || (width > 1 && component < width) ||
           plush_error_set(error, "'%s' is of type %s, which has no .%c", strip->name, plush_type_name(strip->type),
                           "xyzw"[component]);
}

void strip_push(lua_State *lua, const Strip *strip, int component, size_t first, size_t count, bool arrays)
{
    PlushError error;
    if (!has_component(strip, component, &error))
        sandbox_fail(lua, "%s", error.message);
    int width = component < 0 ? strip->width : 1;
    component = component < 0 ? 0 : component;
    if (width == 0) {
        if (count > 1)
            sandbox_fail(lua, "'%s' is text, which the array form cannot read", strip->name);
        lua_pushstring(lua, strip_text(strip, first));
        return;
    }
    Result result;
    result_begin(lua, &result, width, count);
    for (int i = 0; i < width; i++)
        strip_read(strip, component + i, first, count, result.values + (size_t)i * count);
    if (count == 1 && strip->type == PLUSH_TYPE_BOOL && !arrays)
        lua_pushboolean(lua, result.own != 0);
    else if (count == 1 && strip->type == PLUSH_TYPE_INT)
        lua_pushinteger(lua, (lua_Integer)result.own);
    else
        result_end(lua, &result);
}

// Writing.

static void put_number(const Strip *strip, size_t at, int component, double value)
{
    if (strip->type == PLUSH_TYPE_BOOL)
        ((uint8_t *)strip->items)[at] = value != 0;
    else if (strip->type == PLUSH_TYPE_INT)
        ((int32_t *)strip->items)[at] = (int32_t)fmin(fmax(value, INT32_MIN), INT32_MAX);
    else if (strip->type == PLUSH_TYPE_DOUBLE)
        ((double *)strip->items)[at] = value;
    else
        ((float *)strip->items)[at] = (float)(value - strip->origin[component]);
}

static void fill(const Strip *strip, const Strip *initial, size_t count)
{
    int width = strip->width;
    if (width && initial->items && initial->type == strip->type && !initial->uniform) {
        memcpy(strip->items, initial->items, count * plush_type_size(strip->type));
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (!width)
            strip->strings[i] = strip_text(initial, i);
        for (int component = 0; component < width; component++) {
            double value;
            strip_read(initial, component, i, 1, &value);
            put_number(strip, i * (size_t)width + (size_t)component, component, value);
        }
    }
}

Strip strip_create(PlushArena *arena, const PlushPart *part, const char *name, PlushDomain domain, PlushType type,
                   const Strip *initial)
{
    Strip strip = strip_of(&(PlushAttribute){name, domain, type}, part->origin);
    size_t count = plush_part_count(part, domain);
    if (type == PLUSH_TYPE_TEXT)
        strip.strings = PLUSH_NEW(arena, const char *, count);
    else
        strip.items = buffer_create(arena, count, plush_type_size(type), type_scalar(type));
    if (initial)
        fill(&strip, initial, count);
    else if (strip.items)
        memset(strip.items, 0, count * plush_type_size(type));
    return strip;
}

void strip_attach(PlushArena *arena, const Strip *strip, PlushPart *part)
{
    size_t count = plush_part_count(part, strip->domain);
    if (string_equal(strip->name, "P")) {
        part->points = strip->items;
    } else if (strip->type == PLUSH_TYPE_TEXT) {
        for (size_t i = 0; i < count; i++)
            strip->strings[i] = strip_text(strip, i);
        plush_part_set_text(arena, part, strip->name, strip->domain, strip->strings);
    } else {
        plush_part_share(arena, part, (PlushAttribute){strip->name, strip->domain, strip->type, count, strip->items});
    }
}

void given_read(lua_State *lua, int index, const char *name, Given *given)
{
    static const PlushType by_width[] = {0, PLUSH_TYPE_FLOAT, PLUSH_TYPE_VEC2, PLUSH_TYPE_VEC3, PLUSH_TYPE_VEC4};
    int type = lua_type(lua, index);
    if (type == LUA_TSTRING) {
        given->type = PLUSH_TYPE_TEXT;
        given->numbers.width = 0;
        given->text = lua_tostring(lua, index);
    } else if (operand_read(lua, index, &given->numbers)) {
        given->type = type == LUA_TBOOLEAN ? PLUSH_TYPE_BOOL : by_width[given->numbers.width];
    } else {
        sandbox_fail(lua,
                     "the attribute '%s' cannot hold a %s value, only a number, a vector, a bool or text; for a "
                     "variable, write `local %s`",
                     name, lua_typename(lua, type), name);
    }
}

// One component of many floats: what dense data comes to.
static bool write_floats(const Strip *strip, int component, size_t first, size_t count, const double *values,
                         size_t value_step)
{
    size_t step = (size_t)strip->width;
    float *out = (float *)strip->items + first * step + component;
    double origin = strip->origin[component];
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        double value = values[i * value_step] - origin;
        finite &= fabs(value) <= FLT_MAX;
        out[i * step] = (float)value;
    }
    return finite;
}

static bool write_component(const Strip *strip, int component, size_t first, size_t count, const double *flags,
                            const double *values, size_t value_step, PlushError *error)
{
    if (!flags && type_scalar(strip->type) == SCALAR_FLOAT &&
        write_floats(strip, component, first, count, values, value_step))
        return true;
    for (size_t i = 0; i < count; i++) {
        double value = values[i * value_step];
        if (flags && flags[i] == 0)
            continue;
        if (!(fabs(value) <= FLT_MAX))
            return plush_error_set(error, "'%s' would become %s", strip->name, isnan(value) ? "NaN" : "infinite");
        if (strip->type == PLUSH_TYPE_INT && (value != floor(value) || fabs(value) > INT32_MAX))
            return plush_error_set(error,
                                   "'%s' is of type int, and cannot hold %.15g: round it, or change it in `types`",
                                   strip->name, value);
        put_number(strip, (first + i) * (size_t)strip->width + (size_t)component, component, value);
    }
    return true;
}

bool strip_write(PlushArena *arena, const Strip *strip, int component, size_t first, size_t count, const double *flags,
                 const Given *given, PlushError *error)
{
    if (!has_component(strip, component, error))
        return false;
    int width = component < 0 ? strip->width : 1, given_width = given->numbers.width;
    if (given_width != width && (given_width != 1 || width == 0))
        return plush_error_set(
            error, "%s'%s' is of type %s, and cannot take a %s value", component < 0 ? "" : "a component of ",
            strip->name, plush_type_name(component < 0 ? strip->type : PLUSH_TYPE_FLOAT), plush_type_name(given->type));
    const char *text = width ? NULL : string_copy(arena, given->text);
    for (size_t i = 0; text && i < count; i++)
        if (!flags || flags[i] != 0)
            strip->strings[first + i] = text;
    const Operand *numbers = &given->numbers;
    for (int i = 0; i < width; i++)
        if (!write_component(strip, component < 0 ? i : component, first, count, flags,
                             numbers->values + (size_t)i * numbers->component_step, numbers->lane_step, error))
            return false;
    return true;
}
