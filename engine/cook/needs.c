#include "engine/cook/needs.h"

#include "base/guard.h"

enum { MOST_NEEDS = 2000000 };

int port_index(const PlushPort *ports, size_t most, const char *name)
{
    for (size_t i = 0; i < most && ports[i].name; i++)
        if (string_equal(ports[i].name, name))
            return (int)i;
    guard_raise("the node asked for a port named %s, which it does not declare", name);
}

size_t output_count(const PlushNodeType *type)
{
    size_t count = 0;
    while (count < PLUSH_MAX_OUTPUTS && type->outputs[count].name)
        count++;
    return count;
}

static size_t wires_before(const GraphNode *node, int port)
{
    size_t low = 0, high = node->wire_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (node->wires[middle].port < port)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const Wire *port_wires(const GraphNode *node, int port, size_t *count)
{
    size_t first = wires_before(node, port);
    *count = wires_before(node, port + 1) - first;
    return *count ? node->wires + first : NULL;
}

static bool is_at_start(const GraphNode *node, const Wire *wire)
{
    return wire->port != PORT_CAPTURE && node->type->inputs[wire->port].at_start;
}

static void add(PlushNeeds *needs, const Wire *wire, double frame, bool follows)
{
    if (needs->list.count == MOST_NEEDS)
        guard_raise("it reads more than %d inputs for one frame", MOST_NEEDS);
    Seen seen = needs->before ? SEEN_BEFORE : follows ? SEEN_NOW : SEEN_ELSEWHEN;
    LIST_PUSH(needs->arena, &needs->list, (Need){wire, seen, follows, frame});
}

static void add_port(PlushNeeds *needs, const char *port, int wire, double frame, bool follows)
{
    size_t count;
    const Wire *wires = port_wires(needs->node, port_index(needs->node->type->inputs, PLUSH_MAX_INPUTS, port), &count);
    if (!isfinite(frame))
        guard_raise("it reads %s at a frame that is not a finite number", port);
    for (size_t i = 0; i < count; i++)
        if ((wire == PLUSH_EVERY_WIRE || (size_t)wire == i) && !is_at_start(needs->node, &wires[i]))
            add(needs, &wires[i], frame, follows);
}

void plush_need(PlushNeeds *needs, const char *port, int wire, double frame)
{
    add_port(needs, port, wire, frame, needs->reads_frame && frame == needs->frame);
}

void plush_need_now(PlushNeeds *needs, const char *port, int wire) { add_port(needs, port, wire, needs->frame, true); }

double plush_needs_frame(PlushNeeds *needs)
{
    needs->reads_frame = true;
    return needs->frame;
}

PlushRange plush_needs_range(PlushNeeds *needs)
{
    needs->reads_range = true;
    return needs->range;
}

void needs_add(PlushNeeds *needs, const PlushParams *params)
{
    const GraphNode *node = needs->node;
    for (size_t i = 0; i < node->wire_count; i++) {
        const Wire *wire = &node->wires[i];
        if (!is_at_start(node, wire) && (!node->type->needs || wire->port == PORT_CAPTURE))
            add(needs, wire, needs->frame, true);
        else if (is_at_start(node, wire) && !needs->before)
            LIST_PUSH(needs->arena, &needs->list, (Need){wire, SEEN_NOW, false, node->start});
    }
    if (node->type->needs)
        node->type->needs(needs, params);
}
