// Whole runs in a test's folder, through the public API.
#pragma once

#include "base/list.h"
#include "tests/support/support.h"

// Writes NAME with "plush: 1" and the text, and loads it. The test's arena owns the graph, which may be wrong.
const PlushGraph *test_graph(const char *name, const char *text);
const PlushGraph *test_load(const char *name, const PlushGraphOptions *options);

// Runs on an engine of its own, as the program does, with the cache in "cache" and the output in "out" by default.
PlushReport test_run_with(PlushRunOptions run, PlushEngineOptions engine);
PlushReport test_run(const PlushGraph *graph);
// Fails the test if the report has no such node.
const PlushNodeReport *test_node(const PlushReport *report, const char *path);

#define assert_counts(report, path, cooks, reuses)                                                                     \
    (assert_int_equal(test_node(report, path)->cooked, cooks),                                                         \
     assert_int_equal(test_node(report, path)->reused, reuses))
#define assert_ok(report) assert_string_equal((report)->status == PLUSH_OK ? "" : (report)->messages, "")

// The files at any depth in one of the test's folders, as names under that folder.
NameList test_files(const char *folder);
// Whether each file in `folder` has a twin, byte for byte, in `other`.
bool test_files_within(const char *folder, const char *other);

// Starts the program, with its output in the file "log". It is killed with the arena that comes back.
PlushArena *test_plush_keep(const char *const *arguments);
// How often the words come in one of the test's files.
size_t test_occurrences(const char *name, const char *words);
// Waits until they have come this often in "log".
void test_await(const char *words, size_t count);
