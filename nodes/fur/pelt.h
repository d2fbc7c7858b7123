// What the fur nodes share: binding their inputs at rest, and checking and posing them on each frame.
#pragma once

#include "plush/node.h"
#include "sim/hair/tuck.h"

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
// Binds other hairs to the same skin.
Coat pelt_bind_part(PlushCook *cook, const Pelt *pelt, const PlushPart *part);
// Readies the tree of `cloth_rest`.
void pelt_add_cloth(PlushCook *cook, Pelt *pelt);
// Names each part's odd hairs, with counts.
void pelt_warn(PlushCook *cook, const Pelt *pelt);

// Whether two values have the same faces or curves, part by part.
bool same_topology(const PlushValue *a, const PlushValue *b);
// Fails, with counts, unless the curves `now` are those of `rest`.
bool check_guides(PlushCook *cook, const PlushValue *rest, const PlushValue *now);

// Poses the skin about `origin`. Fails, with counts, if it is no longer the mesh that the groom is bound to.
bool pelt_pose(PlushCook *cook, const Pelt *pelt, const PlushValue *skin, Vec3d origin, SkinPose *pose);
// The pose with the `cloth` input, ready to be searched.
Surroundings pelt_surroundings(PlushCook *cook, const Pelt *pelt, const SkinPose *pose);

// Makes `part` the groom's part of that index in this pose, and returns its points to be filled.
Vec3 *pelt_new_part(PlushCook *cook, const Pelt *pelt, size_t index, const SkinPose *pose, PlushPart *part);
