#include "lua/wrangle/store.h"

#include "base/list.h"
#include "base/text.h"
#include "value/part.h"

#include <float.h>
#include <math.h>

// Types.

int type_width(PlushType type)
{
    if (type == PLUSH_TYPE_TEXT)
        return 0;
    return type_scalar(type) == SCALAR_FLOAT ? (int)(plush_type_size(type) / sizeof(float)) : 1;
}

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

Store store_of(const PlushAttribute *attribute, PlushVec3d origin)
{
    Store store = {attribute->name,          attribute->domain, attribute->type,
                   (void *)attribute->items, attribute->text,   .uniform = attribute->domain == PLUSH_ON_PART};
    if (store.type == PLUSH_TYPE_POSITION)
        memcpy(store.origin, &origin, sizeof origin);
    return store;
}

void store_read(const Store *store, int component, size_t first, size_t count, double *values)
{
    size_t step = store->uniform ? 0 : (size_t)type_width(store->type), at = first * step + (size_t)component;
    if (!store->items) {
        memset(values, 0, count * sizeof *values);
    } else if (store->type == PLUSH_TYPE_BOOL) {
        for (size_t i = 0; i < count; i++)
            values[i] = ((const uint8_t *)store->items)[at + i * step];
    } else if (store->type == PLUSH_TYPE_INT) {
        for (size_t i = 0; i < count; i++)
            values[i] = ((const int32_t *)store->items)[at + i * step];
    } else if (store->type == PLUSH_TYPE_DOUBLE) {
        for (size_t i = 0; i < count; i++)
            values[i] = ((const double *)store->items)[at + i * step];
    } else {
        double origin = store->origin[component];
        for (size_t i = 0; i < count; i++)
            values[i] = origin + ((const float *)store->items)[at + i * step];
    }
}

const char *store_text(const Store *store, size_t index)
{
    index = store->uniform ? 0 : index;
    if (store->strings)
        return store->strings[index] ? store->strings[index] : "";
    return store->items ? store->text + ((const int32_t *)store->items)[index] : "";
}

static bool has_component(const Store *store, int component, PlushError *error)
{
    int width = type_width(store->type);
    return component < 0 || (width > 1 && component < width) ||
           plush_error_set(error, "'%s' is of type %s, which has no .%c", store->name, plush_type_name(store->type),
                           "xyzw"[component]);
}

void store_push(lua_State *lua, const Store *store, int component, size_t first, size_t count, bool arrays)
{
    PlushError error;
    if (!has_component(store, component, &error))
        sandbox_fail(lua, "%s", error.message);
    int width = component < 0 ? type_width(store->type) : 1;
    component = component < 0 ? 0 : component;
    if (width == 0) {
        if (count > 1)
            sandbox_fail(lua, "'%s' is text, which the array form cannot read", store->name);
        lua_pushstring(lua, store_text(store, first));
        return;
    }
    Result result;
    result_begin(lua, &result, width, count);
    for (int i = 0; i < width; i++)
        store_read(store, component + i, first, count, result.values + (size_t)i * count);
    if (count == 1 && store->type == PLUSH_TYPE_BOOL && !arrays)
        lua_pushboolean(lua, result.own != 0);
    else if (count == 1 && store->type == PLUSH_TYPE_INT)
        lua_pushinteger(lua, (lua_Integer)result.own);
    else
        result_end(lua, &result);
}

// Writing.

static void put_number(const Store *store, size_t at, int component, double value)
{
    if (store->type == PLUSH_TYPE_BOOL)
        ((uint8_t *)store->items)[at] = value != 0;
    else if (store->type == PLUSH_TYPE_INT)
        ((int32_t *)store->items)[at] = (int32_t)fmin(fmax(value, INT32_MIN), INT32_MAX);
    else if (store->type == PLUSH_TYPE_DOUBLE)
        ((double *)store->items)[at] = value;
    else
        ((float *)store->items)[at] = (float)(value - store->origin[component]);
}

static void fill(const Store *store, const Store *initial, size_t count)
{
    int width = type_width(store->type);
    if (width && initial->items && initial->type == store->type && !initial->uniform) {
        memcpy(store->items, initial->items, count * plush_type_size(store->type));
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (!width)
            store->strings[i] = store_text(initial, i);
        for (int component = 0; component < width; component++) {
            double value;
            store_read(initial, component, i, 1, &value);
            put_number(store, i * (size_t)width + (size_t)component, component, value);
        }
    }
}

Store store_create(PlushArena *arena, const PlushPart *part, const char *name, PlushDomain domain, PlushType type,
                   const Store *initial)
{
    Store store = store_of(&(PlushAttribute){name, domain, type}, part->origin);
    size_t count = plush_part_count(part, domain);
    if (type == PLUSH_TYPE_TEXT)
        store.strings = PLUSH_NEW(arena, const char *, count);
    else
        store.items = buffer_create(arena, count, plush_type_size(type), type_scalar(type));
    if (initial)
        fill(&store, initial, count);
    else if (store.items)
        memset(store.items, 0, count * plush_type_size(type));
    return store;
}

void store_attach(PlushArena *arena, const Store *store, PlushPart *part)
{
    size_t count = plush_part_count(part, store->domain);
    if (string_equal(store->name, "P")) {
        part->points = store->items;
    } else if (store->type == PLUSH_TYPE_TEXT) {
        for (size_t i = 0; i < count; i++)
            store->strings[i] = store_text(store, i);
        plush_part_set_text(arena, part, store->name, store->domain, store->strings);
    } else {
        plush_part_share(arena, part, (PlushAttribute){store->name, store->domain, store->type, count, store->items});
    }
}

void given_read(lua_State *lua, int index, const char *name, Given *given)
{
    static const PlushType by_width[] = {0, PLUSH_TYPE_FLOAT, PLUSH_TYPE_VEC2, PLUSH_TYPE_VEC3, PLUSH_TYPE_VEC4};
    int type = lua_type(lua, index);
    if (type == LUA_TSTRING) {
        given->type = PLUSH_TYPE_TEXT;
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
static bool write_floats(const Store *store, int component, size_t first, size_t count, const double *values,
                         size_t value_step)
{
    size_t step = (size_t)type_width(store->type);
    float *out = (float *)store->items + first * step + component;
    double origin = store->origin[component];
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        double value = values[i * value_step] - origin;
        finite &= fabs(value) <= FLT_MAX;
        out[i * step] = (float)value;
    }
    return finite;
}

static bool write_component(const Store *store, int component, size_t first, size_t count, const double *flags,
                            const double *values, size_t value_step, PlushError *error)
{
    if (!flags && type_scalar(store->type) == SCALAR_FLOAT &&
        write_floats(store, component, first, count, values, value_step))
        return true;
    for (size_t i = 0; i < count; i++) {
        double value = values[i * value_step];
        if (flags && flags[i] == 0)
            continue;
        if (!(fabs(value) <= FLT_MAX))
            return plush_error_set(error, "'%s' would become %s", store->name, isnan(value) ? "NaN" : "infinite");
        if (store->type == PLUSH_TYPE_INT && (value != floor(value) || fabs(value) > INT32_MAX))
            return plush_error_set(error,
                                   "'%s' is of type int, and cannot hold %.15g: round it, or change it in `types`",
                                   store->name, value);
        put_number(store, (first + i) * (size_t)type_width(store->type) + (size_t)component, component, value);
    }
    return true;
}

bool store_write(PlushArena *arena, const Store *store, int component, size_t first, size_t count, const double *flags,
                 const Given *given, PlushError *error)
{
    if (!has_component(store, component, error))
        return false;
    int width = component < 0 ? type_width(store->type) : 1, given_width = type_width(given->type);
    if (given_width != width && (given_width != 1 || width == 0))
        return plush_error_set(
            error, "%s'%s' is of type %s, and cannot take a %s value", component < 0 ? "" : "a component of ",
            store->name, plush_type_name(component < 0 ? store->type : PLUSH_TYPE_FLOAT), plush_type_name(given->type));
    const char *text = width ? NULL : string_copy(arena, given->text);
    for (size_t i = 0; text && i < count; i++)
        if (!flags || flags[i] != 0)
            store->strings[first + i] = text;
    const Operand *numbers = &given->numbers;
    for (int i = 0; i < width; i++)
        if (!write_component(store, component < 0 ? i : component, first, count, flags,
                             numbers->values + (size_t)i * numbers->component_step, numbers->lane_step, error))
            return false;
    return true;
}
