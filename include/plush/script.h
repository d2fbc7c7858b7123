// Batch scripts: all of Lua, with the `plush` module of docs/scripts.md.
#ifndef PLUSH_SCRIPT_H
#define PLUSH_SCRIPT_H

#include "plush/run.h"

typedef struct PlushScript PlushScript;

typedef struct {
    PlushEngine *engine;
    PlushGraphOptions graph; // Applies to every graph that the script loads.
    PlushRunOptions run;     // What the script's runs start from. Its `out` is also `plush.out`.
} PlushScriptOptions;

// The arena owns it. What the options point to must last as long.
PLUSH_API PlushScript *plush_script_create(PlushArena *arena, const PlushScriptOptions *options);
// Runs the file, once, with the arguments in `arg`. The answer is PLUSH_WRONG if the file cannot be read or compiled or
// if it stops on a wrong graph, and PLUSH_FAILED if it stops on any other error or returns false. `message` is then
// ready to print, or "". Call it under a guard.
PLUSH_API PlushStatus plush_script_run(PlushScript *script, const char *path, const char *const *arguments,
                                       size_t count, const char **message);
// Stops the script and its engine. Call it from a signal handler on the script's own thread.
PLUSH_API void plush_script_interrupt(PlushScript *script);

#endif
