// The light that comes back along a ray: a warm key, a rim from behind, and the sky.
#pragma once

#include "render/scene.h"

typedef struct {
    Vec2 light;     // Degrees: round from the camera towards its right, and up from level.
    float softness; // Degrees: the key light's radius.
    Vec3 sky, horizon, ground;
    bool has_ground;
    float clear_distance; // Picture heights from the target, at which the ground has half faded into the horizon.
} Stage;

#define STAGE_DEFAULT                                                                                                  \
    ((Stage){{-40, 45}, 7, {0.42F, 0.53F, 0.68F}, {0.74F, 0.76F, 0.78F}, {0.58F, 0.56F, 0.53F}, true, 4.5F})

// A stage, set up in a scene's space.
typedef struct {
    const Scene *scene;
    Stage stage;
    Mat3 key; // z points at the light.
    float key_radius;
    Vec3 rim;
    float ground_height;
    Vec3 ground_exposure; // Undoes the light on open ground, so that it shows the stage's colour.
} Lighting;

Lighting lighting_create(const Scene *scene, const Stage *stage, const Camera *camera);

typedef struct {
    Vec3 light; // Linear and unbounded.
    bool is_ground;
} Shade;

// `key` and `sky` are points in the unit disc, which pick the shadow rays.
Shade shade_ray(const Lighting *lighting, SceneRay ray, Vec2 key, Vec2 sky);
