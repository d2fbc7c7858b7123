// What the nodes that change some of their input share: choosing parts and groups, and finding attributes.
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "geo/attribute.h"
#include "plush/node.h"

// Where a node works. Its PlushParams has one, named `region`.
typedef struct {
    const char *parts, *group;
    bool invert, allow_empty;
} Region;

// clang-format off
#define REGION_FIELD(field, kind, ...) {#field, kind, offsetof(PlushParams, region.field), __VA_ARGS__}
#define PARTS_PARAMS                                                                                                   \
    REGION_FIELD(parts, PLUSH_PARAM_PATTERN, .text = "**", .doc = "The parts to work on."),                            \
    REGION_FIELD(allow_empty, PLUSH_PARAM_BOOL, .doc = "Lets a pattern match nothing.")
#define REGION_PARAMS                                                                                                  \
    PARTS_PARAMS,                                                                                                      \
    REGION_FIELD(group, PLUSH_PARAM_STRING,                                                                            \
                 .doc = "A pattern of groups, or of masks painted from 0 to 1, to work within. Empty means all."),     \
    REGION_FIELD(invert, PLUSH_PARAM_BOOL, .doc = "Works outside the group instead.")
#define WEIGHT_PARAM                                                                                                   \
    PLUSH_FLOAT(weight, .value = 1, .range = {0, 1},                                                                   \
                .doc = "How much of the change to keep. Key it to fade in and out.")
// clang-format on

// In the order of PlushDomain.
#define DOMAIN_NAMES PLUSH_NAMES("point", "corner", "face", "part")

typedef struct {
    PlushCook *cook;
    PlushArena *arena;
    const PlushParams *params;
    const Region *region;
    const void *context; // The node's own.

    size_t index; // In the input.
    PlushPart part;
    bool is_chosen;
    LIST(PlushAttribute) groups; // Those of this part that `group` names.
} Edit;

// One for each part of `in`. NULL, with the error set, if a pattern is wrong or matches nothing.
Edit *edits_begin(PlushCook *cook, const PlushParams *params, const Region *region, const void *context);
// Copies `in` to `out`, letting `change` alter each chosen part.
bool edit_parts(PlushCook *cook, const PlushParams *params, const Region *region, const void *context,
                bool (*change)(Edit *edit));

// How far each element is in the region, from 0 to 1. A face is as far in as its farthest-out point.
float *edit_weights(const Edit *edit, PlushDomain domain);
// Whether each element is at least half in.
uint8_t *edit_flags(const Edit *edit, PlushDomain domain);
// Takes each point `weight` times its mask of the way to its target.
void edit_move(Edit *edit, const Vec3 *targets, float weight);

// This part in another value of `port`: the one with its name or, if there are as many parts, at its place. NULL, with
// the error set, if there is none or it has another number of points.
const PlushPart *edit_twin(const Edit *edit, const PlushValue *value, const char *port);
// The points of the twin in the optional input `rest`, or else the part's own, about `origin`. NULL on failure.
const Vec3 *edit_rest_points(const Edit *edit, Vec3d origin);

// NULL, with an error that lists what there is, if the part lacks it, or if it is not `least_width` numbers wide.
const PlushAttribute *edit_attribute(const Edit *edit, const char *name, size_t least_width);
// Fails unless files and wrangles can use this as an attribute's name.
bool check_attribute_name(PlushCook *cook, const char *name);
// The names of the value's attributes that match, as the keys of a map. NULL on failure.
const Map *select_attributes(PlushCook *cook, const PlushValue *value, const char *pattern, bool allow_empty);
// Fails unless the two values have the same number of points in each part.
bool check_same_points(PlushCook *cook, const PlushValue *a, const char *a_name, const PlushValue *b,
                       const char *b_name);
