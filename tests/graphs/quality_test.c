// The quality checks, on a dressed ball with one fault at a time.
#include "base/text.h"
#include "tests/support/shapes.h"
#include "tests/support/support.h"

static const char SHOT[] =
    "plush: 1\n"
    "frames: 1-12\n"
    "params: {block: ''}\n"
    "nodes:\n"
    "  ball: {type: sphere, radius: 0.37, name: /skin}\n"
    "  shell: {type: sphere, radius: 0.4, name: '/coat<b>'}\n"
    "  roots: {type: normals, in: ball}\n"
    "  hair: {type: line, to: [0, 0, 0.02], name: /fur}\n"
    "  groom: {type: copy_to_points, in: hair, points: roots}\n"
    "  skin: {type: wrangle, in: ball, code: '%s; P.y = P.y - frame * frame / 200'}\n"
    "  cloth: {type: wrangle, in: shell, code: '%s; P.y = P.y - frame * frame / 200'}\n"
    "  fur: {type: wrangle, in: groom, code: '%s; P.y = P.y - frame * frame / 200'}\n"
    "  q: {type: quality, skin: skin, solved: cloth, render: cloth, fur: fur, sim: cloth, groom: fur, block: $block}\n"
    "  save: {type: render, in: q.render, file: coat.png, frames: [4], width: 16, height: 16}\n"
    "  report: {type: quality_report, findings: q.findings, in: [skin, cloth], file: q.html, thumbnail_size: 32, "
    "thumbnails: "
    "2}\n";

// The arguments are Lua that spoils each of the three.
static TestRun run(const char *skin, const char *cloth, const char *fur, const char *block)
{
    test_write("shot.yaml", plush_format(test_arena(), SHOT, skin, cloth, fur));
    return test_plush("run", "shot.yaml", "--threads", "2", "--set", plush_format(test_arena(), "block=%s", block));
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    while ((text = strstr(text, part)) && ++text)
        count++;
    return count;
}

static void check_ends(TestRun result, int status)
{
    if (result.status != status)
        fail_msg("exit status %d, not %d: %s", result.status, status, result.output);
}

static void check_warns(TestRun result, const char *frame, const char *warning)
{
    check_ends(result, 0);
    assert_contains(result.output, plush_format(test_arena(), "(frame %s): %s", frame, warning));
    assert_int_equal(occurrences(result.output, warning), 1);
}

static void a_clean_shot_raises_nothing(void **state)
{
    (void)state;
    TestRun result = run("", "", "", "**");
    check_ends(result, 0);
    assert_null(strstr(result.output, "warning"));
    assert_non_null(test_read("out/coat.png", NULL));
    assert_contains(test_read("out/q.html", NULL), "0 of 12 measures");
}

static void each_fault_of_cloth_is_named_once_where_it_begins(void **state)
{
    (void)state;
    TestRun result = run("", "if frame >= 5 and index == 0 then P.y = 0.35 end", "", "");
    check_warns(result, "5", "/coat<b>: penetration");
    assert_contains(result.output,
                    "1 of 482 points are inside the skin, by up to 19.9 mm; worst at (0.000, 0.225, 0.000)");
    check_warns(run("", "if frame == 7 then P = P * 1.2 end", "", ""), "7", "/coat<b>: strain is 100%");
    check_warns(run("", "if frame >= 6 then P.x = P.x + 0.03 end", "", ""), "6", "/coat<b>: pops");
    check_warns(run("", "if frame > 3 and index == 0 then P.y = -0.6 end", "", ""), "4", "/coat<b>: crossings");
    check_warns(run("", "if frame > 8 then P.y = P.y - 9 end", "", ""), "9", "/coat<b>: escape");
}

static void leaving_the_modelled_shape_is_no_pop(void **state)
{
    (void)state;
    check_ends(run("", "if frame == 2 then P.x = P.x + 0.025 end", "", "pops"), 0);
    check_warns(run("", "if frame >= 4 then P.x = P.x + 0.03 end", "", ""), "4", "/coat<b>: pops");
}

static void faults_of_fur_and_animation_are_named(void **state)
{
    (void)state;
    check_warns(run("", "", "if frame > 2 and u > 0 then P = P * 1.1 end", ""), "3", "/fur: fur_through is 100%");
    check_warns(run("", "", "if frame > 2 and u > 0 then P = P * 0.9 end", ""), "3", "/fur: fur_in_skin is 100%");
    check_warns(run("if frame > 5 then P.x, P.z = -P.x, -P.z end", "", "", ""), "6", "/skin: flips");
    check_warns(run("if frame > 1 then P.x = P.x + 1 end", "", "", ""), "2", "/skin: jumps");
    TestRun result = run("P.x = P.x + 0.1", "", "", "");
    check_warns(result, "1", "/coat<b>: bind_pose");
    check_warns(result, "1", "/fur: bind_pose");
}

// Hairs of 2 cm on a ball reach 1 cm through a coat. The arguments are what else may hide them.
static float share_through(const char *skin, const char *render)
{
    const char *graph = plush_format(test_arena(),
                                     "nodes:\n"
                                     "  ball: {type: sphere, radius: 0.37}\n"
                                     "  coat: {type: sphere, radius: 0.38}\n"
                                     "  thin: {type: sphere, radius: 0.382}\n"
                                     "  thick: {type: sphere, radius: 0.4}\n"
                                     "  block: {type: box, size: [2, 1, 2]}\n"
                                     "  limb: {type: transform, in: block, translate: [0, 0.51, 0]}\n"
                                     "  pinching: {type: merge, in: [ball, limb]}\n"
                                     "  roots: {type: normals, in: ball}\n"
                                     "  hair: {type: line, to: [0, 0, 0.02]}\n"
                                     "  fur: {type: copy_to_points, in: hair, points: roots}\n"
                                     "  found: {type: measure_fur, in: fur, cloth: coat, skin: %s, render: %s}\n",
                                     skin, render);
    const PlushPart *found = test_cook(graph, "found", 1)->parts;
    assert_string_equal(plush_attribute_text(plush_part_find(found, "measure"), 1), "fur_through");
    return ((const float *)plush_part_items(found, "share", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT))[1];
}

static void hair_through_cloth_counts_only_where_it_shows(void **state)
{
    (void)state;
    assert_near(share_through("ball", "thin"), 100, 0);
    assert_near(share_through("ball", "thick"), 0, 0);
    assert_near(share_through("pinching", "thin"), 53, 1); // The equator and the half below it.
}

static void a_blocked_shot_still_gets_its_report(void **state)
{
    (void)state;
    TestRun result = run("", "if frame == 4 or frame == 5 or frame == 9 then P = P * 1.2 end", "", "strain");
    check_ends(result, 1);
    assert_contains(result.output, "/coat<b>: strain is 100%");
    assert_null(test_read("out/coat.png", NULL));
    const char *page = test_read("out/q.html", NULL);
    assert_non_null(page);
    assert_contains(page, "/coat&#60;b&#62;<br>Over the limit on frames 4-5, 9");
    assert_null(strstr(page, "<b>"));
    assert_true(occurrences(page, "src=\"data:image/jpeg;base64,/9j/") > 2);
    assert_int_equal(occurrences(page, "src="), occurrences(page, "src=\"data:"));
    run("", "if frame == 9 then P = P * 1.2 end", "", "strain");
    assert_contains(test_read("out/q.html", NULL), "/coat&#60;b&#62;<br>Over the limit on frame 9<br>");
}

static void the_garments_are_delivered_when_the_fur_fails(void **state)
{
    (void)state;
    TestRun result = run("", "", "if frame > 1 then P.x = 0 / 0 end", "");
    check_ends(result, 1);
    assert_non_null(test_read("out/coat.png", NULL));
}

static void a_misspelt_measure_is_refused(void **state)
{
    (void)state;
    TestRun result = run("", "", "", "strian");
    check_ends(result, 1);
    assert_contains(result.output, "strain");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_clean_shot_raises_nothing),
        TEST(each_fault_of_cloth_is_named_once_where_it_begins),
        TEST(leaving_the_modelled_shape_is_no_pop),
        TEST(faults_of_fur_and_animation_are_named),
        TEST(hair_through_cloth_counts_only_where_it_shows),
        TEST(a_blocked_shot_still_gets_its_report),
        TEST(the_garments_are_delivered_when_the_fur_fails),
        TEST(a_misspelt_measure_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
