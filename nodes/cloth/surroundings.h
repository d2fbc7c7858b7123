// What moves around the cloth in one step of cloth_solve: the targets of its pins, and its colliders.
#pragma once

#include "geo/deform/anchor.h"
#include "plush/node.h"
#include "sim/cloth/cloth.h"
#include "sim/cloth/jump.h"

// Where each point of the cloth rides on a body.
typedef struct {
    PlushValue parts; // At rest.
    TriMesh mesh;
    const Anchor *anchors; // NULL if there is no body.
} Attachment;

Attachment attachment_bind(PlushArena *arena, const PlushValue *body, const TriMesh *cloth);

// An origin near the cloth, which stays for as long as the cloth does. `cloth` has points.
Vec3d surroundings_origin(const PlushValue *cloth);
// Warns of each collider that holds cloth too deep to be pushed out. The state lies about `origin`.
void surroundings_check_start(PlushCook *cook, const ClothModel *model, const ClothState *state, Vec3d origin);
// Sets the frame's targets and colliders from the node's inputs. If the body jumps, it carries the state too.
bool surroundings_gather(PlushCook *cook, const ClothModel *model, const Attachment *attachment, JumpLimits limits,
                         Vec3 *carrier, ClothFrame *frame, ClothState *state);
