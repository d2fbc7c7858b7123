// Giving one skeleton the motion of another.
#pragma once

#include "value/clip.h"

typedef struct {
    const Skeleton *source, *target;
    const int32_t *drivers; // For each joint of the target, the source's or -1.
    const Local *reference; // The source in the pose that stands for the target's rest.
    const bool *aligned;    // The target's bones that point as the source's do. NULL for the arms and legs.
    double scale;           // Of the travel. 0 for that of the legs, or else of all the bones.
} RetargetOptions;

typedef struct {
    RetargetOptions options;
    Quat *offsets; // From the world turn of each joint's driver to its own.
    bool *travels; // Whether it takes its driver's place too.
} Retarget;

// It keeps the options' pointers.
Retarget retarget_create(PlushArena *arena, const RetargetOptions *options);
// Driven joints turn in the world as their drivers do, and the rest follow their parents. Bones keep their lengths.
Local *retarget_apply(PlushArena *arena, const Retarget *retarget, const Local *source);
// Raises or lowers a clip until its feet, or failing those its lowest joints, come down to where they are at rest.
void retarget_ground(PlushArena *arena, Clip *clip);
