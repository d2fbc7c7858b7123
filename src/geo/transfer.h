// Reading one geometry's attributes at places near it.
#pragma once

#include "geo/bvh/nearest.h"

enum { TRANSFER_MOST_SAMPLES = 64 };

typedef struct {
    PlushPart part;
    TriMesh mesh;
    const Bvh *tree; // Of the triangles if there are any, else of the points.
} TransferSource;

// All the parts as one: a surface if all are meshes, and otherwise points.
TransferSource transfer_source(PlushArena *arena, const PlushValue *value);

typedef struct {
    float radius;   // Metres.
    size_t samples; // Of a source with no surface, how many points are blended, by inverse distance.
} TransferOptions;

// Gives `to` the source's attributes on a domain, as found from `places`: one for each of its own elements on that
// domain, about the source's origin. Returns how far each had to look: INFINITY, with zero values, beyond the radius.
float *transfer_attributes(PlushArena *arena, const TransferSource *source, PlushDomain domain, const Vec3 *places,
                           TransferOptions options, PlushPart *to);
// How far a place, about the source's origin, is from it: INFINITY beyond the radius.
float transfer_distance(const TransferSource *source, Vec3 place, float radius);
