// Puts edited poses or trails back into a clip.
#include "anim/aim.h"
#include "anim/edit.h"
#include "base/list.h"
#include "base/text.h"
#include "geo/attribute.h"
#include "nodes/motion/motion.h"
#include "value/part.h"

#include <stdlib.h>

struct PlushParams {
    int chain;
    bool orient;
};

// One point's word on one joint at one time.
typedef struct {
    double time;
    int32_t joint;
    size_t point;
} Pin;

typedef LIST(Pin) Pins;

static int compare_pins(const void *a, const void *b)
{
    const Pin *first = a, *second = b;
    if (first->time != second->time)
        return first->time < second->time ? -1 : 1;
    return first->joint != second->joint ? first->joint - second->joint : first->point < second->point ? -1 : 1;
}

// By time, and parents first.
static bool pins_of(PlushCook *cook, const PlushPart *part, const Skeleton *skeleton, Pins *pins)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushAttribute *frames = plush_part_find(part, "frame");
    if (!plush_part_items(part, "name", PLUSH_ON_POINT, PLUSH_TYPE_TEXT) || !frames ||
        frames->domain != PLUSH_ON_POINT || type_width(frames->type) != 1)
        return plush_fail(cook, "%s needs the text `name` and the number `frame` on its points", part->name);
    const char **names = attribute_texts(arena, plush_part_find(part, "name"));
    const int32_t *joints = skeleton_match(arena, skeleton, names, part->point_count);
    for (size_t i = 0; i < part->point_count; i++) {
        if (*names[i] && joints[i] < 0)
            return motion_joint(cook, skeleton, names[i]) >= 0;
        if (*names[i])
            LIST_PUSH(arena, pins, (Pin){motion_seconds(cook, attribute_number(frames, i, 0)), joints[i], i});
    }
    if (pins->count)
        qsort(pins->items, pins->count, sizeof(Pin), compare_pins);
    return true;
}

static void update_pose(const PlushParams *params, const PlushPart *part, const Pin *pin, Pose *pose, bool *touched)
{
    const Quat *orients = plush_part_items(part, "orient", PLUSH_ON_POINT, PLUSH_TYPE_VEC4);
    aim_reach(pose, pin->joint, vec3d_add(part->origin, vec3d_from(part->points[pin->point])), (size_t)params->chain);
    if (orients && params->orient)
        joint_set_turn(pose, pin->joint, quat_unit(orients[pin->point]));
    for (int32_t link = 0, joint = pin->joint; link <= params->chain && joint >= 0; link++) {
        touched[joint] = true;
        joint = pose->skeleton.parents[joint];
    }
}

static void update_joints(PlushArena *arena, const PlushParams *params, const PlushPart *part, Pins pins, Clip *clip)
{
    size_t count = clip->skeleton.count;
    Track *added = PLUSH_NEW(arena, Track, count);
    for (size_t i = 0; i < pins.count; plush_poll()) {
        double time = pins.items[i].time;
        Pose pose = clip_pose(arena, clip, time);
        bool *touched = PLUSH_NEW(arena, bool, count);
        for (; i < pins.count && pins.items[i].time == time; i++)
            update_pose(params, part, &pins.items[i], &pose, touched);
        for (size_t joint = 0; joint < count; joint++)
            if (touched[joint])
                track_add(arena, &added[joint], time, pose.locals[joint]);
        clip->start = fmin(clip->start, time);
        clip->end = fmax(clip->end, time);
    }
    for (size_t joint = 0; joint < count; joint++)
        clip->tracks[joint] = track_merge(arena, &clip->tracks[joint], &added[joint]);
}

// An attribute goes on the joints, unless the clip has it on the whole pose.
static void update_channel(PlushArena *arena, const PlushAttribute *attribute, Pins pins, Clip *clip)
{
    const Channel *old = channel_find(clip->channels, clip->channel_count, attribute->name);
    old = old && old->type == attribute->type ? old : NULL;
    size_t width = type_width(attribute->type);
    Channel keys =
        old ? *old : (Channel){attribute->name, PLUSH_ON_POINT, attribute->type, width * clip->skeleton.count};
    LIST(double) times = {0};
    for (size_t i = 0; i < pins.count; i++)
        if (!i || pins.items[i].time != pins.items[i - 1].time)
            LIST_PUSH(arena, &times, pins.items[i].time);
    float *numbers = PLUSH_NEW(arena, float, times.count *keys.width);
    for (size_t key = 0, i = 0; key < times.count; key++) {
        float *row = numbers + key * keys.width;
        if (old)
            channel_at(old, times.items[key], row);
        for (; i < pins.count && pins.items[i].time == times.items[key]; i++)
            memcpy(row + (keys.domain == PLUSH_ON_POINT ? (size_t)pins.items[i].joint * width : 0),
                   (const float *)attribute->items + pins.items[i].point * width, width * sizeof(float));
    }
    clip_merge_channel(arena, clip,
                       (Channel){keys.name, keys.domain, keys.type, keys.width, times.count, times.items, numbers});
}

static bool change(PlushCook *cook, const PlushParams *params, Clip *clip)
{
    const PlushValue *poses = plush_input(cook, "poses");
    for (size_t i = 0; i < poses->part_count; i++) {
        const PlushPart *part = &poses->parts[i];
        Pins pins = {0};
        if (!pins_of(cook, part, &clip->skeleton, &pins))
            return false;
        update_joints(plush_scratch(cook), params, part, pins, clip);
        for (const PlushAttribute *own = part->attributes; own < part->attributes + part->attribute_count; own++)
            if (attribute_is_channel(own) && own->domain == PLUSH_ON_POINT && !string_equal(own->name, "orient") &&
                !string_equal(own->name, "frame"))
                update_channel(plush_scratch(cook), own, pins, clip);
    }
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params) { return motion_edit_clips(cook, params, change); }

PLUSH_NODE(motionclip_update) = {
    .doc = "Keys joints where points say: each has a joint's `name`, a `frame`, a place, and perhaps `orient` and "
           "attributes for the clip. Joints below follow.",
    .inputs = {{"in", PLUSH_CLIP, "The clip."},
               {"poses", PLUSH_GEOMETRY, "Poses or trails, such as those of motionclip_extract after a wrangle."}},
    .outputs = {{"out", PLUSH_CLIP, "The clip, with those keys in place of any at the same frames."}},
    .params =
        {
            PLUSH_INT(chain, .range = {0, 32},
                      .doc = "How many joints above to turn in order to reach the place, such as 2 for a hand. 0 "
                             "shifts the joint itself."),
            PLUSH_BOOL(orient, .value = true, .doc = "Turns each joint as its point's `orient` says."),
        },
    .cook = cook,
};
