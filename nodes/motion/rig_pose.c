// Poses joints by hand, or from a file of channels.
#include "anim/keyframes.h"
#include "base/path.h"
#include "base/text.h"
#include "nodes/io/io.h"
#include "nodes/motion/motion.h"

struct PlushParams {
    const char *file;
    PlushData joints, attributes;
};

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    FormatIo io = io_begin(cook);
    Keyframes *keyframes = PLUSH_NEW(io.arena, Keyframes, 1);
    return keyframes_read(&io, params->file, keyframes) ? keyframes : NULL;
}

static void set_attribute(PlushCook *cook, Pose *pose, const char *name, double number)
{
    float *kept = PLUSH_COPY(plush_scratch(cook), float, &(float){(float)number}, 1);
    channel_put(plush_scratch(cook), &pose->channels, &pose->channel_count,
                (Channel){name, PLUSH_ON_PART, PLUSH_TYPE_FLOAT, 1, 1, NULL, kept});
}

static bool play_file(PlushCook *cook, const PlushParams *params, Pose *pose)
{
    const Keyframes *keyframes = plush_prepared(cook);
    if (!keyframes)
        return false;
    double frame = plush_time(cook) * keyframes->fps + 1;
    for (size_t i = 0; i < keyframes->joints.count; i++) {
        const KeyedJoint *keyed = &keyframes->joints.items[i];
        int32_t joint = motion_joint(cook, &pose->skeleton, keyed->name);
        if (joint < 0)
            return plush_error_prefix(plush_error(cook), "%s", path_name(params->file));
        double numbers[CURVE_COUNT];
        for (int k = 0; k < CURVE_COUNT; k++)
            numbers[k] = keyed->curves[k].count ? bezier_at(&keyed->curves[k], frame) : curve_neutral(k);
        pose->locals[joint] = local_posed(pose->locals[joint], keyed->order, numbers);
    }
    for (size_t i = 0; i < keyframes->attributes.count; i++)
        set_attribute(cook, pose, keyframes->attributes.items[i].name,
                      bezier_at(&keyframes->attributes.items[i].curve, frame));
    return true;
}

// `width` numbers, from as many, from one, or from keys.
static bool read_numbers(PlushCook *cook, const char *owner, const PlushData *data, size_t width, double *numbers)
{
    PlushRamp ramp = {0};
    if (data->type == PLUSH_DATA_RECORD && !plush_ramp_read(plush_scratch(cook), data, &ramp, plush_error(cook)))
        return plush_error_prefix(plush_error(cook), "%s.%s", owner, data->key);
    bool is_list = data->type == PLUSH_DATA_LIST && data->count == width;
    for (size_t i = 0; i < width; i++) {
        const PlushData *item = is_list ? &data->items[i] : data;
        if (ramp.count && (ramp.width == 1 || ramp.width == width))
            numbers[i] = plush_ramp_at(&ramp, plush_frame(cook), i);
        else if (item->type == PLUSH_DATA_NUMBER)
            numbers[i] = item->number;
        else
            return plush_fail(cook, "%s.%s is %s: it should be %s, or keys", owner, data->key,
                              plush_data_json(plush_scratch(cook), data), width == 1 ? "a number" : "three numbers");
    }
    return true;
}

static bool pose_joint(PlushCook *cook, const PlushData *entry, Pose *pose)
{
    static const char *const FIELDS[] = {"translate", "rotate", "scale"};
    int32_t joint = motion_joint(cook, &pose->skeleton, entry->key);
    if (joint < 0)
        return false;
    if (entry->type != PLUSH_DATA_RECORD)
        return plush_fail(cook, "the joint %s should be given as {rotate: [X, Y, Z]}", entry->key);
    double numbers[CURVE_COUNT] = {[CURVE_SCALE] = 1, 1, 1};
    for (size_t i = 0; i < entry->count; i++) {
        size_t field = 0;
        while (field < COUNT_OF(FIELDS) && !string_equal(FIELDS[field], entry->items[i].key))
            field++;
        if (field == COUNT_OF(FIELDS))
            return plush_fail(cook, "%s has '%s': a joint takes translate, rotate and scale", entry->key,
                              entry->items[i].key);
        if (!read_numbers(cook, entry->key, &entry->items[i], 3, numbers + 3 * field))
            return false;
    }
    pose->locals[joint] = local_posed(pose->locals[joint], (EulerOrder){{2, 1, 0}}, numbers);
    return true;
}

static bool change(PlushCook *cook, const PlushParams *params, Pose *pose)
{
    if (*params->file && !play_file(cook, params, pose))
        return false;
    for (size_t i = 0; i < params->joints.count; i++)
        if (!pose_joint(cook, &params->joints.items[i], pose))
            return false;
    for (size_t i = 0; i < params->attributes.count; i++) {
        double number;
        if (!read_numbers(cook, "attributes", &params->attributes.items[i], 1, &number))
            return false;
        set_attribute(cook, pose, params->attributes.items[i].key, number);
    }
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params) { return motion_edit_poses(cook, params, change); }

PLUSH_NODE(rig_pose) = {
    .doc = "Adds to a pose: first the channels of a file, then what `joints` says. A joint shifts along its parent's "
           "axes, and turns and scales about its own.",
    .inputs = {{"in", PLUSH_POSE | PLUSH_CLIP, "A pose, or a clip for its rest pose."}},
    .outputs = {{"out", PLUSH_POSE, "The new pose."}},
    .params =
        {
            PLUSH_PATH(file, .text = "", .prepared = true, .doc = "Channels, as motionclip_bake writes them."),
            PLUSH_RECORD(joints, .doc = "`NAME: {translate, rotate, scale}`: each a vector, an expression or keys. "
                                        "`rotate` is in degrees about X, then Y, then Z."),
            PLUSH_RECORD(attributes, .doc = "`NAME: number` or keys, to put on the pose, such as a morph's weight."),
        },
    .prepare = prepare,
    .cook = cook,
};
