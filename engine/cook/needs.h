// Which inputs a node reads, at which frames, found before anything cooks.
#pragma once

#include "base/list.h"
#include "engine/graph.h"

// How the cook sees an input.
typedef enum { SEEN_NOW, SEEN_BEFORE, SEEN_ELSEWHEN } Seen;

typedef struct {
    const Wire *wire;
    Seen seen;
    bool follows; // `frame` moves with the frame being cooked.
    double frame;
} Need;

struct PlushNeeds {
    PlushArena *arena;
    const GraphNode *node;
    PlushRange range;
    double frame;
    bool before;                   // The needs being added are those of a solver's previous frame.
    bool reads_frame, reads_range; // The node's `needs` asked for it.
    LIST(Need) list;
};

// Adds to the list what the node needs at `needs->frame`. Raises if it asks for something absurd.
void needs_add(PlushNeeds *needs, const PlushParams *params);

// The index of a port. Raises if there is none: that is a mistake in the node.
int port_index(const PlushPort *ports, size_t most, const char *name);
size_t output_count(const PlushNodeType *type);
// The wires into one port.
const Wire *port_wires(const GraphNode *node, int port, size_t *count);
