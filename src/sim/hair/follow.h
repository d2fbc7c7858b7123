// Dense hair that follows guides.
//
// Each segment of a guide has turned by some rotation from where the skin alone would carry it. A hair blends the
// rotations of three guides and turns its own segments by them, so it keeps its length, its curl and its root.
#pragma once

#include "sim/hair/coat.h"

enum { GUIDES_PER_HAIR = 3 };

typedef struct {
    int32_t rows[GUIDES_PER_HAIR][BLOCK]; // Where each guide's rotations begin in a frame's table.
    float weights[GUIDES_PER_HAIR][BLOCK];
} LinkBlock;

typedef struct {
    const Coat *hairs, *guides;
    size_t samples; // Rotations in the table for each guide.
    const LinkBlock *links;
    size_t unguided; // Hairs on a piece of skin with no guide. They just ride on it.
} Following;

// Links each hair to the guides that are nearest over the skin, never through the air. Both coats have one skin.
Following following_create(PlushArena *arena, const Coat *hairs, const Coat *guides);

// Fills `points`, given the guides' points in this pose.
void following_pose(PlushArena *arena, const Following *following, const SkinPose *pose, const Vec3 *guide_points,
                    Vec3 *points);

// The table begins with a guide that never turns.
static inline size_t following_row(const Following *following, size_t guide_slot)
{
    return (guide_slot + 1) * following->samples;
}
