// Paints an attribute from a picture.
#include "nodes/geometry/edit.h"
#include "value/image.h"

enum { CHANNEL_COLOR, CHANNEL_LUMINANCE, CHANNEL_RED, CHANNEL_GREEN, CHANNEL_BLUE, CHANNEL_ALPHA };
enum { WRAP_REPEAT, WRAP_CLAMP };

static const Vec3 LUMINANCE = {0.2126F, 0.7152F, 0.0722F}; // Rec. 709.

struct PlushParams {
    const char *name, *uv;
    int channel, over, wrap;
    PlushVec2 range;
    Region region;
};

// The two pixels either side of a texture coordinate, and how far it is towards the second.
static float straddle(double coordinate, int size, int wrap, size_t pixels[2])
{
    double at = (wrap == WRAP_REPEAT ? coordinate - floor(coordinate) : fmin(fmax(coordinate, 0), 1)) * size - 0.5;
    int before = (int)floor(at), last = size - 1;
    pixels[0] = (size_t)(before >= 0 ? before : wrap == WRAP_REPEAT ? last : 0);
    pixels[1] = (size_t)(before < last ? before + 1 : wrap == WRAP_REPEAT ? 0 : last);
    return (float)(at - before);
}

static Vec3 channel_of(Vec4 pixel, int channel)
{
    Vec3 colour = {pixel.x, pixel.y, pixel.z};
    return channel == CHANNEL_COLOR       ? colour
           : channel == CHANNEL_LUMINANCE ? (Vec3){vec3_dot(colour, LUMINANCE)}
           : channel == CHANNEL_ALPHA     ? (Vec3){pixel.w}
                                          : (Vec3){vec3_axis(colour, channel - CHANNEL_RED)};
}

static Vec3 sample(const PlushParams *params, const Image *image, double u, double v)
{
    size_t columns[2], rows[2];
    float across = straddle(u, image->width, params->wrap, columns),
          down = straddle(1 - v, image->height, params->wrap, rows);
    Vec3 lines[2];
    for (int k = 0; k < 2; k++) {
        const Vec4 *row = image->pixels + rows[k] * (size_t)image->width;
        lines[k] = vec3_lerp(channel_of(row[columns[0]], params->channel), channel_of(row[columns[1]], params->channel),
                             across);
    }
    return vec3_lerp(lines[0], lines[1], down);
}

static bool change(Edit *edit)
{
    const PlushParams *params = edit->params;
    const PlushAttribute *uv = edit_attribute(edit, params->uv, 2);
    if (!uv)
        return false;
    PlushType type = params->channel == CHANNEL_COLOR ? PLUSH_TYPE_VEC3 : PLUSH_TYPE_FLOAT;
    size_t width = type_width(type), count = plush_part_count(&edit->part, uv->domain);
    float *numbers = PLUSH_NEW(edit->arena, float, count *width);
    for (size_t i = 0; i < min_size(count, uv->count); i++) {
        Vec3 found = sample(params, edit->context, attribute_number(uv, i, 0), attribute_number(uv, i, 1));
        for (size_t c = 0; c < width; c++)
            numbers[i * width + c] = lerpf(params->range.x, params->range.y, vec3_axis(found, (int)c));
    }
    // Colours are averaged rather than coordinates, which jump at seams.
    PlushAttribute painted = attribute_of_floats(edit->arena, &edit->part, params->name, uv->domain, type, numbers);
    attribute_lay(edit->arena, &edit->part,
                  attribute_promote(edit->arena, &edit->part, &painted, params->over, REDUCE_MEAN),
                  edit_weights(edit, params->over));
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    const PlushValue *images = plush_input(cook, "image");
    if (images->part_count != 1)
        return plush_fail(cook, "`image` must hold one picture, not %zu", images->part_count);
    Image image;
    return check_attribute_name(cook, params->name) && image_of_part(images->parts, &image, plush_error(cook)) &&
           edit_parts(cook, params, &params->region, &image, change);
}

PLUSH_NODE(attribute_from_image) = {
    .doc = "Paints an attribute from a picture, through texture coordinates whose origin is its bottom left.",
    .inputs = {{"in", PLUSH_GEOMETRY, "What to paint."}, {"image", PLUSH_IMAGE, "From `read_image`."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "With the attribute.", .like = "in"}},
    .params =
        {
            PLUSH_STRING(name, .text = "Cd", .doc = "The attribute to make."),
            PLUSH_ENUM(channel, .choices = PLUSH_NAMES("color", "luminance", "red", "green", "blue", "alpha"),
                       .doc = "`color` makes a vec3, and the others a float."),
            PLUSH_VEC2(range, .vector = {0, 1}, .doc = "What black and white become."),
            PLUSH_STRING(uv, .text = "st", .doc = "The attribute that holds the texture coordinates."),
            PLUSH_ENUM(wrap, .choices = PLUSH_NAMES("repeat", "clamp"), .doc = "What lies beyond the picture's edges."),
            PLUSH_ENUM(over, .choices = DOMAIN_NAMES, .doc = "The elements that carry the attribute."),
            REGION_PARAMS,
        },
    .cook = cook,
};
