// Values in the form that the page draws: plain data that points to arrays of 32-bit numbers.
#pragma once

#include "view/data.h"

#include "plush/plush.h"

// Arrays with equal bytes are one, and the page is not sent those that it has.
typedef struct {
    const char *id;
    const void *bytes;
    size_t size;
} Array;

typedef struct PacketArray PacketArray;

// One frame of some nodes.
typedef struct {
    // For each node: {node, failed, parts: [{name, kind, origin, points, faces, drawn, widgets, arrays}]}. `drawn`
    // counts the faces that are left after thinning. `arrays` is {NAME: {id, domain, width}}, with the points, starts
    // and corners under ".points", ".starts" and ".corners".
    PlushData values;
    const PacketArray *arrays;
    const PlushValue **morphs; // For each node, its value if that has morph targets.
} Packet;

typedef struct Packer Packer;

// The arena keeps the packets. Volumes are cut at `slice`, which is {axis, share} or NULL.
Packer *packer_create(PlushArena *arena, const PlushData *slice);
// The values come from an engine; NULL stands for one that failed. One thread at a time.
const Packet *packer_pack(Packer *packer, const char *const *nodes, const PlushValue *const *values, size_t count);
// Of all the arrays so far.
size_t packer_bytes(const Packer *packer);

// Calls `visit` on the arrays that drawing needs, with those of one more attribute.
void packet_visit(const Packet *packet, const char *attribute, void (*visit)(void *context, const Array *array),
                  void *context);
// Adds {frame, part, measure, detail, share, limit, place} for each finding that is over its limit.
void faults_add(PlushArena *arena, PlushData *faults, const PlushValue *value, double frame);
