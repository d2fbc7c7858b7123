// What flows between nodes: a list of named parts, in metres and seconds with Y up.
//
// Every array of a part is a buffer: immutable once its node has finished, reference-counted, aligned to 64 bytes and
// readable for 64 bytes past its end. Buffers come only from the plush_part_new_* calls, or from another part. To
// change a part, copy the struct and renew what differs; all else stays shared.
#ifndef PLUSH_VALUE_H
#define PLUSH_VALUE_H

#include "plush/base.h"

PLUSH_BEGIN

// The most points, faces or corners in one part.
#define PLUSH_MAX_COUNT 2000000000

// A part has one kind; a port takes a set of them.
typedef enum {
    PLUSH_MESH = 1 << 0,   // Polygons of three or more corners, counter-clockwise seen from outside.
    PLUSH_CURVES = 1 << 1, // Each "face" is a run of consecutive points, root first. There are no corners.
    PLUSH_POINTS = 1 << 2,
    PLUSH_TETS = 1 << 3, // Each "face" has four corners.
    PLUSH_VOLUME = 1 << 4,
    PLUSH_POSE = 1 << 5,
    PLUSH_CLIP = 1 << 6,
    PLUSH_MORPHS = 1 << 7,
    PLUSH_IMAGE = 1 << 8,
    PLUSH_GEOMETRY = PLUSH_MESH | PLUSH_CURVES | PLUSH_POINTS | PLUSH_TETS,
    PLUSH_ANY = (1 << 9) - 1,
} PlushKind;

typedef enum {
    PLUSH_ON_POINT,
    PLUSH_ON_CORNER,
    PLUSH_ON_FACE, // Faces, curves or tets.
    PLUSH_ON_PART, // Any number of items: volumes, images and clips keep their arrays here.
} PlushDomain;

typedef enum {
    PLUSH_TYPE_BOOL,     // uint8_t, 0 or 1. A group is a bool attribute.
    PLUSH_TYPE_INT,      // int32_t
    PLUSH_TYPE_FLOAT,    // float
    PLUSH_TYPE_DOUBLE,   // double
    PLUSH_TYPE_VEC2,     // PlushVec2
    PLUSH_TYPE_VEC3,     // PlushVec3 that transforms leave alone, such as a colour.
    PLUSH_TYPE_VECTOR,   // PlushVec3 that turns and scales with the part, such as a velocity.
    PLUSH_TYPE_NORMAL,   // PlushVec3 that stays square to the surface.
    PLUSH_TYPE_POSITION, // PlushVec3 about the part's origin, like its points.
    PLUSH_TYPE_VEC4,     // PlushVec4
    PLUSH_TYPE_TEXT,     // int32_t offsets into `text`.
} PlushType;

// Names with a meaning: st (texture or flat panel), N (normal), v (velocity), Cd (linear colour), width, pin.
// Those that start with a dot are a node's own, and are not written to files.
typedef struct {
    const char *name;
    PlushDomain domain;
    PlushType type;
    size_t count;
    const void *items;
    const char *text; // A buffer of NUL-terminated strings, for PLUSH_TYPE_TEXT.
} PlushAttribute;

typedef struct {
    const char *name; // A USD prim path, such as /char/body/skin.
    PlushKind kind;
    PlushVec3d origin; // World position = origin + point. Parts of one value may differ in it.
    size_t point_count, face_count, corner_count;
    const PlushVec3 *points;
    const int32_t *starts;  // face_count + 1 offsets into `corners` or, for curves, `points`. NULL without topology.
    const int32_t *corners; // The point at each corner.
    size_t attribute_count;
    const PlushAttribute *attributes; // Sorted by name. A name is used once, whatever the domain.
} PlushPart;

typedef struct {
    size_t part_count;
    const PlushPart *parts;
} PlushValue;

// Appends a copy of the struct, to a value that was built from empty by this call alone.
PLUSH_API bool plush_value_add(PlushArena *arena, PlushValue *value, const PlushPart *part);
// NULL if there is no such part.
PLUSH_API const PlushPart *plush_value_find(const PlushValue *value, const char *name);

// Each gives the part a new, unfilled buffer that the arena holds, sets the counts, and returns it to be filled.
PLUSH_API PlushVec3 *plush_part_new_points(PlushArena *arena, PlushPart *part, size_t point_count);
PLUSH_API int32_t *plush_part_new_starts(PlushArena *arena, PlushPart *part, size_t face_count);
PLUSH_API int32_t *plush_part_new_corners(PlushArena *arena, PlushPart *part, size_t corner_count);
// Adds or replaces a zeroed attribute with one item for each element of the domain (one, on the part).
PLUSH_API void *plush_part_new_attribute(PlushArena *arena, PlushPart *part, const char *name, PlushDomain domain,
                                         PlushType type);
// The same, with `count` items on the part.
PLUSH_API void *plush_part_new_array(PlushArena *arena, PlushPart *part, const char *name, PlushType type,
                                     size_t count);
// Adds or replaces a text attribute, from one string for each element of the domain.
PLUSH_API bool plush_part_set_text(PlushArena *arena, PlushPart *part, const char *name, PlushDomain domain,
                                   const char *const *strings);
// Adds or replaces an attribute that shares its buffers with another part's.
PLUSH_API bool plush_part_share(PlushArena *arena, PlushPart *part, PlushAttribute attribute);
PLUSH_API bool plush_part_remove(PlushArena *arena, PlushPart *part, const char *name);

// NULL if there is no such attribute.
PLUSH_API const PlushAttribute *plush_part_find(const PlushPart *part, const char *name);
// An attribute's items; NULL unless it has this domain and type.
PLUSH_API const void *plush_part_items(const PlushPart *part, const char *name, PlushDomain domain, PlushType type);
// The first string of a text attribute on the part; NULL if there is none.
PLUSH_API const char *plush_part_text(const PlushPart *part, const char *name);
PLUSH_API size_t plush_part_count(const PlushPart *part, PlushDomain domain);
// The part's points about another origin: its own buffer if that is the same, else a plain array in the arena.
PLUSH_API const PlushVec3 *plush_part_points_about(PlushArena *arena, const PlushPart *part, PlushVec3d origin);

static inline const char *plush_attribute_text(const PlushAttribute *attribute, size_t index)
{
    return attribute->text + ((const int32_t *)attribute->items)[index];
}

// One number of an attribute that is not text. `index` counts the components of vectors.
static inline float plush_attribute_number(const PlushAttribute *attribute, size_t index)
{
    switch (attribute->type) {
    case PLUSH_TYPE_BOOL:
        return ((const uint8_t *)attribute->items)[index];
    case PLUSH_TYPE_INT:
        return (float)((const int32_t *)attribute->items)[index];
    case PLUSH_TYPE_DOUBLE:
        return (float)((const double *)attribute->items)[index];
    default:
        return ((const float *)attribute->items)[index];
    }
}

PLUSH_API size_t plush_type_size(PlushType type);
PLUSH_API const char *plush_type_name(PlushType type);
PLUSH_API const char *plush_domain_name(PlushDomain domain);
// "mesh", "geometry", "any" and so on. A set with no name of its own goes by the smallest that holds it.
PLUSH_API const char *plush_kind_name(PlushKind kinds);

PLUSH_END

#endif
