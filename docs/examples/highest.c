// Prints the height of a node's highest point on each frame. It is both C and C++.
//
//   highest GRAPH NODE [KEY=VALUE...]

#include <plush/plush.h>

#include <stdio.h>

static double highest(const PlushValue *value)
{
    double top = -INFINITY;
    for (size_t p = 0; p < value->part_count; p++) {
        const PlushPart *part = &value->parts[p];
        for (size_t i = 0; i < part->point_count; i++)
            top = fmax(top, part->origin.y + part->points[i].y);
    }
    return top;
}

static PlushStatus print_frames(PlushArena *arena, PlushEngine *engine, const PlushGraph *graph, const char *node)
{
    PlushRange range = plush_graph_range(graph);
    for (long frame = lround(range.first); frame <= lround(range.last); frame++) {
        PlushReport report;
        const PlushValue *value = plush_evaluate(arena, engine, graph, node, (double)frame, &report);
        if (!value) {
            fputs(report.messages, stderr);
            return report.status;
        }
        printf("frame %ld: %.3f m\n", frame, highest(value));
        plush_arena_clear(arena); // Lets go of the value and the report.
    }
    return PLUSH_OK;
}

int main(int count, char **words)
{
    if (count < 3) {
        fputs("usage: highest GRAPH NODE [KEY=VALUE...]\n", stderr);
        return PLUSH_WRONG;
    }
    PlushGraph *graph = plush_graph_load(words[1], NULL);
    for (int i = 3; i < count; i++) {
        PlushGraph *variant = plush_graph_with_set(graph, words[i]);
        plush_graph_destroy(graph);
        graph = variant;
    }
    fputs(plush_graph_messages(graph), stderr);
    PlushStatus status = plush_graph_status(graph);

    PlushError error = {"out of memory"};
    PlushArena *arena = plush_arena_create(NULL);
    PlushEngine *engine = plush_engine_create(NULL, &error);
    if (!arena || !engine) {
        fprintf(stderr, "%s\n", error.message);
        status = PLUSH_FAILED;
    }
    if (status == PLUSH_OK)
        status = print_frames(arena, engine, graph, words[2]);

    plush_engine_destroy(engine);
    plush_arena_destroy(arena);
    plush_graph_destroy(graph);
    return status;
}
