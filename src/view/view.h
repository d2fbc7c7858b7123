// The viewer: a page on a loopback port that shows a graph as it cooks. It uses the public API alone.
#pragma once

#include "plush/plush.h"

typedef struct Viewer Viewer;

// What these point to must outlast the viewer.
typedef struct {
    const char *path;
    const char *const *nodes; // To show at first. None: the page chooses.
    size_t node_count;
    PlushGraphOptions graph;
    PlushEngineOptions engine; // Its callbacks are ignored.
    PlushRunOptions run;       // For its frames and its output folder.
    int port;                  // 0: any that is free.
} ViewOptions;

// Serves until the arena is destroyed. A graph with errors is no failure: the page shows them.
Viewer *view_start(PlushArena *arena, const ViewOptions *options, PlushError *error);
// With the token that every request needs.
const char *view_address(const Viewer *viewer);
// Follows any change to the graph's files or its data. Call it a few times a second.
void view_watch(Viewer *viewer);
