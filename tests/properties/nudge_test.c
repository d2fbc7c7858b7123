// Every node feels every parameter and input, and every solver resumes exactly. A new node that needs more than
// defaults gets a line in tests/support/specimens.c. PLUSH_NODE narrows the test to one type.
#include "base/digest.h"
#include "engine/graph.h"
#include "tests/support/runs.h"
#include "tests/support/specimens.h"

#include <stdlib.h>

static const char *const IT = "it";

typedef struct {
    PlushEngine *engine;
    const char *type;
    const PlushGraph *graph;
    size_t faults, nudges;
} Trial;

static PlushData record_of(const char *key, PlushData field)
{
    PlushData record = PLUSH_DATA_EMPTY_RECORD;
    plush_data_put(test_arena(), &record, key, field);
    return record;
}

static PlushData nudged_number(const PlushParam *param, double number, double step)
{
    bool at_limit = param->range[0] != param->range[1] && number + step > param->range[1];
    return PLUSH_DATA_OF_NUMBER(at_limit ? number - step : number + step);
}

static double small_step(const PlushParam *param, double number)
{
    double span = param->range[1] - param->range[0];
    return number ? fabs(number) / 16 : span ? fmin(span / 16, 0.02) : 0.02;
}

// Another valid value. `now` may be PLUSH_DATA_NONE.
static PlushData nudged(const PlushParam *param, const PlushData *now)
{
    double number = now->type == PLUSH_DATA_NUMBER ? now->number : param->value;
    const char *text = now->type == PLUSH_DATA_TEXT ? now->text : "";
    PlushData other = PLUSH_DATA_EMPTY_LIST;
    switch (param->type) {
    case PLUSH_PARAM_BOOL:
        return PLUSH_DATA_OF_BOOL(!(now->type == PLUSH_DATA_BOOL ? now->flag : param->value != 0));
    case PLUSH_PARAM_INT:
        return nudged_number(param, number, 1);
    case PLUSH_PARAM_VEC2:
    case PLUSH_PARAM_VEC3:
    case PLUSH_PARAM_VEC3D:
        for (size_t i = 0; i < (param->type == PLUSH_PARAM_VEC2 ? 2 : 3); i++) {
            number = i < now->count ? now->items[i].number : param->vector[i];
            plush_data_push(test_arena(), &other, nudged_number(param, number, small_step(param, number)));
        }
        return other;
    case PLUSH_PARAM_ENUM:
        return PLUSH_DATA_OF_TEXT(param->choices[string_equal(text, param->choices[0])]);
    case PLUSH_PARAM_STRING:
    case PLUSH_PARAM_PATH:
        return PLUSH_DATA_OF_TEXT(plush_format(test_arena(), "%sx", text));
    case PLUSH_PARAM_OUT_PATH:
        return PLUSH_DATA_OF_TEXT(plush_format(test_arena(), "x%s", text));
    case PLUSH_PARAM_PATTERN:
        return PLUSH_DATA_OF_TEXT(plush_format(test_arena(), "%s **", text));
    case PLUSH_PARAM_CODE:
        return PLUSH_DATA_OF_TEXT(plush_format(test_arena(), "%s\nlocal _", text));
    case PLUSH_PARAM_RAMP:
        return record_of("keys", record_of("0.25", PLUSH_DATA_OF_NUMBER(0.75)));
    case PLUSH_PARAM_LIST:
        plush_data_push(test_arena(), &other, nudged(param->of, now->count ? now->items : &(PlushData){0}));
        return other;
    case PLUSH_PARAM_RECORD:
        other = param->of ? PLUSH_DATA_EMPTY_RECORD : record_of("x", PLUSH_DATA_OF_TEXT("int"));
        for (const PlushParam *field = param->of; field && field->name; field++) {
            const PlushData *old = plush_data_find(now, field->name);
            if (field == param->of || field->required)
                plush_data_put(test_arena(), &other, field->name, nudged(field, old ? old : &(PlushData){0}));
        }
        return other;
    case PLUSH_PARAM_BODY:
        other = record_of("nodes", record_of("other", record_of("type", PLUSH_DATA_OF_TEXT("box"))));
        plush_data_put(test_arena(), &other, "output", PLUSH_DATA_OF_TEXT("other"));
        return other;
    default:
        return nudged_number(param, number, small_step(param, number));
    }
}

static PlushReport run_it(PlushEngine *engine, const PlushGraph *graph)
{
    return plush_run(test_arena(), engine, &(PlushRunOptions){graph, &IT, 1, true, 2, 2, test_path("out")});
}

static void complain(Trial *trial, const char *name, const char *fault, const char *messages)
{
    print_error("%s.%s %s\n%s", trial->type, name, fault, messages);
    trial->faults++;
}

// The node may refuse the new value, but must not be taken from the cache.
static void try_setting(Trial *trial, const char *name, PlushData value)
{
    PlushData layer = record_of("overrides", record_of(IT, record_of("set", record_of(name, value))));
    PlushGraph *graph = plush_graph_with(trial->graph, &layer);
    PlushReport report = run_it(trial->engine, graph);
    plush_graph_destroy(graph);
    trial->nudges++;
    if (!report.node_count)
        complain(trial, name, "cannot be nudged", report.messages);
    else if (!test_node(&report, IT)->cooked && test_node(&report, IT)->status != PLUSH_NODE_FAILED)
        complain(trial, name, "is not felt", report.messages);
}

static const char *twin_for(const PlushGraph *graph, const GraphNode *node, int port)
{
    const char *name = specimen_for(node->type->inputs[port].kinds);
    for (size_t i = 0; i < node->wire_count; i++)
        if (node->wires[i].port == port && node->wires[i].node >= 0)
            name = graph->nodes[node->wires[i].node].path;
    return plush_format(test_arena(), "%s2", name);
}

static void nudge_all(Trial *trial)
{
    PlushReport report = run_it(trial->engine, trial->graph);
    Wire found;
    PlushError error;
    if (report.status != PLUSH_OK || !graph_find(test_arena(), trial->graph, IT, &found, &error)) {
        complain(trial, "", "has no working specimen", report.messages);
        return;
    }
    const GraphNode *node = &trial->graph->nodes[found.node];
    PlushData settings = node_settings(test_arena(), node);
    for (size_t i = 0; i < PLUSH_MAX_PARAMS && node->type->params[i].name; i++) {
        const PlushParam *param = &node->type->params[i];
        const PlushData *now = plush_data_find(&settings, param->name);
        try_setting(trial, param->name, nudged(param, now ? now : &(PlushData){0}));
    }
    for (int i = 0; i < PLUSH_MAX_INPUTS && node->type->inputs[i].name; i++)
        try_setting(trial, node->type->inputs[i].name, PLUSH_DATA_OF_TEXT(twin_for(trial->graph, node, i)));
}

static bool is_chosen(const PlushCatalogNode *type)
{
    const char *only = getenv("PLUSH_NODE");
    return !only || string_equal(only, type->name);
}

static PlushEngine *engine_on(const char *cache, int threads)
{
    PlushError error;
    return plush_engine_create(&(PlushEngineOptions){test_path(cache), threads}, &error);
}

static void every_parameter_and_input_reaches_the_key(void **state)
{
    (void)state;
    const PlushCatalog *catalog = plush_catalog();
    specimens_prepare();
    Trial trial = {0};
    for (const PlushCatalogNode *type = catalog->nodes; type < catalog->nodes + catalog->node_count; type++) {
        if (!is_chosen(type))
            continue;
        trial.engine = engine_on(type->name, 1);
        trial.type = type->name;
        trial.graph = specimen_graph(type);
        nudge_all(&trial);
        plush_engine_destroy(trial.engine);
    }
    assert_int_equal(trial.faults, 0);
    assert_true(trial.nudges > 0);
}

// Each call has an engine of its own, so that nothing but the cache on disk carries over.
static const char *digest_at(const PlushGraph *graph, const char *cache, int threads, double frame, size_t steps)
{
    PlushEngine *engine = engine_on(cache, threads);
    PlushReport report;
    const PlushValue *value = plush_evaluate(test_arena(), engine, graph, IT, frame, &report);
    plush_engine_destroy(engine);
    assert_ok(&report);
    assert_int_equal(test_node(&report, IT)->cooked, steps);
    PlushData description = plush_value_describe(test_arena(), value);
    return plush_data_text(&description, "digest");
}

static void every_solver_resumes_at_every_frame(void **state)
{
    (void)state;
    enum { LAST = 4 };
    const PlushCatalog *catalog = plush_catalog();
    specimens_prepare();
    for (const PlushCatalogNode *type = catalog->nodes; type < catalog->nodes + catalog->node_count; type++) {
        if (!type->type->step || !is_chosen(type))
            continue;
        const PlushGraph *graph = specimen_graph(type);
        const char *unbroken = digest_at(graph, type->name, 1, LAST, LAST);
        for (int stop = 1; stop < LAST; stop++) {
            const char *cache = plush_format(test_arena(), "%s%d", type->name, stop);
            if (string_equal(digest_at(graph, cache, 2, stop, stop), unbroken))
                fail_msg("the specimen of %s does not move, so it shows nothing", type->name);
            if (!string_equal(digest_at(graph, cache, 2, LAST, LAST - stop), unbroken))
                fail_msg("%s, resumed after frame %d, differs from an unbroken run", type->name, stop);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_parameter_and_input_reaches_the_key),
        TEST(every_solver_resumes_at_every_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
