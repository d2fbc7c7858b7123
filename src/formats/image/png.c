// stb's encoder, compiled here to draw on an arena: the library's own copy aborts when memory runs out.
#include "formats/image/png.h"

static _Thread_local PlushArena *memory;

static void *grow(const void *old, size_t old_size, size_t size)
{
    void *bytes = PLUSH_NEW_RAW(memory, char, size);
    return old ? memcpy(bytes, old, old_size) : bytes;
}

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBIW_ASSERT(holds)
#define STBIW_MALLOC(size) grow(NULL, 0, size)
#define STBIW_REALLOC_SIZED grow
#define STBIW_FREE(bytes) (void)(bytes)
#include <stb_image_write.h>

void png_encode(PlushArena *arena, const uint8_t *pixels, int width, int height, int channels, Text *file)
{
    memory = arena;
    int size = 0;
    const unsigned char *bytes = stbi_write_png_to_mem(pixels, 0, width, height, channels, &size);
    text_add(file, bytes, (size_t)size);
}
