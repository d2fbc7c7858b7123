// The language with real nodes, and the commands that read graphs.
#include "tests/support/support.h"

#include <jansson.h>
#include <string.h>

static void write_shot(const char *overrides)
{
    test_write("lift.yaml", "plush: 1\ntemplate: {name: lift, version: 3, doc: Lifts a mesh.}\ninputs: {in: mesh}\n"
                            "params: {height: {default: 1, min: 0, unit: m, doc: How far.}}\nnodes:\n"
                            "  up: {type: transform, in: input.in, translate: [0, $height, 0], open: [scale]}\n"
                            "  post: {type: slot, in: up, keeps: [topology, parts, st]}\noutputs: {out: post}\n");
    test_write("shot.yaml",
               plush_format(test_arena(),
                            "plush: 1\nnodes:\n  floor: {type: grid, st: true}\n  fx: {type: lift, in: floor}\n"
                            "overrides:\n%s",
                            overrides));
}

static const char *succeed(TestRun run)
{
    if (run.status)
        fail_msg("%s", run.output);
    return run.output;
}

static const char *exit_with(int status, TestRun run)
{
    assert_int_equal(run.status, status);
    return run.output;
}

static void release_json(void *json) { json_decref(json); }

static json_t *parse(const char *text)
{
    json_error_t error;
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    if (!json)
        fail_msg("line %d: %s", error.line, error.text);
    plush_arena_defer(test_arena(), release_json, json);
    return json;
}

static void a_slot_checks_what_fills_it(void **state)
{
    (void)state;
    static const char *const fillings[][2] = {
        {"transform, rotate: [0, 9, 0]", NULL},
        {"subdivide", "shot.yaml:8:13: error: fx/post (frame 1): this slot keeps topology, but /grid went in as mesh "
                      "with 100 points"},
        {"rename, to: /other", "this slot keeps parts, but what fills it has lost /grid"},
        {"attribute_remove, attributes: st", "this slot keeps the attribute 'st', but /grid came back without it"}};
    for (size_t i = 0; i < sizeof fillings / sizeof *fillings; i++) {
        write_shot(plush_format(test_arena(),
                                "  fx/post:\n    nodes: {edit: {in: original, type: %s}}\n    output: edit\n",
                                fillings[i][0]));
        TestRun run = test_plush("run", "shot.yaml", "fx");
        fillings[i][1] ? assert_contains(exit_with(1, run), fillings[i][1]) : (void)succeed(run);
    }
}

static void check_reports_and_cooks_nothing(void **state)
{
    (void)state;
    write_shot("");
    assert_string_equal(succeed(test_plush("check", "shot.yaml")), "shot.yaml: ok, frames 1-1 at 24 fps\n");
    assert_contains(exit_with(2, test_plush("check", "shot.yaml", "--set", "fx.height=-1")),
                    "--set:1:11: error: fx: height must be at least 0 m, not -1");
    assert_null(test_read(".plush", NULL));
}

static void overrides_lists_what_is_in_force(void **state)
{
    (void)state;
    write_shot("  fx/up: {set: {rotate: [0, 90, 0]}, force: It faces the door.}\n  floor: {set: {rows: 3}}\n");
    test_write("take.yaml", "plush: 1\nextends: shot.yaml\noverrides: {floor: {reset: true}}");
    assert_string_equal(
        succeed(test_plush("overrides", "take.yaml")),
        "take.yaml has 2 overrides\nshot.yaml:6: fx/up\n  set rotate = [0, 90, 0]\n  forced: It faces the door.\n"
        "take.yaml:3: floor\n  reset all that lower layers did\n");
    json_t *all = parse(succeed(test_plush("overrides", "take.yaml", "shot.yaml", "--json")));
    assert_int_equal(json_array_size(json_object_get(all, "shot.yaml")), 2);
}

static void graph_prints_the_flat_graph(void **state)
{
    (void)state;
    write_shot("  floor: {set: {name: 'a \"b\": c'}}\n");
    assert_contains(succeed(test_plush("graph", "shot.yaml")), "  \"floor\" -> \"fx/up\";\n}\n");
    assert_string_equal(succeed(test_plush("graph", "shot.yaml", "--yaml")),
                        "plush: 1\nframes: [1, 1]\nfps: 24\npreroll: 0\nnodes:\n  \"floor\":\n    type: grid\n    st: "
                        "true\n    name: \"a \\\"b\\\": c\"\n"
                        "  \"fx/up\":\n    type: transform\n    in: \"floor\"\n    translate: [0, 1, 0]\n");
}

static void nodes_describes_types_and_templates(void **state)
{
    (void)state;
    write_shot("");
    const char *page = succeed(test_plush("nodes", "lift"));
    assert_contains(page, "float in m, at least 0, default 1\n");
    assert_contains(page, "  up                  scale\n");
    assert_contains(exit_with(2, test_plush("nodes", "transfrom")), "did you mean 'transform'?");
    assert_contains(succeed(test_plush("nodes", "--markdown")), "\n### transform\n");
    const PlushCatalog *catalog = plush_catalog();
    assert_int_equal(json_array_size(parse(succeed(test_plush("nodes", "--json")))),
                     catalog->node_count + catalog->template_count + 1);
    json_t *node = json_object_get(json_object_get(parse(succeed(test_plush("schema"))), "definitions"), "node");
    assert_int_equal(json_array_size(json_object_get(node, "allOf")),
                     catalog->node_count + catalog->template_count + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_slot_checks_what_fills_it),         TEST(check_reports_and_cooks_nothing),
        TEST(overrides_lists_what_is_in_force),    TEST(graph_prints_the_flat_graph),
        TEST(nodes_describes_types_and_templates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
