// Makes a skeleton from a table of joints.
#include "base/list.h"
#include "nodes/motion/motion.h"

struct PlushParams {
    PlushData joints;
    const char *name;
};

static Vec3d place_of(const PlushData *joint)
{
    const PlushData *at = plush_data_find(joint, "at")->items;
    return (Vec3d){at[0].number, at[1].number, at[2].number};
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    size_t count = params->joints.count;
    if (!count || count > MOST_JOINTS)
        return plush_fail(cook, "`joints` lists %zu, and a skeleton has from 1 to %d", count, MOST_JOINTS);
    const char **names = PLUSH_NEW_RAW(arena, const char *, count), **above = PLUSH_NEW_RAW(arena, const char *, count);
    Local *rest = PLUSH_NEW_RAW(arena, Local, count);
    Vec3 *tips = PLUSH_NEW_RAW(arena, Vec3, count);
    for (size_t i = 0; i < count; i++) {
        names[i] = plush_data_text(&params->joints.items[i], "name");
        above[i] = plush_data_text(&params->joints.items[i], "parent");
        tips[i] = plush_data_vec3(&params->joints.items[i], "tip");
    }
    Skeleton skeleton = {count, names, NULL, rest, tips};
    const int32_t *selves = skeleton_match(arena, &skeleton, names, count);
    const int32_t *parents = skeleton.parents = skeleton_match(arena, &skeleton, above, count);
    for (size_t i = 0; i < count; i++) {
        if (!*names[i] || selves[i] != (int32_t)i)
            return plush_fail(cook, "joint %zu is named '%s': each needs a name of its own", i + 1, names[i]);
        if (*above[i] && parents[i] < 0)
            return motion_joint(cook, &skeleton, above[i]) >= 0;
        if (parents[i] >= (int32_t)i)
            return plush_fail(cook, "%s should be listed after its parent, %s", names[i], above[i]);
        rest[i] = LOCAL_IDENTITY;
        rest[i].shift = vec3d_sub(place_of(&params->joints.items[i]),
                                  parents[i] < 0 ? (Vec3d){0} : place_of(&params->joints.items[parents[i]]));
    }
    Pose pose = pose_at_rest(arena, params->name, &skeleton);
    motion_output_pose(cook, &pose);
    return true;
}

static const PlushParam FIELDS[] = {
    {"name", PLUSH_PARAM_STRING, .doc = "The joint's.", .required = true},
    {"parent", PLUSH_PARAM_STRING, .doc = "An earlier joint. A root has none."},
    {"at", PLUSH_PARAM_VEC3D, .doc = "Its place in the world.", .unit = "m"},
    {"tip", PLUSH_PARAM_VEC3, .doc = "From there to the end of its bone, if it has no children.", .unit = "m"},
    {0},
};

PLUSH_NODE(skeleton) = {
    .doc = "Makes a skeleton in its rest pose, with every joint's axes along the world's.",
    .outputs = {{"out", PLUSH_POSE, "The rest pose."}},
    .params =
        {
            PLUSH_LIST(joints, .required = true,
                       .of = ((const PlushParam[]){{"joint", PLUSH_PARAM_RECORD, .doc = "A joint.", .of = FIELDS},
                                                   {0}}),
                       .doc = "`{name, parent, at, tip}` for each, parents first."),
            PLUSH_STRING(name, .text = "/skeleton", .doc = "The part's."),
        },
    .cook = cook,
};
