// Node types and loaded graphs as plain data, for references, editors and viewers.
#ifndef PLUSH_DESCRIBE_H
#define PLUSH_DESCRIBE_H

#include "plush/graph.h"

PLUSH_BEGIN

// Every node type, built in or from a plug-in, then every template that the working directory, PLUSH_PATH or plush
// itself supplies, as a list of:
//
//   {name, family, doc, file, version,
//    inputs: [{name, type, optional, many, doc}], outputs: [{name, type, doc}],
//    params: [{name, type, required, default, unit, min, max, choices, painted, written_to, of, fields, doc}],
//    presets: {NAME: {PARAMETER: VALUE}}, keys: [what else can be written on it], open: {PATH: [KEY]}}
//
// A field that does not apply is left out. `options` may be NULL: only its `catalog` and `plugins` count.
PLUSH_API PlushData plush_node_types_describe(PlushArena *arena, const PlushGraphOptions *options);
// One of them, or the graph file at this path. The error suggests the nearest name.
PLUSH_API bool plush_node_type_describe(PlushArena *arena, const PlushGraphOptions *options, const char *name,
                                        PlushData *type, PlushError *error);
// Loads every plug-in, and returns a warning for each fault, ready to print; "" if there is none.
PLUSH_API const char *plush_plugins_check(PlushArena *arena, const PlushGraphOptions *options);

// The absolute paths of the files that loading read or looked for, even if it failed.
PLUSH_API PlushData plush_graph_files(PlushArena *arena, const PlushGraph *graph);

// The results below point into the graph, whose status must be PLUSH_OK.

// {frames: [FIRST, LAST], fps, preroll, nodes: [{path, type, file, line, inputs, params, bodies}]}, each node after
// those that it depends on. `inputs` is a list of {port, node, output, label}, where `node` is "" for the empty value.
// `params` leaves out defaults. `bodies` is {PARAMETER: {nodes, output}}.
PLUSH_API PlushData plush_graph_describe(PlushArena *arena, const PlushGraph *graph);
// The overrides in force, in the order of their layers, but for those that locked templates make within themselves:
// [{path, file, line, set, bypass, reset, nodes, output, force}].
PLUSH_API PlushData plush_graph_overrides(PlushArena *arena, const PlushGraph *graph);
// Every node, instance and slot as it was written, each before those inside it:
// [{path, parent, type, kind, place, sources, outputs, bypassed, replaced}]. `kind` is node, template, graph or slot,
// and `sources` are the paths that its wires name.
PLUSH_API PlushData plush_graph_outline(PlushArena *arena, const PlushGraph *graph);
// One of those or, for "", the graph itself: its type's fields from `inputs` to `keys`, and {doc, values, written,
// locked}. `values` has its parameters, where one that varies is its expression or keys; `written` has what the
// strongest layer says of each key; `locked` lists the keys that a layer on top can change only by force.
PLUSH_API bool plush_node_describe(PlushArena *arena, const PlushGraph *graph, const char *path, PlushData *node,
                                   PlushError *error);

PLUSH_END

#endif
