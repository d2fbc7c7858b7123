// The skin that hair grows on, and how each place on it has moved and turned since the rest pose.
#pragma once

#include "geo/adjacency.h"
#include "geo/bvh/bvh.h"

typedef struct {
    TriMesh rest;
    const Bvh *bvh;
    Adjacency neighbours; // Of each point.
    const Vec2 *fan;      // For each item of `neighbours`, where it lies in the point's tangent plane at rest.
    const Quat *unturns;  // For each point, the inverse of its frame at rest.
} Skin;

// A place on the skin.
typedef struct {
    int32_t triangle;
    float u, v; // The weights of its second and third corners.
} Root;

typedef struct {
    Vec4 place;
    Quat turn; // From the rest pose. A triangle's are all in one hemisphere.
} PosedCorner;

// All that a root needs of its triangle, in rows of four floats for vector code to gather.
typedef struct {
    PosedCorner corners[3];
    Vec4 plane; // The unit normal, and the triangle's height along it.
} PosedTriangle;

typedef struct {
    TriMesh mesh;
    const PosedTriangle *triangles;
} SkinPose;

Skin skin_create(PlushArena *arena, const TriMesh *rest);
// A point's turn is the rotation that best fits its neighbours, so turns are continuous over the surface, and exact
// wherever it moves rigidly.
SkinPose skin_pose(PlushArena *arena, const Skin *skin, const Vec3 *points);

static inline Vec3 root_weights(Root root) { return (Vec3){1 - root.u - root.v, root.u, root.v}; }

static inline Vec3 root_normal(const SkinPose *pose, Root root)
{
    Vec4 plane = pose->triangles[root.triangle].plane;
    return (Vec3){plane.x, plane.y, plane.z};
}

// A unit quaternion.
Quat root_turn(const SkinPose *pose, Root root);
