// Handing a run's values to its `on_frame`, as each frame ends. Called under the session's lock.
#pragma once

#include "engine/cook/session.h"

// What a name shows: a node with no output, such as a writer, stands for what it is given.
Wire wire_to_show(PlushArena *arena, const PlushGraph *graph, const char *name);
// Makes goals of the nodes that the run's names show.
void delivery_plan(Run *run);
// Asks for the values of the frame with this index.
void delivery_demand(Run *run, size_t index);
// If they are at rest, hands them over and returns true.
bool delivery_attempt(Run *run, size_t index);
