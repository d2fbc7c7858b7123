// Choosing the few poses that best stand for a clip.
//
// A choice is judged by playing it back: at each pose of the clip, three markers on each joint (its origin, and the
// ends of its X and Y axes) lie some distance from where they should.
#pragma once

#include "value/clip.h"

typedef struct {
    size_t count;       // The best this many, by the sum of the squared distances; or, if it is 0,
    float tolerance;    // the fewest that keep every distance within this many metres.
    float reach;        // The length of the axes, in metres.
    size_t longest;     // The most poses from one key to the next. 0 for any.
    const bool *joints; // Those that count.
    bool exact; // Otherwise, keys that lie far apart in a long clip are found by a quicker search, and may not be best.
} KeyPoseOptions;

// A flag for each of `times`, which are the clip's poses. The first and the last are always keys. NULL on failure.
bool *key_poses_choose(PlushArena *arena, const Clip *clip, Times times, const KeyPoseOptions *options,
                       PlushError *error);
