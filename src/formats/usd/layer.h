// One USD file, as a tree of specs. Large values stay in the file until they are asked for.
#pragma once

#include "base/map.h"
#include "formats/format.h"
#include "formats/usd/value.h"

enum { USD_MOST_DEPTH = 256 }; // Of prims within prims, and of values within values.

typedef enum { USD_DEF, USD_OVER, USD_CLASS } UsdSpecifier;

// The place of a block, in either format: in a crate, it is how one is stored.
#define USD_BLOCKED_PLACE 0x4033000000000000ULL

// Named as in a crate, whatever the layer's format.
typedef struct {
    const char *name;
    uint64_t place;        // For usd_decode, if there is no value.
    const UsdValue *value; // NULL if it is still in the file.
} UsdField;

typedef struct UsdLayer UsdLayer;
typedef struct UsdSpec UsdSpec;
typedef LIST(UsdSpec *) UsdSpecList;

// What one layer says of a prim, of a variant or of a property.
struct UsdSpec {
    const UsdLayer *layer;
    const UsdSpec *parent;
    const char *name; // A variant's is "{SET=NAME}".
    size_t depth;
    bool is_property;
    LIST(UsdField) fields;
    UsdSpecList children, properties; // Variants are among the children.
    Map child_names, property_names;
};

struct UsdLayer {
    const char *path;             // Absolute. That of a member of a package is "PACKAGE[MEMBER]".
    const char *name;             // For messages.
    const char *package, *member; // NULL outside a package.
    UsdSpec root;
    const void *reader;
    UsdValue (*decode)(PlushArena *arena, const UsdSpec *spec, uint64_t place);
};

// Layers that are open, by path.
typedef struct {
    FormatIo *io;
    Map layers, packages;
    const Map *shared; // Another set's layers, to use rather than open again; may be NULL.
} UsdLayers;

// Opens the file that `from` names as `asset`; with no `from`, the file at that path. If it does not exist, returns
// NULL with the cause in the io's error.
const UsdLayer *usd_layer_open(UsdLayers *layers, const UsdLayer *from, const char *asset);
// Time codes a second.
double usd_layer_rate(PlushArena *arena, const UsdLayer *layer);
// NULL if the layer has no prim at that absolute path.
const UsdSpec *usd_layer_find(const UsdLayer *layer, const char *path);

// Finds or adds a child or a property.
UsdSpec *usd_spec_add(PlushArena *arena, UsdSpec *parent, const char *name, bool is_property);
const char *usd_spec_path(PlushArena *arena, const UsdSpec *spec);
const UsdField *usd_spec_field(const UsdSpec *spec, const char *name);
// USD_NONE if the spec lacks the field.
UsdValue usd_spec_value(PlushArena *arena, const UsdSpec *spec, const char *name);

static inline UsdValue usd_decode(PlushArena *arena, const UsdSpec *spec, uint64_t place)
{
    return place == USD_BLOCKED_PLACE ? (UsdValue){USD_BLOCK} : spec->layer->decode(arena, spec, place);
}

// Each fills a layer from a file of its kind.
void usd_read_crate(PlushArena *arena, const PlushFile *file, UsdLayer *layer);
void usd_read_text(PlushArena *arena, const PlushFile *file, UsdLayer *layer);

// A usdz archive.
typedef struct {
    Map members; // Files by name.
    const char *first;
} UsdPackage;

const UsdPackage *usd_read_package(PlushArena *arena, const PlushFile *file, const char *name);
