// A groom bound to its skin, laid out for vector code: blocks of neighbouring hairs with equal point counts.
//
// A hair's place in that layout is its slot: BLOCK * block + lane. A block that is not full repeats its last hair.
#pragma once

#include "base/block.h"
#include "sim/hair/skin.h"
#include "sim/hair/strands.h"

typedef struct {
    int32_t firsts[BLOCK]; // Each hair's first point.
    int32_t triangles[BLOCK];
    float u[BLOCK], v[BLOCK];
    Vec3Block offsets; // From the skin to the root, at rest.
} RootBlock;

typedef struct {
    size_t used; // Lanes with a hair of their own.
    size_t segment_count;
    Vec3Block *segments; // From each point to the next, at rest.
} HairBlock;

// What is odd about a groom. All such hairs are still carried along.
typedef struct {
    size_t off_skin; // Roots further from the skin than 2 mm and a quarter of their hair's length.
    float farthest;  // Metres.
    size_t one_point, zero_length;
} CoatFaults;

typedef struct {
    const Skin *skin;
    Strands rest;
    size_t block_count;
    const HairBlock *blocks;
    const RootBlock *roots;
    const int32_t *hairs; // For each slot.
    float side;           // -1 if the hair grows on the back of the skin's faces, else 1.
    float mean_length;    // Metres.
    CoatFaults faults;
} Coat;

// Binds each root to the nearest place on the skin, which must have a triangle. Keeps pointers to both.
Coat coat_create(PlushArena *arena, const Skin *skin, const Strands *rest);

// One hair of a coat, for scalar code.
typedef struct {
    size_t slot;
    size_t first, point_count;
    Root root;
} Hair;

static inline size_t coat_slot_count(const Coat *coat) { return coat->block_count * BLOCK; }

static inline Hair coat_hair(const Coat *coat, size_t slot)
{
    const RootBlock *roots = &coat->roots[slot / BLOCK];
    size_t lane = slot % BLOCK;
    return (Hair){slot, (size_t)roots->firsts[lane], coat->blocks[slot / BLOCK].segment_count + 1,
                  (Root){roots->triangles[lane], roots->u[lane], roots->v[lane]}};
}

// False for a slot that only repeats another.
static inline bool coat_uses(const Coat *coat, size_t slot) { return slot % BLOCK < coat->blocks[slot / BLOCK].used; }

// Calls `visit` once for each hair, on all threads.
void coat_each(const Coat *coat, void (*visit)(void *context, Hair hair), void *context);

// Fills `points` with the hairs as the skin carries them, each rigidly.
void coat_carry(const Coat *coat, const SkinPose *pose, Vec3 *points);

// Turns directions with the skin: one for each point or, if `per_hair`, for each hair.
void coat_turn_vectors(const Coat *coat, const SkinPose *pose, bool per_hair, const Vec3 *rest, Vec3 *turned);
