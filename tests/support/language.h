// Loads graphs against a few node types that never cook, so that tests of the language depend on no real node.
//
//   ball    -> mesh      radius (0 to 10), count, name, mode (low, high), wet
//   hair    -> curves
//   load    -> geometry  file; its frames are the file's three numbers
//   move    in -> alike  by (vec3), code, with (record), curve (ramp), parts (pattern), pins (list of records)
//   join    in (many)
//   solve   in (mesh), collider (optional), rest (like in) -> out, state: a solver with stretch (painted), substeps,
//           layer (prepared), per_part, and the presets denim and silk
//   loop    in, body (previous)
//   save    in, file: a writer
#pragma once

#include "engine/graph.h"
#include "tests/support/support.h"

extern const PlushCatalog toy_catalog;

// Writes a file whose first line is "plush: 1", and returns its path.
const char *toy_write(const char *name, const char *text);
// The test's arena owns these. `options` may be NULL.
const PlushGraph *toy_open(const char *path, const PlushGraphOptions *options);
const PlushGraph *toy_keep(PlushGraph *graph);
// Writes shot.yaml, and loads it with each further argument as a --set.
#define toy_load(...) toy_load_list(PLUSH_NAMES(__VA_ARGS__))
const PlushGraph *toy_load_list(const char *const *arguments);

// Its nodes, inputs and changed parameters, as in "a=ball{radius:2} b=move(a)". Fails the test if it has errors.
const char *toy_outline(const PlushGraph *graph);
// Its messages, without the test's folder. Fails the test unless the graph is wrong.
const char *toy_errors(const PlushGraph *graph);
const GraphNode *toy_node(const PlushGraph *graph, const char *name);

#define assert_outline(graph, outline) assert_string_equal(toy_outline(graph), outline)
#define assert_refused(graph, part) assert_contains(toy_errors(graph), part)

struct PlushParams {
    float radius;
    int count, mode, substeps, layer;
    bool wet;
    const char *name, *file, *code, *parts;
    PlushVec3 by;
    PlushData with, pins;
    PlushRamp curve;
    PlushPainted stretch;
    const PlushBody *body;
};

// Fails the test if they cannot be resolved.
const PlushParams *toy_params(const PlushGraph *graph, const char *name, double frame);
