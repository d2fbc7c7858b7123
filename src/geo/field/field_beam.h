// The stages of a mesh's distance field. Each works on beams, the rows of tiles along x, which threads can share out
// because no two have a voxel in common.
#pragma once

#include "base/simd.h"
#include "value/volume.h"

typedef struct {
    Vec3 a, b, c;
} Facet;

typedef struct {
    int32_t y, z; // In tiles.
    const Facet *facets;
    const int32_t *near; // Which of them may affect it.
    size_t near_count;
} Beam;

static inline Box facet_box(const Facet *facet)
{
    return box_add(box_add((Box){facet->a, facet->a}, facet->b), facet->c);
}

// Cuts a range of voxels to the beam.
static inline CellRange beam_clip(const Beam *beam, CellRange range)
{
    Cell first = tile_voxel((Cell){0, beam->y, beam->z}, 0);
    Cell last = tile_voxel((Cell){0, beam->y, beam->z}, TILE_VOXELS - 1);
    range.low.y = range.low.y > first.y ? range.low.y : first.y;
    range.low.z = range.low.z > first.z ? range.low.z : first.z;
    range.high.y = range.high.y < last.y ? range.high.y : last.y;
    range.high.z = range.high.z < last.z ? range.high.z : last.z;
    return range;
}

// Negates the voxels, and marks the empty tiles, round which the facets of a closed surface wind.
void beam_mark_inside(PlushArena *scratch, const Volume *volume, const Beam *beam);
// Replaces each voxel by its distance to the facets less `inset`, keeping the sign of those that are negative.
SIMD_DECLARE(void, beam_measure, (PlushArena * scratch, const Volume *volume, const Beam *beam, float inset));
