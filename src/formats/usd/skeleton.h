// UsdSkel's bindings and poses.
#pragma once

#include "formats/usd/attribute.h"

// The skeleton that deforms the prim. NULL if it is bound to none, or lies under no SkelRoot.
const UsdPrim *usd_skeleton_of(UsdMoment *moment, const UsdPrim *prim);
// A binding's attributes are handed down: the nearest prim, from this one up, that has one; and its value there.
const UsdPrim *usd_skel_holder(UsdMoment *moment, const UsdPrim *prim, const char *name);
UsdValue usd_skel_get(UsdMoment *moment, const UsdPrim *prim, const char *name);
// A prim's own list of joints or blend shapes; empty if it has none.
UsdValue usd_skel_names(UsdMoment *moment, const UsdPrim *prim, const char *name);
// An index of such a list, and a name's place by that index: the number of names if it is not among them.
Map usd_index_names(PlushArena *arena, UsdValue names);
size_t usd_place_of(const Map *places, UsdValue names, const char *name, size_t length);
// NULL if nothing animates it.
const UsdPrim *usd_animation_of(UsdMoment *moment, const UsdPrim *skeleton);
// The first skeleton whose path the pattern matches.
const UsdPrim *usd_choose_skeleton(FormatIo *io, const UsdStage *stage, const char *pattern);

// A skeleton in the file's units.
typedef struct {
    UsdValue paths;
    Map places;       // From each path to its place in that list.
    int32_t *parents; // -1 for a root.
    Transform *unbinds, *rests;
} UsdRig;

// `unbinds` is NULL if the skeleton has a rest pose and no bind pose, which the second of these refuses.
UsdRig usd_rig_read(UsdMoment *moment, const UsdPrim *skeleton);
UsdRig usd_rig_read_bound(UsdMoment *moment, const UsdPrim *skeleton);
// Each joint in its parent's space. `animation` may be NULL.
Transform *usd_rig_animate(UsdMoment *moment, const UsdRig *rig, const UsdPrim *animation);
// The joint that each of the paths in `order` names, or -1. If that is not text, the skeleton's own joints.
int32_t *usd_rig_order(PlushArena *arena, const UsdRig *rig, UsdValue order, size_t *count);
// What clips and skin weights call the joints: the last elements of their paths.
const char **usd_joint_names(PlushArena *arena, const UsdRig *rig);
// Each joint's transform from the bind pose to the skeleton's space: for the names in `order`, if that is text, or else
// for the skeleton's own joints.
const Transform *usd_skeleton_pose(UsdMoment *moment, const UsdPrim *skeleton, UsdValue order, size_t *count);
