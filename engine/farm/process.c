#include "engine/farm/process.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SIGNALLED = 128, NOT_RUN = 127, READ_BYTES = 4096 };

typedef struct {
    int output, errors; // Descriptors.
    bool tied;          // It ends with its parent.
    char **environment; // NULL: ours.
} Launch;

static _Noreturn void become(char *const *words, Launch launch, pid_t parent, int failure)
{
    if (launch.tied && (prctl(PR_SET_PDEATHSIG, SIGTERM) || getppid() != parent))
        _exit(NOT_RUN);
    dup2(launch.output, STDOUT_FILENO);
    dup2(launch.errors, STDERR_FILENO);
    execvpe(words[0], words, launch.environment ? launch.environment : environ);
    int cause = errno;
    _exit(write(failure, &cause, sizeof cause) > 0 ? NOT_RUN : 1);
}

static pid_t launch_process(PlushArena *arena, NameList words, Launch launch, PlushError *error)
{
    char **ended = PLUSH_NEW(arena, char *, words.count + 1);
    memcpy(ended, words.items, words.count * sizeof *ended);
    int failure[2] = {-1, -1}; // A successful exec closes it unwritten.
    pid_t parent = getpid(), child = pipe2(failure, O_CLOEXEC) ? -1 : fork();
    if (!child)
        become(ended, launch, parent, failure[1]);
    int cause = errno, status;
    close(failure[1]);
    bool started = child > 0 && read(failure[0], &cause, sizeof cause) != sizeof cause;
    close(failure[0]);
    if (started)
        return child;
    if (child > 0)
        process_ended(child, true, &status);
    plush_error_set(error, "cannot run %s: %s", words.items[0], strerror(cause));
    return -1;
}

pid_t process_start(PlushArena *arena, NameList words, PlushError *error)
{
    return launch_process(arena, words, (Launch){STDOUT_FILENO, STDERR_FILENO, true}, error);
}

bool process_ended(pid_t process, bool wait, int *status)
{
    int how = 0;
    pid_t found;
    do
        found = waitpid(process, &how, wait ? 0 : WNOHANG);
    while (found < 0 && errno == EINTR);
    *status = found < 0 ? NOT_RUN : WIFSIGNALED(how) ? SIGNALLED + WTERMSIG(how) : WEXITSTATUS(how);
    return found != 0;
}

static int run_to_end(PlushArena *arena, NameList words, Launch launch, PlushError *error)
{
    pid_t process = launch_process(arena, words, launch, error);
    int status = -1;
    if (process > 0)
        process_ended(process, true, &status);
    return status;
}

int process_run(PlushArena *arena, NameList words, PlushError *error)
{
    return run_to_end(arena, words, (Launch){STDOUT_FILENO, STDERR_FILENO}, error);
}

// Closes the descriptor. Line ends at the end are left off.
static const char *take_text(PlushArena *arena, int descriptor)
{
    Text text = {arena};
    char bytes[READ_BYTES];
    for (ssize_t size; (size = pread(descriptor, bytes, sizeof bytes, (off_t)text.size)) > 0;)
        text_add(&text, bytes, (size_t)size);
    close(descriptor);
    while (text.size && text.bytes[text.size - 1] == '\n')
        text.bytes[--text.size] = 0;
    return text_string(&text);
}

static char **environment_without(PlushArena *arena, const char *prefix)
{
    LIST(char *) kept = {0};
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, prefix, strlen(prefix)) != 0)
            LIST_PUSH(arena, &kept, *variable);
    LIST_PUSH(arena, &kept, NULL);
    return kept.items;
}

const char *process_output(PlushArena *arena, NameList words, const char *hidden, PlushError *error)
{
    char **environment = hidden ? environment_without(arena, hidden) : NULL;
    Launch launch = {memfd_create("output", MFD_CLOEXEC), memfd_create("errors", MFD_CLOEXEC), false, environment};
    int status = -1;
    if (launch.output < 0 || launch.errors < 0)
        plush_error_set(error, "cannot run %s: %s", words.items[0], strerror(errno));
    else
        status = run_to_end(arena, words, launch, error);
    const char *output = take_text(arena, launch.output), *errors = take_text(arena, launch.errors);
    if (status > 0)
        plush_error_set(error, "%s failed: %s", words.items[0], *errors ? errors : "it gave no reason");
    return status ? NULL : output;
}

void words_add(PlushArena *arena, NameList *words, const char *const *more)
{
    for (; *more; more++)
        LIST_PUSH(arena, words, *more);
}

void sleep_seconds(double seconds)
{
    nanosleep(&(struct timespec){(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)}, NULL);
}
