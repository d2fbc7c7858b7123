#include "formats/usd/value.h"

#include "base/list.h"
#include "base/text.h"

// A vector type in its three precisions, whose crate codes run in a row.
#define VECTORS(name, code, width, ours, ...)                                                                          \
    {name "d", code, USD_STORE_DOUBLE, width, ours, __VA_ARGS__},                                                      \
        {name "f", (code) + 1, USD_STORE_FLOAT, width, ours, __VA_ARGS__},                                             \
    {                                                                                                                  \
        name "h", (code) + 2, USD_STORE_HALF, width, ours, __VA_ARGS__                                                 \
    }

// OpenUSD takes a quaternion of about unit length as it is, and so must we to agree with it.
static const double HALF_ROUNDING = 0.004;

static const UsdType TYPES[] = {
    {"bool", 1, USD_STORE_BYTE, 1, PLUSH_TYPE_BOOL},
    {"uchar", 2, USD_STORE_BYTE, 1, PLUSH_TYPE_INT},
    {"int", 3, USD_STORE_INT, 1, PLUSH_TYPE_INT},
    {"uint", 4, USD_STORE_UINT, 1, PLUSH_TYPE_DOUBLE},
    {"int64", 5, USD_STORE_INT64, 1, PLUSH_TYPE_DOUBLE},
    {"uint64", 6, USD_STORE_UINT64, 1, PLUSH_TYPE_DOUBLE},
    {"half", 7, USD_STORE_HALF, 1, PLUSH_TYPE_FLOAT},
    {"float", 8, USD_STORE_FLOAT, 1, PLUSH_TYPE_FLOAT},
    {"double", 9, USD_STORE_DOUBLE, 1, PLUSH_TYPE_DOUBLE},
    {"string", 10, USD_STORE_TEXT, 1, PLUSH_TYPE_TEXT},
    {"token", 11, USD_STORE_TEXT, 1, PLUSH_TYPE_TEXT},
    {"asset", 12, USD_STORE_TEXT, 1, PLUSH_TYPE_TEXT},
    {"matrix2d", 13, USD_STORE_DOUBLE, 4, PLUSH_TYPE_VEC4, USD_MATRIX},
    {"matrix3d", 14, USD_STORE_DOUBLE, 9, PLUSH_TYPE_DOUBLE, USD_MATRIX},
    {"matrix4d", 15, USD_STORE_DOUBLE, 16, PLUSH_TYPE_DOUBLE, USD_MATRIX},
    {"frame4d", 15, USD_STORE_DOUBLE, 16, PLUSH_TYPE_DOUBLE, USD_MATRIX},
    {"double2", 19, USD_STORE_DOUBLE, 2, PLUSH_TYPE_VEC2},
    {"float2", 20, USD_STORE_FLOAT, 2, PLUSH_TYPE_VEC2},
    {"half2", 21, USD_STORE_HALF, 2, PLUSH_TYPE_VEC2},
    {"int2", 22, USD_STORE_INT, 2, PLUSH_TYPE_VEC2},
    {"double3", 23, USD_STORE_DOUBLE, 3, PLUSH_TYPE_VEC3},
    {"float3", 24, USD_STORE_FLOAT, 3, PLUSH_TYPE_VEC3},
    {"half3", 25, USD_STORE_HALF, 3, PLUSH_TYPE_VEC3},
    {"int3", 26, USD_STORE_INT, 3, PLUSH_TYPE_VEC3},
    {"double4", 27, USD_STORE_DOUBLE, 4, PLUSH_TYPE_VEC4},
    {"float4", 28, USD_STORE_FLOAT, 4, PLUSH_TYPE_VEC4},
    {"half4", 29, USD_STORE_HALF, 4, PLUSH_TYPE_VEC4},
    {"int4", 30, USD_STORE_INT, 4, PLUSH_TYPE_VEC4},
    {"timecode", 56, USD_STORE_DOUBLE, 1, PLUSH_TYPE_DOUBLE},
    VECTORS("quat", 16, 4, PLUSH_TYPE_VEC4, USD_QUATERNION),
    VECTORS("point3", 23, 3, PLUSH_TYPE_POSITION, USD_PLAIN),
    VECTORS("normal3", 23, 3, PLUSH_TYPE_NORMAL, USD_PLAIN),
    VECTORS("vector3", 23, 3, PLUSH_TYPE_VECTOR, USD_PLAIN),
    VECTORS("color3", 23, 3, PLUSH_TYPE_VEC3, USD_PLAIN),
    VECTORS("color4", 27, 4, PLUSH_TYPE_VEC4, USD_PLAIN),
    VECTORS("texCoord2", 19, 2, PLUSH_TYPE_VEC2, USD_PLAIN),
    VECTORS("texCoord3", 23, 3, PLUSH_TYPE_VEC3, USD_PLAIN),
};

const UsdType *usd_type_named(const char *name)
{
    size_t length = strcspn(name, "[");
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (*TYPES[i].name == *name && !strncmp(TYPES[i].name, name, length) && !TYPES[i].name[length])
            return &TYPES[i];
    return NULL;
}

const UsdType *usd_type_coded(unsigned code)
{
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (TYPES[i].code == code)
            return &TYPES[i];
    return NULL;
}

UsdKind usd_kind_of(UsdStore store)
{
    if (store == USD_STORE_TEXT)
        return USD_TEXT;
    if (store == USD_STORE_BYTE || store == USD_STORE_INT)
        return USD_INT;
    return store == USD_STORE_HALF || store == USD_STORE_FLOAT ? USD_FLOAT : USD_DOUBLE;
}

double usd_number(UsdValue value, size_t index, double otherwise)
{
    if (!usd_is_numeric(value) || index >= value.count * value.width)
        return otherwise;
    if (value.kind == USD_INT)
        return value.ints[index];
    return value.kind == USD_FLOAT ? value.floats[index] : value.doubles[index];
}

const char *usd_text(UsdValue value, const char *otherwise)
{
    return value.kind == USD_TEXT && value.count ? value.texts[0] : otherwise;
}

UsdValue usd_entry(UsdValue dictionary, const char *key)
{
    for (size_t i = 0; dictionary.kind == USD_DICTIONARY && i < dictionary.count; i++)
        if (string_equal(dictionary.entries[i].key, key))
            return dictionary.entries[i].value;
    return (UsdValue){0};
}

UsdValue usd_as(PlushArena *arena, UsdValue value, UsdKind kind, size_t width)
{
    if (value.kind == kind && value.width == width)
        return value;
    if (kind == USD_TEXT || !usd_is_numeric(value) || value.width != width)
        return (UsdValue){kind, 0, width};
    size_t count = value.count * width;
    void *items = plush_arena_alloc(arena, count, kind == USD_DOUBLE ? sizeof(double) : sizeof(float), false);
    for (size_t i = 0; i < count; i++) {
        double number = usd_number(value, i, 0);
        if (kind == USD_INT)
            ((int32_t *)items)[i] = fabs(number) <= INT32_MAX ? (int32_t)number : -1;
        else if (kind == USD_FLOAT)
            ((float *)items)[i] = (float)number;
        else
            ((double *)items)[i] = number;
    }
    return (UsdValue){kind, value.count, width, .items = items};
}

static bool has_item(UsdValue value, size_t index, size_t width)
{
    return usd_is_numeric(value) && value.width == width && index < value.count;
}

static Vec3d three_from(UsdValue value, size_t first)
{
    return (Vec3d){usd_number(value, first, 0), usd_number(value, first + 1, 0), usd_number(value, first + 2, 0)};
}

Vec3d usd_vector(UsdValue value, size_t index, Vec3d otherwise)
{
    return has_item(value, index, 3) ? three_from(value, 3 * index) : otherwise;
}

Transform usd_matrix(UsdValue value, size_t index)
{
    if (!has_item(value, index, 16))
        return TRANSFORM_IDENTITY;
    size_t at = 16 * index;
    return (Transform){three_from(value, at), three_from(value, at + 4), three_from(value, at + 8),
                       three_from(value, at + 12)};
}

Transform usd_rotation(UsdValue value, size_t index)
{
    if (!has_item(value, index, 4))
        return TRANSFORM_IDENTITY;
    Vec3d v = three_from(value, 4 * index);
    double w = usd_number(value, 4 * index + 3, 1), length2 = vec3d_dot(v, v) + w * w;
    double s = fabs(length2 - 1) < HALF_ROUNDING ? 2 : length2 > 0 ? 2 / length2 : 0;
    return (Transform){{1 - s * (v.y * v.y + v.z * v.z), s * (v.x * v.y + v.z * w), s * (v.x * v.z - v.y * w)},
                       {s * (v.x * v.y - v.z * w), 1 - s * (v.x * v.x + v.z * v.z), s * (v.y * v.z + v.x * w)},
                       {s * (v.x * v.z + v.y * w), s * (v.y * v.z - v.x * w), 1 - s * (v.x * v.x + v.y * v.y)}};
}

static UsdValue blend_rotations(PlushArena *arena, UsdValue from, UsdValue to, double share)
{
    const Quat *a = usd_as(arena, from, USD_FLOAT, 4).items, *b = usd_as(arena, to, USD_FLOAT, 4).items;
    Quat *turns = PLUSH_NEW_RAW(arena, Quat, from.count);
    for (size_t i = 0; i < from.count; i++)
        turns[i] = quat_slerp(a[i], b[i], (float)share);
    return (UsdValue){USD_FLOAT, from.count, 4, .items = turns};
}

UsdValue usd_blend(PlushArena *arena, const UsdType *type, UsdValue from, UsdValue to, double share)
{
    bool real = type && type->store >= USD_STORE_HALF && (from.kind == USD_FLOAT || from.kind == USD_DOUBLE);
    if (!real || from.kind != to.kind || from.count != to.count || from.width != to.width)
        return from;
    if (type->shape == USD_QUATERNION && from.width == 4)
        return blend_rotations(arena, from, to, share);
    size_t count = from.count * from.width;
    if (from.kind == USD_FLOAT) {
        float *mixed = PLUSH_NEW_RAW(arena, float, count);
        for (size_t i = 0; i < count; i++)
            mixed[i] = (float)(from.floats[i] + ((double)to.floats[i] - from.floats[i]) * share);
        from.floats = mixed;
    } else {
        double *mixed = PLUSH_NEW_RAW(arena, double, count);
        for (size_t i = 0; i < count; i++)
            mixed[i] = from.doubles[i] + (to.doubles[i] - from.doubles[i]) * share;
        from.doubles = mixed;
    }
    return from;
}

float usd_half_to_float(uint16_t half)
{
    int exponent = half >> 10 & 31, fraction = half & 1023;
    float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                 : exponent     ? ldexpf((float)(fraction + 1024), exponent - 25)
                                : ldexpf((float)fraction, -24);
    return half >> 15 ? -size : size;
}

uint16_t usd_half_of_float(float number)
{
    static const float LEAST_NORMAL = 0x1p-14F, GREATEST = 65504;
    float size = minf(fabsf(number), GREATEST);
    int exponent = ilogbf(maxf(size, LEAST_NORMAL));
    long steps = lrintf(ldexpf(size, 10 - exponent)); // With the leading bit, which carries into the exponent.
    return (uint16_t)((number < 0) << 15 | (((exponent + 14) << 10) + steps));
}
