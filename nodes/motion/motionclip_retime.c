// Trims a clip, and changes its timing.
#include "anim/edit.h"
#include "base/list.h"
#include "nodes/motion/motion.h"

struct PlushParams {
    SpanParams span;
    PlushRamp speed, frame, time;
    double start, rate;
};

static double rate_of(const PlushParams *params, const Clip *clip)
{
    return params->rate > 0 ? params->rate : clip->rate;
}

// The result lasts from the first key to the last.
static Clip follow_keys(PlushCook *cook, const PlushParams *params, const Clip *clip, double from, double to)
{
    const PlushRamp *ramp = params->frame.count ? &params->frame : &params->time;
    Times times =
        times_even(plush_scratch(cook), motion_seconds(cook, ramp->at[0]),
                   motion_seconds(cook, ramp->at[ramp->count - 1]), rate_of(params, clip), clip->skeleton.count);
    double *sources = PLUSH_NEW_RAW(plush_scratch(cook), double, times.count);
    for (size_t i = 0; i < times.count; i++) {
        double number = plush_ramp_at(ramp, times.items[i] * plush_fps(cook) + 1, 0);
        sources[i] = fmin(fmax(params->frame.count ? motion_seconds(cook, number) : number, from), to);
    }
    return clip_sample(plush_scratch(cook), clip, times, sources, rate_of(params, clip));
}

// The result lasts until the clip runs out or, once past its last key, the speed is zero.
static bool follow_speed(PlushCook *cook, const PlushParams *params, Clip *clip, double from, double to)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushRamp *ramp = &params->speed;
    double start = motion_seconds(cook, params->start), step = 1 / rate_of(params, clip), fps = plush_fps(cook);
    double time = start, source = plush_ramp_at(ramp, params->start, 0) < 0 ? to : from;
    LIST(double) times = {0}, sources = {0};
    for (bool ended = false;;) {
        LIST_PUSH(arena, &times, time);
        LIST_PUSH(arena, &sources, source);
        double frame = (time + step / 2) * fps + 1, speed = plush_ramp_at(ramp, frame, 0);
        double room = speed < 0 ? source - from : to - source;
        if (ended || (speed == 0 ? !ramp->cycle && frame > ramp->at[ramp->count - 1] : room <= SAME_TIME))
            break;
        if (times.count * clip->skeleton.count > CLIP_MOST_KEYS)
            return plush_fail(cook, "at these speeds the clip has not ended by frame %.0f", frame);
        ended = fabs(speed) * step > room;
        time = ended ? time + room / fabs(speed) : start + (double)times.count * step;
        source += ended ? copysign(room, speed) : speed * step;
    }
    *clip = clip_sample(arena, clip, (Times){times.count, times.items}, sources.items, 1 / step);
    return true;
}

static bool change(PlushCook *cook, const PlushParams *params, Clip *clip)
{
    static const double SLOWEST = 1e-4;
    PlushArena *arena = plush_scratch(cook);
    double from, to, speed = plush_ramp_at(&params->speed, 0, 0);
    if ((params->frame.count > 0) + (params->time.count > 0) + (params->speed.count > 1 || speed != 1) > 1)
        return plush_fail(cook, "`speed`, `frame` and `time` each say when the poses play: set only one");
    if (!motion_span(cook, &params->span, clip, &from, &to))
        return false;
    if (params->frame.count || params->time.count) {
        *clip = follow_keys(cook, params, clip, from, to);
        return true;
    }
    if (params->speed.count > 1)
        return follow_speed(cook, params, clip, from, to);
    if (fabs(speed) < SLOWEST)
        return plush_fail(cook, "at a `speed` of %g the clip never ends: to hold a pose, key `frame`", speed);
    *clip = clip_stretch(arena, clip, from, to, motion_seconds(cook, params->start), speed);
    if (params->rate > 0) {
        Times times = times_even(arena, clip->start, clip->end, params->rate, clip->skeleton.count);
        *clip = clip_sample(arena, clip, times, times.items, params->rate);
    }
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params) { return motion_edit_clips(cook, params, change); }

PLUSH_NODE(motionclip_retime) = {
    .doc = "Trims, shifts, speeds up, reverses or resamples a clip. Keys are on the result's frames.",
    .inputs = {{"in", PLUSH_CLIP, "The clip."}},
    .outputs = {{"out", PLUSH_CLIP, "The clip, retimed."}},
    .params =
        {
            SPAN_PARAMS,
            PLUSH_DOUBLE(start, .value = 1, FRAME_RANGE,
                         .doc = "The frame on which the result begins, unless `frame` or `time` has keys."),
            PLUSH_RAMP(speed, .text = "1", .doc = "A number or keys. 2 is twice as fast, and -1 is backwards."),
            PLUSH_RAMP(frame, .doc = "Keys that say which of the input's frames plays when."),
            PLUSH_RAMP(time, .doc = "The same, with the input's times in seconds."),
            PLUSH_DOUBLE(rate, .range = {0, 1e4}, .unit = "1/s",
                         .doc = "Resamples to this many poses a second. 0 keeps the clip's rate."),
        },
    .cook = cook,
};
