// Animation curves, as an animator keys them.
#pragma once

#include "base/vec.h"

// A handle is a slope, in units a frame, and a length, as a share of the frames to the neighbouring key.
typedef struct {
    double frame, value;
    double in_slope, out_slope; // NAN until bezier_smooth has chosen them.
    double in_length, out_length;
} BezierKey;

#define BEZIER_KEY(frame, value) ((BezierKey){frame, value, NAN, NAN, 1.0 / 3, 1.0 / 3})

typedef struct {
    size_t count;
    BezierKey *keys; // By rising frame.
} Bezier;

// The end keys hold. It has at least one.
double bezier_at(const Bezier *curve, double frame);
// Gives each key that has no slopes ones that do not overshoot.
void bezier_smooth(Bezier *curve);
// Sets the slopes, one to a key, that bring the curve nearest to `values` at `frames`, which rise.
void bezier_fit(PlushArena *arena, Bezier *curve, const double *frames, const double *values, size_t count);
