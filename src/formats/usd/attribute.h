// The values of attributes at a time, and the transforms that they make.
#pragma once

#include "formats/usd/stage.h"

// One thread's look at a stage at one time.
typedef struct {
    const UsdStage *stage;
    PlushArena *arena;  // For values. It may be shorter-lived than the io's.
    UsdLayers clips;    // Opened as they are needed, through its io.
    double time;        // A time code, or NAN for the rest pose.
    bool varied;        // Set by reading anything that differs at other times.
    bool posed;         // Set by reading anything that may differ at rest.
    double first, last; // The times of the earliest and the latest of those things' samples.
    const Map *kept;    // See usd_get_kept. Either may be NULL.
    Map *keeping;
} UsdMoment;

UsdMoment usd_moment(FormatIo *io, const UsdStage *stage, double time);

// USD_NONE if it has no value, or is blocked. At rest, an attribute with no default has its first sample.
UsdValue usd_get(UsdMoment *moment, const UsdPrim *prim, const char *name);
// The same, for large values that seldom vary: the moment that is `keeping` decodes them for all that have them `kept`.
UsdValue usd_get_kept(UsdMoment *moment, const UsdPrim *prim, const char *name);
// Whether usd_get would find something, without decoding it.
bool usd_has(UsdMoment *moment, const UsdPrim *prim, const char *name);
const char *usd_get_token(UsdMoment *moment, const UsdPrim *prim, const char *name, const char *otherwise);
// One spec's samples at a time of its own layer.
UsdValue usd_sample(PlushArena *arena, const UsdSpec *spec, UsdValue samples, double time);
// How many of the rising times, which lie `stride` apart, are at or before `time`, give or take rounding.
size_t usd_times_until(const double *times, size_t count, size_t stride, double time);
bool usd_same_time(double a, double b);
// Raises "FILE: PRIM (time code T): cause".
_Noreturn void usd_fail(const UsdMoment *moment, const UsdPrim *prim, const char *format, ...) PLUSH_PRINTF(3, 4);

// From the prim's space to its parent's. `resets` tells whether that is to the stage's instead.
Transform usd_local_transform(UsdMoment *moment, const UsdPrim *prim, bool *resets);
// From the prim's space to our world, in metres with Y up.
Transform usd_world_transform(UsdMoment *moment, const UsdPrim *prim);
