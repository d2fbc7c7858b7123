// Poses as curves, to look at or to edit.
//
// A point has `name`, its joint's ("" at the tip of a bone); `orient`, the joint's turn in the world; `frame`; and the
// pose's own attributes. The curves have a `width`.
#pragma once

#include "value/pose.h"

typedef struct {
    const Pose *poses; // One or more, of one skeleton and with the same channels.
    const double *frames;
    size_t count;
    const bool *joints;
    float width;
} Drawing;

// In each pose, a curve from each joint's parent to it, and on to its tip.
PlushPart drawing_bones(PlushArena *arena, const char *name, const Drawing *drawing);
// A curve for each joint, through all the poses.
PlushPart drawing_trails(PlushArena *arena, const char *name, const Drawing *drawing);
