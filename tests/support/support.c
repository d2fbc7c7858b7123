#include "tests/support/support.h"

#include "base/files.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/sanitizers.h"

#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static PlushArena *arena;
static char *folder;

int test_setup(void **state)
{
    (void)state;
    const char *temporary = getenv("TMPDIR");
    arena = plush_arena_create(NULL);
    folder = plush_format(arena, "%s/plush-test-XXXXXX", temporary ? temporary : "/tmp");
    pool_enter(pool_create(arena, 2));
    unsetenv("PLUSH_CACHE");
    unsetenv("PLUSH_PATH");
    unsetenv("PLUSH_PLUGINS");
    return mkdtemp(folder) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void test_remove(const char *name) { nftw(test_path(name), remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

int test_teardown(void **state)
{
    (void)state;
    test_remove(".");
    plush_arena_destroy(arena);
    return 0;
}

PlushArena *test_arena(void) { return arena; }
const char *test_path(const char *name) { return path_join(arena, folder, name); }

// Tests run from the top of the checkout.
const char *test_project_path(const char *name)
{
    static char *top;
    if (!top)
        top = getcwd(NULL, 0);
    return path_join(arena, top, name);
}

const char *test_shared_path(const char *name)
{
    const char *shared = getenv("PLUSH_SHARED");
    const char *path = path_join(arena, test_project_path(shared ? shared : "../shared"), name);
    if (access(path, R_OK)) {
        print_message("skipped: this test needs %s\n", path);
        skip();
    }
    return path;
}

void test_need_watchdog(void)
{
    if (THREADS_CHECKED) {
        print_message("skipped: ThreadSanitizer holds back the signal that stops a runaway string pattern\n");
        skip();
    }
}

const char *test_write_bytes(const char *name, const void *bytes, size_t size)
{
    const char *path = test_path(name);
    PlushError error;
    assert_true(path_make_folder(path_folder(arena, path), &error));
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_true(!size || fwrite(bytes, 1, size, file) == size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *test_write(const char *name, const char *text) { return test_write_bytes(name, text, strlen(text)); }

const char *test_read(const char *name, size_t *size)
{
    PlushArena *opened = plush_arena_create(arena);
    PlushError error;
    const PlushFile *file = plush_files_open(files_create(opened, NULL), test_path(name), &error);
    const char *bytes = file ? plush_file_read_all(arena, file, &error) : NULL;
    if (size)
        *size = bytes ? plush_file_size(file) : 0;
    plush_arena_destroy(opened);
    return bytes;
}

void check_near(double actual, double expected, double tolerance, const char *what, const char *file, int line)
{
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%s is %.9g, not %.9g within %g\n", what, actual, expected, tolerance);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in:\n%s\n", part, text ? text : "(nothing)");
    _fail(file, line);
}

int test_plush_start(const char *const *arguments, const char *log)
{
    const char *program = getenv("PLUSH");
    const char *line[64] = {test_project_path(program ? program : "build/plush")};
    for (size_t i = 0; arguments[i] && i + 2 < COUNT_OF(line); i++)
        line[i + 1] = arguments[i];

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t process;
    int failure = posix_spawn(&process, line[0], &actions, NULL, (char *const *)line, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        fail_msg("cannot start %s: %s", line[0], strerror(failure));
    return process;
}

int test_plush_wait(int process)
{
    int status;
    assert_int_equal(waitpid(process, &status, 0), process);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

TestRun test_plush_list(const char *const *arguments)
{
    int status = test_plush_wait(test_plush_start(arguments, "plush.log"));
    return (TestRun){status, test_read("plush.log", NULL)};
}
