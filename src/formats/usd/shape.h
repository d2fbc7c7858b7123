// Geometry prims as parts.
#pragma once

#include "formats/usd/attribute.h"

// Where a prim keeps one of our attributes.
typedef struct {
    const UsdPrim *holder; // The prim, an ancestor that hands down a primvar, or a subset.
    const char *property;
    const char *name; // Ours.
    bool varies;
} UsdPrimvar;

typedef LIST(UsdPrimvar) UsdPrimvars;

// A prim's geometry as the file has it: in its own space and winding, before skinning.
typedef struct {
    PlushPart part;
    UsdPrimvars primvars;
    bool left_handed;
    bool points_vary, topology_varies;
    const int32_t *kept_faces, *kept_corners; // Where those of the part are in the file. NULL if none was left out.
    size_t file_faces, file_corners;
} UsdShape;

// 0 if prims of this type have no geometry that we read.
PlushKind usd_shape_kind(const char *type);
// `known`, which may be NULL, is the prim's shape at another time: what does not vary is shared with it.
UsdShape usd_shape_read(UsdMoment *moment, const UsdPrim *prim, const UsdShape *known);
// A copy that lasts as long as the arena, and shares its buffers.
UsdShape usd_shape_keep(PlushArena *arena, const UsdShape *shape);
// The shape in our world and winding, skinned unless the moment is at rest.
PlushPart usd_shape_place(UsdMoment *moment, const UsdPrim *prim, const UsdShape *shape);

UsdPrimvars usd_primvars_of(UsdMoment *moment, const UsdPrim *prim);
// Adds, replaces or removes the attribute, in a shape that has its points and faces.
void usd_primvar_read(UsdMoment *moment, UsdShape *shape, UsdPrimvar *primvar);

// A part that was read at rest as a part of morphs, with its prim's blend shapes for targets.
PlushPart usd_morphs_read(UsdMoment *moment, const UsdPrim *prim, const PlushPart *part);

// Moves a part that is in the prim's space by the weights that the skeleton's animation gives those blend shapes.
void usd_morphs_apply(UsdMoment *moment, const UsdPrim *prim, const UsdPrim *skeleton, PlushPart *part);

// Cube, Sphere, Cylinder, Cone, Capsule and Plane.
bool usd_is_solid(const char *type);
void usd_solid_read(UsdMoment *moment, const UsdPrim *prim, PlushPart *part);

// Puts a part that is in the prim's space into our world, by its skeleton and blend shapes. Returns false, having at
// most applied blend shapes, if it is not skinned. `space` receives the transform of the skeleton.
bool usd_skin(UsdMoment *moment, const UsdPrim *prim, PlushPart *part, Transform *space);
// Gives a part that was read at rest the skin weights of its prim, if that has any.
void usd_skin_attach(UsdMoment *moment, const UsdPrim *prim, PlushPart *part);

// One prim among the prototypes of a PointInstancer, whose copies make one part.
typedef struct UsdCopied UsdCopied;
struct UsdCopied {
    const char *name;
    const UsdPrim *instancer;
    size_t index;               // Of the prototype.
    const UsdPrim *root, *prim; // The prototype, and the prim within it.
    const UsdCopied *outer;     // What copies the instancer in turn; NULL if nothing does.
};

typedef LIST(UsdCopied) UsdCopiedList;

bool usd_is_instancer(const UsdPrim *prim);
// The parts that an instancer makes, named INSTANCER/instances/PROTOTYPE/PRIM.
UsdCopiedList usd_instancer_parts(PlushArena *arena, const UsdStage *stage, const UsdPrim *instancer);
PlushPart usd_instancer_read(UsdMoment *moment, const UsdCopied *copied);
