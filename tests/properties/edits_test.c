// Never stale: after any edit, a run on a used cache gives the same bytes as a run on an empty one.
#include "base/random.h"
#include "base/text.h"
#include "tests/support/runs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { EPISODES = 40, EDITS_AN_EPISODE = 50, NODES = 9, SOURCES = 3 };

// Each is the rest of a node's line. A and B stand for earlier nodes, and N for a digit from 1 to 3.
static const char *const SOURCE_FORMS[] = {
    "box, size: [N, 1, 1]",
    "grid, rows: 2, columns: 700, size: [N, 1]", // Too large to go to disk unasked.
    "read, file: a.obj",
    "read, file: root.usda",
    "read, file: root.usda, time: N",
};

static const char *const FORMS[] = {
    "transform, in: A, translate: [N, $gain, 0]",
    "transform, in: A, scale: {keys: {1: 1, 3: N}}",
    "transform, in: A, rotate: [0, \"$(math.min(frame, N))\", 0], cache: true",
    "wrangle, in: A, code: 'P.x = P.x + N * time'",
    "wrangle, in: A, inputs: {other: B}, code: 'P.z = P.z + other:point(\"P\", 1).x + last'",
    "merge, in: [A, B]",
    "switch, in: [A, B], index: $(frame >= N)",
    "timeshift, in: A, offset: -N",
    "dejitter, in: A, radius: N",
    "solver, in: A, output: s, nodes: {s: {type: transform, in: input.previous, translate: [$(N * dt), 0, 0]}}",
    "solver, in: A, output: s, nodes: {s: {type: blend, in: input.previous, other: input.in, weight: 0.N}}",
    "solver, output: s, nodes: {s: {type: merge, in: [input.previous, B]}}, in: A",
    "foreach, in: A, output: s, nodes: {s: {type: transform, in: input.in, scale: $(iteration + N)}}",
    "wobble, in: A, amount: N",
};

typedef struct {
    unsigned form, a, b, number, override;
} Node;

typedef struct {
    uint64_t seed, draws;
    Node nodes[NODES];
    unsigned gain, last, fps, preroll, template_number;
} World;

static unsigned draw(World *world, size_t count)
{
    return (unsigned)(random_bits(world->seed, world->draws++) % count);
}

static void draw_node(World *world, unsigned index)
{
    Node *node = &world->nodes[index];
    node->form = draw(world, index < SOURCES ? COUNT_OF(SOURCE_FORMS) : COUNT_OF(FORMS));
    node->a = index ? index - 1 - draw(world, index < 2 ? 1 : 2) : 0;
    node->b = index ? draw(world, index) : 0;
    node->number = draw(world, 3);
}

static void write_node(Text *text, const World *world, unsigned index)
{
    const Node *node = &world->nodes[index];
    text_print(text, "  n%u: {type: ", index);
    for (const char *at = (index < SOURCES ? SOURCE_FORMS : FORMS)[node->form]; *at; at++)
        if (*at == 'A' || *at == 'B')
            text_print(text, "n%u", *at == 'A' ? node->a : node->b);
        else if (*at == 'N')
            text_print(text, "%u", node->number + 1);
        else
            text_add(text, at, 1);
    text_print(text, "}\n");
}

static void write_override(Text *text, const World *world, unsigned index)
{
    const Node *node = &world->nodes[index];
    bool is_instance = string_starts(FORMS[node->form], "wobble");
    if (node->override == 1)
        text_print(text, "  n%u: {bypass: true}\n", index);
    else if (node->override == 2)
        text_print(text, "  n%u: {nodes: {fix: {type: transform, in: original, scale: 2}}, output: fix}\n", index);
    else if (node->override == 3 && is_instance)
        text_print(text, "  n%u/turn: {set: {scale: 3}, force: A test.}\n", index);
    else if (node->override == 4 && is_instance)
        text_print(text, "  n%u/post: {nodes: {fix: {type: timeshift, in: input.in, offset: 1}}, output: fix}\n",
                   index);
}

static void write_graphs(const World *world)
{
    Text character = {test_arena()}, shot = {test_arena()};
    text_print(&character, "plush: 1\nparams: {gain: 0}\nnodes:\n");
    text_print(
        &shot,
        "plush: 1\nextends: character.yaml\nframes: 1-%u\nfps: %u\npreroll: %u\nparams: {gain: %u}\noverrides:\n",
        2 + world->last, 24 + world->fps, world->preroll, world->gain);
    for (unsigned i = 0; i < NODES; i++) {
        write_node(&character, world, i);
        if (i >= SOURCES)
            write_override(&shot, world, i);
    }
    text_print(&character, "  whole: {type: write, in: n%d, file: whole.usdc}\n", NODES - 1);
    text_print(&character, "  each: {type: write, in: n%d, file: each.$F.obj}\n", NODES - 3);
    test_write("character.yaml", text_string(&character));
    test_write("shot.yaml", text_string(&shot));
    test_write("wobble.yaml",
               plush_format(test_arena(),
                            "plush: 1\ntemplate: {name: wobble}\ninputs: {in: geometry}\nparams: {amount: 1}\nnodes:\n"
                            "  turn: {type: transform, in: input.in, rotate: [$amount, %u, 0]}\n"
                            "  post: {type: slot, in: turn}\noutputs: {out: post}\n",
                            world->template_number));
}

// Keeps the size, and sets the time back.
static void write_in_secret(const char *name, const char *text)
{
    struct stat status;
    bool existed = !stat(test_path(name), &status);
    test_write(name, text);
    if (existed)
        utimensat(AT_FDCWD, test_path(name), (struct timespec[]){status.st_atim, status.st_mtim}, 0);
}

static void write_mesh(World *world)
{
    write_in_secret("a.obj", plush_format(test_arena(), "v %u 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n", draw(world, 3)));
}

// The animation is in a sublayer, so that the file that changes is not the one that the graph names.
static void write_animation(World *world)
{
    test_write("root.usda", "#usda 1.0\n(metersPerUnit = 1\nsubLayers = [@layer.usda@])\n");
    unsigned second = draw(world, 2), third = draw(world, 2);
    write_in_secret("layer.usda", plush_format(test_arena(),
                                               "#usda 1.0\ndef Points \"p\" {\npoint3f[] points.timeSamples = {"
                                               "1: [(0, 0, 0), (1, 1, 1)], 2: [(%u, 0, 0), (1, 1, 1)], "
                                               "3: [(%u, 0, 0), (1, 1, 1)]}\n}\n",
                                               second, third));
}

static void damage(World *world, const char *folder)
{
    NameList files = test_files(folder);
    if (!files.count)
        return;
    const char *name = plush_format(test_arena(), "%s/%s", folder, files.items[draw(world, files.count)]);
    size_t size;
    char *bytes = (char *)test_read(name, &size);
    unsigned way = draw(world, 3);
    if (way == 0 || !size) {
        test_remove(name);
        return;
    }
    if (way == 1)
        bytes[draw(world, size)] ^= (char)(1 << draw(world, 7));
    test_write_bytes(name, bytes, way == 1 ? size : draw(world, size));
}

static void edit(World *world)
{
    unsigned index = draw(world, NODES);
    unsigned *settings[] = {&world->gain, &world->last, &world->fps, &world->preroll, &world->template_number};
    switch (draw(world, 12)) {
    case 0:
    case 1:
        draw_node(world, index);
        break;
    case 2:
        world->nodes[index].number = draw(world, 3);
        break;
    case 3:
        *(draw(world, 2) ? &world->nodes[index].a : &world->nodes[index].b) = index ? draw(world, index) : 0;
        break;
    case 4:
        world->nodes[index].override = draw(world, 6);
        break;
    case 5:
    case 6:
        *settings[draw(world, COUNT_OF(settings))] = draw(world, 3);
        break;
    case 7:
        write_mesh(world);
        break;
    case 8:
        write_animation(world);
        break;
    case 9:
        damage(world, "warm");
        break;
    default:
        for (unsigned left = 1 + draw(world, 8); left; left--)
            damage(world, "cache");
        damage(world, "warm"); // So that something is wanted from the cache.
    }
}

typedef struct {
    size_t succeeded, cooked, reused;
} Tally;

// Warm runs take turns: on an engine that lives on, as in a script, and on a new one, as in the program.
static void compare_runs(World *world, PlushEngine *lasting, Tally *tally)
{
    PlushGraph *graph = plush_graph_load(test_path("shot.yaml"), NULL);
    assert_string_equal(plush_graph_messages(graph), "");
    PlushEngineOptions options = {.threads = 1 + (int)draw(world, 2), .memory = draw(world, 3) ? 0 : 1};
    PlushReport warm = draw(world, 2)
                           ? test_run_with((PlushRunOptions){graph, .out = "warm"}, options)
                           : plush_run(test_arena(), lasting, &(PlushRunOptions){graph, .out = test_path("warm")});
    test_remove("cold");
    PlushReport cold = test_run_with((PlushRunOptions){graph, .out = "cold"}, (PlushEngineOptions){"cold/cache", 1});
    test_remove("cold/cache");
    plush_graph_destroy(graph);

    if (warm.status != cold.status || !test_files_within("cold", "warm") || strstr(warm.messages, "another result"))
        fail_msg("seed %d:\n%s%s%s%s", (int)world->seed, test_read("character.yaml", NULL),
                 test_read("shot.yaml", NULL), warm.messages, cold.messages);
    tally->succeeded += warm.status == PLUSH_OK;
    for (size_t i = 0; i < warm.node_count; i++) {
        tally->cooked += warm.nodes[i].cooked;
        tally->reused += warm.nodes[i].reused;
    }
}

static void play_episode(uint64_t seed, Tally *tally)
{
    World world = {seed};
    for (unsigned i = 0; i < NODES; i++)
        draw_node(&world, i);
    write_mesh(&world);
    write_animation(&world);
    PlushError error;
    PlushEngine *lasting = plush_engine_create(&(PlushEngineOptions){test_path("cache"), 2, 1 << 20}, &error);
    for (int i = 0; i < EDITS_AN_EPISODE; i++) {
        edit(&world);
        write_graphs(&world);
        compare_runs(&world, lasting, tally);
    }
    plush_engine_destroy(lasting);
}

// PLUSH_SEED starts from another seed.
static void warm_equals_cold_after_every_edit(void **state)
{
    (void)state;
    const char *chosen = getenv("PLUSH_SEED");
    uint64_t first = chosen ? strtoull(chosen, NULL, 10) : 0;
    Tally tally = {0};
    for (uint64_t seed = first; seed < first + EPISODES; seed++) {
        assert_int_equal(test_setup(NULL), 0);
        play_episode(seed, &tally);
        test_teardown(NULL);
    }
    // Or the comparison would show little.
    assert_true(tally.succeeded > EPISODES * EDITS_AN_EPISODE * 8 / 10);
    assert_true(tally.reused > tally.cooked);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(warm_equals_cold_after_every_edit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
