#include "value/image.h"

bool image_check_size(int64_t width, int64_t height, PlushError *error)
{
    if (width >= 1 && height >= 1 && width <= IMAGE_MAX_SIDE && height <= IMAGE_MAX_SIDE &&
        width * height <= IMAGE_MAX_PIXELS)
        return true;
    return plush_error_set(error, "a picture of %lld by %lld pixels is outside the limits: 1 to %d a side, %d in all",
                           (long long)width, (long long)height, IMAGE_MAX_SIDE, IMAGE_MAX_PIXELS);
}

Vec4 *image_new_part(PlushArena *arena, PlushPart *part, const char *name, int width, int height)
{
    *part = (PlushPart){.name = name, .kind = PLUSH_IMAGE};
    int32_t *size = plush_part_new_array(arena, part, "size", PLUSH_TYPE_INT, 2);
    size[0] = width;
    size[1] = height;
    return plush_part_new_array(arena, part, "pixels", PLUSH_TYPE_VEC4, (size_t)width * height);
}

bool image_of_part(const PlushPart *part, Image *image, PlushError *error)
{
    const PlushAttribute *size = plush_part_find(part, "size");
    const PlushAttribute *pixels = plush_part_find(part, "pixels");
    if (part->kind != PLUSH_IMAGE || !size || size->type != PLUSH_TYPE_INT || size->count != 2 || !pixels ||
        pixels->type != PLUSH_TYPE_VEC4)
        return plush_error_set(error, "%s is not an image with a size and pixels", part->name);

    const int32_t *sides = size->items;
    *image = (Image){sides[0], sides[1], pixels->items};
    if (!image_check_size(image->width, image->height, error))
        return plush_error_prefix(error, "%s", part->name);
    if (pixels->count != (size_t)image->width * image->height)
        return plush_error_set(error, "%s is %d by %d but has %zu pixels", part->name, image->width, image->height,
                               pixels->count);
    return true;
}

// How much of pixel `index` lies between two edges.
static double overlap(int index, double from, double to) { return fmin(index + 1, to) - fmax(index, from); }

static Vec4 mean_of_area(const Image *image, double left, double top, double right, double bottom)
{
    Vec3d color = {0};
    double alpha = 0, area = 0;
    for (int y = (int)top; y < bottom && y < image->height; y++) {
        for (int x = (int)left; x < right && x < image->width; x++) {
            Vec4 pixel = image->pixels[(size_t)y * image->width + x];
            double share = overlap(x, left, right) * overlap(y, top, bottom);
            color = vec3d_add(color, vec3d_scale((Vec3d){pixel.x, pixel.y, pixel.z}, share * pixel.w));
            alpha += share * pixel.w;
            area += share;
        }
    }
    Vec3 mean = vec3_from(vec3d_scale(color, alpha > 0 ? 1 / alpha : 0));
    return (Vec4){mean.x, mean.y, mean.z, (float)(alpha / area)};
}

Image image_resize(PlushArena *arena, const Image *image, int width, int height)
{
    Vec4 *pixels = PLUSH_NEW_RAW(arena, Vec4, (size_t)width * height);
    double across = (double)image->width / width, down = (double)image->height / height;
    for (int y = 0; y < height; y++) {
        plush_poll();
        for (int x = 0; x < width; x++)
            pixels[(size_t)y * width + x] = mean_of_area(image, x * across, y * down, (x + 1) * across, (y + 1) * down);
    }
    return (Image){width, height, pixels};
}

float srgb_to_linear(float encoded)
{
    return encoded <= 0.04045F ? encoded / 12.92F : powf((encoded + 0.055F) / 1.055F, 2.4F);
}

float srgb_from_linear(float linear)
{
    return linear <= 0.0031308F ? linear * 12.92F : 1.055F * powf(linear, 1 / 2.4F) - 0.055F;
}
