// Looking into clips.
#pragma once

#include "value/clip.h"

// A joint's transform in the world, from its own chain of parents alone.
static inline Transform clip_world(const Clip *clip, int32_t joint, double time)
{
    Transform world = TRANSFORM_IDENTITY;
    for (; joint >= 0; joint = clip->skeleton.parents[joint]) {
        Transform local = local_transform(clip_local(clip, (size_t)joint, time));
        world = transform_mul(&local, &world);
    }
    return world;
}
