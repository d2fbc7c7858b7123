// Loading graph files.
#ifndef PLUSH_GRAPH_H
#define PLUSH_GRAPH_H

#include "plush/node.h"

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
} PlushGraphOptions;

// NULL only if memory runs out: a wrong graph comes back with a status and messages. `options` may be NULL.
PLUSH_API PlushGraph *plush_graph_load(const char *path, const PlushGraphOptions *options);
// A graph from plain data laid out like a file. `name` stands for its path.
PLUSH_API PlushGraph *plush_graph_create(const char *name, const PlushData *data);
// A new graph with one more layer on top. The two may be destroyed in any order.
PLUSH_API PlushGraph *plush_graph_with(const PlushGraph *graph, const PlushData *layer);
PLUSH_API PlushGraph *plush_graph_with_file(const PlushGraph *graph, const char *path);
PLUSH_API void plush_graph_destroy(PlushGraph *graph);

PLUSH_API PlushStatus plush_graph_status(const PlushGraph *graph);
// Every error and warning from loading, ready to print; "" if there is none.
PLUSH_API const char *plush_graph_messages(const PlushGraph *graph);
PLUSH_API PlushRange plush_graph_range(const PlushGraph *graph);

#endif
