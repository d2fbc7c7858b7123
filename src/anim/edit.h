// Changing when a clip's poses are, and which it has. Times are in seconds.
#pragma once

#include "value/clip.h"

// Both lists as one.
Times times_merge(PlushArena *arena, Times a, Times b);
// `from`, `to`, and every time between at which anything in the clip has a key or is about to jump. Whole poses at
// these times play as the clip does.
Times clip_knots(PlushArena *arena, const Clip *clip, double from, double to);
// A clip with, at each of `times`, the pose that this one has at the matching one of `sources`.
Clip clip_sample(PlushArena *arena, const Clip *clip, Times times, const double *sources, double rate);
// The stretch from `from` to `to`, moved to begin at `start` and played at `speed`: backwards if that is negative. It
// stays as sparse as it was.
Clip clip_stretch(PlushArena *arena, const Clip *clip, double from, double to, double start, double speed);
// Takes the flagged poses, of those that clip_pose_times lists, from the flagged joints; and if that is all of them,
// from the channels.
void clip_delete_poses(PlushArena *arena, Clip *clip, const bool *poses, const bool *joints);

// The track with these keys in place of any at the same times.
Track track_merge(PlushArena *arena, const Track *track, const Track *keys);
// Likewise for the clip's channel of this name, which is added if need be.
void clip_merge_channel(PlushArena *arena, Clip *clip, Channel keys);
// Moves the flagged joints of `pose` towards those of `other`, which has the same skeleton, and its channels too.
void pose_blend(PlushArena *arena, Pose *pose, const Pose *other, float share, const bool *joints);
