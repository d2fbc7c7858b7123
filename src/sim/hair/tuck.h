// Keeping hair out of the skin, and on its root's side of the cloth.
//
// Each hair is walked from its root, so cloth needs no inside: sheets, shells, holes and tangles all serve.
#pragma once

#include "sim/hair/coat.h"

typedef struct {
    TriMesh mesh;
    const Bvh *bvh;
} Barrier;

// One pose of all that hair can touch, about one origin.
typedef struct {
    SkinPose pose;
    const Bvh *skin; // Of the pose's triangles.
    Barrier cloth;   // It may be empty.
} Surroundings;

// Where a hair meets a surface.
typedef struct {
    Vec3 place;
    Vec3 normal; // On the hair's side.
} Touch;

// The first place at which from-to meets the barrier, from either side.
bool barrier_stops(const Barrier *barrier, Vec3 from, Vec3 to, Touch *touch);

// `segment`, which leaves `from`, turned by the least angle that puts its end `height` above the touch's plane.
Vec3 segment_slide(Vec3 from, Vec3 segment, Touch touch, float height);

// Turns each segment that would enter the skin or cross the cloth just far enough to clear them. Roots and lengths are
// kept. Hairs that cross nothing are not touched, and cost little.
void coat_tuck(const Coat *coat, const Surroundings *around, Vec3 *points);
