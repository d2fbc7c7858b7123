// Records an animated pose as a clip.
#include "base/text.h"
#include "nodes/motion/motion.h"

struct PlushParams {
    PlushData frames;
    double rate;
};

enum { MOST_POSES = 200000 };

typedef struct {
    double first, last, rate, step;
    size_t count; // 0 if the parameters are wrong.
} Takes;

static Takes takes_of(const PlushParams *params, PlushRange range)
{
    static const double SAME_FRAME = 1e-3;
    const PlushData *given = params->frames.count == 2 ? params->frames.items : NULL;
    Takes takes = {given ? given[0].number : range.first, given ? given[1].number : range.last,
                   params->rate > 0 ? params->rate : range.fps};
    takes.step = range.fps / takes.rate;
    double steps = ceil((takes.last - takes.first) / takes.step - SAME_FRAME);
    if ((given || !params->frames.count) && takes.first <= takes.last && steps < MOST_POSES)
        takes.count = (size_t)steps + 1;
    return takes;
}

static double frame_of(const Takes *takes, size_t take)
{
    return fmin(takes->first + (double)take * takes->step, takes->last);
}

static void needs(PlushNeeds *needs, const PlushParams *params)
{
    Takes takes = takes_of(params, plush_needs_range(needs));
    for (size_t i = 0; i < takes.count; i++)
        plush_need(needs, "in", 0, frame_of(&takes, i));
}

static bool has_same_joints(const Skeleton *a, const Skeleton *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (a->parents[i] != b->parents[i] || !string_equal(a->names[i], b->names[i]))
            return false;
    return a->count == b->count;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    Takes takes = takes_of(params, plush_range(cook));
    if (!takes.count)
        return plush_fail(cook, "`frames` should be [FIRST, LAST], in that order and at most %d poses apart",
                          MOST_POSES);
    if (!plush_needed(cook, "in", 0)->part_count)
        return true;
    Pose *poses = PLUSH_NEW_RAW(arena, Pose, takes.count);
    Times times = {takes.count, PLUSH_NEW_RAW(arena, double, takes.count)};
    for (size_t i = 0; i < takes.count; i++) {
        times.items[i] = motion_seconds(cook, frame_of(&takes, i));
        if (!motion_pose(cook, plush_needed(cook, "in", i), "in", &poses[i]))
            return false;
        if (!has_same_joints(&poses[0].skeleton, &poses[i].skeleton))
            return plush_fail(cook, "the skeleton has other joints on frame %g than on frame %g", frame_of(&takes, i),
                              takes.first);
    }
    Clip clip = clip_of_poses(arena, poses, times, takes.rate);
    motion_output_clip(cook, "out", &clip);
    return true;
}

PLUSH_NODE(motionclip) = {
    .doc = "Records an animated pose, with its attributes, as a clip. Each pose keeps its frame.",
    .inputs = {{"in", PLUSH_POSE, "The animation."}},
    .outputs = {{"out", PLUSH_CLIP, "The clip."}},
    .params =
        {
            PLUSH_LIST(frames,
                       .of = ((const PlushParam[]){{"frame", PLUSH_PARAM_DOUBLE, .doc = "A frame.", FRAME_RANGE}, {0}}),
                       .doc = "[FIRST, LAST]; by default, the graph's."),
            PLUSH_DOUBLE(rate, .range = {0, 1e4}, .unit = "1/s", .doc = "Poses a second. 0 takes one a frame."),
        },
    .needs = needs,
    .cook = cook,
};
