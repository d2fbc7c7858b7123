// What the fur nodes share: binding their inputs at rest, and checking and posing them on each frame.
#pragma once

#include "plush/node.h"
#include "sim/hair/tuck.h"
#include "value/part.h"

#define PELT_SKIN_PORTS                                                                                                \
    {"skin", PLUSH_MESH, "The animated skin."},                                                                        \
    {                                                                                                                  \
        "rest", PLUSH_MESH, "The skin in the pose that the hair was groomed on. By default, `skin` at the start.",     \
            .optional = true, .at_start = true, .like = "skin"                                                         \
    }

#define PELT_CLOTH_PORTS                                                                                               \
    {"cloth", PLUSH_MESH, "Garments and props that the hair must not cross. They may be open.", .optional = true},     \
    {                                                                                                                  \
        "cloth_rest", PLUSH_MESH, "Any pose of the cloth, from which its search tree is built once.",                  \
            .optional = true, .at_start = true, .like = "cloth"                                                        \
    }

// A skin at rest, and a groom that is bound to it.
typedef struct {
    const PlushValue *rest, *groom, *cloth_rest;
    Skin skin;
    const Coat *coats; // For each part of the groom.
    Barrier cloth;
} Pelt;

// In `prepare`. Binds the groom on this port to `rest`. NULL on failure.
Pelt *pelt_bind(PlushCook *cook, const char *port);
// The same, and readies the tree of `cloth_rest`.
Pelt *pelt_bind_clothed(PlushCook *cook, const char *port);
// Binds other hairs to the same skin.
Coat pelt_bind_part(PlushCook *cook, const Pelt *pelt, const PlushPart *part);

// Fails, with counts, unless the curves `now` are those of `rest`.
bool check_guides(PlushCook *cook, const PlushValue *rest, const PlushValue *now);

// Poses the skin about `origin`. Fails, with counts, if it is no longer the mesh that the groom is bound to.
bool pelt_pose(PlushCook *cook, const Pelt *pelt, const PlushValue *skin, Vec3d origin, SkinPose *pose);
// The same for the `skin` input, about its own origin. It also warns of odd hairs.
bool pelt_begin(PlushCook *cook, const Pelt *pelt, SkinPose *pose);
// The pose with the `cloth` input, ready to be searched.
Surroundings pelt_surroundings(PlushCook *cook, const Pelt *pelt, const SkinPose *pose);

// Makes `part` the groom's part of that index in this pose, and returns its points to be filled.
Vec3 *pelt_new_part(PlushCook *cook, const Pelt *pelt, size_t index, const SkinPose *pose, PlushPart *part);
