// Deforms geometry by a pose.
#include "geo/deform/skinning.h"
#include "nodes/motion/motion.h"

enum { AS_BOUND, LINEAR, DUAL_QUATERNION };

struct PlushParams {
    int method;
};

// Joints that no point follows need not be in the pose.
static const Transform *worlds_for(PlushCook *cook, const PlushPart *part, const Skin *skin, const Pose *pose)
{
    PlushArena *arena = plush_scratch(cook);
    const int32_t *joints = skeleton_match(arena, &pose->skeleton, skin->names, skin->joint_count);
    const Transform *posed = skeleton_worlds(arena, &pose->skeleton, pose->locals);
    Transform *worlds = PLUSH_NEW_RAW(arena, Transform, skin->joint_count);
    bool complete = true;
    for (size_t i = 0; i < skin->joint_count; i++) {
        worlds[i] = posed[joints[i] < 0 ? 0 : joints[i]];
        complete &= joints[i] >= 0;
    }
    for (size_t i = 0; !complete && i < part->point_count * skin->influences; i++)
        if (skin->weights[i] != 0 && joints[skin->joints[i]] < 0) {
            plush_fail(cook, "%s follows the joint %s, which the pose lacks: `retarget` the motion to its skeleton",
                       part->name, skin->names[skin->joints[i]]);
            return NULL;
        }
    return worlds;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    Pose pose;
    if (!in->part_count)
        return true;
    if (!motion_pose(cook, plush_input(cook, "pose"), "pose", &pose))
        return false;
    size_t skinned = 0;
    for (size_t i = 0; i < in->part_count; i++) {
        PlushPart part = in->parts[i];
        if (part_has_skin(&part)) {
            Skin skin;
            if (!skin_of_part(arena, &part, &skin, plush_error(cook)))
                return false;
            const Transform *worlds = worlds_for(cook, &part, &skin, &pose);
            if (!worlds)
                return false;
            skin.dual = params->method == AS_BOUND ? skin.dual : params->method == DUAL_QUATERNION;
            skin_detach(arena, &part);
            part = skinning_apply(arena, &part, &skin, worlds);
            skinned++;
        }
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return skinned ||
           plush_fail(cook, "%s has no skin weights: `read` it with `skin_weights`, or use the node of that name",
                      in->parts[0].name);
}

PLUSH_NODE(skin) = {
    .doc = "Deforms geometry by a pose, whose joints are found by name. Normals and vectors follow.",
    .inputs =
        {
            {"in", PLUSH_GEOMETRY, "At rest, with skin weights. Parts that have none pass through."},
            {"pose", PLUSH_POSE, "The pose."},
        },
    .outputs = {{"out", PLUSH_GEOMETRY, "The geometry, posed, without its weights.", .like = "in"}},
    .params = {PLUSH_ENUM(method, .choices = PLUSH_NAMES("as_bound", "linear", "dual_quaternion"),
                          .doc = "Dual quaternions keep the volume of a twisted limb. `as_bound` does as the file "
                                 "says, or is linear.")},
    .cook = cook,
};
