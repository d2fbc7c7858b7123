// USD's value types, and values once they are decoded. Everything in this folder fails by guard_raise.
#pragma once

#include "base/vec.h"
#include "plush/value.h"

// How a type's numbers are stored in a file.
typedef enum {
    USD_STORE_BYTE,
    USD_STORE_INT,
    USD_STORE_UINT,
    USD_STORE_INT64,
    USD_STORE_UINT64,
    USD_STORE_HALF,
    USD_STORE_FLOAT,
    USD_STORE_DOUBLE,
    USD_STORE_TEXT,
} UsdStore;

typedef struct {
    const char *name; // Without "[]".
    uint8_t code;     // In a crate.
    UsdStore store;
    uint8_t width;  // Numbers in one item.
    PlushType ours; // What a primvar of it becomes.
    enum { USD_PLAIN, USD_QUATERNION, USD_MATRIX } shape;
} UsdType;

// NULL for a type that holds nothing that we read. A final "[]" is ignored.
const UsdType *usd_type_named(const char *name);
const UsdType *usd_type_coded(unsigned code);

// Takes a layer's time codes to those of whatever brings it in.
typedef struct {
    double offset, scale;
} UsdRetime;

#define USD_SAME_TIME ((UsdRetime){0, 1})

static inline double usd_retime(UsdRetime map, double time) { return time * map.scale + map.offset; }

static inline UsdRetime usd_retime_chain(UsdRetime outer, UsdRetime inner)
{
    return (UsdRetime){usd_retime(outer, inner.offset), outer.scale * inner.scale};
}

// In the order in which they apply.
typedef enum { USD_SET, USD_DELETE, USD_ADD, USD_PREPEND, USD_APPEND, USD_REORDER } UsdVerb;

// One item of a list that layers edit: a name, a path, or a file and a path in it.
typedef struct {
    UsdVerb verb;
    const char *text, *path; // "" if there is none.
    UsdRetime retime;
} UsdEdit;

typedef enum {
    USD_NONE,
    USD_BLOCK, // An opinion that there is no value.
    USD_INT,
    USD_FLOAT,  // Halves too.
    USD_DOUBLE, // Integers too wide for int32_t too.
    USD_TEXT,
    USD_DICTIONARY,
    USD_EDITS,
    USD_SAMPLES,
} UsdKind;

typedef struct UsdEntry UsdEntry;

typedef struct {
    UsdKind kind;
    size_t count, width; // `count` items of `width` numbers. A quaternion's real part is last.
    union {
        const void *items;
        const int32_t *ints;
        const float *floats;
        const double *doubles; // The rising times of samples too.
        const char *const *texts;
        const UsdEntry *entries;
        const UsdEdit *edits;
    };
    const uint64_t *places; // Where each sample is, for usd_decode.
    bool replaces;          // Edits that discard what weaker layers say.
} UsdValue;

struct UsdEntry {
    const char *key;
    UsdValue value;
    const char *type; // Only where it is to be written.
};

UsdKind usd_kind_of(UsdStore store);

static inline bool usd_is_numeric(UsdValue value) { return value.kind >= USD_INT && value.kind <= USD_DOUBLE; }

// The `index`th number, counted across items; `otherwise` if there is none.
double usd_number(UsdValue value, size_t index, double otherwise);
const char *usd_text(UsdValue value, const char *otherwise);
UsdValue usd_entry(UsdValue dictionary, const char *key);
// The value as numbers of this kind, `width` to an item: with no items if it is not numbers of that width.
UsdValue usd_as(PlushArena *arena, UsdValue value, UsdKind kind, size_t width);
// The `index`th item of 4 x 4 matrices; the identity if there is none.
Transform usd_matrix(UsdValue value, size_t index);
// The `index`th item of quaternions, as a rotation; the identity if there is none.
Transform usd_rotation(UsdValue value, size_t index);
Vec3d usd_vector(UsdValue value, size_t index, Vec3d otherwise);
// Part of the way from one sample to the next. Integers, text and arrays that differ in length hold.
UsdValue usd_blend(PlushArena *arena, const UsdType *type, UsdValue from, UsdValue to, double share);
float usd_half_to_float(uint16_t half);
// The nearest finite half.
uint16_t usd_half_of_float(float number);
