// The flattened graph: what language/ makes and cook/ runs. Instances, slots, layers and bypasses are gone from it.
#pragma once

#include "base/list.h"
#include "base/text.h"
#include "plush/graph.h"

typedef struct Source Source; // A file, a flag or a script's table, with its text.
typedef struct Settings Settings;

typedef struct {
    const Source *source;
    int line, column; // From 1.
} Place;

// Inside a body, a wire may come from outside it.
enum {
    WIRE_FROM_BODY_INPUT = -1, // `output` indexes the body's declared inputs.
    WIRE_FROM_CAPTURE = -2,    // `output` counts among the owner's wires to PORT_CAPTURE.
    WIRE_FROM_NOTHING = -3,    // The empty value: a bypassed source, or a template's unwired input.
};

// The hidden port by which a node receives the outer nodes that its bodies name.
enum { PORT_CAPTURE = PLUSH_MAX_INPUTS };

typedef struct {
    int node, output;  // Where it comes from.
    int port;          // The input that it goes into.
    const char *label; // If a `many` port was given a mapping.
    bool implied;      // Taken from another port, by PlushPort.like.
    Place place;
} Wire;

typedef struct {
    const char *pattern;
    Place place;
    bool allow_empty;
} PartRule;

// A node's parameters at one moment.
typedef struct {
    const PlushParams *params;
    PlushDigest digest; // Of the type, its plug-in and every value, `per_part` and bodies too. Not of names or places.
    const PartRule *rules; // The `per_part` entries, weakest first.
    size_t rule_count;
} Resolved;

// What a node's jobs ask of a farm. Zero stands for the default. None of it enters a key.
typedef struct {
    const char *partition;
    int cores, chunk; // A chunk is the frames of one task of an array.
    uint64_t megabytes, minutes;
    bool own; // It is written on the node itself, and not only on an instance around it.
} Resources;

typedef struct {
    const char *path; // fx/cloth/solve
    const char *type_name;
    const PlushNodeType *type;
    Place place;
    const Wire *wires; // Sorted by port, then as written, with `like` applied.
    size_t wire_count;
    bool cached;
    double start;    // Of a solver, and for ports with `at_start`.
    bool varies;     // A parameter reads the frame, the time or the iteration: use node_resolve.
    Resolved fixed;  // Otherwise, this.
    bool reads_time; // One that varies names the frame or the time, and not only the iteration.
    const Settings *settings;
    const Resources *farm; // NULL if the graph says nothing.
} GraphNode;

// The owner's Resolved.digest covers the wiring, the values that are fixed and the text of those that vary.
struct PlushBody {
    const GraphNode *nodes; // Each comes after those that it depends on.
    size_t node_count;
    Wire output;
};

typedef struct Loaded Loaded;

typedef struct {
    const char *name; // Of its file.
    PlushDigest digest;
} GraphPlugin;

struct PlushGraph {
    const char *path; // Absolute.
    const PlushCatalog *catalog;
    PlushStatus status;
    PlushRange range;
    double preroll;
    const GraphNode *nodes; // Each comes after those that it depends on.
    size_t node_count;
    LIST(GraphPlugin) plugins; // Those that its nodes come from, in bodies too.
    const char *variant;       // Its label in a wedge, for messages; or NULL.
    Loaded *loaded;            // The rest, which only language/ sees.
};

typedef struct {
    double frame;
    size_t iteration;
} Moment;

typedef struct {
    PlushError error;
    Place place;
} Fault;

// The functions below may be called from several threads at once.

bool node_resolve(PlushArena *arena, const GraphNode *node, Moment moment, Resolved *resolved, Fault *fault);
// As node_resolve, with the rules flagged in `matched` (NULL: none) laid on top. With `prepared_only`, parameters that
// are not `prepared` are zero and stay out of the digest. Nothing in the result points into the graph, but for bodies
// and places.
bool node_resolve_part(PlushArena *arena, const GraphNode *node, Moment moment, const bool *matched, bool prepared_only,
                       Resolved *resolved, Fault *fault);
// A record of every parameter as the user would write it; one that varies appears as its expression or keys.
PlushData node_settings(PlushArena *arena, const GraphNode *node);
// Where a parameter was written, or a line of it (from 1; 0 for its start). The node's own place if it is a default.
Place node_param_place(const GraphNode *node, const char *param, int line);
// The overrides that reach the node, each as "FILE:LINE", in a list.
PlushData node_overrides(PlushArena *arena, const GraphNode *node);

// Finds NODE or NODE.OUTPUT, looking through instances, slots and bypasses. A writer has `output` 0. The error
// suggests the nearest name.
bool graph_find(PlushArena *arena, const PlushGraph *graph, const char *name, Wire *found, PlushError *error);

// Every file that loading read or looked for in vain, even if the graph is wrong.
NameList graph_sources(PlushArena *arena, const PlushGraph *graph);
// The values of the graph's own parameters of type `path`.
NameList graph_path_params(PlushArena *arena, const PlushGraph *graph);
// Of its path and its options: equal for the same command line, whatever the files now hold.
PlushDigest graph_identity(const PlushGraph *graph);
// Saves all that loading depended on, for plush_graph_load to read in this build alone. The path ends in ".frozen".
bool graph_freeze(PlushArena *arena, const PlushGraph *graph, const char *path, PlushError *error);
// Loads such a file, but takes `{of: NODE}` from the data as it is now.
PlushGraph *graph_thaw_retimed(const char *path);

// Appends "FILE:LINE:COLUMN: SEVERITY: NODE (frame N): cause", the source line with a caret, and the trail. `frame` is
// NAN where none applies.
void graph_describe_fault(Text *text, const char *severity, const GraphNode *node, Place place, double frame,
                          const char *cause);
