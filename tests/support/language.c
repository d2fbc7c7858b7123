#include "tests/support/language.h"

#include "base/list.h"
#include "base/path.h"

#include <stdlib.h>

static bool never(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    return plush_fail(cook, "toy nodes do not cook");
}

static bool load_range(PlushArena *arena, PlushFiles *files, const PlushParams *params, PlushRange *range,
                       PlushError *error)
{
    const PlushFile *file = plush_files_open(files, params->file, error);
    char *text = file ? plush_file_read_all(arena, file, error) : NULL;
    if (!text)
        return false;
    range->first = strtod(text, &text);
    range->last = strtod(text, &text);
    range->fps = strtod(text, &text);
    return true;
}

static const PlushParam pin_fields[] = {
    {"at", PLUSH_PARAM_INT, .required = true}, {"weight", PLUSH_PARAM_FLOAT, .value = 1}, {0}};
static const PlushParam pin[] = {{"pin", PLUSH_PARAM_RECORD, .of = pin_fields}, {0}};
static const char *const modes[] = {"low", "high", NULL}, *const loop_inputs[] = {"previous", NULL};

static const PlushNodeType ball = {
    .outputs = {{"out", PLUSH_MESH}},
    .params = {PLUSH_FLOAT(radius, .value = 1, .range = {0, 10}), PLUSH_INT(count), PLUSH_STRING(name),
               PLUSH_ENUM(mode, .choices = modes), PLUSH_BOOL(wet)},
};
static const PlushNodeType hair = {.outputs = {{"out", PLUSH_CURVES}}};
static const PlushNodeType load = {
    .outputs = {{"out", PLUSH_GEOMETRY}}, .params = {PLUSH_PATH(file, .required = true)}, .range = load_range};
static const PlushNodeType move = {
    .inputs = {{"in", PLUSH_GEOMETRY}},
    .outputs = {{"out", PLUSH_GEOMETRY, .like = "in"}},
    .params = {PLUSH_VEC3(by), PLUSH_CODE(code), PLUSH_RECORD(with), PLUSH_RAMP(curve), PLUSH_PATTERN(parts),
               PLUSH_LIST(pins, .of = pin)},
};
static const PlushNodeType join = {.inputs = {{"in", PLUSH_ANY, .many = true}},
                                   .outputs = {{"out", PLUSH_ANY, .like = "in"}}};
static const PlushNodeType solve = {
    .inputs = {{"in", PLUSH_MESH}, {"collider", PLUSH_MESH, .optional = true}, {"rest", PLUSH_MESH, .like = "in"}},
    .outputs = {{"out", PLUSH_MESH}, {"state", PLUSH_POINTS}},
    .params = {PLUSH_PAINTED(stretch, .value = 1, .range = {0, 1}),
               PLUSH_INT(substeps, .value = 10, .range = {1, 1000}), PLUSH_INT(layer, .prepared = true)},
    .presets = {{"denim", "{stretch: 0.5, substeps: 20}"}, {"silk", "{stretch: 0.25}"}},
    .per_part = true,
    .step = never,
};
static const PlushNodeType loop = {
    .inputs = {{"in", PLUSH_ANY}},
    .outputs = {{"out", PLUSH_ANY}},
    .params = {PLUSH_BODY(body, .choices = loop_inputs, .required = true)},
};
static const PlushNodeType save = {
    .inputs = {{"in", PLUSH_ANY}}, .params = {PLUSH_OUT_PATH(file, .required = true)}, .finish = never};

static const PlushCatalogNode nodes[] = {{"ball", "toys", &ball}, {"hair", "toys", &hair},  {"join", "toys", &join},
                                         {"load", "toys", &load}, {"loop", "toys", &loop},  {"move", "toys", &move},
                                         {"save", "toys", &save}, {"solve", "toys", &solve}};
static const PlushCatalogTemplate templates[] = {
    {"shipped", "plush: 1\ntemplate: {name: shipped}\nnodes: {b: {type: ball, name: shipped}}\noutputs: {out: b}\n"}};

const PlushCatalog toy_catalog = {nodes, COUNT_OF(nodes), templates, COUNT_OF(templates), "toys"};

const char *toy_write(const char *name, const char *text)
{
    return test_write(name, plush_format(test_arena(), "plush: 1\n%s", text));
}

static void release(void *graph) { plush_graph_destroy(graph); }

const PlushGraph *toy_keep(PlushGraph *graph)
{
    assert_non_null(graph);
    plush_arena_defer(test_arena(), release, graph);
    return graph;
}

const PlushGraph *toy_open(const char *path, const PlushGraphOptions *options)
{
    PlushGraphOptions own = options ? *options : (PlushGraphOptions){0};
    own.catalog = &toy_catalog;
    return toy_keep(plush_graph_load(path, &own));
}

const PlushGraph *toy_load_list(const char *const *arguments)
{
    PlushGraphOptions options = {.sets = arguments + 1};
    while (options.sets[options.set_count])
        options.set_count++;
    return toy_open(toy_write("shot.yaml", arguments[0]), &options);
}

static const char *without(const char *text, const char *part)
{
    Text kept = {test_arena()};
    for (const char *at; (at = strstr(text, part)); text = at + strlen(part))
        text_add(&kept, text, (size_t)(at - text));
    text_add(&kept, text, strlen(text));
    return kept.bytes;
}

static const char *without_folder(const char *text)
{
    const char *folder = path_folder(test_arena(), test_path("x"));
    const char *brief = path_folder(test_arena(), path_brief(test_arena(), test_path("x")));
    return without(without(text, plush_format(test_arena(), "%s/", brief)), plush_format(test_arena(), "%s/", folder));
}

static void add_wire(Text *text, const PlushData *wire)
{
    const char *node = plush_data_text(wire, "node"), *output = plush_data_text(wire, "output"),
               *label = plush_data_text(wire, "label");
    bool main = !*output || string_equal(output, "out");
    text_print(text, "%s%s%s%s%s", label, *label ? ":" : "", *node ? node : "nothing", main ? "" : ".",
               main ? "" : output);
}

static void add_nodes(Text *text, const PlushData *list)
{
    for (size_t i = 0; i < list->count; i++) {
        const PlushData *node = &list->items[i], *wires = plush_data_find(node, "inputs"),
                        *params = plush_data_find(node, "params");
        text_print(text, "%s%s=%s", i ? " " : "", plush_data_text(node, "path"), plush_data_text(node, "type"));
        for (size_t j = 0; j < wires->count; j++) {
            text_print(text, j ? "," : "(");
            add_wire(text, &wires->items[j]);
        }
        text_print(text, "%s", wires->count ? ")" : "");
        PlushData shown = *params;
        shown.count -= plush_data_number(params, "start") == 1; // It comes last.
        if (shown.count)
            text_print(text, "%s", without(without(plush_data_json(test_arena(), &shown), "\""), " "));
        const PlushData *body = plush_data_find(plush_data_find(node, "bodies"), "body");
        if (body) {
            text_print(text, "[");
            add_nodes(text, plush_data_find(body, "nodes"));
            text_print(text, " -> ");
            add_wire(text, plush_data_find(body, "output"));
            text_print(text, "]");
        }
    }
}

const char *toy_outline(const PlushGraph *graph)
{
    if (plush_graph_status(graph) != PLUSH_OK)
        fail_msg("%s", plush_graph_messages(graph));
    PlushData flat = plush_graph_describe(test_arena(), graph);
    Text text = {test_arena()};
    add_nodes(&text, plush_data_find(&flat, "nodes"));
    return without_folder(text_string(&text));
}

const char *toy_errors(const PlushGraph *graph)
{
    if (plush_graph_status(graph) == PLUSH_OK)
        fail_msg("it loaded, as: %s", toy_outline(graph));
    assert_int_equal(plush_graph_status(graph), PLUSH_WRONG);
    return without_folder(plush_graph_messages(graph));
}

const GraphNode *toy_node(const PlushGraph *graph, const char *name)
{
    Wire wire;
    PlushError error;
    if (!graph_find(test_arena(), graph, name, &wire, &error))
        fail_msg("%s\n%s", error.message, plush_graph_messages(graph));
    return &graph->nodes[wire.node];
}

const PlushParams *toy_params(const PlushGraph *graph, const char *name, double frame)
{
    Resolved resolved;
    Fault fault;
    if (!node_resolve(test_arena(), toy_node(graph, name), (Moment){frame}, &resolved, &fault))
        fail_msg("%s", fault.error.message);
    return resolved.params;
}
