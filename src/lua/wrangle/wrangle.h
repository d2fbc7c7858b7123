// Runs sealed Lua over the elements of geometry, on all threads. docs/wrangle.md describes what the code can say.
#pragma once

#include "base/list.h"
#include "lua/sandbox.h"
#include "plush/data.h"
#include "plush/value.h"

typedef enum { WRANGLE_POINT, WRANGLE_FACE, WRANGLE_CURVE, WRANGLE_CORNER, WRANGLE_ONCE } WrangleOver;

typedef enum { CLOCK_FRAME, CLOCK_TIME, CLOCK_DT, CLOCK_FPS, CLOCK_FIRST, CLOCK_LAST } WrangleClock;

typedef struct {
    const PlushValue *value;
    const char *label; // May be NULL.
} WrangleInput;

typedef struct {
    const char *code;
    WrangleOver over;
    bool arrays; // The code sees a block of elements at a time.
    const PlushValue *in;
    const bool *selected; // A flag for each of its parts; NULL selects all.
    const char *group;    // Only elements where this attribute is not zero run. May be "".
    const WrangleInput *inputs;
    size_t input_count;
    PlushData with;   // A record of values for the code.
    PlushData types;  // A record from attributes' names to their types' names.
    const char *name; // Of the part that is made if there is none to add to.
    int seed;
    double seconds; // Of CPU time for one element.
    // Called on the caller's thread, and only for what the code names.
    double (*clock)(void *context, WrangleClock which);
    void *context;
} Wrangle;

typedef struct {
    PlushValue value;
    NameList notes; // What the code printed, and warnings.
} Wrangled;

// The result does not depend on the number of threads, and an error is that of the first element to fail.
bool wrangle_run(PlushArena *arena, const Wrangle *wrangle, Wrangled *result, CodeFault *fault);
