#include "render/sheet.h"

#include "base/text.h"

#include <stb_easy_font.h>

// Pixels, before the text's scale.
enum { GUTTER = 4, LINE_HEIGHT = 14, TEXT_INSET = 3 };
enum { LARGE_TEXT_CELL_WIDTH = 300, MAX_GLYPH_QUADS = 32 };
static const Vec4 PAPER = {0.018F, 0.02F, 0.025F, 1}, INK = {0.8F, 0.8F, 0.78F, 1};

typedef struct {
    int width;
    Vec4 *pixels;
    int text_scale;
} Canvas;

// As stb_easy_font writes them.
typedef struct {
    float x, y, z;
    uint8_t color[4];
} GlyphVertex;

typedef struct {
    int text_scale;
    int64_t top, step_x, step_y, width, height;
} Measures;

static Measures measure(const SheetLayout *layout, size_t count)
{
    int scale = layout->cell_width >= LARGE_TEXT_CELL_WIDTH ? 2 : 1;
    Measures measures = {scale, GUTTER + (*layout->title ? LINE_HEIGHT * scale : 0), layout->cell_width + GUTTER,
                         layout->cell_height + LINE_HEIGHT * scale};
    measures.width = GUTTER + measures.step_x * (int64_t)min_size(layout->columns, count);
    measures.height = measures.top + measures.step_y * (int64_t)plush_chunk_count(count, layout->columns);
    return measures;
}

bool sheet_check_size(const SheetLayout *layout, size_t count, PlushError *error)
{
    Measures measures = measure(layout, count);
    return image_check_size(measures.width, measures.height, error) ||
           plush_error_prefix(error, "a sheet of %zu cells", count);
}

Image sheet_fit(PlushArena *arena, const SheetLayout *layout, const Image *image)
{
    double scale = fmin((double)layout->cell_width / image->width, (double)layout->cell_height / image->height);
    return image_resize(arena, image, (int)fmax(round(image->width * scale), 1),
                        (int)fmax(round(image->height * scale), 1));
}

static void draw_glyph(const Canvas *canvas, char *glyph, int left, int top)
{
    GlyphVertex quads[MAX_GLYPH_QUADS][4];
    int count = stb_easy_font_print(0, 0, glyph, NULL, quads, sizeof quads), scale = canvas->text_scale;
    for (int i = 0; i < count; i++)
        for (int y = (int)quads[i][0].y * scale; y < (int)quads[i][2].y * scale; y++)
            for (int x = (int)quads[i][0].x * scale; x < (int)quads[i][2].x * scale; x++)
                canvas->pixels[(size_t)(top + y) * canvas->width + left + x] = INK;
}

static char shown(char character) { return character >= ' ' && character <= '~' ? character : '?'; }

static const char *next_character(const char *text, const char *end)
{
    return text + max_size(utf8_length(text, (size_t)(end - text)), 1);
}

static bool fits(const char *text, int pixels)
{
    for (const char *end = text + strlen(text); text < end && pixels >= 0; text = next_character(text, end))
        pixels -= stb_easy_font_width((char[]){shown(*text), 0});
    return pixels >= 0;
}

static void draw_text(const Canvas *canvas, const char *text, int left, int top, int right)
{
    for (const char *end = text + strlen(text); text < end; text = next_character(text, end)) {
        char glyph[] = {shown(*text), 0};
        int advance = stb_easy_font_width(glyph) * canvas->text_scale;
        if (left + advance > right)
            return;
        draw_glyph(canvas, glyph, left, top + TEXT_INSET * canvas->text_scale);
        left += advance;
    }
}

static void draw_image(const Canvas *canvas, const Image *image, int left, int top)
{
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            Vec4 over = image->pixels[(size_t)y * image->width + x];
            canvas->pixels[(size_t)(top + y) * canvas->width + left + x] = (Vec4){
                lerpf(PAPER.x, over.x, over.w), lerpf(PAPER.y, over.y, over.w), lerpf(PAPER.z, over.z, over.w), 1};
        }
    }
}

bool sheet_compose(PlushArena *arena, const SheetLayout *layout, const SheetCell *cells, size_t count, Image *sheet,
                   PlushError *error)
{
    if (!sheet_check_size(layout, count, error))
        return false;
    Measures measures = measure(layout, count);
    size_t pixel_count = (size_t)(measures.width * measures.height);
    Canvas canvas = {(int)measures.width, PLUSH_NEW_RAW(arena, Vec4, pixel_count), measures.text_scale};
    for (size_t i = 0; i < pixel_count; i++)
        canvas.pixels[i] = PAPER;

    draw_text(&canvas, layout->title, GUTTER, 0, canvas.width - GUTTER);
    for (size_t i = 0; i < count; i++)
        if (!fits(cells[i].caption, layout->cell_width / canvas.text_scale))
            canvas.text_scale = 1;
    for (size_t i = 0; i < count; i++) {
        const Image *image = &cells[i].image;
        int left = (int)(GUTTER + measures.step_x * (int64_t)(i % layout->columns));
        int top = (int)(measures.top + measures.step_y * (int64_t)(i / layout->columns));
        draw_image(&canvas, image, left + (layout->cell_width - image->width) / 2,
                   top + (layout->cell_height - image->height) / 2);
        draw_text(&canvas, cells[i].caption, left, top + layout->cell_height, left + layout->cell_width);
    }
    *sheet = (Image){canvas.width, (int)measures.height, canvas.pixels};
    return true;
}
