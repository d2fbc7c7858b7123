// Hints: the few places, strokes and groups from which a field is spread through tets.
#pragma once

#include "nodes/geometry/edit.h"
#include "sim/shape/fields.h"

// The fields of a hint that choose points. Each that is set narrows the choice.
// clang-format off
#define HINT_FIELDS                                                                                                    \
    {"at", PLUSH_PARAM_LIST, .of = (const PlushParam[]){{"place", PLUSH_PARAM_VEC3D, .unit = "m"}, {0}},               \
     .doc = "A place, or the places of a stroke. It always takes the nearest point."},                                 \
    {"radius", PLUSH_PARAM_FLOAT, .range = {0, 1e6}, .unit = "m", .doc = "Round `at`. 0 is about an edge."},           \
    {"group", PLUSH_PARAM_STRING, .doc = "A group, or a mask that is at least a half."},                               \
    {"surface", PLUSH_PARAM_BOOL, .doc = "Takes only points on the surface."}
#define RECORDS_OF(...)                                                                                                \
    (const PlushParam[]){{"item", PLUSH_PARAM_RECORD, .of = (const PlushParam[]){__VA_ARGS__, {0}}}, {0}}
#define VALUE_HINTS                                                                                                    \
    RECORDS_OF(HINT_FIELDS, {"value", PLUSH_PARAM_FLOAT, .value = 1, .range = {-1e6, 1e6}, .doc = "The field there."}, \
               {"attribute", PLUSH_PARAM_STRING, .doc = "A painted number that `value` is multiplied by."})
// clang-format on

typedef struct {
    uint8_t *chosen;
    Vec3 *directions; // For each point, the way that the stroke runs nearest to it; zero if there is no stroke.
} Choice;

// Fails if the hint names what is not there, or chooses no point.
bool hint_choose(const Edit *edit, const PlushData *hint, Choice *choice);
// Sets a float attribute to the smoothest field that has the values of VALUE_HINTS. Later hints win.
bool hints_spread(Edit *edit, const PlushData *hints, const char *name);
// An attribute's numbers, brought to the points; NULL, with the error set, unless it is `width` numbers wide.
const float *point_numbers(const Edit *edit, const char *name, size_t width);
