#include "tests/support/support.h"
#include "value/image.h"

#include <string.h>

// A red ball that travels 10 m a frame, and a blue box.
#define SUBJECTS                                                                                                       \
    "plush: 1\nframes: 1-9\nnodes:\n"                                                                                  \
    "  still: {type: sphere, radius: 0.5}\n"                                                                           \
    "  ball: {type: transform, in: still, translate: {keys: {1: [0, 1, 0], 9: [80, 1, 0]}, interp: linear}}\n"         \
    "  box: {type: box, size: [1, 1, 1]}\n"
#define SMALL "width: 48, height: 32, samples: 2"

static TestRun run(const char *nodes)
{
    test_write("shot.yaml", plush_format(test_arena(), SUBJECTS "%s\n", nodes));
    return test_plush("run", "shot.yaml");
}

static void run_well(const char *nodes)
{
    TestRun result = run(nodes);
    if (result.status != 0)
        fail_msg("%s", result.output);
}

static Image picture(const char *name)
{
    const char *nodes = plush_format(test_arena(), "nodes: {a: {type: read_image, file: out/%s}}", name);
    Image image;
    assert_true(image_of_part(test_cook(nodes, "a", 1)->parts, &image, &(PlushError){0}));
    return image;
}

static bool is_red(Image image, int x, int y)
{
    Vec4 pixel = image.pixels[y * image.width + x];
    return pixel.x > 0.2F && pixel.x > 4 * pixel.z;
}

static void the_camera_follows_through_the_chosen_frames(void **state)
{
    (void)state;
    run_well("  look: {type: render, in: ball, file: a.$F.png, every: 4, color: [1, 0, 0], " SMALL "}");
    for (int frame = 1; frame <= 9; frame++) {
        const char *name = plush_format(test_arena(), "a.%d.png", frame);
        if (frame % 4 != 1) {
            assert_null(test_read(plush_format(test_arena(), "out/%s", name), NULL));
            continue;
        }
        Image image = picture(name);
        assert_true(image.width == 48 && image.height == 32);
        assert_true(is_red(image, 24, 16) && !is_red(image, 2, 16));
    }
}

static void a_frame_is_the_same_alone_and_on_any_threads(void **state)
{
    (void)state;
    run_well("  look: {type: render, in: [ball, box], file: a.$F.png, " SMALL "}");
    TestRun alone = test_plush("run", "shot.yaml", "--frames", "7-7", "--threads", "1", "--out", "b", "--cache", "c");
    assert_int_equal(alone.status, 0);
    size_t sizes[2];
    const char *a = test_read("out/a.7.png", &sizes[0]), *b = test_read("b/a.7.png", &sizes[1]);
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(a, b, sizes[0]);
}

static void a_part_takes_its_own_look(void **state)
{
    (void)state;
    run_well("  look: {type: render, in: [box, ball], focus: /sphere, file: a.png, color: [0, 0, 1], " SMALL
             ", per_part: {red: {parts: /sphere, color: [1, 0, 0]}}}");
    assert_true(is_red(picture("a.png"), 24, 16));
}

static void a_sheet_has_a_row_for_each_label(void **state)
{
    (void)state;
    run_well("  sheet: {type: contact_sheet, in: {moving: ball, left: still}, file: a.png, count: 3, color: [1, 0, 0],"
             " target: [0, 0.5, 0], " SMALL "}");
    Image sheet = picture("a.png");
    enum { GUTTER = 4, ACROSS = 48 + GUTTER, DOWN = 32 + 14 };
    assert_true(sheet.width == GUTTER + 3 * ACROSS && sheet.height == GUTTER + 2 * DOWN);
    for (int column = 0; column < 3; column++) {
        assert_int_equal(is_red(sheet, GUTTER + column * ACROSS + 24, GUTTER + 13), column == 0);
        assert_true(is_red(sheet, GUTTER + column * ACROSS + 24, GUTTER + DOWN + 19));
    }
}

static void a_sheet_takes_pictures(void **state)
{
    (void)state;
    run_well("  look: {type: render, in: ball, file: a.png, color: [1, 0, 0], width: 96, height: 64}");
    run_well("  a: {type: read_image, file: out/a.png}\n"
             "  sheet: {type: contact_sheet, in: [a, a], file: b.jpg, count: 1, " SMALL "}");
    Image sheet = picture("b.jpg");
    assert_true(is_red(sheet, 28, 20) && is_red(sheet, 80, 20) && !is_red(sheet, 54, 20));
}

static void a_long_label_shows_to_its_end(void **state)
{
    (void)state;
    run_well("  look: {type: render, in: ball, file: a.png, " SMALL "}");
    run_well("  a: {type: read_image, file: out/a.png}\n"
             "  one: {type: contact_sheet, in: {fx/cloth/solve.preset=leather wind=1: a}, file: 1.png, width: 320}\n"
             "  two: {type: contact_sheet, in: {fx/cloth/solve.preset=leather wind=2: a}, file: 2.png, width: 320}");
    Image one = picture("1.png"), two = picture("2.png");
    assert_memory_not_equal(one.pixels, two.pixels, sizeof *one.pixels * one.width * one.height);
}

static void mistakes_are_named_and_write_nothing(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"type: render, file: a.exr", "must end in .png"},
        {"type: render, file: a.png, color_by: heat", "'heat'"},
        {"type: render, file: a.png, focus: /nothing", "/nothing"},
        {"type: render, file: a.png, color: [1, 0]", "three numbers"},
        {"type: render, file: a.png, width: 16000, height: 16000", "outside the limits"},
        {"type: contact_sheet, file: a.png, width: 4096, height: 4096, count: 9", "outside the limits"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        TestRun result = run(plush_format(test_arena(), "  look: {in: ball, %s}", CASES[i][0]));
        assert_int_not_equal(result.status, 0);
        assert_contains(result.output, "shot.yaml:7:");
        assert_contains(result.output, CASES[i][1]);
        assert_null(test_read("out/a.png", NULL));
    }
}

static void a_frame_outside_the_shot_is_named(void **state)
{
    (void)state;
    assert_contains(run("  look: {type: render, in: ball, file: a.png, frames: [40]}").output, "frame 40 is not drawn");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_camera_follows_through_the_chosen_frames),
        TEST(a_frame_is_the_same_alone_and_on_any_threads),
        TEST(a_part_takes_its_own_look),
        TEST(a_sheet_has_a_row_for_each_label),
        TEST(a_sheet_takes_pictures),
        TEST(a_long_label_shows_to_its_end),
        TEST(mistakes_are_named_and_write_nothing),
        TEST(a_frame_outside_the_shot_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
