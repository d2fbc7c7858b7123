// Node types and loaded graphs as plain data, for references, editors and viewers. Call these under a guard.
#ifndef PLUSH_DESCRIBE_H
#define PLUSH_DESCRIBE_H

#include "plush/graph.h"

// Every node type, then every template that the working directory, PLUSH_PATH or plush itself supplies, as a list of:
//
//   {name, family, doc, file, version,
//    inputs: [{name, type, optional, many, doc}], outputs: [{name, type, doc}],
//    params: [{name, type, required, default, unit, min, max, choices, painted, of, fields, doc}],
//    presets: {NAME: {PARAMETER: VALUE}}, keys: [what else can be written on it], open: {PATH: [KEY]}}
//
// A field that does not apply is left out. `catalog` may be NULL.
PLUSH_API PlushData plush_types_describe(PlushArena *arena, const PlushCatalog *catalog);
// One of them, or the graph file at this path. The error suggests the nearest name.
PLUSH_API bool plush_type_describe(PlushArena *arena, const PlushCatalog *catalog, const char *name, PlushData *type,
                                   PlushError *error);

// The results below point into the graph, whose status must be PLUSH_OK.

// {frames: [FIRST, LAST], fps, preroll, nodes: [{path, type, file, line, inputs, params, bodies}]}, each node after
// those that it depends on. `inputs` is a list of {port, node, output, label}, where `node` is "" for the empty value.
// `params` leaves out defaults. `bodies` is {PARAMETER: {nodes, output}}.
PLUSH_API PlushData plush_graph_describe(PlushArena *arena, const PlushGraph *graph);
// The overrides in force, in the order of their layers, but for those that locked templates make within themselves:
// [{path, file, line, set, bypass, reset, nodes, output, force}].
PLUSH_API PlushData plush_graph_overrides(PlushArena *arena, const PlushGraph *graph);

#endif
