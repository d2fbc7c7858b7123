#include "anim/aim.h"

static Quat joint_turn(const Skeleton *skeleton, const Local *locals, int32_t joint)
{
    Quat turn = QUAT_IDENTITY;
    for (; joint >= 0; joint = skeleton->parents[joint])
        turn = quat_mul(locals[joint].turn, turn);
    return quat_unit(turn);
}

void joint_set_turn(Pose *pose, int32_t joint, Quat turn)
{
    Quat above = joint_turn(&pose->skeleton, pose->locals, pose->skeleton.parents[joint]);
    pose->locals[joint].turn = quat_unit(quat_mul(quat_inverse(above), turn));
}

static Vec3 way_to(const Pose *pose, int32_t joint, Vec3d place)
{
    return vec3_from(vec3d_sub(place, joint_world(&pose->skeleton, pose->locals, joint).offset));
}

void aim_joint(Pose *pose, int32_t joint, const Gaze *gaze)
{
    static const float LETS_GO = 0.8F * (float)PI; // From here to straight behind, so that it never snaps across.
    const Skeleton *skeleton = &pose->skeleton;
    Quat turn = joint_turn(skeleton, pose->locals, joint);
    Quat moved = quat_mul(turn, quat_inverse(joint_turn(skeleton, skeleton->rest, joint)));
    Vec3 ahead = vec3_unit(gaze->forward), side = vec3_unit(vec3_cross((Vec3){0, 1, 0}, ahead));
    Mat3 axes = mat3_mul(quat_matrix(moved), (Mat3){side, vec3_cross(ahead, side), ahead});
    Vec3 seen = mat3_unapply(axes, way_to(pose, joint, gaze->target));
    float yaw = atan2f(seen.x, seen.z), pitch = atan2f(-seen.y, hypotf(seen.x, seen.z));
    float weight = 1 - smoothstepf(LETS_GO, (float)PI, fabsf(yaw));
    Quat sideways = quat_from_axis(axes.y, weight * clampf(yaw * gaze->share, -gaze->limit.x, gaze->limit.x));
    Quat nod = quat_from_axis(axes.x, weight * clampf(pitch * gaze->share, -gaze->limit.y, gaze->limit.y));
    joint_set_turn(pose, joint, quat_mul(sideways, quat_mul(nod, turn)));
}

// Cyclic coordinate descent.
void aim_reach(Pose *pose, int32_t joint, Vec3d target, size_t chain)
{
    enum { MOST_ROUNDS = 200 };
    static const double NEAR = 1e-5; // Metres.
    const Skeleton *skeleton = &pose->skeleton;
    Transform space = joint_world(skeleton, pose->locals, skeleton->parents[joint]);
    if (!chain || skeleton->parents[joint] < 0) {
        if (transform_invert(&space, &space))
            pose->locals[joint].shift = transform_point(&space, target);
        return;
    }
    for (int round = 0; round < MOST_ROUNDS && vec3_length(way_to(pose, joint, target)) > NEAR; round++) {
        int32_t pivot = skeleton->parents[joint];
        for (size_t link = 0; link < chain && pivot >= 0; link++, pivot = skeleton->parents[pivot]) {
            Vec3 from = vec3_unit(way_to(pose, pivot, joint_world(skeleton, pose->locals, joint).offset));
            Vec3 to = vec3_unit(way_to(pose, pivot, target));
            joint_set_turn(pose, pivot, quat_mul(quat_between(from, to), joint_turn(skeleton, pose->locals, pivot)));
        }
    }
}
