// What the program's commands share. The program uses the public API alone.
#pragma once

#include "plush/plush.h"

// A parsed command line.
typedef struct {
    PlushArena *arena;
    const char *const *arguments; // What follows the command and is not a flag.
    size_t argument_count;
    PlushGraphOptions graph;
    PlushEngineOptions engine;
    PlushRunOptions run;
    bool has_frame;
    double frame;
    const char *report, *trace, *size;
    bool json, yaml, markdown, quiet, stats;
} Call;

// Loads the graph with the call's --params and --set, and prints its messages. The call's arena owns it.
const PlushGraph *cli_load(const Call *call, const char *path);
// An engine that prints messages and progress, and stops on Ctrl-C. The call's arena owns it. NULL, having printed
// why, on failure.
PlushEngine *cli_engine(const Call *call);
// Prints "plush: error: ..." and returns `status`.
PlushStatus cli_fail(PlushStatus status, const char *format, ...) PLUSH_PRINTF(2, 3);

PlushStatus command_run(const Call *call);
PlushStatus command_inspect(const Call *call);
