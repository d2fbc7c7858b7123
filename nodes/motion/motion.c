#include "nodes/motion/motion.h"

#include "base/pattern.h"

enum { GRAPH_FRAMES, CLIP_FRAMES, SECONDS };

double motion_seconds(PlushCook *cook, double frame) { return (frame - 1) / plush_fps(cook); }

static double seconds_of(PlushCook *cook, const Clip *clip, int units, double number)
{
    return units == SECONDS ? number : units == CLIP_FRAMES ? (number - 1) / clip->rate : motion_seconds(cook, number);
}

bool motion_span(PlushCook *cook, const SpanParams *span, const Clip *clip, double *from, double *to)
{
    *from = fmax(seconds_of(cook, clip, span->units, span->from), clip->start);
    *to = fmin(seconds_of(cook, clip, span->units, span->to), clip->end);
    if (span->from > span->to)
        return plush_fail(cook, "`from` is %g, which is after `to`, %g", span->from, span->to);
    if (*from > *to + SAME_TIME)
        return plush_fail(cook, "`from` and `to` miss %s, which runs from frame %g to %g (%g to %g s)", clip->name,
                          clip->start * plush_fps(cook) + 1, clip->end * plush_fps(cook) + 1, clip->start, clip->end);
    *to = fmax(*from, *to);
    return true;
}

const bool *motion_mask(PlushCook *cook, const MaskParams *mask, const Skeleton *skeleton)
{
    bool *chosen = PLUSH_NEW(plush_scratch(cook), bool, skeleton->count);
    if (!pattern_select(plush_scratch(cook), mask->joints, skeleton->names, skeleton->count, mask->allow_empty, "joint",
                        chosen, plush_error(cook)))
        return NULL;
    for (size_t i = 0; mask->children && i < skeleton->count; i++)
        chosen[i] |= skeleton->parents[i] >= 0 && chosen[skeleton->parents[i]];
    return chosen;
}

int32_t motion_joint(PlushCook *cook, const Skeleton *skeleton, const char *name)
{
    int32_t joint = skeleton_find(skeleton, name);
    if (joint >= 0)
        return joint;
    const char *near = plush_nearest_name(name, skeleton->names, skeleton->count);
    plush_fail(cook, "there is no joint named '%s': %s '%s'", name, near ? "the nearest is" : "the first is",
               near ? near : skeleton->names[0]);
    return -1;
}

bool motion_travel(PlushCook *cook, const TravelParams *params, const Clip *clip, Travel *travel)
{
    int32_t joint = *params->joint ? motion_joint(cook, &clip->skeleton, params->joint) : travel_joint(clip);
    *travel = (Travel){joint, {params->axes & 1, params->axes & 2, params->axes & 4}, (TravelTurn)params->turn};
    return joint >= 0;
}

const int32_t *motion_match(PlushCook *cook, const Skeleton *skeleton, const Skeleton *other, const char *other_name)
{
    const int32_t *twins = skeleton_match(plush_scratch(cook), other, skeleton->names, skeleton->count);
    size_t shared = 0;
    for (size_t i = 0; i < skeleton->count; i++) {
        int32_t parent = skeleton->parents[i];
        if (twins[i] >= 0 && other->parents[twins[i]] != (parent < 0 ? -1 : twins[parent])) {
            plush_fail(cook, "the joint %s has another parent in %s: put both on one skeleton with `retarget`",
                       skeleton->names[i], other_name);
            return NULL;
        }
        shared += twins[i] >= 0;
    }
    if (shared)
        return twins;
    plush_fail(cook, "%s has none of the joints, such as %s: put both on one skeleton with `retarget`", other_name,
               skeleton->names[0]);
    return NULL;
}

bool motion_conform(PlushCook *cook, const Skeleton *skeleton, Clip *clip)
{
    PlushArena *arena = plush_scratch(cook);
    const int32_t *twins = motion_match(cook, skeleton, &clip->skeleton, clip->name);
    if (!twins)
        return false;
    Clip moved = clip_create(arena, clip->name, skeleton, clip->start, clip->end, clip->rate);
    size_t missing = 0, example = 0;
    bool in_step = skeleton->count == clip->skeleton.count;
    for (size_t i = 0; i < skeleton->count; i++) {
        in_step &= twins[i] == (int32_t)i;
        if (twins[i] < 0)
            example = missing++ ? example : i;
        else if (clip->tracks[twins[i]].count)
            moved.tracks[i] = clip->tracks[twins[i]];
        else
            track_add(arena, &moved.tracks[i], clip->start, clip->skeleton.rest[twins[i]]);
    }
    if (missing)
        plush_warn(cook, "%s lacks %zu of the joints, such as %s", clip->name, missing, skeleton->names[example]);
    for (size_t i = 0; i < clip->channel_count; i++)
        if (in_step || clip->channels[i].domain == PLUSH_ON_PART)
            channel_put(arena, &moved.channels, &moved.channel_count, clip->channels[i]);
    *clip = moved;
    return true;
}

static bool is_single(PlushCook *cook, const PlushValue *value, const char *port)
{
    return value->part_count == 1 ||
           plush_fail(cook, "`%s` holds %zu skeletons, and should hold one", port, value->part_count);
}

bool motion_clip(PlushCook *cook, const PlushValue *value, const char *port, Clip *clip)
{
    return is_single(cook, value, port) && clip_of_part(plush_scratch(cook), value->parts, clip, plush_error(cook));
}

bool motion_pose_of_part(PlushCook *cook, const PlushPart *part, Pose *pose)
{
    if (part->kind == PLUSH_POSE)
        return pose_of_part(plush_scratch(cook), part, pose, plush_error(cook));
    Skeleton skeleton;
    if (!skeleton_of_part(plush_scratch(cook), part, &skeleton, plush_error(cook)))
        return false;
    *pose = pose_at_rest(plush_scratch(cook), part->name, &skeleton);
    return true;
}

bool motion_pose(PlushCook *cook, const PlushValue *value, const char *port, Pose *pose)
{
    return is_single(cook, value, port) && motion_pose_of_part(cook, value->parts, pose);
}

void motion_output_clip(PlushCook *cook, const char *port, const Clip *clip)
{
    PlushPart part = clip_part(plush_scratch(cook), clip);
    plush_value_add(plush_scratch(cook), plush_output(cook, port), &part);
}

void motion_output_pose(PlushCook *cook, const Pose *pose)
{
    PlushPart part = pose_part(plush_scratch(cook), pose);
    plush_value_add(plush_scratch(cook), plush_output(cook, "out"), &part);
}

bool motion_finish(PlushCook *cook, const PlushParams *params)
{
    (void)cook;
    (void)params;
    return true;
}

bool motion_edit_clips(PlushCook *cook, const PlushParams *params,
                       bool (*change)(PlushCook *cook, const PlushParams *params, Clip *clip))
{
    const PlushValue *in = plush_input(cook, "in");
    for (size_t i = 0; i < in->part_count; i++) {
        Clip clip;
        if (!clip_of_part(plush_scratch(cook), &in->parts[i], &clip, plush_error(cook)) || !change(cook, params, &clip))
            return false;
        motion_output_clip(cook, "out", &clip);
    }
    return true;
}

bool motion_edit_poses(PlushCook *cook, const PlushParams *params,
                       bool (*change)(PlushCook *cook, const PlushParams *params, Pose *pose))
{
    const PlushValue *in = plush_input(cook, "in");
    for (size_t i = 0; i < in->part_count; i++) {
        Pose pose;
        if (!motion_pose_of_part(cook, &in->parts[i], &pose) || !change(cook, params, &pose))
            return false;
        motion_output_pose(cook, &pose);
    }
    return true;
}
