// An input of a wrangle as one run of points, corners and faces, numbered through all its parts. What has to be worked
// out from it is made once, when a thread first asks.
#pragma once

#include "geo/adjacency.h"
#include "geo/bvh.h"
#include "lua/wrangle/store.h"

#include <pthread.h>

typedef struct Memo Memo;

typedef struct {
    PlushArena *arena;
    const PlushValue *value;
    const char *label;                 // For messages.
    size_t *starts[PLUSH_ON_PART + 1]; // For each domain, where each part begins: part_count + 1 offsets.
    Memo *_Atomic *memos;              // A chain for each part, and one for the whole.
    pthread_mutex_t lock;
} Source;

// An element, as its part and its index there.
typedef struct {
    size_t part, index;
} Spot;

typedef struct {
    TriMesh mesh;
    const Bvh *bvh;
} Surface;

Source *source_create(PlushArena *arena, const PlushValue *value, const char *label);

static inline size_t source_count(const Source *source, PlushDomain domain)
{
    return source->starts[domain][source->value->part_count];
}

// `element` must be below the count.
Spot source_locate(const Source *source, PlushDomain domain, size_t element);
Vec3d source_place(const Source *source, Spot point);

// A part's attribute for each element of the domain, carried over from another domain if need be. P, N, and a curve's
// `u` and `curve` are worked out. False if there is no such attribute.
bool source_store(Source *source, size_t part, PlushDomain domain, const char *name, Store *store);
// The type that it has on the first part to have it; TYPE_UNKNOWN if none has.
int source_type(Source *source, PlushDomain domain, const char *name);
// Appends the names of all parts' attributes, in the arena.
void source_names(const Source *source, PlushArena *arena, NameList *names);

// These three are about value_origin.
const Bvh *source_point_tree(Source *source);
const Surface *source_surface(Source *source);
const Box *source_bounds(Source *source);
const Adjacency *source_neighbours(Source *source, size_t part);
const Adjacency *source_point_faces(Source *source, size_t part);
