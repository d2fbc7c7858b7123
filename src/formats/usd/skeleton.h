// UsdSkel's bindings, poses and blend shapes.
#pragma once

#include "formats/usd/attribute.h"

// The skeleton that deforms the prim. NULL if it is bound to none, or lies under no SkelRoot.
const UsdPrim *usd_skeleton_of(UsdMoment *moment, const UsdPrim *prim);
// A binding's attributes are handed down: the nearest prim, from this one up, that has one; and its value there.
const UsdPrim *usd_skel_holder(UsdMoment *moment, const UsdPrim *prim, const char *name);
UsdValue usd_skel_get(UsdMoment *moment, const UsdPrim *prim, const char *name);
// Each joint's transform from the bind pose to the skeleton's space: for the names in `order`, if that is text, or else
// for the skeleton's own joints.
const Transform *usd_skeleton_pose(UsdMoment *moment, const UsdPrim *skeleton, UsdValue order, size_t *count);
void usd_apply_blend_shapes(UsdMoment *moment, const UsdPrim *prim, const UsdPrim *skeleton, PlushPart *part);
