// Reading graph files: encodings, YAML's corners, and limits.
#include "tests/support/language.h"

#include "base/random.h"
#include "engine/language/builder.h"

#define BALL "nodes: {a: {type: ball, radius: 2}}\n"

static const char *repeat(const char *text, int count)
{
    Text all = {test_arena()};
    for (int i = 0; i < count; i++)
        text_print(&all, "%s", text);
    return all.bytes;
}

static void files_load_as_editors_save_them(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "\xef\xbb\xbfplush: 1\n" BALL, "plush: 1\r\nnodes:\r\n  a:\r\n    type: ball\r\n    radius: 2\r\n",
        "%YAML 1.1\n---\nplush: 1\n" BALL "---\n", "plush: 1 # caf\xc3\xa9\n" BALL "...",
        "{\n\t\"plush\": 1,\n\t\"nodes\": {\"a\":{\"type\":\"ball\",\"radius\":2}}\n}"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_outline(toy_open(test_write("g.yaml", texts[i]), NULL), "a=ball{radius:2}");
    static const char ascii[] = "plush: 1\r\n" BALL;
    for (int big = 0; big < 2; big++) {
        char wide[2 * sizeof ascii] = {big ? '\xfe' : '\xff', big ? '\xff' : '\xfe'};
        for (size_t i = 0; ascii[i]; i++)
            wide[2 + 2 * i + big] = ascii[i];
        assert_outline(toy_open(test_write_bytes("g.yaml", wide, sizeof wide), NULL), "a=ball{radius:2}");
    }
}

static void the_cause_of_unreadable_text_is_named(void **state)
{
    (void)state;
    assert_refused(toy_load("nodes:\n\ta: {type: ball}\n"), "shot.yaml:3:1: error: a tab");
    assert_refused(toy_load("nodes:\n  a:\n    type: ball\n\tradius: 2\n"), "shot.yaml:5:1: error: a tab");
    assert_refused(toy_load("# caf\xe9 noir\n" BALL), "shot.yaml:2:6: error:");
    assert_refused(toy_load("# caf\xe9 noir\n" BALL), "Latin-1");
    assert_refused(toy_load("nodes: {a: {type: ball, radius: $(math.max(1, 2))}}"), "2:33: error: unbalanced '$('");
    assert_refused(toy_load("nodes:\n  a:\n    type: ball\n    count: $(1 + #'ab')\n"), "so quote it");
    assert_refused(toy_load("nodes: {a: {type: move, parts: **/a}}"), "put the pattern in quotes");
    assert_refused(toy_load("nodes: {a: {type: load, file: \"C:\\shots\"}}"), "use single quotes");
    assert_refused(toy_load("fps:\xc2\xa0 24\n" BALL), "no-break space");
    assert_refused(toy_load(BALL "---\n" BALL), "a second YAML document");
    assert_refused(toy_open(test_write("g.yaml", "# nothing\n"), NULL), "the file is empty");
    assert_refused(toy_open(test_write("g.yaml", BALL), NULL), "starts with 'plush: 1'");
    assert_refused(toy_open(test_write("g.yaml", "plush: 2\n"), NULL), "only version 1");
    assert_refused(toy_open(test_path("absent.yaml"), NULL), "absent.yaml");
}

static void duplicate_keys_are_errors(void **state)
{
    (void)state;
    assert_refused(toy_load("nodes:\n  a: {type: ball}\n  a: {type: hair}\n"),
                   "4:3: error: duplicate key 'a': it is already on line 3");
    Text many = {test_arena()};
    for (int i = 0; i <= 40; i++)
        text_print(&many, "%s  n%d: {type: ball}\n", i ? "" : "nodes:\n", i < 40 ? i : 30);
    assert_refused(toy_load(many.bytes), "duplicate key 'n30': it is already on line 33");
}

static void aliases_and_merges_resolve(void **state)
{
    (void)state;
    assert_outline(toy_load("x-big: &big {type: ball, radius: 5, count: 1}\nx-wet: &wet {wet: true, count: 2}\n"
                            "nodes: {a: *big, b: {radius: 3, <<: [*big, *wet]}}"),
                   "a=ball{radius:5,count:1} b=ball{radius:3,count:1,wet:true}");
    assert_refused(toy_load("nodes: &n {a: *n}"), "2:15: error: the alias *n is inside its own anchor");
    assert_refused(toy_load("nodes: {a: {<<: 3}}"), "<< takes a mapping");
}

static void yaml_bombs_are_refused(void **state)
{
    (void)state;
    Text wide = {test_arena()}, deep = {test_arena()};
    for (int i = 0; i < 150; i++) {
        text_print(&wide, "x-%d: &a%d [%s]\n", i, i, i ? repeat(plush_format(test_arena(), "*a%d,", i - 1), 9) : "0");
        text_print(&deep, "x-%d: &a%d [%s]\n", i, i, i ? plush_format(test_arena(), "*a%d", i - 1) : "0");
    }
    assert_refused(toy_load(wide.bytes), "the aliases expand to more than");
    assert_refused(toy_load(deep.bytes), "nested more than 100 deep");
    assert_refused(toy_load(plush_format(test_arena(), "x-a: %s", repeat("[", 100000))), "nested more than 100 deep");
}

static bool trees_equal(const Tree *a, const Tree *b)
{
    bool equal = a->kind == b->kind && a->count == b->count && a->place.line == b->place.line &&
                 a->place.column == b->place.column && !a->key == !b->key &&
                 (!tree_is_text(a) || string_equal(a->text, b->text));
    if (equal && a->key)
        equal = string_equal(a->key, b->key) && a->key_line == b->key_line && a->key_column == b->key_column;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = trees_equal(&a->items[i], &b->items[i]);
    return equal;
}

static const char sample[] =
    "# a shot\n---\nplush: 1\nparams: {k: -0.5, 's': \"a b\", w: [1, .5, {x: y},],\n  z: []} # end\n\n"
    "nodes:\n  a:\n    type: move\n    code: |\n      P.y = 1 # up\n\n        end\n\n    by: $(k * 2)\n"
    "    with:\n      file: x/y.$F4.obj\n  b: {type: ball, name: two words}\n"
    "  c:\n    in:\n    - a\n    -  [b]\n    by:\n      - -1\n    with: {\"k\":1}\n";

// Makes one to three edits with the characters that YAML cares about.
static char *mutate(PlushArena *arena, const char *original, uint64_t seed)
{
    static const char alphabet[] = "   \n\n\n::##--,[]{}'\"|>?&*!%@\\\t$()a1.~<";
    size_t size = strlen(original);
    char *text = PLUSH_NEW(arena, char, size + 4);
    memcpy(text, original, size + 1);
    for (uint64_t edit = 0; edit <= seed % 3; edit++) {
        uint64_t bits = random_mix(seed * 4 + edit);
        size_t at = (bits >> 32) % size;
        char c = alphabet[(bits >> 8) % (sizeof alphabet - 1)];
        if (bits % 3 == 0)
            memmove(text + at, text + at + 1, size-- - at);
        else if (bits % 3 == 1)
            memmove(text + at + 1, text + at, ++size - at);
        if (bits % 3)
            text[at] = c;
    }
    return text;
}

static void the_plain_scanner_agrees_with_libyaml(void **state)
{
    (void)state;
    enum { TRIALS = 20000 };
    int accepted = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        PlushArena *arena = plush_arena_create(test_arena());
        Source source = {"sample", .text = seed ? mutate(arena, sample, seed) : sample};
        Messages messages = {arena};
        Builder plain = {arena, arena, &messages}, full = plain;
        if (yaml_read_plain(&plain, &source) && !messages.errors) {
            accepted++;
            if (!yaml_read_full(&full, &source) || !trees_equal(plain.pending.items, full.pending.items))
                fail_msg("they differ on:\n%s", source.text);
        }
        assert_true(accepted > 0);
        plush_arena_destroy(arena);
    }
    assert_in_range(accepted, TRIALS / 10, TRIALS * 9 / 10);
}

// Whatever is done to a file, it loads or is refused with a place.
static void damaged_graphs_never_crash(void **state)
{
    (void)state;
    static const char *const names[] = {"t.yaml", "base.yaml", "shot.yaml"};
    static const char *const texts[] = {
        "template: {name: t, renamed: {old: s}}\ninputs: {in: mesh, more: {type: mesh, many: true, optional: true}}\n"
        "params: {k: {default: 0.5, max: 1}, m: {type: enum, choices: [a, b], default: a}, r: {type: list, of: int, "
        "default: [1]}}\n"
        "presets: {p: {k: 1}}\nnodes:\n  s: {type: solve, in: input.in, stretch: $k, open: [substeps, per_part]}\n"
        "  post: {type: slot, in: s, more: [input.more], keeps: [parts]}\noutputs: {out: post}\n",
        "frames: 1-3\nparams: {w: {keys: {1: [0, 1, 0], 3: 2}}, n: 2}\nnodes:\n  a: {type: ball, name: a$F2}\n  fx: "
        "{type: t, in: a, preset: p}\n"
        "  l: {type: loop, in: fx, nodes: {m: {type: move, in: input.previous, by: $w, pins: {at: $n}}}, output: m}\n"
        "  w: {type: save, in: l, file: o}\noverrides: {fx/old: {set: {per_part: {j: {parts: j, preset: silk}}}}}\n",
        "extends: base.yaml\nparams: {n: 3, a.count: 2}\noverrides:\n  fx/post: {nodes: {c: {type: join, in: "
        "[original, input.more]}}, output: c}\n"
        "  fx/s: {reset: [per_part], bypass: no, force: why, nodes: {x: {type: move, in: input.in}}, set: {in: x}}\n"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        toy_write(names[i], texts[i]);
    toy_outline(toy_open(test_path("shot.yaml"), NULL));
    for (uint64_t seed = 0; seed < 1500; seed++) {
        size_t victim = seed / 500;
        toy_write(names[victim], mutate(test_arena(), texts[victim], seed));
        PlushGraph *graph = plush_graph_load(test_path("shot.yaml"), &(PlushGraphOptions){&toy_catalog});
        if (plush_graph_status(graph) == PLUSH_OK)
            toy_outline(graph);
        else
            assert_contains(plush_graph_messages(graph), ".yaml:");
        plush_graph_destroy(graph);
        if (seed % 500 == 499)
            toy_write(names[victim], texts[victim]);
    }
}

static const char *chain(int count, const char *first)
{
    Text text = {test_arena()};
    text_print(&text, "nodes:\n");
    for (int i = count; i > 0; i--)
        text_print(&text, "  n%d: {type: move, in: n%d%s}\n", i, i - 1, i % 2 ? ", bypass: true" : "");
    text_print(&text, "  n0: %s\n", first);
    return text.bytes;
}

static void a_chain_can_be_of_any_length(void **state)
{
    (void)state;
    const PlushGraph *graph = toy_load(chain(100000, "{type: ball}"));
    assert_int_equal(graph->node_count, 50001);
    assert_string_equal(toy_node(graph, "n99999")->path, "n99998");
    const char *errors = toy_errors(toy_load(chain(30000, "{type: move, in: n30000}")));
    assert_contains(errors, "closes a cycle: n0 -> n1 -> n2");
    assert_true(strlen(errors) < 1000);
}

static void cycles_are_refused(void **state)
{
    (void)state;
    assert_refused(toy_load("nodes: {a: {type: move, in: a}}"), "2:29: error: a: this wire closes a cycle: a -> a");
    assert_refused(toy_load("nodes: {a: {type: slot, in: b}, b: {type: move, in: a, bypass: true}}"), "cycle");
    assert_refused(toy_load("params: {a: $b, b: $(a + 1)}"), "the parameter 'a' depends on itself, through b");
    toy_write("a.yaml", "extends: b.yaml");
    toy_write("b.yaml", "extends: ./a.yaml");
    assert_refused(toy_load("extends: a.yaml"),
                   "b.yaml:2:10: error: these files extend one another in a cycle: a.yaml -> b.yaml -> a.yaml");
    toy_write("p.yaml", "template: {name: p}\nnodes: {x: {type: q}}");
    toy_write("q.yaml", "template: {name: q}\nnodes: {y: {type: p}, z: {type: p}}");
    assert_refused(toy_load("nodes: {top: {type: p}}"),
                   "q.yaml:3:9: error: top/x/y: the template p (p.yaml) contains itself, in a cycle: p -> q -> p");
    assert_refused(toy_load("nodes: {me: {type: graph, file: shot.yaml}}"), "contains itself");
    toy_write("a.yaml", "nodes: {me: {type: graph, file: shot.yaml}}");
    assert_refused(toy_load("extends: a.yaml"), "contains itself");
}

static void absurd_sizes_are_refused(void **state)
{
    (void)state;
    assert_refused(toy_load("frames: 1-1e12"), "2:9: error: frames 1 to 1e+12 are too many");
    assert_refused(toy_load("frames: 9-3"), "run backwards");
    assert_refused(toy_load("fps: 0"), "fps must be between");
    assert_refused(toy_load("preroll: 1e9"), "preroll must be between");
    assert_refused(toy_load("nodes: {a: {type: ball, count: 1e10}}"), "count must be within");
    assert_refused(toy_load("nodes: {a: {type: ball, count: '$((function() while true do end end)())'}}"),
                   "2:32: error: a: count:");
    Text lists = {test_arena()}, texts = {test_arena()}, deep = {test_arena()};
    for (int i = 1; i < 1000; i++) {
        text_print(&lists, "%s  p%d: [$p%d, $p%d]\n", i > 1 ? "" : "params:\n  p0: 1\n", i, i - 1, i - 1);
        text_print(&texts, "%s  p%d: $p%d$p%d\n", i > 1 ? "" : "params:\n  p0: a\n", i, i - 1, i - 1);
        text_print(&deep, "%s  p%d: $p%d\n", i > 1 ? "" : "params:\n  p1000: 1\n", i, i + 1);
    }
    assert_refused(toy_load(lists.bytes), "holds more than");
    assert_refused(toy_load(texts.bytes), "grows to more than");
    assert_refused(toy_load(deep.bytes), "more than 64 deep");
    for (int i = 0; i < 12; i++) {
        Text nodes = {test_arena()};
        for (int j = 0; j < 100; j++)
            text_print(&nodes, "n%d: {type: %s}, ", j, i ? plush_format(test_arena(), "t%d", i - 1) : "ball");
        toy_write(plush_format(test_arena(), "t%d.yaml", i),
                  plush_format(test_arena(), "template: {name: t}\nnodes: {%s}", nodes.bytes));
    }
    assert_refused(toy_load("nodes: {top: {type: t11}}"), "expands to more than 1000000 nodes");
}

static void a_flood_of_errors_is_cut_short(void **state)
{
    (void)state;
    Text text = {test_arena()};
    for (int i = 0; i < 1000; i++)
        text_print(&text, "%s  n%d: {type: move, in: m%d}\n", i ? "" : "nodes:\n", i, i);
    assert_refused(toy_load(text.bytes), "\nand 800 more\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(files_load_as_editors_save_them),
        TEST(the_cause_of_unreadable_text_is_named),
        TEST(duplicate_keys_are_errors),
        TEST(aliases_and_merges_resolve),
        TEST(yaml_bombs_are_refused),
        TEST(the_plain_scanner_agrees_with_libyaml),
        TEST(damaged_graphs_never_crash),
        TEST(a_chain_can_be_of_any_length),
        TEST(cycles_are_refused),
        TEST(absurd_sizes_are_refused),
        TEST(a_flood_of_errors_is_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
