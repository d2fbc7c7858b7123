// Filtering points over consecutive frames.
#pragma once

#include "base/vec.h"

enum { TEMPORAL_MOST_RADIUS = 32 };

// Frames each side of the one being filtered. They differ only at the ends of a shot.
typedef struct {
    int before, after;
} Window;

typedef enum {
    FILTER_FIT,     // A parabola by least squares, which keeps steady acceleration. Under five frames, a line.
    FILTER_AVERAGE, // A line, which over an even window is the mean.
    FILTER_MEDIAN,  // Of each coordinate, over the even part of the window.
} Filter;

// `poses` has the points at each frame of the window, in order. Frames are weighted as in Pascal's triangle, so over
// an even window a flicker from each frame to the next is removed exactly.
Vec3 *temporal_filter(PlushArena *arena, const Vec3 *const *poses, size_t count, Window window, Filter filter);
