// Turns the neck, the head and the eyes towards something.
#include "anim/aim.h"
#include "geo/deform/repose.h"
#include "nodes/motion/motion.h"

#include <string.h>

struct PlushParams {
    PlushVec3d target;
    PlushVec3 forward;
    const char *neck, *head, *eyes;
    PlushVec2 neck_limit, head_limit, eye_limit;
    float neck_share, head_share, weight;
};

#define USUAL_NECK "re:(?i)neck[_.]?\\d*$"
#define USUAL_HEAD "re:(?i)head(_?\\d+)?$"
#define USUAL_EYES "re:(?i)eye(ball)?([_.]?(l|r|left|right))?$"

static Vec3d target_of(PlushCook *cook, const PlushParams *params)
{
    const PlushValue *at = plush_input(cook, "at");
    size_t count = value_point_count(at);
    if (!count)
        return params->target;
    const Vec3 *points = value_points_about(plush_scratch(cook), at, value_origin(at));
    return vec3d_add(vec3d_add(value_origin(at), vec3d_from(box_centre(box_of_points(points, count)))), params->target);
}

// The joints of a neck are in a row, and divide the turn among them. Eyes each make all of it.
static void turn_joints(Pose *pose, const bool *chosen, Gaze gaze, Vec2 degrees, bool in_a_row)
{
    size_t count = 0;
    for (size_t i = 0; i < pose->skeleton.count; i++)
        count += chosen[i];
    float parts = in_a_row ? (float)count : 1, each = gaze.share / parts, done = 0;
    gaze.limit = vec2_scale(degrees, (float)RADIANS_PER_DEGREE / parts);
    for (size_t i = 0; i < pose->skeleton.count; i++) {
        if (!chosen[i])
            continue;
        gaze.share = each / (1 - done);
        aim_joint(pose, (int32_t)i, &gaze);
        done += in_a_row ? each : 0;
    }
}

static const bool *find(PlushCook *cook, const char *pattern, const char *usual, const Pose *pose)
{
    MaskParams mask = {*pattern ? pattern : usual, .allow_empty = !*pattern || *pattern == '^'};
    return motion_mask(cook, &mask, &pose->skeleton);
}

static bool change(PlushCook *cook, const PlushParams *params, Pose *pose)
{
    size_t count = pose->skeleton.count;
    const bool *neck = find(cook, params->neck, USUAL_NECK, pose);
    const bool *head = neck ? find(cook, params->head, USUAL_HEAD, pose) : NULL;
    const bool *eyes = head ? find(cook, params->eyes, USUAL_EYES, pose) : NULL;
    if (!eyes)
        return false;
    bool has_eyes = memchr(eyes, true, count) != NULL;
    if (!has_eyes && !memchr(neck, true, count) && !memchr(head, true, count))
        return plush_fail(cook, "%s has no joint named like a neck, a head or an eye: set `head`", pose->name);
    if (params->forward.x == 0 && params->forward.z == 0)
        return plush_fail(cook, "`forward` should point ahead, not straight up or down");

    Pose aimed = *pose;
    aimed.locals = PLUSH_COPY(plush_scratch(cook), Local, pose->locals, count);
    Gaze gaze = {target_of(cook, params), params->forward, params->neck_share};
    turn_joints(&aimed, neck, gaze, params->neck_limit, true);
    gaze.share = has_eyes ? params->head_share : 1;
    turn_joints(&aimed, head, gaze, params->head_limit, true);
    gaze.share = 1;
    turn_joints(&aimed, eyes, gaze, params->eye_limit, false);
    for (size_t i = 0; i < count; i++)
        if (neck[i] || head[i] || eyes[i])
            pose->locals[i] = local_blend(pose->locals[i], aimed.locals[i], params->weight);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params) { return motion_edit_poses(cook, params, change); }

#define LIMIT_PARAM(field, sideways, upwards)                                                                          \
    PLUSH_VEC2(field, .vector = {sideways, upwards}, .range = {0, 180}, .unit = "degrees",                             \
               .doc = "The most that is added: to either side, and up or down.")

PLUSH_NODE(look_at) = {
    .doc = "Turns the neck, then the head, then the eyes towards a place, each within its limit. A target that passes "
           "behind is let go smoothly.",
    .inputs =
        {
            {"in", PLUSH_POSE, "The pose."},
            {"at", PLUSH_GEOMETRY | PLUSH_POSE, "Something to look at the middle of.", .optional = true},
        },
    .outputs = {{"out", PLUSH_POSE, "The pose, looking."}},
    .params =
        {
            PLUSH_VEC3D(target, .unit = "m", .doc = "The place to look at; with `at`, an offset from that."),
            PLUSH_FLOAT(weight, .value = 1, .range = {0, 1}, .doc = "Key it to look and look away."),
            PLUSH_VEC3(forward, .vector = {0, 0, 1}, .doc = "The way that the character faces at rest."),
            PLUSH_PATTERN(neck, .text = "", .doc = "Its joints; by default, those named so. `^**` for none."),
            PLUSH_PATTERN(head, .text = "", .doc = "Likewise."),
            PLUSH_PATTERN(eyes, .text = "", .doc = "Likewise."),
            PLUSH_FLOAT(neck_share, .value = 0.35, .range = {0, 1}, .doc = "How much of the turn the neck makes."),
            PLUSH_FLOAT(head_share, .value = 0.7, .range = {0, 1},
                        .doc = "How much of the rest the head makes, if there are eyes to finish it."),
            LIMIT_PARAM(neck_limit, 35, 25),
            LIMIT_PARAM(head_limit, 45, 35),
            LIMIT_PARAM(eye_limit, 35, 25),
        },
    .cook = cook,
};
