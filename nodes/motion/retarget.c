// Gives one skeleton the motion of another.
#include "anim/retarget.h"
#include "anim/edit.h"
#include "anim/humanoid.h"
#include "nodes/motion/motion.h"

struct PlushParams {
    PlushData map;
    const char *align;
    double scale;
    bool plant_feet;
};

static const int32_t *drivers_of(PlushCook *cook, const PlushData *map, const Skeleton *target, const Skeleton *source)
{
    int32_t *drivers = humanoid_match(plush_scratch(cook), target, source);
    for (size_t i = 0; i < map->count; i++) {
        const PlushData *entry = &map->items[i];
        const char *name = entry->type == PLUSH_DATA_TEXT   ? entry->text
                           : entry->type == PLUSH_DATA_NONE ? ""
                                                            : plush_data_json(plush_scratch(cook), entry);
        int32_t joint = motion_joint(cook, target, entry->key);
        if (joint < 0 || ((drivers[joint] = *name ? motion_joint(cook, source, name) : -1) < 0 && *name)) {
            plush_error_prefix(plush_error(cook), "in `%s`", joint < 0 ? "skeleton" : "in");
            return NULL;
        }
    }
    for (size_t i = 0; i < target->count; i++)
        if (drivers[i] >= 0)
            return drivers;
    plush_fail(cook,
               "no joint of the skeleton, such as %s, is like one of the motion's, such as %s: pair them in `map`",
               target->names[0], source->names[0]);
    return NULL;
}

// Some exporters lay every bone along one axis at rest, which is no figure at all. `first` may be NULL.
static const Local *usual_reference(PlushCook *cook, const Skeleton *source, const Local *first, const Skeleton *target)
{
    PlushArena *arena = plush_scratch(cook);
    Humanoid body = humanoid_find(arena, source);
    if (!humanoid_is_whole(&body) || humanoid_stands(arena, source, source->rest) ||
        !humanoid_stands(arena, target, target->rest))
        return source->rest;
    bool first_stands = first && humanoid_stands(arena, source, first);
    plush_warn(cook,
               "the motion's skeleton does not stand upright at rest%s: wire a standing pose to `reference`, or "
               "check the `up` that it was read with",
               first_stands ? ", so its first pose is used" : "");
    return first_stands ? first : source->rest;
}

static const Local *given_reference(PlushCook *cook, const Skeleton *source)
{
    Pose pose;
    if (!motion_pose(cook, plush_input(cook, "reference"), "reference", &pose))
        return NULL;
    const int32_t *twins = motion_match(cook, source, &pose.skeleton, "the reference pose");
    Local *locals = PLUSH_COPY(plush_scratch(cook), Local, source->rest, source->count);
    for (size_t i = 0; twins && i < source->count; i++)
        locals[i] = twins[i] < 0 ? locals[i] : pose.locals[twins[i]];
    return twins ? locals : NULL;
}

static bool plan(PlushCook *cook, const PlushParams *params, const Skeleton *source, const Local *first,
                 const Skeleton *target, Retarget *retarget)
{
    RetargetOptions options = {source, target, .scale = params->scale};
    options.drivers = drivers_of(cook, &params->map, target, source);
    if (!options.drivers)
        return false;
    options.reference = plush_wire_count(cook, "reference") ? given_reference(cook, source)
                                                            : usual_reference(cook, source, first, target);
    MaskParams aligned = {params->align, .allow_empty = *params->align == '^'};
    if (!options.reference || (*params->align && !(options.aligned = motion_mask(cook, &aligned, target))))
        return false;
    *retarget = retarget_create(plush_scratch(cook), &options);
    return true;
}

// The attributes of the whole pose carry over; those of joints do not.
static Pose carried(PlushArena *arena, const Retarget *retarget, const char *name, Pose from)
{
    Pose pose = {name, *retarget->options.target, retarget_apply(arena, retarget, from.locals), 0, from.channels};
    for (size_t i = 0; i < from.channel_count; i++)
        if (from.channels[i].domain == PLUSH_ON_PART)
            pose.channels[pose.channel_count++] = from.channels[i];
    return pose;
}

static bool change_pose(PlushCook *cook, const PlushParams *params, Pose *pose)
{
    Pose target;
    Retarget retarget;
    if (params->plant_feet)
        return plush_fail(cook, "`plant_feet` looks at a whole clip: retarget before motionclip_evaluate");
    if (!motion_pose(cook, plush_input(cook, "skeleton"), "skeleton", &target) ||
        !plan(cook, params, &pose->skeleton, NULL, &target.skeleton, &retarget))
        return false;
    *pose = carried(plush_scratch(cook), &retarget, target.name, *pose);
    return true;
}

static bool change_clip(PlushCook *cook, const PlushParams *params, Clip *clip)
{
    PlushArena *arena = plush_scratch(cook);
    Pose target;
    Retarget retarget;
    if (!motion_pose(cook, plush_input(cook, "skeleton"), "skeleton", &target) ||
        !plan(cook, params, &clip->skeleton, clip_pose(arena, clip, clip->start).locals, &target.skeleton, &retarget))
        return false;
    Times times = clip_knots(arena, clip, clip->start, clip->end);
    Pose *poses = PLUSH_NEW_RAW(arena, Pose, times.count);
    for (size_t i = 0; i < times.count; i++, plush_poll())
        poses[i] = carried(arena, &retarget, target.name, clip_pose(arena, clip, times.items[i]));
    *clip = clip_of_poses(arena, poses, times, clip->rate);
    if (params->plant_feet)
        retarget_ground(arena, clip);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    const PlushValue *in = plush_input(cook, "in");
    return in->part_count && in->parts[0].kind == PLUSH_CLIP ? motion_edit_clips(cook, params, change_clip)
                                                             : motion_edit_poses(cook, params, change_pose);
}

PLUSH_NODE(retarget) = {
    .doc = "Puts motion on another skeleton. Joints are paired by name, across the usual conventions for people; "
           "differences of rest pose, joint axes and size are allowed for.",
    .inputs =
        {
            {"in", PLUSH_POSE | PLUSH_CLIP, "The motion."},
            {"skeleton", PLUSH_POSE | PLUSH_CLIP, "The skeleton to move. Only its rest pose counts."},
            {"reference", PLUSH_POSE, "The motion's skeleton standing upright, if its own rest pose does not.",
             .optional = true, .at_start = true},
        },
    .outputs = {{"out", PLUSH_POSE | PLUSH_CLIP, "The motion on that skeleton.", .like = "in"}},
    .params =
        {
            PLUSH_RECORD(map, .doc = "`JOINT: DRIVER`, for the pairs that are not found. '' leaves a joint at rest."),
            PLUSH_PATTERN(align, .text = "",
                          .doc = "The bones that are to point just as the motion's do. By default, arms and legs; "
                                 "or all, if there are none. `^**` for none."),
            PLUSH_DOUBLE(scale, .range = {0, 1e9}, .doc = "Of the travel. 0 goes by the length of the legs."),
            PLUSH_BOOL(plant_feet,
                       .doc = "Raises or lowers a clip so that planted feet are as high as they are at rest."),
        },
    .cook = cook,
};
