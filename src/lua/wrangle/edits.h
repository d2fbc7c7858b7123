// Changes beyond an element's own attributes. Each chunk of elements notes its own, and all are made afterwards in the
// order of the elements, so no element sees another's and threads do not matter.
#pragma once

#include "base/map.h"
#include "lua/wrangle/subject.h"
#include "lua/wrangle/wrangle.h"

// An element's number is its number in the input or, past those, its place among the additions of the same chunk.

typedef struct {
    Vec3d place;
    int32_t target; // In the chunk's `targets`.
} NewPoint;

typedef struct {
    bool curve;
    int32_t target;
    int line;
    size_t first, count; // In the chunk's `members`.
} NewFace;

// On a new curve, a corner stands for the curve's own point. On a part, `element` is a target.
typedef struct {
    const char *name;
    PlushDomain domain;
    PlushType type;
    int line;
    size_t element;
    union {
        double numbers[MOST_COMPONENTS];
        const char *text;
    };
} Setting;

typedef struct {
    PlushDomain domain;
    size_t element;
} Removal;

typedef struct {
    NameList targets; // The names of the parts that are added to.
    LIST(NewPoint) points;
    LIST(NewFace) faces;
    LIST(size_t) members; // Points.
    LIST(Setting) settings;
    LIST(Removal) removals;
    NameList notes;
    size_t bytes;
} Edits;

// Where the code is: what the functions that note edits work on.
typedef struct {
    PlushArena *arena;
    const Subject *subject;
    Edits *edits;
    PlushDomain domain;
    size_t element, lanes;
    const double *flags; // Which of the lanes count; NULL if all do.
    bool arrays;
    const char *target; // The name of the part to add to.
    Map names;          // One lasting copy of each name.
} Editor;

enum { MOST_NOTES = 20 };

// Adds add_point, remove and the rest to the global table.
void edits_open(lua_State *lua, Editor *editor);
// Makes the edits to `value`, which has the subject's parts and elements.
bool edits_apply(PlushArena *arena, const Subject *subject, const PlushData *types, const Edits *chunks,
                 size_t chunk_count, PlushValue *value, CodeFault *fault);
