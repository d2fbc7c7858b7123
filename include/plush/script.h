// Batch scripts: all of Lua, with the `plush` module of docs/scripts.md.
#ifndef PLUSH_SCRIPT_H
#define PLUSH_SCRIPT_H

#include "plush/run.h"

PLUSH_BEGIN

typedef struct {
    PlushEngine *engine;
    PlushGraphOptions graph;      // Applies to every graph that the script loads.
    PlushRunOptions run;          // What the script's runs start from. Its `out` is also `plush.out`.
    const char *const *arguments; // For `arg`.
    size_t argument_count;
} PlushScriptOptions;

// The answer is PLUSH_WRONG if the file cannot be read or compiled or if it stops on a wrong graph, and PLUSH_FAILED if
// it stops on any other error or returns false. `message` is then ready to print, or "". Once the engine is
// interrupted, the script stops at its next cook. Warnings go to the engine's `on_message`.
PLUSH_API PlushStatus plush_script_run(PlushArena *arena, const char *path, const PlushScriptOptions *options,
                                       const char **message);

PLUSH_END

#endif
