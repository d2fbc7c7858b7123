#include "base/files.h"
#include "base/random.h"
#include "formats/image/image_file.h"
#include "render/sheet.h"
#include "tests/support/support.h"

#include <string.h>

static Image flat_image(int width, int height, Vec4 color)
{
    Vec4 *pixels = PLUSH_NEW(test_arena(), Vec4, (size_t)width * height);
    for (int i = 0; i < width * height; i++)
        pixels[i] = color;
    return (Image){width, height, pixels};
}

static Image noisy_image(int width, int height)
{
    Vec4 *pixels = PLUSH_NEW(test_arena(), Vec4, (size_t)width * height);
    for (int i = 0; i < width * height; i++)
        pixels[i] = (Vec4){random_unit(1, i), random_unit(2, i), random_unit(3, i), random_unit(4, i)};
    return (Image){width, height, pixels};
}

static void save(const char *name, Image image)
{
    PlushError error;
    PlushFiles *files = files_create(test_arena(), test_path("."));
    assert_true(image_write(test_arena(), files, name, &image, &error) && files_commit(files, &error));
}

static bool load(const char *name, bool is_srgb, Image *image, PlushError *error)
{
    PlushPart part;
    return image_read(test_arena(), files_create(test_arena(), NULL), test_path(name), is_srgb, &part, error) &&
           image_of_part(&part, image, error);
}

static void a_png_comes_back_within_half_a_level(void **state)
{
    (void)state;
    Image written = noisy_image(13, 7), read = {0};
    save("a.png", written);
    assert_true(load("a.png", true, &read, &(PlushError){0}));
    assert_true(read.width == 13 && read.height == 7);
    for (int i = 0; i < 13 * 7; i++) {
        assert_near(srgb_from_linear(read.pixels[i].z), srgb_from_linear(written.pixels[i].z), 0.501 / 255);
        assert_near(read.pixels[i].w, written.pixels[i].w, 0.501 / 255);
    }
}

static void middle_grey_is_level_118(void **state)
{
    (void)state;
    const char *names[] = {"grey.png", "grey.JPG"};
    for (int i = 0; i < 2; i++) {
        Image read = {0};
        save(names[i], flat_image(8, 8, (Vec4){0.18F, 0.18F, 0.18F, 1}));
        assert_true(load(names[i], false, &read, &(PlushError){0}));
        assert_near(read.pixels[0].x * 255, 118, 0.01);
    }
}

static void a_file_cut_short_is_refused(void **state)
{
    (void)state;
    const char *names[] = {"whole.png", "whole.jpg"};
    for (int i = 0; i < 2; i++) {
        save(names[i], noisy_image(16, 16));
        size_t size;
        const char *bytes = test_read(names[i], &size);
        for (size_t kept = 0; kept + 12 < size; kept += 7) {
            PlushError error;
            test_write_bytes("cut", bytes, kept);
            assert_false(load("cut", true, &(Image){0}, &error));
            assert_contains(error.message, test_path("cut"));
        }
    }
}

static void an_absurd_size_is_refused_before_decoding(void **state)
{
    (void)state;
    save("a.png", noisy_image(4, 4));
    size_t size;
    const char *bytes = test_read("a.png", &size);
    char *changed = PLUSH_COPY(test_arena(), char, bytes, size);
    changed[17] = 1; // The second byte of the width.
    test_write_bytes("wide.png", changed, size);
    PlushError error;
    assert_false(load("wide.png", true, &(Image){0}, &error));
    assert_contains(error.message, "65540 by 4 pixels is outside the limits");
}

static void resizing_keeps_the_mean(void **state)
{
    (void)state;
    Image large = noisy_image(31, 17), small = image_resize(test_arena(), &large, 7, 5);
    double sums[2] = {0};
    for (int i = 0; i < 31 * 17; i++)
        sums[0] += large.pixels[i].x * large.pixels[i].w;
    for (int i = 0; i < 7 * 5; i++)
        sums[1] += small.pixels[i].x * small.pixels[i].w;
    assert_near(sums[1] / (7 * 5), sums[0] / (31 * 17), 1e-6);
}

// The pixels of a sheet that are neither its paper nor red.
static int count_ink(const char *caption, int cell_width)
{
    SheetCell cell = {flat_image(16, 16, (Vec4){1, 0, 0, 1}), caption};
    Image sheet;
    assert_true(sheet_compose(test_arena(), &(SheetLayout){cell_width, 16, 1, ""}, &cell, 1, &sheet, &(PlushError){0}));
    int ink = 0;
    for (int i = 0; i < sheet.width * sheet.height; i++)
        ink += sheet.pixels[i].y > 0.5F;
    return ink;
}

static void every_character_is_drawn_within_its_cell(void **state)
{
    (void)state;
    assert_int_equal(count_ink("", 16), 0);
    for (int letter = '!'; letter <= UINT8_MAX; letter++) {
        const char text[] = {(char)letter, 0};
        assert_true(count_ink(text, 16) > 0);
        assert_int_equal(count_ink(text, 300), 4 * count_ink(text, 16));
    }
    assert_int_equal(count_ink("\xc3\xa9", 64), count_ink("?", 64));
    assert_int_equal(count_ink("a caption that is far too long", 16), count_ink("a cap", 16));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_png_comes_back_within_half_a_level),
        TEST(middle_grey_is_level_118),
        TEST(a_file_cut_short_is_refused),
        TEST(an_absurd_size_is_refused_before_decoding),
        TEST(resizing_keeps_the_mean),
        TEST(every_character_is_drawn_within_its_cell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
