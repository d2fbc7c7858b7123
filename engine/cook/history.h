// What a graph was, and what it read, when it last ran. It is kept in the cache for `plush why`.
#pragma once

#include "engine/cook/session.h"

typedef struct {
    const char *name, *text;
} Fact;

typedef LIST(Fact) Facts;

typedef struct {
    double frame;
    PlushDigest digest;
} FrameResult;

typedef struct {
    const char *path;
    Facts settings; // Its type, parameters and inputs.
    Facts overrides;
    FileUses files;
    // For a node with files and no inputs, what it gave. One that does not vary has one result, at frame NAN.
    LIST(FrameResult) results;
} PastNode;

typedef struct {
    Facts settings;
    LIST(PastNode) nodes;
} History;

// A failure to save is no failure of the run's.
void history_save(const Run *run);
// False if the graph has not run on this cache, or the file is damaged.
bool history_load(PlushArena *arena, const PlushEngine *engine, const PlushGraph *graph, History *history);

Facts graph_facts(PlushArena *arena, const PlushGraph *graph);
// With its path, settings and overrides alone.
PastNode node_facts(PlushArena *arena, const PlushGraph *graph, const GraphNode *node);
// Of all the outputs of a task that is resolved.
PlushDigest task_result(const Task *task);
