// Where pieces lie face to face.
#pragma once

#include "geo/bvh/bvh.h"

typedef struct {
    int32_t piece, other; // Parts of the mesh.
    int32_t triangle;     // Of `piece`.
    Vec3 place;
    float area; // That it stands for.
} Touch;

typedef LIST(Touch) TouchList;

// Random places on each part's faces from which a face of another part, turned towards it, lies within `distance`.
// There is one try for each `spacing` squared of area or, if that is 0, a few dozen a part and at least one a face.
TouchList touches_find(PlushArena *arena, const TriMesh *mesh, float distance, float spacing, uint64_t seed);
