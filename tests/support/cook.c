#include "tests/support/support.h"

static void destroy_graph(void *graph) { plush_graph_destroy(graph); }

static const PlushValue *evaluate(const char *nodes, const char *node, double frame, const char **messages)
{
    PlushArena *arena = test_arena();
    PlushGraph *graph = plush_graph_load(test_write("graph.yaml", plush_format(arena, "plush: 1\n%s", nodes)), NULL);
    plush_arena_defer(arena, destroy_graph, graph);
    *messages = plush_graph_messages(graph);
    if (plush_graph_status(graph) != PLUSH_OK)
        return NULL;

    PlushError error;
    PlushEngine *engine =
        plush_engine_create(&(PlushEngineOptions){.cache = test_path(".plush"), .threads = 2}, &error);
    assert_non_null(engine);
    PlushReport report;
    const PlushValue *value = plush_evaluate(arena, engine, graph, node, frame, &report);
    plush_engine_destroy(engine);
    *messages = report.messages;
    return value;
}

const PlushValue *test_cook(const char *nodes, const char *node, double frame)
{
    const char *messages;
    const PlushValue *value = evaluate(nodes, node, frame, &messages);
    if (!value)
        fail_msg("%s", messages);
    return value;
}

const char *test_cook_error(const char *nodes, const char *node, double frame)
{
    const char *messages;
    if (evaluate(nodes, node, frame, &messages))
        fail_msg("%s cooked, and should not have", node);
    return messages;
}
