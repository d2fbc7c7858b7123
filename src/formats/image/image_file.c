#include "formats/image/image_file.h"

#include "base/guard.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/image/png.h"

#include <errno.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <strings.h>

enum { MAX_FILE_BYTES = 1 << 30, JPEG_QUALITY = 92 };

// stb decodes other formats too, and recognises some of them by guesswork.
static bool is_png_or_jpeg(const char *bytes)
{
    return string_starts(bytes, "\x89PNG\r\n\x1a\n") || string_starts(bytes, "\xff\xd8\xff");
}

// Four levels for each pixel; NULL on failure. stb would widen a byte itself, but leaks if memory runs out as it does.
static const uint16_t *load_levels(PlushArena *arena, const uint8_t *bytes, int size)
{
    int width, height, channels;
    bool wide = stbi_is_16_bit_from_memory(bytes, size);
    errno = 0;
    void *decoded = wide ? (void *)stbi_load_16_from_memory(bytes, size, &width, &height, &channels, 4)
                         : stbi_load_from_memory(bytes, size, &width, &height, &channels, 4);
    if (!decoded && errno == ENOMEM)
        guard_raise("out of memory for a picture");
    plush_arena_defer(arena, stbi_image_free, decoded);
    if (!decoded || wide)
        return decoded;
    size_t count = (size_t)width * height * 4;
    uint16_t *levels = PLUSH_NEW_RAW(arena, uint16_t, count);
    for (size_t i = 0; i < count; i++)
        levels[i] = ((const uint8_t *)decoded)[i] * (UINT16_MAX / UINT8_MAX);
    return levels;
}

static const uint16_t *decode(PlushArena *arena, const PlushFile *file, int *width, int *height, PlushError *error)
{
    if (plush_file_size(file) > MAX_FILE_BYTES) {
        plush_error_set(error, "the file is over the limit of %d bytes for a picture", MAX_FILE_BYTES);
        return NULL;
    }
    const char *bytes = plush_file_read_all(arena, file, error);
    if (!bytes)
        return NULL;
    if (!is_png_or_jpeg(bytes)) {
        plush_error_set(error, "this is neither a PNG nor a JPEG file");
        return NULL;
    }

    int size = (int)plush_file_size(file), channels = 0;
    const uint16_t *levels = NULL;
    if (stbi_info_from_memory((const uint8_t *)bytes, size, width, height, &channels)) {
        if (!image_check_size(*width, *height, error))
            return NULL;
        levels = load_levels(arena, (const uint8_t *)bytes, size);
    }
    if (!levels)
        plush_error_set(error, "the picture is damaged, cut short or in an unsupported encoding");
    return levels;
}

bool image_read(PlushArena *arena, PlushFiles *files, const char *path, bool is_srgb, PlushPart *part,
                PlushError *error)
{
    const PlushFile *file = plush_files_open(files, path, error);
    if (!file)
        return false;
    int width = 0, height = 0;
    const uint16_t *levels = decode(arena, file, &width, &height, error);
    if (!levels)
        return plush_error_prefix(error, "%s", path);

    float *linear = PLUSH_NEW_RAW(arena, float, UINT16_MAX + 1);
    for (int level = 0; level <= UINT16_MAX; level++)
        linear[level] = is_srgb ? srgb_to_linear((float)level / UINT16_MAX) : (float)level / UINT16_MAX;
    int stem = (int)(strlen(path_name(path)) - strlen(path_extension(path)));
    Vec4 *pixels = image_new_part(arena, part, plush_format(arena, "/%.*s", stem, path_name(path)), width, height);
    for (size_t i = 0; i < (size_t)width * height; i++, levels += 4)
        pixels[i] = (Vec4){linear[levels[0]], linear[levels[1]], linear[levels[2]], (float)levels[3] / UINT16_MAX};
    return true;
}

static bool has_extension(const char *path, const char *extension)
{
    return strcasecmp(path_extension(path), extension) == 0;
}

bool image_check_path(const char *path, PlushError *error)
{
    if (has_extension(path, ".png") || has_extension(path, ".jpg") || has_extension(path, ".jpeg"))
        return true;
    return plush_error_set(error, "cannot write a picture to '%s': the name must end in .png, .jpg or .jpeg", path);
}

static uint8_t to_byte(float share) { return (uint8_t)lrintf(clampf(share, 0, 1) * UINT8_MAX); }

static bool is_opaque(const Image *image)
{
    for (size_t i = 0; i < (size_t)image->width * image->height; i++)
        if (to_byte(image->pixels[i].w) != UINT8_MAX)
            return false;
    return true;
}

static void add_bytes(void *text, void *bytes, int size) { text_add(text, bytes, (size_t)size); }

bool image_encode(PlushArena *arena, const Image *image, bool png, Text *file, PlushError *error)
{
    if (!image_check_size(image->width, image->height, error))
        return false;
    int channels = png && !is_opaque(image) ? 4 : 3;
    size_t count = (size_t)image->width * image->height;
    uint8_t *bytes = PLUSH_NEW_RAW(arena, uint8_t, count * channels);
    for (size_t i = 0; i < count; i++) {
        Vec4 pixel = image->pixels[i];
        uint8_t encoded[] = {to_byte(srgb_from_linear(pixel.x)), to_byte(srgb_from_linear(pixel.y)),
                             to_byte(srgb_from_linear(pixel.z)), to_byte(pixel.w)};
        memcpy(bytes + i * channels, encoded, (size_t)channels);
    }
    if (!png)
        return stbi_write_jpg_to_func(add_bytes, file, image->width, image->height, channels, bytes, JPEG_QUALITY) ||
               plush_error_set(error, "cannot encode the picture");
    PlushArena *scratch = plush_arena_create(arena);
    png_encode(scratch, bytes, image->width, image->height, channels, file);
    plush_arena_destroy(scratch);
    return true;
}

bool image_write(PlushArena *arena, PlushFiles *files, const char *path, const Image *image, PlushError *error)
{
    Text file = {arena};
    if (!image_check_path(path, error) || !image_encode(arena, image, has_extension(path, ".png"), &file, error))
        return false;
    PlushSink *sink = plush_files_create(files, path, error);
    if (sink)
        plush_sink_write(sink, file.bytes, file.size);
    return sink && plush_sink_close(sink, error);
}
