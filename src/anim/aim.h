// Turning joints towards places in the world.
#pragma once

#include "value/pose.h"

typedef struct {
    Vec3d target;
    Vec3 forward; // Where the joint looks at rest, in the world. It is neither zero nor upright.
    float share;  // Of the angle to the target.
    Vec2 limit;   // Radians to either side, and up or down.
} Gaze;

// Turns one joint about its own up and side axes, so that it never rolls. It lets go of a target that is behind it.
void aim_joint(Pose *pose, int32_t joint, const Gaze *gaze);
// Brings a joint as near to `target` as turning the `chain` joints above it can. With a chain of 0, it is shifted
// there.
void aim_reach(Pose *pose, int32_t joint, Vec3d target, size_t chain);
// Sets a joint's turn in the world.
void joint_set_turn(Pose *pose, int32_t joint, Quat turn);
