// Ray-traced previews of meshes, hair and points.
#pragma once

#include "render/shade.h"
#include "value/image.h"

typedef struct {
    int width, height;
    int samples;    // Rays for each pixel; at least 1.
    float exposure; // Stops.
    float blur;     // How far the horizon is out of focus, in picture heights. The camera's target is sharp.
    Stage stage;
    const Camera *camera; // NULL frames the value from VIEW_DEFAULT.
    const Look *looks;    // One for each part. NULL gives them all LOOK_DEFAULT.
} RenderOptions;

#define RENDER_DEFAULT ((RenderOptions){.width = 640, .height = 480, .samples = 6, .stage = STAGE_DEFAULT})

// The pixels live in the arena; all else is freed before this returns.
bool render_image(PlushArena *arena, const PlushValue *value, const RenderOptions *options, Image *image,
                  PlushError *error);
