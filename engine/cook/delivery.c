#include "engine/cook/delivery.h"

#include "base/entry.h"
#include "engine/cook/messages.h"
#include "engine/cook/task.h"

struct Delivery {
    Wire *wires;  // For each name.
    Task **tasks; // For each frame and name; NULL for the empty value.
};

Wire wire_to_show(PlushArena *arena, const PlushGraph *graph, const char *name)
{
    Wire wire = {WIRE_FROM_NOTHING};
    PlushError ignored; // The run reports it.
    if (plush_graph_status(graph) != PLUSH_OK || !graph_find(arena, graph, name, &wire, &ignored) || wire.node < 0)
        return (Wire){WIRE_FROM_NOTHING};
    const GraphNode *node = &graph->nodes[wire.node];
    return output_count(node->type) ? wire : node->wire_count ? node->wires[0] : (Wire){WIRE_FROM_NOTHING};
}

void delivery_plan(Run *run)
{
    PlushArena *arena = run->session->arena;
    size_t count = run->options.node_count;
    Delivery *delivery = run->delivery = PLUSH_NEW(arena, Delivery, 1);
    *delivery = (Delivery){PLUSH_NEW(arena, Wire, count), PLUSH_NEW(arena, Task *, count * run->frame_count)};
    for (size_t i = 0; i < count; i++)
        delivery->wires[i] = wire_to_show(arena, run->options.graph, run->options.nodes[i]);
    run->goals.count = 0;
}

void delivery_demand(Run *run, size_t index)
{
    double frame = run_frame(run, index);
    for (size_t count = run->options.node_count, i = count; i-- > 0;) {
        int node = run->delivery->wires[i].node;
        if (node >= 0)
            task_demand(run->delivery->tasks[index * count + i] = task_for(&run->nodes[node], frame, frame));
    }
}

bool delivery_attempt(Run *run, size_t index)
{
    size_t count = run->options.node_count;
    Task **tasks = run->delivery->tasks + index * count;
    for (size_t i = 0; i < count; i++)
        if (tasks[i] && tasks[i]->stage != STAGE_REST)
            return false;
    PlushArena *scratch = plush_arena_create(run->session->arena);
    const PlushValue **values = PLUSH_NEW(scratch, const PlushValue *, count);
    for (size_t i = 0; i < count; i++)
        if (!tasks[i])
            values[i] = &sealed_empty()->value;
        else if (tasks[i]->held)
            values[i] = &pin_value(tasks[i]->pins[run->delivery->wires[i].output])->value;
    run_tell_failures(run, run_frame(run, index));
    run->options.on_frame(run->options.context, run_frame(run, index), values);
    plush_arena_destroy(scratch);
    for (size_t i = 0; i < count; i++)
        if (tasks[i])
            task_release(tasks[i]);
    return true;
}

bool plush_value_hold(PlushArena *arena, const PlushValue *value)
{
    GUARDED(NULL, false);
    sealed_hold(arena, (const Sealed *)((const char *)value - offsetof(Sealed, value)));
    return true;
}
