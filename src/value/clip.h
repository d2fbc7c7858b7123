// Motion clips, and their form as a PLUSH_CLIP part, whose points are the joints at rest.
//
// A clip is a skeleton and timed, sparse poses. They are kept joint by joint: a pose is a time at which any joint has a
// key. A joint moves evenly between its own keys, holds its first and last, and stays at rest if it has none.
#pragma once

#include "value/pose.h"

#define SAME_TIME 1e-7 // Seconds.
enum { CLIP_MOST_KEYS = 20000000 };

// All zero is a track with no keys.
typedef struct {
    size_t count, capacity;
    double *times; // Seconds, never falling. Two keys at one time make a jump, and the later holds from then.
    Vec3d *shifts;
    Quat *turns;
    Vec3 *scales;
} Track;

typedef struct Clip {
    const char *name; // The part's.
    Skeleton skeleton;
    double start, end; // Seconds. Time 0 is frame 1.
    double rate;       // Frames a second.
    Track *tracks;     // One for each joint.
    size_t channel_count;
    Channel *channels;
    Track keys; // May hold every track's keys, end to end. While it does, a part shares them and need not copy them.
} Clip;

// Both leave the keys that the track shares with a part as they are.
void track_reserve(PlushArena *arena, Track *track, size_t count);
void track_add(PlushArena *arena, Track *track, double time, Local local);

static inline Local track_key(const Track *track, size_t key)
{
    return (Local){track->shifts[key], track->turns[key], track->scales[key]};
}

// A place among one or more times: `share` of the way from `key` to the next. Outside them the share is 0.
typedef struct {
    size_t key;
    float share;
} Between;

Between times_find(const double *times, size_t count, double time);

// It has no keys yet.
Clip clip_create(PlushArena *arena, const char *name, const Skeleton *skeleton, double start, double end, double rate);
// Gives a clip with no keys room for just so many of each joint, in its `keys`.
void clip_reserve(PlushArena *arena, Clip *clip, const size_t *counts);
Local clip_local(const Clip *clip, size_t joint, double time);
// Fills `width` numbers.
void channel_at(const Channel *channel, double time, float *numbers);
Pose clip_pose(PlushArena *arena, const Clip *clip, double time);

typedef struct {
    size_t count;
    double *items; // Rising.
} Times;

// Makes any numbers rise. None may be NaN.
void sort_doubles(double *numbers, size_t count);
// The times of its poses, each once.
Times clip_pose_times(PlushArena *arena, const Clip *clip);
// A time each frame from `start`, and `end`. Raises if `joints` keys at each would pass CLIP_MOST_KEYS.
Times times_even(PlushArena *arena, double start, double end, double rate, size_t joints);
// A clip of whole poses, one for each time, which all have the first one's joints.
Clip clip_of_poses(PlushArena *arena, const Pose *poses, Times times, double rate);

// It may share the clip's `keys`.
PlushPart clip_part(PlushArena *arena, const Clip *clip);
// The lists of tracks and channels are the caller's to change. The keys are the part's.
bool clip_of_part(PlushArena *arena, const PlushPart *part, Clip *clip, PlushError *error);
