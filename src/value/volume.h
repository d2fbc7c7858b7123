// Sparse volumes: a number or a vector at each point of a lattice, stored in tiles where it varies.
//
// Voxel (i, j, k) lies at voxel * (i, j, k) from the part's origin, and tile (i, j, k) begins at voxel 8 * (i, j, k).
#pragma once

#include "base/vec.h"
#include "plush/value.h"

enum { TILE_SHIFT = 3, TILE_SIDE = 1 << TILE_SHIFT, TILE_VOXELS = TILE_SIDE * TILE_SIDE * TILE_SIDE };

// What the table holds for a tile with no voxels of its own: all are `background`, or its negative.
enum { TILE_OUTSIDE = -1, TILE_INSIDE = -2, TILE_WANTED = -3 }; // The last only before volume_allocate.

typedef struct {
    int32_t x, y, z;
} Cell;

// A view of a PLUSH_VOLUME part, or a volume being built. Places are about `origin`.
typedef struct {
    Vec3d origin;
    float voxel;      // Metres.
    float background; // In a distance field, the width of the band: values are clamped to it.
    int width;        // Floats in a voxel: 1 or 3.
    Cell low, size;   // The tiles that the table covers. All beyond are outside.
    int32_t *table;   // For each of them, x fastest: its index in `tiles`, TILE_OUTSIDE or TILE_INSIDE.
    size_t tile_count;
    Cell *tiles;
    float *values; // TILE_VOXELS * width for each tile, x fastest.
} Volume;

// Fails if the part is not a well-formed volume. The view must not be written to.
bool volume_of_part(const PlushPart *part, Volume *volume, PlushError *error);
// The part shares the volume's values, which must not change afterwards.
PlushPart volume_to_part(PlushArena *arena, const Volume *volume, const char *name);

// Trilinear samples: of a scalar volume; the same with its gradient, per metre; of a vector volume.
float volume_sample(const Volume *volume, Vec3 place);
float volume_sample_gradient(const Volume *volume, Vec3 place, Vec3 *gradient);
Vec3 volume_sample_vector(const Volume *volume, Vec3 place);
// One voxel of a scalar volume.
float volume_voxel(const Volume *volume, Cell voxel);
// The eight voxels of a scalar volume that cube_corner lists.
void volume_cube(const Volume *volume, Cell low, float corners[8]);
// The table's entry for any tile.
int32_t volume_tile(const Volume *volume, Cell tile);

// Building: begin, touch what will vary, allocate, then write `values`. `begin` and `allocate` fail, naming a voxel
// size that would do, if the volume would be absurdly large.

// Sets every field but `origin`, which is left zero. `bounds` may be empty.
bool volume_begin(PlushArena *arena, Volume *volume, Box bounds, float voxel, int width, float background,
                  PlushError *error);
// Asks for the tiles that hold the voxels in `box`.
void volume_touch(Volume *volume, Box box);
// Makes those tiles, in the table's order, filled with the background.
bool volume_allocate(PlushArena *arena, Volume *volume, PlushError *error);

// The voxels within a box, from `low` to `high` inclusive.
typedef struct {
    Cell low, high;
} CellRange;

// Cut to what the table covers, so it may be empty.
CellRange volume_range(const Volume *volume, Box box);

// The box round the voxels of all tiles that have their own.
Box volume_bounds(const Volume *volume);

static inline bool range_is_empty(CellRange range)
{
    return range.low.x > range.high.x || range.low.y > range.high.y || range.low.z > range.high.z;
}

// The place in the table of a tile that it covers.
static inline int32_t *volume_slot(const Volume *volume, Cell tile)
{
    size_t row = (size_t)(tile.z - volume->low.z) * (size_t)volume->size.y + (size_t)(tile.y - volume->low.y);
    return &volume->table[row * (size_t)volume->size.x + (size_t)(tile.x - volume->low.x)];
}

static inline size_t tile_offset(Cell voxel)
{
    const size_t mask = TILE_SIDE - 1;
    return ((voxel.z & mask) * TILE_SIDE + (voxel.y & mask)) * TILE_SIDE + (voxel.x & mask);
}

// The corner's three bits are steps along x, y and z.
static inline Cell cube_corner(Cell low, int corner)
{
    return (Cell){low.x + (corner & 1), low.y + (corner >> 1 & 1), low.z + (corner >> 2)};
}

static inline Cell tile_of(Cell voxel)
{
    return (Cell){voxel.x >> TILE_SHIFT, voxel.y >> TILE_SHIFT, voxel.z >> TILE_SHIFT};
}

// The voxel at an offset in a tile.
static inline Cell tile_voxel(Cell tile, int offset)
{
    return (Cell){tile.x * TILE_SIDE + offset % TILE_SIDE, tile.y * TILE_SIDE + offset / TILE_SIDE % TILE_SIDE,
                  tile.z * TILE_SIDE + offset / (TILE_SIDE * TILE_SIDE)};
}

static inline Vec3 volume_place(const Volume *volume, Cell voxel)
{
    return vec3_scale((Vec3){(float)voxel.x, (float)voxel.y, (float)voxel.z}, volume->voxel);
}

// The box round a tile's voxels.
static inline Box tile_box(const Volume *volume, Cell tile)
{
    return (Box){volume_place(volume, tile_voxel(tile, 0)), volume_place(volume, tile_voxel(tile, TILE_VOXELS - 1))};
}
