// Telling which joints of two skeletons are the same, whatever convention names them.
#pragma once

#include "value/pose.h"

typedef enum {
    LIMB_THIGH,
    LIMB_SHIN,
    LIMB_FOOT,
    LIMB_TOE,
    LIMB_ARM,
    LIMB_FOREARM,
    LIMB_HAND,
    LIMB_COLLAR,
    LIMB_COUNT
} Limb;

// Each is a joint, or -1.
typedef struct {
    int32_t limbs[2][LIMB_COUNT]; // Left, then right.
    int32_t hips, chest, head;
} Humanoid;

Humanoid humanoid_find(PlushArena *arena, const Skeleton *skeleton);
// For each joint of `target`, the one of `source` that should drive it, or -1: by its part in the body where that is
// known, and otherwise by its name, less case, punctuation and namespace.
int32_t *humanoid_match(PlushArena *arena, const Skeleton *target, const Skeleton *source);
// Whether it is known for a person whose legs and back are both near upright.
bool humanoid_stands(PlushArena *arena, const Skeleton *skeleton, const Local *locals);
// Whether it has the joints by which that is told.
bool humanoid_is_whole(const Humanoid *body);
