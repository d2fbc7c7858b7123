// An input of a wrangle as one run of points, corners and faces, numbered through all its parts. What has to be worked
// out from it is made once, when a thread first asks.
#pragma once

#include "geo/adjacency.h"
#include "geo/bvh/bvh.h"
#include "lua/wrangle/strip.h"

#include <pthread.h>

typedef struct Memo Memo;

typedef struct {
    PlushArena *arena;
    const PlushValue *value;
    const char *label;                 // For messages.
    size_t *starts[PLUSH_ON_PART + 1]; // For each domain, where each part begins: part_count + 1 offsets.
    Memo *_Atomic *memos;              // A chain for each part, and one for the whole.
    pthread_mutex_t lock;
} Subject;

// An element, as its part and its index there.
typedef struct {
    size_t part, index;
} Spot;

typedef struct {
    TriMesh mesh;
    const Bvh *bvh;
} Surface;

Subject *subject_create(PlushArena *arena, const PlushValue *value, const char *label);

static inline size_t subject_count(const Subject *subject, PlushDomain domain)
{
    return subject->starts[domain][subject->value->part_count];
}

// `element` must be below the count.
Spot subject_locate(const Subject *subject, PlushDomain domain, size_t element);

// A part's attribute for each element of the domain, carried over from another domain if need be. P, N, and a curve's
// `u` and `curve` are worked out. False if there is no such attribute.
bool subject_strip(Subject *subject, size_t part, PlushDomain domain, const char *name, Strip *strip);
// The type that it has on the first part to have it; TYPE_UNKNOWN if none has.
int subject_type(Subject *subject, PlushDomain domain, const char *name);
// Appends the names of all parts' attributes, in the arena.
void subject_names(const Subject *subject, PlushArena *arena, NameList *names);

// These three are about value_origin.
const Bvh *subject_point_tree(Subject *subject);
const Surface *subject_surface(Subject *subject);
const Box *subject_bounds(Subject *subject);
const Adjacency *subject_neighbours(Subject *subject, size_t part);
const Adjacency *subject_point_faces(Subject *subject, size_t part);
