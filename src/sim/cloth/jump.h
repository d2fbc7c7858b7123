// Motion that no body could make, such as a cut to another place or a half turn in one frame. Cloth is carried through
// it rigidly, and feels only what is left.
#pragma once

#include "base/vec.h"

typedef struct {
    float acceleration; // m/s^2
    float turn;         // rad/s
} JumpLimits;

typedef struct {
    bool happens;
    Mat3 rotation;
    Vec3 from, to; // The centre of the rotation, before and after.
} Jump;

// From places on the body in two frames, of which there is at least one. `velocity` is the body's as the cloth has felt
// it so far, and is brought up to date. The further motion goes past a limit, the less of it is felt.
Jump jump_find(const Vec3 *before, const Vec3 *after, size_t count, float seconds, JumpLimits limits, Vec3 *velocity);

static inline Vec3 jump_apply(const Jump *jump, Vec3 point)
{
    return vec3_add(jump->to, mat3_apply(jump->rotation, vec3_sub(point, jump->from)));
}

// Where something that moves from `before` to `after` should start: carried, if that leaves it less far to go.
const Vec3 *jump_start(PlushArena *arena, const Jump *jump, const Vec3 *before, const Vec3 *after, size_t count);
