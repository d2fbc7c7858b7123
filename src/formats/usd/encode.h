// A part as the attributes of a prim.
#pragma once

#include "formats/usd/shape.h"

typedef struct {
    const char *subset; // The child prim that has it; NULL for the prim itself.
    const char *name, *type;
    const char *interpolation; // NULL for none.
    enum {
        USD_AS_IT_IS,
        USD_AS_COUNTS,  // The data is a part's `starts`.
        USD_AS_INDICES, // The data is flags: those that are set.
    } form;
    PlushAttribute data; // With no items to block the attribute.
    bool uniform;
    bool moves; // It follows the points: it has a sample on every frame, and goes to a clip with them.
    bool same;  // The prim that is written over has just this on this frame.
} UsdProperty;

typedef LIST(UsdProperty) UsdProperties;

// The prim that a part is written over, and its shape. The shape is NULL if it has none, and both if it is new.
typedef struct {
    UsdMoment *moment;
    const UsdPrim *prim;
    const UsdShape *shape;
} UsdOriginal;

// `to_prim` takes our world to the prim's space. `bounds` receives the extent there.
UsdProperties usd_encode(PlushArena *arena, const PlushPart *part, const Transform *to_prim, UsdOriginal original,
                         Box *bounds);
UsdProperty usd_encode_extent(PlushArena *arena, Box bounds);
UsdValue usd_property_value(PlushArena *arena, const UsdProperty *property);
// Equal for properties of one attribute that have the same value.
PlushDigest usd_property_digest(const UsdProperty *property);
