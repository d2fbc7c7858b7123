// Loading graph files.
#ifndef PLUSH_GRAPH_H
#define PLUSH_GRAPH_H

#include "plush/node.h"

PLUSH_BEGIN

// Flattened, type-checked and immutable.
typedef struct PlushGraph PlushGraph;

// Also the program's exit status.
typedef enum {
    PLUSH_OK = 0,
    PLUSH_FAILED = 1, // A cook or a check failed, or a file of data could not be read.
    PLUSH_WRONG = 2,  // The graph or the call is wrong.
} PlushStatus;

// All zero is the default.
typedef struct {
    const PlushCatalog *catalog;     // NULL: plush_catalog().
    const char *const *params_files; // YAML, JSON or CSV, weakest first.
    size_t params_file_count;
    const char *row;         // COLUMN=VALUE: the row of a CSV file.
    const char *const *sets; // KEY=VALUE, weakest first.
    size_t set_count;
    const char *plugins; // Folders of plug-ins, or their files, with colons between. NULL: PLUSH_PLUGINS.
    bool frozen_plugins; // A frozen graph may run the copies of plug-ins that it holds.
} PlushGraphOptions;

// A wrong graph comes back with a status and messages. NULL means that memory ran out, and every function that loads,
// runs or gives a status takes it for a graph that failed so. `options` may be NULL.
PLUSH_API PlushGraph *plush_graph_load(const char *path, const PlushGraphOptions *options);
// A graph from YAML or JSON, or from plain data, laid out like a file. `name` stands for its path.
PLUSH_API PlushGraph *plush_graph_parse(const char *name, const char *text, const PlushGraphOptions *options);
PLUSH_API PlushGraph *plush_graph_create(const char *name, const PlushData *data);
// A new graph with one more layer on top. The two may be destroyed in any order.
PLUSH_API PlushGraph *plush_graph_with(const PlushGraph *graph, const PlushData *layer);
PLUSH_API PlushGraph *plush_graph_with_file(const PlushGraph *graph, const char *path);
PLUSH_API PlushGraph *plush_graph_with_text(const PlushGraph *graph, const char *text);
// The layer is one KEY=VALUE, as --set takes it.
PLUSH_API PlushGraph *plush_graph_with_set(const PlushGraph *graph, const char *set);
PLUSH_API void plush_graph_destroy(PlushGraph *graph);

PLUSH_API PlushStatus plush_graph_status(const PlushGraph *graph);
// Every error and warning from loading, ready to print; "" if there is none.
PLUSH_API const char *plush_graph_messages(const PlushGraph *graph);
PLUSH_API PlushRange plush_graph_range(const PlushGraph *graph);

PLUSH_END

#endif
