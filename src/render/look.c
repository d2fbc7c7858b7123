#include "render/look.h"

#include "base/list.h"
#include "base/random.h"

// Linear colours that are easy to tell apart: clay, teal, coral, mustard, slate, sage, plum, sky.
static const Vec3 SOLID_PALETTE[] = {
    {0.70F, 0.56F, 0.44F}, {0.05F, 0.32F, 0.38F}, {0.75F, 0.17F, 0.11F}, {0.78F, 0.48F, 0.07F},
    {0.13F, 0.19F, 0.45F}, {0.27F, 0.45F, 0.20F}, {0.38F, 0.13F, 0.33F}, {0.30F, 0.55F, 0.78F},
};
static const Vec3 HAIR_PALETTE[] = {{0.52F, 0.27F, 0.10F}, {0.70F, 0.50F, 0.25F}, {0.25F, 0.12F, 0.06F}};

// From cold to hot.
static const Vec3 RAMP[] = {
    {0.03F, 0.05F, 0.35F}, {0.03F, 0.35F, 0.55F}, {0.65F, 0.70F, 0.55F}, {0.85F, 0.38F, 0.03F}, {0.65F, 0.02F, 0.02F},
};

static Vec3 ramp_color(double share)
{
    size_t spans = COUNT_OF(RAMP) - 1;
    float place = clampf((float)share, 0, 1) * (float)spans;
    size_t key = min_size((size_t)place, spans - 1);
    return vec3_lerp(RAMP[key], RAMP[key + 1], place - (float)key);
}

static Vec3 random_color(uint64_t identity)
{
    Vec3 root = {random_unit(identity, 0), random_unit(identity, 1), random_unit(identity, 2)};
    return vec3_add_scaled((Vec3){0.04F, 0.04F, 0.04F}, vec3_mul(root, root), 0.8F);
}

static uint64_t text_identity(const char *text)
{
    uint64_t identity = 0;
    for (; *text; text++)
        identity = random_bits(identity, (uint8_t)*text);
    return identity;
}

// What the ramp shows of an item; NaN for the types that are shown in other ways.
static double magnitude(const PlushAttribute *attribute, size_t index)
{
    switch (attribute->type) {
    case PLUSH_TYPE_BOOL:
        return ((const uint8_t *)attribute->items)[index];
    case PLUSH_TYPE_FLOAT:
        return ((const float *)attribute->items)[index];
    case PLUSH_TYPE_DOUBLE:
        return ((const double *)attribute->items)[index];
    case PLUSH_TYPE_VECTOR:
    case PLUSH_TYPE_POSITION:
        return vec3_length(((const Vec3 *)attribute->items)[index]);
    default:
        return NAN;
    }
}

static Vec3 item_color(const PlushAttribute *attribute, size_t index, double low, double high)
{
    const void *item = (const char *)attribute->items + index * plush_type_size(attribute->type);
    const float *numbers = item;
    switch (attribute->type) {
    case PLUSH_TYPE_INT:
        return random_color(*(const uint32_t *)item);
    case PLUSH_TYPE_TEXT:
        return random_color(text_identity(plush_attribute_text(attribute, index)));
    case PLUSH_TYPE_VEC2:
        return (Vec3){numbers[0] - floorf(numbers[0]), numbers[1] - floorf(numbers[1]), 0.2F};
    case PLUSH_TYPE_VEC3:
    case PLUSH_TYPE_VEC4:
        return (Vec3){numbers[0], numbers[1], numbers[2]};
    case PLUSH_TYPE_NORMAL:
        return vec3_lerp(*(const Vec3 *)item, (Vec3){1, 1, 1}, 0.5F);
    default:
        return ramp_color((magnitude(attribute, index) - low) / (high - low));
    }
}

static Paint paint_of_attribute(PlushArena *arena, const PlushAttribute *attribute, Vec2 range)
{
    if (attribute->type == PLUSH_TYPE_VEC3)
        return (Paint){attribute->domain, attribute->items};

    double low = range.x, high = range.y;
    if (low == high) {
        low = INFINITY;
        high = -INFINITY;
        for (size_t i = 0; i < attribute->count; i++) {
            low = fmin(low, magnitude(attribute, i));
            high = fmax(high, magnitude(attribute, i));
        }
    }
    // So that a mask that is 1 all over does not look like one that is 0.
    if (low == high) {
        low = fmin(low, 0);
        high = fmax(high, 1);
    }
    Vec3 *colors = PLUSH_NEW_RAW(arena, Vec3, attribute->count);
    for (size_t i = 0; i < attribute->count; i++)
        colors[i] = item_color(attribute, i, low, high);
    return (Paint){attribute->domain, colors};
}

Paint paint_of_part(PlushArena *arena, const PlushPart *part, const Look *look, size_t ordinal)
{
    const PlushAttribute *shown = look->color_by ? plush_part_find(part, look->color_by) : NULL;
    if (shown && shown->count > 0)
        return paint_of_attribute(arena, shown, look->color_range);
    if (look->color)
        return (Paint){PLUSH_ON_PART, look->color};
    const PlushAttribute *own = plush_part_find(part, "Cd");
    if (own && own->count > 0)
        return paint_of_attribute(arena, own, (Vec2){0, 1});
    return (Paint){PLUSH_ON_PART, part->kind == PLUSH_CURVES ? &HAIR_PALETTE[ordinal % COUNT_OF(HAIR_PALETTE)]
                                                             : &SOLID_PALETTE[ordinal % COUNT_OF(SOLID_PALETTE)]};
}
