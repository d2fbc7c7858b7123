// Dual marching cubes: a point for each sheet of the surface in a cube, and a face round each edge that it crosses.
#include "geo/field/contour.h"

#include "base/list.h"
#include "base/map.h"

#include <string.h>

// An edge of a cube goes by 8 * its axis + its lower corner, so a set of them is a mask.
enum { EDGE_NAMES = 24, CUBE_CASES = 256 };

typedef struct {
    PlushArena *arena;
    const Volume *volume;
    float level;
    uint32_t sheets[CUBE_CASES][EDGE_NAMES]; // For each set of inside corners, the edges on one sheet with each edge.
    IndexMap numbers;
    LIST(Vec3) points;
    IndexList corners, ends;
} Contour;

static bool is_inside(const Contour *contour, float value)
{
    return (value < contour->level) != (contour->volume->background < contour->level);
}

static bool is_crossed(unsigned inside, int corner, int axis)
{
    return (inside >> corner ^ inside >> (corner ^ 1 << axis)) & 1;
}

static int edge_name(int corner, int axis) { return 8 * axis + (corner & ~(1 << axis)); }

// The next edge that the surface crosses on the face spanned by `axis` and `other`. On a face with four crossings it
// cuts off the inside corners, and since that depends on the face alone, neighbouring cubes agree.
static int edge_across(unsigned inside, int edge, int other)
{
    int axis = edge / 8, corner = inside >> edge % 8 & 1 ? edge % 8 : edge % 8 ^ 1 << axis;
    while (!is_crossed(inside, corner, other)) {
        corner ^= 1 << other;
        int turned = axis;
        axis = other;
        other = turned;
    }
    return edge_name(corner, other);
}

static uint32_t sheet_from(unsigned inside, int edge, uint32_t sheet)
{
    if (sheet >> edge & 1)
        return sheet;
    sheet = sheet_from(inside, edge_across(inside, edge, (edge / 8 + 1) % 3), sheet | 1U << edge);
    return sheet_from(inside, edge_across(inside, edge, (edge / 8 + 2) % 3), sheet);
}

typedef struct {
    Cell low;
    float values[8];
    unsigned inside;
} Cube;

static Cube cube_at(const Contour *contour, Cell low)
{
    Cube cube = {low};
    volume_cube(contour->volume, low, cube.values);
    for (int k = 0; k < 8; k++)
        cube.inside |= (unsigned)is_inside(contour, cube.values[k]) << k;
    return cube;
}

static Vec3 mean_crossing(const Contour *contour, const Cube *cube, uint32_t edges)
{
    Vec3 sum = {0};
    for (uint32_t left = edges; left; left &= left - 1) {
        int edge = __builtin_ctz(left), from = edge % 8, to = from | 1 << edge / 8;
        float share = (contour->level - cube->values[from]) / (cube->values[to] - cube->values[from]);
        sum = vec3_add(sum, vec3_lerp(volume_place(contour->volume, cube_corner(cube->low, from)),
                                      volume_place(contour->volume, cube_corner(cube->low, to)), share));
    }
    return vec3_scale(sum, 1 / (float)__builtin_popcount(edges));
}

// The mean of the crossings lies under a curved surface: one step of Newton's method lifts it.
static Vec3 lift(const Contour *contour, Vec3 place)
{
    Vec3 gradient;
    float excess = volume_sample_gradient(contour->volume, place, &gradient) - contour->level;
    float slope = vec3_length(gradient), most = contour->volume->voxel / 4;
    return slope > 0 ? vec3_add_scaled(place, vec3_unit(gradient), clampf(-excess / slope, -most, most)) : place;
}

// Adds a corner at the point that stands for these edges of the cube.
static void add_corner(Contour *contour, const Cube *cube, uint32_t edges)
{
    const Volume *volume = contour->volume;
    Cell first = tile_voxel(volume->low, 0);
    uint64_t key = (uint64_t)((int64_t)cube->low.z - first.z + 1);
    key = key * (uint64_t)(volume->size.y * TILE_SIDE + 1) + (uint64_t)(cube->low.y - first.y + 1);
    key = key * (uint64_t)(volume->size.x * TILE_SIDE + 1) + (uint64_t)(cube->low.x - first.x + 1);
    int32_t *number = index_map_slot(contour->arena, &contour->numbers, key << EDGE_NAMES | edges);
    if (*number < 0) {
        *number = (int32_t)contour->points.count;
        LIST_PUSH(contour->arena, &contour->points, lift(contour, mean_crossing(contour, cube, edges)));
    }
    LIST_PUSH(contour->arena, &contour->corners, *number);
}

// A face with four crossings carries two edges of the mesh, which may have the same ends. A point in the middle of
// each keeps them apart. `cube` lies on the higher side of that face, and `along` is the face's other axis.
static void add_saddle_corner(Contour *contour, const Cube *cube, int edge, int along)
{
    int corner = edge % 8, axis = edge / 8;
    if (is_crossed(cube->inside, corner, along) && is_crossed(cube->inside, corner ^ 1 << axis, along))
        add_corner(contour, cube, 1U << edge | 1U << edge_across(cube->inside, edge, along));
}

static Cell step(Cell cell, int axis, int32_t count)
{
    return (Cell){cell.x + (axis == 0) * count, cell.y + (axis == 1) * count, cell.z + (axis == 2) * count};
}

// The face round the edge that leaves `voxel` along `axis`.
static void add_face(Contour *contour, Cell voxel, int axis, bool starts_inside)
{
    int u = (axis + (starts_inside ? 1 : 2)) % 3, v = 3 - axis - u;
    const int corners[4] = {0, 1 << u, 1 << u | 1 << v, 1 << v}; // Which corner `voxel` is, in each cube.
    Cube cubes[4];
    for (int k = 0; k < 4; k++)
        cubes[k] = cube_at(contour, step(step(voxel, u, -(corners[k] >> u & 1)), v, -(corners[k] >> v & 1)));
    for (int k = 0; k < 4; k++) {
        int edge = edge_name(corners[k], axis), higher = k < 2 ? k : (k + 1) % 4;
        uint32_t *sheet = &contour->sheets[cubes[k].inside][edge];
        if (!*sheet)
            *sheet = sheet_from(cubes[k].inside, edge, 0);
        add_corner(contour, &cubes[k], *sheet);
        add_saddle_corner(contour, &cubes[higher], edge_name(corners[higher], axis), k % 2 ? u : v);
    }
    LIST_PUSH(contour->arena, &contour->ends, (int32_t)contour->corners.count);
}

static void contour_tile(Contour *contour, size_t tile)
{
    const Volume *volume = contour->volume;
    const float *values = volume->values + tile * TILE_VOXELS;
    for (int axis = 0; axis < 3; axis++) {
        bool is_first = volume_tile(volume, step(volume->tiles[tile], axis, -1)) < 0;
        for (int offset = 0, stride = 1 << TILE_SHIFT * axis; offset < TILE_VOXELS; offset++) {
            Cell voxel = tile_voxel(volume->tiles[tile], offset);
            int along = offset >> TILE_SHIFT * axis & (TILE_SIDE - 1);
            bool inside = is_inside(contour, values[offset]);
            float next = along < TILE_SIDE - 1 ? values[offset + stride] : volume_voxel(volume, step(voxel, axis, 1));
            if (inside != is_inside(contour, next))
                add_face(contour, voxel, axis, inside);
            if (is_first && along == 0 && inside != is_inside(contour, volume_voxel(volume, step(voxel, axis, -1))))
                add_face(contour, step(voxel, axis, -1), axis, !inside);
        }
    }
}

PlushPart contour_volume(PlushArena *arena, const Volume *volume, float level, const char *name)
{
    Contour contour = {plush_arena_create(arena), volume, level};
    for (size_t tile = 0; tile < volume->tile_count; tile++) {
        contour_tile(&contour, tile);
        plush_poll();
    }
    PlushPart part = {.name = name, .kind = PLUSH_MESH, .origin = volume->origin};
    Vec3 *points = plush_part_new_points(arena, &part, contour.points.count);
    int32_t *starts = plush_part_new_starts(arena, &part, contour.ends.count);
    int32_t *corners = plush_part_new_corners(arena, &part, contour.corners.count);
    if (part.face_count) {
        memcpy(points, contour.points.items, part.point_count * sizeof *points);
        memcpy(starts + 1, contour.ends.items, part.face_count * sizeof *starts);
        memcpy(corners, contour.corners.items, part.corner_count * sizeof *corners);
    }
    plush_arena_destroy(contour.arena);
    return part;
}
