// What cloth_solve keeps in parts: the garments at rest, and the state from frame to frame.
#pragma once

#include "geo/deform/anchor.h"
#include "plush/node.h"
#include "sim/cloth/cloth.h"

typedef enum { REST_AUTO, REST_PANELS, REST_START } RestShape;

// The flat corners of each triangle of `mesh`, which is all of `value`, for cloth_model_build. NULL on failure.
// `shapes` has one for each part.
const Vec2 *garments_panels(PlushCook *cook, const PlushValue *value, const TriMesh *mesh, const RestShape *shapes);

// All parts' points about `origin`, with their `v` and depths, or zeros for those that they lack.
ClothState garments_state(PlushArena *arena, const PlushValue *value, Vec3d origin);
// The velocity at which the cloth has felt its body move.
Vec3 garments_carrier(const PlushValue *value);
// The parts of `shapes`, holding the state. Their normals are dropped, since they no longer fit.
PlushValue garments_posed(PlushArena *arena, const PlushValue *shapes, Vec3d origin, const ClothState *state,
                          Vec3 carrier);
