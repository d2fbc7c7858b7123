// The nodes read and write.
#include "tests/support/formats.h"
#include "tests/support/support.h"

#include "base/vec.h"

#include <jansson.h>
#include <string.h>

static void write_shot(int last_height)
{
    test_write(
        "shot.usda",
        plush_format(test_arena(),
                     "#usda 1.0\n(metersPerUnit = 1; startTimeCode = 11; endTimeCode = 14; framesPerSecond = 30)\n"
                     "def Points 'moving' {point3f[] points.timeSamples = {\n"
                     "11: [(0, 1, 0)], 12: [(0, 2, 0)], 13: [(0, 3, 0)], 14: [(0, %d, 0)]}}\n"
                     "def Mesh 'still' {int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n"
                     "point3f[] points.timeSamples = {11: [(0, 0, 0), (1, 0, 0), (0, 1, 0)],\n"
                     "14: [(0, 0, 0), (1, 0, 0), (0, 1, 0)]}\n"
                     "normal3f[] normals = [(0, 0, 1), (0, 0, 1), (0, 0, 1)] (interpolation = 'faceVarying')}",
                     last_height));
}

static TestRun run(const char *nodes)
{
    test_write("graph.yaml", plush_format(test_arena(),
                                          "plush: 1\nframes: {of: moving}\nnodes:\n"
                                          "  moving: {type: read, file: shot.usda, prims: /moving}\n"
                                          "  still: {type: read, file: shot.usda, prims: /still}\n%s",
                                          nodes));
    return test_plush("run", "graph.yaml", "--report", "report.json");
}

static int cooked(const char *path)
{
    json_t *report = json_loads(test_read("report.json", NULL), 0, NULL), *node;
    size_t i;
    int frames = -1;
    json_array_foreach(json_object_get(report, "nodes"), i, node)
    {
        if (!strcmp(json_string_value(json_object_get(node, "path")), path))
            frames = (int)json_integer_value(json_object_get(node, "cooked"));
    }
    json_decref(report);
    return frames;
}

static void still_prims_cook_once_and_a_republish_dirties_only_its_frames(void **state)
{
    (void)state;
    const char *nodes = "  both: {type: merge, in: [moving, still]}\n"
                        "  save: {type: write, in: both, file: both.$F4.obj}\n";
    write_shot(4);
    assert_int_equal(run(nodes).status, 0);
    assert_int_equal(cooked("moving"), 4);
    assert_int_equal(cooked("still"), 1);
    write_shot(9);
    assert_int_equal(run(nodes).status, 0);
    assert_int_equal(cooked("save"), 1);
    const char *sequence = "nodes: {back: {type: read, file: out/both.$F4.obj}}";
    assert_point(test_cook(sequence, "back", 12), "/moving", 0, 0, 2, 0);
    assert_point(test_cook(sequence, "back", 14), "/moving", 0, 0, 9, 0);
}

static void readers_share_a_stage_but_not_their_variants_and_each_minds_its_layers(void **state)
{
    (void)state;
    static const char LAYER[] = "#usda 1.0\n"
                                "def Points 'dot' (variants = {string lift = 'low'}\nprepend variantSets = 'lift') {\n"
                                "variantSet 'lift' = {'low' {point3f[] points = [(0, 1, 0)]}\n"
                                "'high' {point3f[] points = [(0, %d, 0)]}}}\n"
                                "def Points 'other' {point3f[] points = [(0, %d, 0)]}";
    static const char NODES[] = "  low: {type: read, file: root.usda, prims: /dot}\n"
                                "  high: {type: read, file: root.usda, prims: /dot, variants: {lift: high}}\n"
                                "  other: {type: read, file: root.usda, prims: /other}\n"
                                "  all: {type: merge, in: [low, high, other]}\n"
                                "  save: {type: write, in: all, file: all.obj}\n";
    write_shot(4);
    test_write("root.usda", "#usda 1.0\n(metersPerUnit = 1; subLayers = [@layer.usda@])");
    for (int y = 2; y <= 4; y += 2) {
        test_write("layer.usda", plush_format(test_arena(), LAYER, y, y + 1));
        assert_int_equal(run(NODES).status, 0);
        const char *written = test_read("out/all.obj", NULL);
        assert_contains(written, "v 0 1 0");
        assert_contains(written, plush_format(test_arena(), "v 0 %d 0", y));
        assert_contains(written, plush_format(test_arena(), "v 0 %d 0", y + 1));
        assert_int_equal(cooked("low") + cooked("high") + cooked("other"), 3);
    }
}

static void time_is_a_frame_or_rest(void **state)
{
    (void)state;
    write_shot(4);
    const char *nodes = "nodes:\n  late: {type: read, file: shot.usda, time: $(frame - 0.5)}\n"
                        "  wrong: {type: read, file: shot.usda, time: reset}";
    assert_point(test_cook(nodes, "late", 13), "/moving", 0, 0, 2.5, 0);
    assert_contains(test_cook_error(nodes, "wrong", 1), "a frame, or rest");
}

static void normals_are_fresh_where_points_have_moved(void **state)
{
    (void)state;
    write_shot(4);
    assert_int_equal(run("  bend: {type: wrangle, in: still, code: P.z = P.x}\n"
                         "  save: {type: write, in: bend, file: over.usda, over: shot.usda}\n")
                         .status,
                     0);
    const PlushPart *part = plush_value_find(test_read_geometry("out/over.usda", 12), "/still");
    assert_near(((const Vec3 *)plush_part_items(part, "N", PLUSH_ON_CORNER, PLUSH_TYPE_NORMAL))->x, -sqrt(0.5), 1e-6);
    assert_null(strstr(test_read("out/over.usda", NULL), "points"));
}

static void dense_curves_go_to_a_clip_a_frame_with_their_velocities(void **state)
{
    (void)state;
    write_shot(4);
    assert_int_equal(run("  line: {type: line}\n"
                         "  hair: {type: transform, in: line, translate: [$frame, 0, 0]}\n"
                         "  fast: {type: velocity, in: hair}\n"
                         "  save: {type: write, in: fast, file: hair.usdc, dense: 2}\n")
                         .status,
                     0);
    assert_non_null(test_read("out/hair.clips/0013.usdc", NULL));
    const PlushPart *part = test_read_geometry("out/hair.usdc", 12.5)->parts;
    assert_near(part->points->x - test_read_geometry("out/hair.usdc", 11)->parts->points->x, 1.5, 1e-5);
    assert_near(((const Vec3 *)plush_part_items(part, "v", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR))->x, 30, 1e-3);
}

static void wrong_targets_are_refused_and_leave_nothing(void **state)
{
    (void)state;
    write_shot(4);
    assert_contains(run("  save: {type: write, in: moving, file: one.obj}\n").output, "put $F4 in its name");
    assert_null(test_read("out/one.obj", NULL));
    assert_contains(run("  save: {type: write, in: still, file: a.obj, over: shot.usda}\n").output,
                    "only USD has layers");
    assert_contains(run("  save: {type: write, in: still, file: a.usdz}\n").output, "usdzip");
    TestRun itself = run("  cube: {type: box}\n  save: {type: write, in: cube, file: ../shot.usda, over: shot.usda}\n");
    assert_contains(itself.output, "it is a layer of");
    assert_contains(test_read("shot.usda", NULL), "timeSamples");
    test_write("top.usda", "#usda 1.0\n(subLayers = [@under.usda@])\n");
    test_write("under.usda", "#usda 1.0\ndef 'kept' {}\n");
    TestRun below = run("  save: {type: write, in: still, file: ../under.usda, over: top.usda}\n");
    assert_contains(below.output, "it is a layer of top.usda");
    assert_contains(test_read("under.usda", NULL), "kept");
}

static void a_sublayers_units_are_believed_and_not_restated(void **state)
{
    (void)state;
    write_shot(4);
    test_write("top.usda", "#usda 1.0\n(subLayers = [@shot.usda@])\n");
    TestRun done = run("  top: {type: read, file: top.usda, prims: /still}\n"
                       "  save: {type: write, in: top, file: over.usda, over: top.usda}\n");
    assert_contains(done.output, "its sublayers' are used: 1 and Y");
    assert_null(strstr(test_read("out/over.usda", NULL), "metersPerUnit"));
    assert_contains(test_plush("inspect", "out/over.usda").output, "3 points, 1 faces, from (0, 0, 0) to (1, 1, 0)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(still_prims_cook_once_and_a_republish_dirties_only_its_frames),
        TEST(readers_share_a_stage_but_not_their_variants_and_each_minds_its_layers),
        TEST(time_is_a_frame_or_rest),
        TEST(normals_are_fresh_where_points_have_moved),
        TEST(dense_curves_go_to_a_clip_a_frame_with_their_velocities),
        TEST(a_sublayers_units_are_believed_and_not_restated),
        TEST(wrong_targets_are_refused_and_leave_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
