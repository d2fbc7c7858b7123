// Playing clips one after another.
#pragma once

#include "anim/locomotion.h"

// In seconds.
typedef struct {
    Travel travel;
    double blend;  // Around a seam.
    double search; // What may be cut from either side of a seam, to find the poses that match best.
} SeamOptions;

// Each clip, all on one skeleton, goes on from where the one before has got to. No time is lost at a seam: what differs
// there, in pose and in speed, is faded in before it and out after it.
Clip clip_sequence(PlushArena *arena, const Clip *clips, size_t count, const SeamOptions *options);
// The clip, `count` times over. Its two ends are seams too, so that every cycle is the same.
Clip clip_cycle(PlushArena *arena, const Clip *clip, double count, const SeamOptions *options);
