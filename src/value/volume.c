#include "value/volume.h"

#include "value/part.h"

#include <string.h>

enum {
    MOST_TABLE_ENTRIES = 1 << 25,
    MOST_FLOATS = 1 << 29,
    FARTHEST_VOXEL = 1 << 22, // From the origin. Beyond it a float cannot tell places within a voxel apart.
};

#define VOXEL ".voxel"
#define BACKGROUND ".background"
#define LAYOUT ".layout"
#define TABLE ".table"
#define TILES ".tiles"
#define VALUES ".values"

typedef struct {
    int32_t width;
    Cell low, size;
} Layout;

enum { LAYOUT_INTS = sizeof(Layout) / sizeof(int32_t) };

static size_t table_size(const Volume *volume)
{
    return (size_t)volume->size.x * (size_t)volume->size.y * (size_t)volume->size.z;
}

static size_t float_count(const Volume *volume) { return volume->tile_count * TILE_VOXELS * (size_t)volume->width; }

// NULL unless the part has just such an array.
static void *find_array(const PlushPart *part, const char *name, PlushType type, size_t count)
{
    const PlushAttribute *array = plush_part_find(part, name);
    return array && array->type == type && array->count == count ? (void *)array->items : NULL;
}

bool volume_of_part(const PlushPart *part, Volume *volume, PlushError *error)
{
    const Layout *layout = find_array(part, LAYOUT, PLUSH_TYPE_INT, LAYOUT_INTS);
    const float *voxel = find_array(part, VOXEL, PLUSH_TYPE_FLOAT, 1);
    const float *background = find_array(part, BACKGROUND, PLUSH_TYPE_FLOAT, 1);
    const PlushAttribute *tiles = plush_part_find(part, TILES);
    if (part->kind != PLUSH_VOLUME || !layout || !voxel || !background || !tiles)
        return plush_error_set(error, "%s is not a volume", part->name);
    *volume = (Volume){part->origin, *voxel, *background, layout->width, layout->low, layout->size};
    volume->tile_count = tiles->count / 3;
    volume->table = find_array(part, TABLE, PLUSH_TYPE_INT, table_size(volume));
    volume->tiles = find_array(part, TILES, PLUSH_TYPE_INT, 3 * volume->tile_count);
    volume->values = find_array(part, VALUES, PLUSH_TYPE_FLOAT, float_count(volume));
    if (!volume->table || !volume->tiles || !volume->values)
        return plush_error_set(error, "the arrays of volume %s do not fit together", part->name);
    return true;
}

static void add_array(PlushArena *arena, PlushPart *part, const char *name, PlushType type, const void *items,
                      size_t count)
{
    void *copy = part_new_raw(arena, part, name, PLUSH_ON_PART, type, count);
    if (count)
        memcpy(copy, items, count * plush_type_size(type));
}

PlushPart volume_to_part(PlushArena *arena, const Volume *volume, const char *name)
{
    PlushPart part = {.name = name, .kind = PLUSH_VOLUME, .origin = volume->origin};
    add_array(arena, &part, VOXEL, PLUSH_TYPE_FLOAT, &volume->voxel, 1);
    add_array(arena, &part, BACKGROUND, PLUSH_TYPE_FLOAT, &volume->background, 1);
    add_array(arena, &part, LAYOUT, PLUSH_TYPE_INT, &(Layout){volume->width, volume->low, volume->size}, LAYOUT_INTS);
    add_array(arena, &part, TABLE, PLUSH_TYPE_INT, volume->table, table_size(volume));
    add_array(arena, &part, TILES, PLUSH_TYPE_INT, volume->tiles, 3 * volume->tile_count);
    buffer_hold(arena, volume->values);
    plush_part_share(arena, &part,
                     (PlushAttribute){VALUES, PLUSH_ON_PART, PLUSH_TYPE_FLOAT, float_count(volume), volume->values});
    return part;
}

// Reading.

static inline int32_t find_tile(const Volume *volume, Cell tile)
{
    bool is_covered = (uint32_t)(tile.x - volume->low.x) < (uint32_t)volume->size.x &&
                      (uint32_t)(tile.y - volume->low.y) < (uint32_t)volume->size.y &&
                      (uint32_t)(tile.z - volume->low.z) < (uint32_t)volume->size.z;
    return is_covered ? *volume_slot(volume, tile) : TILE_OUTSIDE;
}

int32_t volume_tile(const Volume *volume, Cell tile) { return find_tile(volume, tile); }

static inline float read_voxel(const Volume *volume, Cell voxel, size_t width, size_t channel)
{
    int32_t tile = find_tile(volume, tile_of(voxel));
    if (tile < 0)
        return tile == TILE_INSIDE ? -volume->background : volume->background;
    return volume->values[((size_t)tile * TILE_VOXELS + tile_offset(voxel)) * width + channel];
}

float volume_voxel(const Volume *volume, Cell voxel) { return read_voxel(volume, voxel, 1, 0); }

// Rounds down. Places far beyond any volume, and NaN, are brought in to where there is only background.
static inline int32_t split_coordinate(float voxels, float *share)
{
    voxels = clampf(voxels, -2.0F * FARTHEST_VOXEL, 2.0F * FARTHEST_VOXEL);
    int32_t whole = (int32_t)voxels;
    whole -= (float)whole > voxels;
    *share = voxels - (float)whole;
    return whole;
}

static inline Cell split_place(const Volume *volume, Vec3 place, Vec3 *shares)
{
    place = vec3_scale(place, 1 / volume->voxel);
    return (Cell){split_coordinate(place.x, &shares->x), split_coordinate(place.y, &shares->y),
                  split_coordinate(place.z, &shares->z)};
}

// The eight voxels from `low` up, x fastest.
__attribute__((always_inline)) static inline void read_cube(const Volume *volume, Cell low, size_t width,
                                                            size_t channel, float corners[8])
{
    const int32_t last = TILE_SIDE - 1;
    int32_t tile = find_tile(volume, tile_of(low));
    if ((low.x & last) == last || (low.y & last) == last || (low.z & last) == last || tile < 0) {
#pragma GCC unroll 8
        for (int k = 0; k < 8; k++)
            corners[k] = read_voxel(volume, cube_corner(low, k), width, channel);
        return;
    }
    const float *first = volume->values + ((size_t)tile * TILE_VOXELS + tile_offset(low)) * width + channel;
#pragma GCC unroll 8
    for (int k = 0; k < 8; k++)
        corners[k] = first[tile_offset(cube_corner((Cell){0}, k)) * width];
}

void volume_cube(const Volume *volume, Cell low, float corners[8]) { read_cube(volume, low, 1, 0, corners); }

static inline float bilinear(float a, float b, float c, float d, float across, float up)
{
    return lerpf(lerpf(a, b, across), lerpf(c, d, across), up);
}

static inline float trilinear(const float c[8], Vec3 at)
{
    return lerpf(bilinear(c[0], c[1], c[2], c[3], at.x, at.y), bilinear(c[4], c[5], c[6], c[7], at.x, at.y), at.z);
}

float volume_sample(const Volume *volume, Vec3 place)
{
    float corners[8];
    Vec3 at;
    read_cube(volume, split_place(volume, place, &at), 1, 0, corners);
    return trilinear(corners, at);
}

float volume_sample_gradient(const Volume *volume, Vec3 place, Vec3 *gradient)
{
    float c[8];
    Vec3 at;
    read_cube(volume, split_place(volume, place, &at), 1, 0, c);
    Vec3 rise = {bilinear(c[1] - c[0], c[3] - c[2], c[5] - c[4], c[7] - c[6], at.y, at.z),
                 bilinear(c[2] - c[0], c[3] - c[1], c[6] - c[4], c[7] - c[5], at.x, at.z),
                 bilinear(c[4] - c[0], c[5] - c[1], c[6] - c[2], c[7] - c[3], at.x, at.y)};
    *gradient = vec3_scale(rise, 1 / volume->voxel);
    return trilinear(c, at);
}

Vec3 volume_sample_vector(const Volume *volume, Vec3 place)
{
    float corners[3][8];
    Vec3 at;
    Cell low = split_place(volume, place, &at);
    for (size_t channel = 0; channel < 3; channel++)
        read_cube(volume, low, 3, channel, corners[channel]);
    return (Vec3){trilinear(corners[0], at), trilinear(corners[1], at), trilinear(corners[2], at)};
}

Box volume_bounds(const Volume *volume)
{
    Box bounds = BOX_EMPTY;
    for (size_t i = 0; i < volume->tile_count; i++)
        bounds = box_join(bounds, tile_box(volume, volume->tiles[i]));
    return bounds;
}

// Building.

static bool refuse_voxel(float voxel, double growth, PlushError *error)
{
    return plush_error_set(error, "a voxel of %g m makes too large a volume: try %.2g m or more", voxel,
                           1.2 * growth * voxel);
}

bool volume_begin(PlushArena *arena, Volume *volume, Box bounds, float voxel, int width, float background,
                  PlushError *error)
{
    *volume = (Volume){.voxel = voxel, .background = background, .width = width};
    if (bounds.low.x > bounds.high.x)
        return true;
    double entries = 1, farthest = 0;
    for (int axis = 0; axis < 3; axis++) {
        double low = (double)vec3_axis(bounds.low, axis) / voxel, high = (double)vec3_axis(bounds.high, axis) / voxel;
        entries *= (high - low) / TILE_SIDE + 2;
        farthest = fmax(farthest, fmax(-low, high));
    }
    if (!(entries <= MOST_TABLE_ENTRIES && farthest <= FARTHEST_VOXEL))
        return refuse_voxel(voxel, fmax(cbrt(entries / MOST_TABLE_ENTRIES), farthest / FARTHEST_VOXEL), error);
    Vec3 shares;
    Cell low = tile_of(split_place(volume, bounds.low, &shares));
    Cell high = tile_of(split_place(volume, bounds.high, &shares));
    volume->low = low;
    volume->size = (Cell){high.x - low.x + 1, high.y - low.y + 1, high.z - low.z + 1};
    volume->table = PLUSH_NEW_RAW(arena, int32_t, table_size(volume));
    for (size_t i = 0; i < table_size(volume); i++)
        volume->table[i] = TILE_OUTSIDE;
    return true;
}

static inline int32_t first_voxel(float voxels, int32_t low_tile)
{
    float share;
    return -split_coordinate(-maxf(voxels, (float)(low_tile * TILE_SIDE)), &share);
}

static inline int32_t last_voxel(float voxels, int32_t end_tile)
{
    float share;
    return split_coordinate(minf(voxels, (float)(end_tile * TILE_SIDE - 1)), &share);
}

CellRange volume_range(const Volume *volume, Box box)
{
    Vec3 low = vec3_scale(box.low, 1 / volume->voxel), high = vec3_scale(box.high, 1 / volume->voxel);
    Cell first = volume->low, size = volume->size;
    return (CellRange){{first_voxel(low.x, first.x), first_voxel(low.y, first.y), first_voxel(low.z, first.z)},
                       {last_voxel(high.x, first.x + size.x), last_voxel(high.y, first.y + size.y),
                        last_voxel(high.z, first.z + size.z)}};
}

void volume_touch(Volume *volume, Box box)
{
    CellRange range = volume_range(volume, box);
    if (range_is_empty(range))
        return;
    Cell low = tile_of(range.low), high = tile_of(range.high);
    for (int32_t z = low.z; z <= high.z; z++)
        for (int32_t y = low.y; y <= high.y; y++) {
            int32_t *row = volume_slot(volume, (Cell){low.x, y, z});
            for (int32_t i = 0; i <= high.x - low.x; i++)
                row[i] = TILE_WANTED;
        }
}

bool volume_allocate(PlushArena *arena, Volume *volume, PlushError *error)
{
    for (size_t i = 0; i < table_size(volume); i++)
        volume->tile_count += volume->table[i] == TILE_WANTED;
    if (float_count(volume) > MOST_FLOATS)
        return refuse_voxel(volume->voxel, sqrt((double)float_count(volume) / MOST_FLOATS), error);
    volume->tiles = PLUSH_NEW_RAW(arena, Cell, volume->tile_count);
    volume->values = buffer_create(arena, float_count(volume), sizeof(float), SCALAR_FLOAT);
    int32_t count = 0, *slot = volume->table;
    for (int32_t z = 0; z < volume->size.z; z++)
        for (int32_t y = 0; y < volume->size.y; y++)
            for (int32_t x = 0; x < volume->size.x; x++, slot++)
                if (*slot == TILE_WANTED) {
                    volume->tiles[count] = (Cell){volume->low.x + x, volume->low.y + y, volume->low.z + z};
                    *slot = count++;
                }
    float background = volume->background, *values = volume->values;
    for (size_t i = 0, end = float_count(volume); i < end; i += TILE_VOXELS)
        for (size_t k = 0; k < TILE_VOXELS; k++)
            values[i + k] = background;
    return true;
}
