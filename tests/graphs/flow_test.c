// merge, switch, timeshift, solver and foreach.

#include "tests/support/support.h"

#include "base/text.h"

// Each part as "NAME POINTS Y;", with the height of its first point.
static const char *outline(const char *nodes, const char *node, double frame)
{
    const PlushValue *value = test_cook(nodes, node, frame);
    Text text = {test_arena()};
    for (const PlushPart *part = value->parts; part < value->parts + value->part_count; part++)
        text_print(&text, "%s %zu %g;", part->name, part->point_count, part->origin.y + part->points->y);
    return text_string(&text);
}

#define BASE                                                                                                           \
    "frames: 1-10\n"                                                                                                   \
    "nodes:\n"                                                                                                         \
    "  a: {type: grid, rows: 2, columns: 2}\n"                                                                         \
    "  rising: {type: transform, in: a, translate: [0, $frame, 0]}\n"                                                  \
    "  broken: {type: wrangle, code: error('cooked')}\n"

static void merge_keeps_names_apart(void **state)
{
    (void)state;
    const char *nodes = BASE "  l: {type: line}\n"
                             "  two: {type: merge, in: [a, rising]}\n"
                             "  all: {type: merge, in: [two, l, two]}\n"
                             "  joined: {type: merge, in: [a, l, rising], join: true}\n"
                             "  one: {type: transform, in: two, parts: grid_2, translate: [0, 1, 0]}\n";
    assert_string_equal(outline(nodes, "all", 3), "/grid 4 0;/grid_2 4 3;/line 2 0;/grid_3 4 0;/grid_2_2 4 3;");
    assert_string_equal(outline(nodes, "joined", 3), "/grid 8 0;/line 2 0;");
    assert_string_equal(outline(nodes, "one", 3), "/grid 4 0;/grid_2 4 4;");
}

static void switch_cooks_only_its_choice(void **state)
{
    (void)state;
    const char *nodes = BASE "  late: {type: switch, in: [rising, broken], index: $(frame > 5)}\n"
                             "  beyond: {type: switch, in: [a, a], index: 2}\n";
    assert_string_equal(outline(nodes, "late", 5), "/grid 4 5;");
    assert_contains(test_cook_error(nodes, "late", 6), "cooked");
    assert_contains(test_cook_error(nodes, "beyond", 1), "has 2 inputs");
}

static void timeshift_reads_other_frames(void **state)
{
    (void)state;
    const char *nodes = BASE "  held: {type: timeshift, in: rising, frame: 4}\n"
                             "  slow: {type: timeshift, in: rising, frame: $(frame / 2)}\n"
                             "  late: {type: timeshift, in: rising, offset: -3}\n"
                             "  kept: {type: timeshift, in: rising, offset: -3, clamp: true}\n"
                             "  far: {type: timeshift, in: rising, offset: 1e12}\n";
    assert_string_equal(outline(nodes, "held", 9), "/grid 4 4;");
    assert_string_equal(outline(nodes, "slow", 5), "/grid 4 2.5;");
    assert_string_equal(outline(nodes, "late", 2), "/grid 4 -1;");
    assert_string_equal(outline(nodes, "kept", 2), "/grid 4 1;");
    assert_contains(test_cook_error(nodes, "far", 2), "too far off");
}

static void solver_feeds_back(void **state)
{
    (void)state;
    const char *nodes =
        BASE "  sum:\n"
             "    type: solver\n"
             "    in: rising\n"
             "    nodes:\n"
             "      add: {type: wrangle, in: input.previous, inputs: {now: input.in},\n"
             "            code: 'P.y = P.y + now:point(\"P\", index).y'}\n"
             "    output: add\n"
             "  fine:\n"
             "    type: solver\n"
             "    in: a\n"
             "    start: 3\n"
             "    substeps: 4\n"
             "    nodes: {up: {type: transform, in: input.previous, translate: [0, $iteration, 0]}}\n"
             "    output: up\n"
             "  trail:\n"
             "    type: solver\n"
             "    nodes: {emit: {type: wrangle, in: input.previous, over: once, code: add_point(vec(frame))}}\n"
             "    output: emit\n";
    assert_string_equal(outline(nodes, "sum", 1), "/grid 4 1;");
    assert_string_equal(outline(nodes, "sum", 10), "/grid 4 55;");
    assert_string_equal(outline(nodes, "fine", 2), "/grid 4 0;");
    assert_string_equal(outline(nodes, "fine", 5), "/grid 4 12;");
    assert_string_equal(outline(nodes, "trail", 10), "/wrangle 9 2;");
}

static void foreach_visits_parts_and_pieces(void **state)
{
    (void)state;
    const char *nodes =
        BASE "  two: {type: merge, in: [a, rising]}\n"
             "  strip: {type: grid, rows: 2, columns: 13}\n"
             "  cut: {type: wrangle, in: strip, over: face, code: 'piece = index // 4 tag = \"t\" .. 11 - index'}\n"
             "  parts:\n"
             "    type: foreach\n"
             "    in: two\n"
             "    nodes: &lift {up: {type: transform, in: input.in, translate: [0, $(10 * iteration), 0]}}\n"
             "    output: up\n"
             "  pieces: {type: foreach, in: cut, by: piece, join: false, nodes: *lift, output: up}\n"
             "  tags: {type: foreach, in: cut, by: tag, nodes: *lift, output: up}\n"
             "  order: {type: wrangle, in: tags, over: face, code: 'assert(tag == \"t\" .. round(P.y / 10))'}\n"
             "  wrong: {type: foreach, in: two, by: piece, nodes: *lift, output: up}\n";
    assert_string_equal(outline(nodes, "parts", 2), "/grid 4 0;/grid_2 4 12;");
    assert_string_equal(outline(nodes, "pieces", 1), "/grid 10 0;/grid_2 10 10;/grid_3 10 20;");
    assert_string_equal(outline(nodes, "order", 1), "/grid 48 0;");
    assert_contains(test_cook_error(nodes, "wrong", 1), "/grid has no attribute 'piece'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(merge_keeps_names_apart), TEST(switch_cooks_only_its_choice),    TEST(timeshift_reads_other_frames),
        TEST(solver_feeds_back),       TEST(foreach_visits_parts_and_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
