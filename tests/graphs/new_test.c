// `plush new`, on small shots made of boxes.
#include "tests/support/runs.h"

#include "base/text.h"

#include <unistd.h>

static const char HEADER[] = "#usda 1.0\n(metersPerUnit = 1\nupAxis = \"Y\"\nstartTimeCode = 1\nendTimeCode = 4)\n";

typedef struct {
    const char *name;
    double x, y, width, height; // Of its centre; and its size, which is as deep as it is wide.
    bool bends, open;           // An open one has no top or bottom.
    const char *inside;
} Block;

static const char *corners_of(Block block, double lean)
{
    Text text = {test_arena()};
    for (int i = 0; i < 8; i++)
        text_print(&text, "%s(%g, %g, %g)", i ? ", " : "[", block.x + block.width * ((i & 1) - 0.5) + (i & 2) * lean,
                   block.y + block.height * ((i >> 1 & 1) - 0.5), block.width * ((i >> 2) - 0.5));
    return plush_format(test_arena(), "%s]", text.bytes);
}

static const char *mesh(Block block)
{
    const char *rest = corners_of(block, 0);
    return plush_format(test_arena(),
                        "def Mesh \"%s\" {\n int[] faceVertexCounts = [4, 4, 4, 4%s]\n"
                        " int[] faceVertexIndices = [0, 2, 3, 1, 4, 5, 7, 6, 0, 4, 6, 2, 1, 3, 7, 5%s]\n"
                        " point3f[] points.timeSamples = {1: %s, 4: %s}\n%s\n}\n",
                        block.name, block.open ? "" : ", 4, 4", block.open ? "" : ", 0, 1, 5, 4, 2, 6, 7, 3", rest,
                        block.bends ? corners_of(block, 0.02) : rest, block.inside ? block.inside : "");
}

static const char *join(const char *const *prims)
{
    Text text = {test_arena()};
    for (; *prims; prims++)
        text_print(&text, "%s", *prims);
    return text_string(&text);
}

#define GROUP(name, ...) plush_format(test_arena(), "def Xform \"%s\" {\n%s}\n", name, join(PLUSH_NAMES(__VA_ARGS__)))
#define PUBLISH(file, ...) test_write(file, join(PLUSH_NAMES(HEADER, __VA_ARGS__)))

static const char *body(const char *name, double x, const char *inside)
{
    return mesh((Block){name, x, 0.8, 0.3, 1.6, .bends = true, .inside = inside});
}

static const char *tube(const char *name, double x) { return mesh((Block){name, x, 0.8, 0.36, 0.5, .open = true}); }

static const char HAIR[] = "def BasisCurves \"Hair\" {\n token type = \"linear\"\n int[] curveVertexCounts = [2]\n"
                           " point3f[] points = [(0, 1.6, 0), (0, 1.62, 0)]\n}\n";

static const char *succeed(TestRun run)
{
    assert_string_equal(run.status ? run.output : "", "");
    return run.output;
}

// The names of the parts that a node gives, each followed by a space.
static const char *parts_of(const char *graph, const char *node)
{
    Text names = {test_arena()};
    for (const char *at = succeed(test_plush("inspect", graph, node)); (at = strstr(at, "\n\n"));) {
        at += 2;
        text_print(&names, "%.*s ", (int)strcspn(at, "\n"), at);
    }
    return text_string(&names);
}

static void a_flat_shot_is_sorted_out_and_runs(void **state)
{
    (void)state;
    PUBLISH("shot.usda", body("Body", 0, HAIR), tube("Skirt", 0), mesh((Block){"LeftEye", 0.1, 1.5, 0.02, 0.02}),
            mesh((Block){"Stool", 0.5, 0.2, 0.3, 0.4}), "def Volume \"Mist\" {}\n");
    const char *said = succeed(test_plush("new", "shot.usda"));
    assert_contains(said, "volume       not found");
    assert_contains(said, "left alone   /LeftEye");
    assert_contains(said, "not read     /Mist");
    assert_string_equal(parts_of("character.yaml", "skin"), "/Body ");
    assert_string_equal(parts_of("character.yaml", "groom"), "/Body/Hair ");
    assert_string_equal(parts_of("character.yaml", "render"), "/Skirt ");
    assert_string_equal(parts_of("character.yaml", "props"), "/Stool ");
    assert_contains(succeed(test_plush("inspect", "character.yaml", "sim")), "pin");
    succeed(test_plush("run", "character.yaml"));
    assert_contains(parts_of("character.yaml", "result"), "/Skirt_solved ");
}

static void the_result_and_its_preview_show_the_character(void **state)
{
    (void)state;
    PUBLISH("shot.usda", body("Body", 0, NULL), tube("Skirt", 0), mesh((Block){"Floor", 0, -0.05, 20, 0.1}));
    succeed(test_plush("new", "shot.usda"));
    test_write("small.yaml", "{previews: true, sheet: {width: 32, height: 32, count: 1, samples: 1}, "
                             "report.thumbnails: 0}");
    succeed(test_plush("run", "character.yaml", "--params", "small.yaml"));
    test_write("back.yaml", "plush: 1\nnodes: {seen: {type: read, file: out/result.usda, purposes: default render}}");
    assert_string_equal(parts_of("back.yaml", "seen"), "/Body /Skirt /Floor ");

    succeed(test_plush("run", "character.yaml", "sheet", "--params", "small.yaml", "--set", "sheet.focus=/Body",
                       "--out", "near"));
    succeed(test_plush("run", "character.yaml", "sheet", "--params", "small.yaml", "--set", "sheet.focus=**", "--out",
                       "far"));
    assert_true(test_files_within("near", "out") && !test_files_within("far", "out"));

    test_write("paint.yaml",
               "plush: 1\nextends: character.yaml\noverrides:\n"
               "  fx/cloth/prepared:\n    output: map\n"
               "    nodes: {map: {type: attribute_create, in: original, name: starch, value: [1, 1, 1]}}\n"
               "  fx/cloth/solve: {set: {bend: {attribute: starch}}}\n");
    assert_says(test_plush("run", "paint.yaml"), 1, "take one channel of it");
}

static void each_character_can_be_chosen(void **state)
{
    (void)state;
    PUBLISH("shot.usda", GROUP("extra", body("body", 0.1, NULL)), GROUP("star", body("body", 0, NULL), tube("vest", 0)),
            GROUP("set", GROUP("car", mesh((Block){"body", 3, 1, 2, 2}))));
    assert_contains(succeed(test_plush("new", "shot.usda", "star.yaml")), "others       /extra/body");
    assert_string_equal(parts_of("star.yaml", "render"), "/star/vest ");
    assert_string_equal(parts_of("star.yaml", "others"), "/extra/body ");
    assert_string_equal(parts_of("star.yaml", "props"), "/set/car/body ");
    succeed(test_plush("new", "shot.usda", "extra.yaml", "--root", "extra/"));
    assert_string_equal(parts_of("extra.yaml", "skin"), "/extra/body ");
    assert_string_equal(parts_of("extra.yaml", "render"), "");
    assert_string_equal(parts_of("extra.yaml", "props"), "/set/car/body ");
    assert_says(test_plush("new", "shot.usda", "--root", "/ghost"), 2, "there is a character at /star");
}

static void a_characters_name_says_nothing_of_its_pieces(void **state)
{
    (void)state;
    PUBLISH("shot.usda",
            GROUP("cape_girl", body("mesh1", 0, NULL), tube("mesh2", 0), mesh((Block){"mesh3", 0.1, 1.5, 0.05, 0.05})));
    const char *said = succeed(test_plush("new", "shot.usda"));
    assert_contains(said, "left alone   /cape_girl/mesh3");
    assert_null(strstr(said, "no pins"));
    assert_string_equal(parts_of("character.yaml", "render"), "/cape_girl/mesh2 ");
}

static void names_stay_text(void **state)
{
    (void)state;
    static const char *const NAMES[] = {"no", "null", "größe", "a b", "$(1+1)", "x: [y] #z", "*", "^it's"};
    const char *shot = "a $F4 #1: {x}/sh'ot \"$(2)\".usda";
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++) {
        const char *name = NAMES[i], *file = plush_format(test_arena(), "graphs/%zu.yaml", i);
        PUBLISH(shot, GROUP(name, body(name, 0, NULL), GROUP("skirt", tube(name, 0))),
                mesh((Block){"stool", 0.5, 0.2, 0.3, 0.4}));
        succeed(test_plush("new", shot, file));
        assert_string_equal(parts_of(file, "skin"), plush_format(test_arena(), "/%s/%s ", name, name));
        assert_string_equal(parts_of(file, "sim"), plush_format(test_arena(), "/%s/skirt/%s ", name, name));
        assert_string_equal(parts_of(file, "props"), "/stool ");
    }
}

static void a_file_that_is_not_ready_is_not_called_so(void **state)
{
    (void)state;
    static const char GROWING[] = "def Mesh \"Body\" {\n int[] faceVertexCounts = [3]\n"
                                  " int[] faceVertexIndices = [0, 1, 2]\n point3f[] points.timeSamples = {\n"
                                  "  1: [(0, 0, 0), (1, 0, 0), (0, 2, 0)],\n"
                                  "  4: [(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 1)]}\n}\n";
    PUBLISH("dressed.usda", body("Body", 0, NULL), HAIR);
    PUBLISH("bare.usda", body("Body", 0, NULL));
    PUBLISH("growing.usda", GROWING, HAIR);
    assert_says(test_plush("new", "dressed.usda", "a.yaml"), 0, "Wrote a.yaml: `plush run` cooks it");
    assert_says(test_plush("new", "bare.usda", "b.yaml"), 0, "nothing to simulate.\nWrote b.yaml: correct its");
    assert_says(test_plush("new", "growing.usda", "c.yaml"), 0, "keep its topology.\nWrote c.yaml: correct its");
}

static void nothing_is_overwritten_or_left_behind(void **state)
{
    (void)state;
    PUBLISH("here/shot.usda", body("Body", 0, NULL));
    PUBLISH("here/bald.usda", HAIR);
    test_write("here/cut.usda", "#usda 1.0\ndef Mesh \"Body\" {\n");
    test_write("here/mine.yaml", "mine");
    assert_int_equal(symlink("absent", test_path("here/link.yaml")), 0);
    size_t before = test_files("here").count;
    assert_says(test_plush("new", "here/shot.usda", "here/mine.yaml"), 2, "exists");
    assert_says(test_plush("new", "here/shot.usda", "here/link.yaml"), 2, "exists");
    assert_says(test_plush("new", "here/shot.usda", "here/bald.usda"), 2, "ends in .yaml");
    assert_says(test_plush("new", "here/mine.yaml"), 2, "not a USD shot");
    assert_says(test_plush("new", "here/bald.usda", "here/a.yaml"), 1, "no mesh that could be a skin");
    assert_says(test_plush("new", "here/cut.usda", "here/a.yaml"), 1, "cut.usda:");
    assert_says(test_plush("new", "here/gone.usda", "here/a.yaml"), 1, "gone.usda");
    assert_says(test_plush("new", "here/shot.usda", "-"), 0, "shot: here/shot.usda");
    assert_string_equal(test_read("here/mine.yaml", NULL), "mine");
    assert_int_equal(test_files("here").count, before);

    succeed(test_plush("new", "here/shot.usda", "here/a.yaml"));
    assert_contains(test_read("here/a.yaml", NULL), "shot: shot.usda\n");
    assert_int_equal(test_files("here").count, before + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_flat_shot_is_sorted_out_and_runs),
        TEST(each_character_can_be_chosen),
        TEST(a_characters_name_says_nothing_of_its_pieces),
        TEST(names_stay_text),
        TEST(the_result_and_its_preview_show_the_character),
        TEST(a_file_that_is_not_ready_is_not_called_so),
        TEST(nothing_is_overwritten_or_left_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
