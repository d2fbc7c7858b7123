// Running other programs. No shell comes between, so words reach them as they are.
#pragma once

#include "base/list.h"

#include <sys/types.h>

// The program is looked for on PATH. It shares our standard streams, and gets SIGTERM if this thread ends. -1 on
// failure.
pid_t process_start(PlushArena *arena, NameList words, PlushError *error);
// Whether it has ended. If so, `status` is its exit status, or 128 plus the signal.
bool process_ended(pid_t process, bool wait, int *status);
// Runs a program to its end, and gives what it printed. If it fails, the answer is NULL and the error quotes it.
// It does not get the environment variables whose names start with `hidden`, which may be NULL.
const char *process_output(PlushArena *arena, NameList words, const char *hidden, PlushError *error);
// Runs a program to its end on our standard streams, and gives its status as process_ended does; -1 on failure.
int process_run(PlushArena *arena, NameList words, PlushError *error);

// Adds words that end with NULL.
void words_add(PlushArena *arena, NameList *words, const char *const *more);
void sleep_seconds(double seconds);
