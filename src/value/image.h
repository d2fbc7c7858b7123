// Pictures, and their form as a PLUSH_IMAGE part.
#pragma once

#include "base/vec.h"
#include "plush/value.h"

enum { IMAGE_MAX_SIDE = 16384, IMAGE_MAX_PIXELS = 8192 * 8192 };

// Linear red, green and blue in x, y and z, and unmultiplied alpha in w. Rows run from the top.
typedef struct {
    int width, height;
    const Vec4 *pixels;
} Image;

// Fails if a picture of this size is empty or past the limits.
bool image_check_size(int64_t width, int64_t height, PlushError *error);

// Makes `part` an image of a checked size, and returns its zeroed pixels to be filled.
Vec4 *image_new_part(PlushArena *arena, PlushPart *part, const char *name, int width, int height);
// The picture in a part, whose buffer it shares. Fails if the part does not hold one.
bool image_of_part(const PlushPart *part, Image *image, PlushError *error);

// Each new pixel is the mean of the area that it covers.
Image image_resize(PlushArena *arena, const Image *image, int width, int height);

// The sRGB transfer function, on 0 to 1.
float srgb_to_linear(float encoded);
float srgb_from_linear(float linear);
