// Morph targets, and their form as a PLUSH_MORPHS part: the base geometry, with the targets in arrays of its own.
#pragma once

#include "base/list.h"
#include "base/vec.h"
#include "plush/value.h"

// Deltas are kept for blocks of consecutive points, and only for the blocks in which something changes.
enum { MORPH_BLOCK = 8, MOST_MORPH_TARGETS = 10000 };

// How a target, or one of its in-betweens, differs from the base.
typedef struct {
    float at; // The weight at which it is reached. Never 0, which is the base.
    size_t block_count;
    const int32_t *blocks; // Rising. Block b starts at point b x MORPH_BLOCK.
    const Vec3 *moves;     // MORPH_BLOCK for each block, in metres.
    const Vec3 *turns;     // What is added to the normals there. NULL if nothing is.
    bool will_turn;        // A plan has blocks and no deltas yet. This says whether `turns` will be among them.
} MorphShape;

typedef struct {
    const char *name;
    float weight;
    size_t shape_count;       // At least one.
    const MorphShape *shapes; // In rising order of `at`.
} MorphTarget;

typedef struct {
    PlushPart base;
    LIST(MorphTarget) targets;
} Morphs;

// From a delta for each point. `turns` may be NULL.
MorphShape morph_shape_pack(PlushArena *arena, float at, const Vec3 *moves, const Vec3 *turns, size_t point_count);
// Sets the deltas of a plan that morphs_part has made room for, as morphs_of_part gives it, before the part is used.
void morph_shape_fill(const MorphShape *shape, const Vec3 *moves, const Vec3 *turns, size_t point_count);
// The way back, for a shape's `moves` or `turns`.
Vec3 *morph_shape_unpack(PlushArena *arena, const MorphShape *shape, const Vec3 *deltas, size_t point_count);
// Adds a shape in its place, or replaces the one that is reached at the same weight. The old list stays as it was.
void morph_target_put(PlushArena *arena, MorphTarget *target, MorphShape shape);
// NULL if there is none.
MorphTarget *morphs_find(const Morphs *morphs, const char *name);

// The part shows the arrays `morph_targets` (names) and `morph_weights`.
PlushPart morphs_part(PlushArena *arena, const Morphs *morphs);
// Replaces the weights of such a part: one for each target.
void morphs_part_weigh(PlushArena *arena, PlushPart *part, const float *weights, size_t count);
// A part of geometry gives itself and no targets. The list is the caller's to change; the deltas are the part's.
bool morphs_of_part(PlushArena *arena, const PlushPart *part, Morphs *morphs, PlushError *error);
