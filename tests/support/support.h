// What tests share: cmocka, an arena and a folder for each test, and ways to run graphs.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "plush/plush.h"

// Lists a test that gets a fresh test_arena() and test_path(), and runs its parallel loops on two threads.
#define TEST(function) cmocka_unit_test_setup_teardown(function, test_setup, test_teardown)

int test_setup(void **state);
int test_teardown(void **state);

PlushArena *test_arena(void);
// An absolute path in the test's own folder.
const char *test_path(const char *name);
// Writes a file there, making folders as needed, and returns its path.
const char *test_write(const char *name, const char *text);
const char *test_write_bytes(const char *name, const void *bytes, size_t size);
// A file there, followed by a NUL; NULL if it is absent. `size` may be NULL.
const char *test_read(const char *name, size_t *size);
// Removes a file or a folder there.
void test_remove(const char *name);
// An absolute path in the checkout.
const char *test_project_path(const char *name);
// A path under ../shared, or PLUSH_SHARED. If it is absent, says so and skips the test.
const char *test_shared_path(const char *name);

// Says so and skips the test, unless a signal can stop Lua inside a library call.
void test_need_watchdog(void);

#define assert_near(actual, expected, tolerance) check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

void check_near(double actual, double expected, double tolerance, const char *what, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

// In the functions below, `nodes` is the text of a graph file after its first line, "plush: 1".

// A node's value. Fails the test if there is none.
const PlushValue *test_cook(const char *nodes, const char *node, double frame);
// The messages from a graph that must fail to load or to cook the node.
const char *test_cook_error(const char *nodes, const char *node, double frame);

typedef struct {
    int status;         // The exit status, or 128 plus the signal.
    const char *output; // Both streams.
} TestRun;

// Runs the program in the test's folder: test_plush("run", "shot.yaml", "--quiet").
#define test_plush(...) test_plush_list(PLUSH_NAMES(__VA_ARGS__))
TestRun test_plush_list(const char *const *arguments);
// Starts it without waiting. Its output goes to the file `log` in the test's folder.
int test_plush_start(const char *const *arguments, const char *log);
int test_plush_wait(int process);

static inline void assert_says(TestRun run, int status, const char *words)
{
    assert_contains(run.output, words);
    assert_int_equal(run.status, status);
}
