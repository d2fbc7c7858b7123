// PNG and JPEG files.
#pragma once

#include "base/text.h"
#include "value/image.h"

// Reads either format, whatever the extension, into an image part named after the file. Without `is_srgb` the file's
// numbers are kept as they are.
bool image_read(PlushArena *arena, PlushFiles *files, const char *path, bool is_srgb, PlushPart *part,
                PlushError *error);

// Fails unless the path ends in .png, .jpg or .jpeg.
bool image_check_path(const char *path, PlushError *error);
// The extension picks the format. Colours become 8-bit sRGB. A PNG has alpha only if some pixel is not opaque.
bool image_write(PlushArena *arena, PlushFiles *files, const char *path, const Image *image, PlushError *error);
// Appends the same bytes to `file` instead: a PNG, or else a JPEG.
bool image_encode(PlushArena *arena, const Image *image, bool png, Text *file, PlushError *error);
