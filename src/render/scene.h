// Geometry that rays can be traced through, by Embree.
//
// A scene has a space of its own, so that floats serve any subject anywhere: the camera's target is the origin, and
// the picture is 2 high there.
#pragma once

#include "render/camera.h"
#include "render/look.h"

typedef struct Scene Scene;

typedef struct {
    Vec3 from, direction; // The direction is a unit vector.
} SceneRay;

typedef struct {
    const Look *look;
    Vec3 color;   // Between 0 and 1.
    Vec3 place;   // Just clear of the surface: further rays start here.
    Vec3 normal;  // Towards the ray's side. For hair, a guess at the way out of the coat.
    Vec3 tangent; // Along a hair, from root to tip.
    bool is_hair;
} SceneHit;

// `looks` has one for each part. `pixel` is the size of a pixel in the scene's space. Parts that are not geometry are
// left out. The arena owns the scene, which keeps pointers into the value and the looks.
Scene *scene_create(PlushArena *arena, const PlushValue *value, const Look *looks, const Camera *camera, float pixel,
                    PlushError *error);

// The first thing within `reach`, if any.
bool scene_trace(const Scene *scene, SceneRay ray, float reach, SceneHit *hit);
// How many hairs the ray passes through, up to `limit`. Anything solid counts as `limit`.
int scene_count_cover(const Scene *scene, SceneRay ray, int limit);

// Metres in one unit of the scene's space.
static inline double scene_unit(const Camera *camera) { return camera->distance * camera->slope; }
