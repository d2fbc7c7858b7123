// Pseudo-collisions for bound hair, which need no history.
//
// Where a pose crowds the hair, as in a bent elbow, its directions and the skin's normals are smoothed into one
// velocity field. Each hair is grown again through that field from its root, to its own length. Streamlines do not
// cross, so the hairs part. Crowding is measured against the rest pose: a rigid move changes nothing.
#pragma once

#include "sim/hair/coat.h"

typedef struct {
    const Coat *coat;
    const float *reaches;   // For each point of the skin, the length of its longest hair.
    const float *rest_room; // For each, how free the space over it is: 1 if wholly, negative if other skin fills it.
} Avoidance;

typedef struct {
    float amount;    // From 0 to 1.
    float lift;      // The weight of the normals against the hair's directions.
    float smoothing; // The field's blur, in mean hair lengths.
} AvoidOptions;

Avoidance avoidance_create(PlushArena *arena, const Coat *coat);

// Changes `points`, which coat_carry has filled. Fails only if the field would be absurdly large.
bool avoidance_apply(PlushArena *arena, const Avoidance *avoidance, const SkinPose *pose, AvoidOptions options,
                     Vec3 *points, PlushError *error);
