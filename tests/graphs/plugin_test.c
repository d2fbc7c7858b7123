// Plug-ins, compiled here as their authors would, and used through the program.
#include "base/text.h"
#include "engine/farm/papers.h"
#include "engine/farm/process.h"
#include "engine/language/plugins.h"
#include "tests/support/runs.h"

#include <elf.h>
#include <stdlib.h>

// Makes one point at a height that is compiled in. Loading it leaves a file, which shows that its code has run.
static const char SOURCE[] =
    "#include <plush/node.h>\n"
    "#include <stdio.h>\n"
    "#ifdef OLD\n"
    "#undef PLUSH_NODE_SYMBOL\n"
    "#define PLUSH_NODE_SYMBOL(name) plush_node_v0_##name\n"
    "#endif\n"
    "struct PlushParams { int mode; };\n"
    "int elsewhere(void);\n"
    "#ifndef UNMARKED\n"
    "__attribute__((constructor)) static void mark(void) { fclose(fopen(\"loaded\", \"w\")); }\n"
    "#endif\n"
    "static bool cook(PlushCook *cook, const PlushParams *params) {\n"
    "    PlushPart part = {\"/dot\", PLUSH_POINTS};\n"
    "    *plush_part_new_points(plush_scratch(cook), &part, 1) = (PlushVec3){0, HEIGHT, 0};\n"
    "    return plush_value_add(plush_scratch(cook), plush_output(cook, \"out\"), &part);\n"
    "}\n"
    "#define NODE(name, ...) \\\n"
    "    PLUSH_NODE(name) = {.outputs = {{\"out\", PLUSH_POINTS}}, .cook = cook, __VA_ARGS__};\n"
    "NODES\n";

static const char SHOT[] = "plush: 1\n"
                           "frames: 1-2\n"
                           "nodes:\n"
                           "  mine: {type: dot}\n"
                           "  theirs: {type: speck}\n"
                           "  floor: {type: grid}\n"
                           "  loop: {type: foreach, in: floor, nodes: {inner: {type: dot}}, output: inner}\n"
                           "  save: {type: write, in: mine, file: mine.obj}\n"
                           "  save_loop: {type: write, in: loop, file: loop.obj}\n"
                           "  save_theirs: {type: write, in: theirs, file: theirs.obj}\n";

static void compile(const char *source, const char *plugin, const char *const *flags)
{
    NameList words = {0};
    words_add(test_arena(), &words, PLUSH_NAMES("cc", "-shared", "-fPIC", "-fvisibility=hidden", source, "-o"));
    words_add(test_arena(), &words, PLUSH_NAMES(test_write(plugin, ""), "-I", test_project_path("include")));
    words_add(test_arena(), &words, flags);
    PlushError error;
    assert_string_equal(process_output(test_arena(), words, NULL, &error) ? "" : error.message, "");
    setenv("PLUSH_PLUGINS", "mine:studio", true);
    test_write("mine/README", "");
    test_write("studio/README", "");
}

#define build(plugin, ...) compile(test_write("node.c", SOURCE), plugin, PLUSH_NAMES(__VA_ARGS__))

static void build_dot(int height)
{
    build("studio/dots.so", "-DNODES=NODE(dot) NODE(spot)", plush_format(test_arena(), "-DHEIGHT=%d", height));
}

static void write_shot(void)
{
    build_dot(1);
    build("studio/speck.so", "-DNODES=NODE(speck)", "-DHEIGHT=5");
    test_write("shot.yaml", SHOT);
}

static const char *ends_with(int status, TestRun run)
{
    if (run.status != status)
        fail_msg("the status is %d, not %d:\n%s", run.status, status, run.output);
    return run.output;
}

// What `plush check` says of a graph with one node of this type.
static const char *check_type(int status, const char *type)
{
    test_write("one.yaml", plush_format(test_arena(), "plush: 1\nnodes:\n  it: {type: %s}\n", type));
    return ends_with(status, test_plush("check", "one.yaml"));
}

static void assert_height(int height)
{
    const char *point = plush_format(test_arena(), "v 0 %d 0\n", height);
    assert_contains(test_read("out/mine.obj", NULL), point);
    assert_contains(test_read("out/loop.obj", NULL), point);
}

static bool has_cooked(const char *path)
{
    PlushData report = paper_json(test_arena(), test_path("report"));
    const PlushData *nodes = data_list(&report, "nodes");
    for (size_t i = 0; i < nodes->count; i++)
        if (string_equal(plush_data_text(&nodes->items[i], "path"), path))
            return plush_data_number(&nodes->items[i], "cooked") > 0;
    fail_msg("the report has no node %s", path);
    return false;
}

static void assert_only_dots_cooked(void)
{
    assert_true(has_cooked("mine") && has_cooked("loop") && has_cooked("save"));
    assert_false(has_cooked("theirs") || has_cooked("floor") || has_cooked("save_theirs"));
}

static void the_example_works_in_every_command(void **state)
{
    (void)state;
    compile(test_project_path("docs/examples/ripple.c"), "mine/ripple.so", PLUSH_NAMES("-Wall", "-Werror", "-lm"));
    test_write("pond.yaml", "plush: 1\nframes: 1-4\nnodes:\n  pond: {type: grid, size: [2, 2], rows: 3, columns: 3}\n"
                            "  waves: {type: ripple, in: pond, amplitude: 2}\n"
                            "  save: {type: write, in: waves, file: pond.$F.obj}\n");
    ends_with(PLUSH_OK, test_plush("run", "pond.yaml"));
    assert_contains(test_read("out/pond.1.obj", NULL), "v 0 2 0\n");
    assert_contains(test_read("out/pond.4.obj", NULL), "v 0 -2 0\n"); // Half a wave later.
    assert_contains(ends_with(PLUSH_WRONG, test_plush("check", "pond.yaml", "--set", "waves.wavelength=0")), "0.001");
    assert_contains(check_type(PLUSH_WRONG, "riple"), "did you mean 'ripple'?");
    assert_contains(ends_with(PLUSH_OK, test_plush("nodes")), "plug-ins\n  ripple ");
    assert_contains(ends_with(PLUSH_OK, test_plush("nodes", "ripple")), "mine/ripple.so");
    assert_contains(ends_with(PLUSH_OK, test_plush("schema")), "From crest to crest.");
    test_write("batch.lua", "local pond = require('plush').load('pond.yaml')\n"
                            "assert(pond:with{overrides = {waves = {set = {amplitude = 3}}}}:run{out = 'lua'}.ok)\n");
    ends_with(PLUSH_OK, test_plush("script", "batch.lua"));
    assert_contains(test_read("lua/pond.1.obj", NULL), "v 0 3 0\n");
}

static void a_rebuilt_plugin_recooks_its_own_nodes_alone(void **state)
{
    (void)state;
    write_shot();
    ends_with(PLUSH_OK, test_plush("run", "shot.yaml"));
    assert_height(1);
    build_dot(1);
    ends_with(PLUSH_OK, test_plush("run", "shot.yaml", "--report", "report"));
    assert_false(has_cooked("mine") || has_cooked("loop"));

    build_dot(2);
    const char *why = ends_with(PLUSH_OK, test_plush("why", "shot.yaml"));
    assert_contains(why, "the plug-in dots.so changed from ");
    assert_null(strstr(why, "speck"));
    ends_with(PLUSH_OK, test_plush("run", "shot.yaml", "--report", "report"));
    assert_height(2);
    assert_only_dots_cooked();
    assert_null(strstr(ends_with(PLUSH_OK, test_plush("why", "shot.yaml")), "plug-in"));
}

// The variable is marked as g++ marks an inline one, which the loader would share among all the builds.
static void a_host_gets_the_constants_of_a_rebuilt_plugin(void **state)
{
    (void)state;
    for (int height = 1; height <= 2; height++) {
        const char *table = test_write(
            "table.h",
            plush_format(test_arena(),
                         "__asm__(\".data; .balign 4; .type table, %%gnu_unique_object; .size table, 4\\n\"\n"
                         "        \"table: .int %d; .text\");\n"
                         "extern int table __attribute__((visibility(\"default\")));\n",
                         height));
        build("mine/dot.so", "-DNODES=NODE(dot)", "-DHEIGHT=table", "-DUNMARKED", "-include", table);
        setenv("PLUSH_PLUGINS", test_path("mine"), true);
        assert_near(test_cook("nodes: {it: {type: dot}}", "it", 1)->parts[0].points[0].y, height, 0);
    }
}

static void watch_follows_a_plugin_that_comes_and_changes(void **state)
{
    (void)state;
    write_shot();
    test_remove("studio/speck.so");
    PlushArena *life = test_plush_keep(PLUSH_NAMES("watch", "shot.yaml", "--settle", "0.05", "--report", "report"));
    test_await("failed; waiting", 1);
    build("studio/speck.so", "-DNODES=NODE(speck)", "-DHEIGHT=5");
    test_await("up to date", 1);
    assert_height(1);
    build_dot(2);
    test_await("up to date", 2);
    assert_height(2);
    assert_only_dots_cooked();
    plush_arena_destroy(life);
}

static void jobs_keep_the_plugin_that_was_submitted(void **state)
{
    (void)state;
    write_shot();
    const char *json = ends_with(PLUSH_OK, test_plush("submit", "shot.yaml", "--json"));
    PlushData plan = paper_json(test_arena(), test_write("plan.json", json));
    build_dot(2);
    unsetenv("PLUSH_PLUGINS");
    test_remove("loaded");
    const PlushData *jobs = data_list(&plan, "jobs");
    for (size_t i = 0; i < jobs->count; i++) {
        NameList words = {0};
        data_add_texts(test_arena(), data_list(&jobs->items[i], "tasks")->items, "command", &words);
        LIST_PUSH(test_arena(), &words, NULL);
        if (!i) {
            assert_contains(ends_with(PLUSH_WRONG, test_plush("run", words.items[2])), "with --frozen-plugins");
            assert_null(test_read("loaded", NULL));
        }
        ends_with(PLUSH_OK, test_plush_list(words.items + 1));
    }
    assert_height(1);
}

static void only_the_path_chooses_what_is_loaded(void **state)
{
    (void)state;
    build("dot.so", "-DNODES=NODE(dot)", "-DHEIGHT=9");
    setenv("PLUSH_PLUGINS", ":mine::", true);
    assert_contains(check_type(PLUSH_WRONG, "dot"), "unknown type 'dot'");
    assert_contains(check_type(PLUSH_WRONG, "./dot.so"), "unknown type");
    write_shot();
    assert_null(strstr(check_type(PLUSH_OK, "grid"), "warning"));
    assert_null(test_read("loaded", NULL));

    build("mine/dots.so", "-DNODES=NODE(dot)", "-DHEIGHT=3");
    ends_with(PLUSH_OK, test_plush("run", "shot.yaml"));
    assert_height(3);
    assert_non_null(test_read("loaded", NULL));
    setenv("PLUSH_PLUGINS", "dot.so:studio/speck.so", true);
    ends_with(PLUSH_OK, test_plush("run", "shot.yaml"));
    assert_height(9);
}

// It is an error for a graph that uses it, and a warning for any other.
static void assert_refused_unloaded(const char *cause)
{
    assert_contains(
        check_type(PLUSH_WRONG, "dot"),
        plush_format(test_arena(), "one.yaml:3:14: error: it: cannot use the plug-in mine/dot.so: %s", cause));
    assert_contains(check_type(PLUSH_OK, "grid"), cause);
    assert_null(test_read("loaded", NULL));
}

static void a_bad_file_is_refused_before_it_runs(void **state)
{
    (void)state;
    build("mine/dot.so", "-DNODES=NODE(dot)", "-DHEIGHT=1", "-DOLD");
    assert_refused_unloaded("it was built for version 0 of the node interface, and plush " PLUSH_VERSION " has");
    assert_contains(ends_with(PLUSH_OK, test_plush("nodes")), "warning: cannot use the plug-in mine/dot.so");
    build("mine/dot.so", "-DNODES=", "-DHEIGHT=1");
    assert_refused_unloaded("it declares no node");
    build("mine/dot.so", "-DNODES=NODE(dot)", "-DHEIGHT=1", "-c");
    assert_refused_unloaded("it is not a shared object: link it with -shared");

    build("mine/dot.so", "-DNODES=NODE(dot)", "-DHEIGHT=1");
    size_t size;
    char *bytes = (char *)test_read("mine/dot.so", &size);
    for (size_t kept = size - 1; kept > sizeof(Elf64_Ehdr); kept /= 5) {
        test_write_bytes("mine/dot.so", bytes, kept);
        assert_refused_unloaded("it is cut short or damaged");
    }
    bytes[offsetof(Elf64_Ehdr, e_machine)] ^= 1;
    test_write_bytes("mine/dot.so", bytes, size);
    assert_refused_unloaded("it was built for another kind of processor");
    test_write("mine/dot.so", SOURCE);
    assert_refused_unloaded("it is not a shared object for Linux");

    test_remove("mine");
    assert_contains(check_type(PLUSH_OK, "grid"), "mine:1:1: warning: this is on the path of plug-ins, but is no");
    setenv("PLUSH_PLUGINS", "mine/dot.so", true);
    assert_refused_unloaded("cannot read mine/dot.so: No such file");
    build("mine/dot.so", "-DNODES=NODE(dot)", "-DHEIGHT=elsewhere()");
    assert_contains(check_type(PLUSH_WRONG, "dot"), "mine/dot.so: undefined symbol: elsewhere");
}

static void a_name_belongs_to_one_type(void **state)
{
    (void)state;
    build("mine/a.so", "-DNODES=NODE(dot) NODE(grid) NODE(charfx) NODE(settle) NODE(own)", "-DHEIGHT=1");
    build_dot(1);
    test_write("settle.yaml", "plush: 1\ntemplate: {name: settle}\nnodes: {g: {type: box}}\noutputs: {out: g}\n");
    assert_contains(check_type(PLUSH_WRONG, "dot"), "mine/a.so declares the type 'dot', and so does studio/dots.so");
    assert_contains(check_type(PLUSH_WRONG, "grid"),
                    "it: the plug-in mine/a.so declares the type 'grid', and so does plush");
    assert_contains(check_type(PLUSH_WRONG, "charfx"), "'charfx', and so does plush itself");
    assert_contains(check_type(PLUSH_WRONG, "settle"), "'settle', and so does settle.yaml");
    assert_contains(check_type(PLUSH_OK, "box"), "warning: the plug-in mine/a.so declares the type 'grid'");
    assert_null(test_read("loaded", NULL));
    check_type(PLUSH_OK, "own");
}

static void an_unsound_declaration_is_named(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {".cook = 0", "it has no `cook`"},
        {".finish = cook", "a writer needs a PLUSH_OUT_PATH"},
        {".params = {PLUSH_ENUM(mode, .value = 1)}", "'mode' has no choices"},
        {".params = {PLUSH_ENUM(mode, .value = 1, .choices = PLUSH_NAMES(\"a\"))}", "the default of 'mode' is none"},
        {".params = {PLUSH_INT(mode, .text = \"[\")}", "the default of 'mode' is not valid"},
        {".inputs = {{\"mode\", PLUSH_MESH}}, .params = {PLUSH_INT(mode)}", "it uses the name 'mode' twice"},
        {".inputs = {{\"bypass\", PLUSH_MESH}}", "every node takes 'bypass' already"},
        {".params = {{\"type\", PLUSH_PARAM_INT}}", "every node takes 'type' already"},
        {".inputs = {{\"rest\", PLUSH_MESH, .like = \"in\"}}", "the port 'rest' is like 'in', which is no input"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        build("mine/dot.so", plush_format(test_arena(), "-DNODES=NODE(dot, %s)", CASES[i][0]), "-DHEIGHT=1");
        assert_contains(check_type(PLUSH_WRONG, "dot"),
                        plush_format(test_arena(), "its node dot is wrongly declared: %s", CASES[i][1]));
    }
}

// The check that a plug-in's declaration gets must not be stricter than what plush's own nodes do.
static void every_built_in_node_is_sound(void **state)
{
    (void)state;
    const PlushCatalog *catalog = plush_catalog();
    for (const PlushCatalogNode *node = catalog->nodes; node < catalog->nodes + catalog->node_count; node++) {
        PlushError error;
        if (!node_type_is_sound(test_arena(), node->type, &error))
            fail_msg("%s: %s", node->name, error.message);
    }
}

// A compiled node has these built in. If one has to change, so must the version in PLUSH_NODE_SYMBOL.
static void the_interface_keeps_its_layout(void **state)
{
    (void)state;
    const char *sizes = plush_format(test_arena(), "%zu %zu %zu %zu %zu %zu %zu %zu %zu %zu; %d %d",
                                     sizeof(PlushNodeType), sizeof(PlushParam), sizeof(PlushPort), sizeof(PlushPart),
                                     sizeof(PlushAttribute), sizeof(PlushData), sizeof(PlushRamp), sizeof(PlushStream),
                                     sizeof(PlushChunk), sizeof(PlushError), PLUSH_PARAM_BODY, PLUSH_TYPE_TEXT);
    assert_string_equal(sizes, "5624 120 40 104 40 24 40 48 32 1024; 18 10");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_example_works_in_every_command),
        TEST(a_rebuilt_plugin_recooks_its_own_nodes_alone),
        TEST(a_host_gets_the_constants_of_a_rebuilt_plugin),
        TEST(watch_follows_a_plugin_that_comes_and_changes),
        TEST(jobs_keep_the_plugin_that_was_submitted),
        TEST(only_the_path_chooses_what_is_loaded),
        TEST(a_bad_file_is_refused_before_it_runs),
        TEST(a_name_belongs_to_one_type),
        TEST(an_unsound_declaration_is_named),
        TEST(every_built_in_node_is_sound),
        TEST(the_interface_keeps_its_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
