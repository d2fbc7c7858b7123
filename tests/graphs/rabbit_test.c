#include "tests/support/support.h"
#include "value/image.h"

// The demo's first three frames, small and nearly bald.
static const char *short_shot(void)
{
    return plush_format(test_arena(),
                        "extends: %s\nframes: 1-3\nparams: {hairs: 2000}\noverrides:\n"
                        "  meadow: {set: {tufts: 20}}\n  picture: {set: {width: 96, height: 60, samples: 2}}\n",
                        test_project_path("graphs/shots/rabbit_run.yaml"));
}

static void the_demo_draws_a_red_jacket_without_a_warning(void **state)
{
    (void)state;
    test_write("shot.yaml", plush_format(test_arena(), "plush: 1\n%s", short_shot()));
    TestRun run = test_plush("run", "shot.yaml", "--quiet");
    assert_string_equal(run.output, "");
    assert_int_equal(run.status, 0);

    Image image;
    const PlushValue *picture = test_cook("nodes: {a: {type: read_image, file: out/rabbit.png}}", "a", 1);
    assert_true(image_of_part(picture->parts, &image, &(PlushError){0}));
    int red = 0;
    for (int i = 0; i < image.width * image.height; i++)
        red += image.pixels[i].x > 6 * image.pixels[i].y;
    assert_in_range(red, 30, 300);
}

static void the_jacket_is_sewn_from_panels_that_lie_flat(void **state)
{
    (void)state;
    const PlushPart *jacket = test_cook(short_shot(), "jacket/sewn", 1)->parts;
    const Vec2 *st = plush_part_items(jacket, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2);
    assert_true(st && jacket->face_count > 1000);
    for (size_t corner = 0; corner < jacket->corner_count; corner++) {
        size_t next = corner / 4 * 4 + (corner + 1) % 4;
        float draped = vec3_distance(jacket->points[jacket->corners[corner]], jacket->points[jacket->corners[next]]);
        assert_near(vec2_length(vec2_sub(st[corner], st[next])) / draped, 1, 0.01);
    }
}

// The collider is dented by the other thing, and between the cuffs, where there is cloth to press.
static void check_touch(const char *example, int frame)
{
    const char *graph = plush_format(test_arena(),
                                     "extends: %s\nnodes:\n"
                                     "  alone: {type: body, skin: skin, volume: volume, garments: jacket.sim}\n"
                                     "  pressed: {type: rename, in: fx.collider, to: /pressed}\n"
                                     "  both: {type: merge, in: [alone.collider, pressed]}\n",
                                     test_project_path(example));
    const PlushPart *parts = test_cook(graph, "both", frame)->parts;
    float dent = 0;
    for (size_t i = 0; i < parts[0].point_count; i++)
        if (fabsf(parts[0].points[i].x) < 0.2F)
            dent = maxf(dent, vec3_distance(parts[0].points[i], parts[1].points[i]));
    assert_near(dent, 0.016, 0.014);
}

static void the_desk_and_the_twin_press_on_the_jacket(void **state)
{
    (void)state;
    check_touch("graphs/examples/desk.yaml", 23);
    check_touch("graphs/examples/two_characters.yaml", 19);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_demo_draws_a_red_jacket_without_a_warning),
        TEST(the_jacket_is_sewn_from_panels_that_lie_flat),
        TEST(the_desk_and_the_twin_press_on_the_jacket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
