// Looks inside the kinds of part whose layout is private.
#include "plush/probe.h"

#include "base/entry.h"
#include "value/morphs.h"
#include "value/volume.h"

enum { MOST_SLICE_SIDE = 256 }; // Points.

static void join_grid(PlushArena *arena, PlushPart *grid, const int32_t sides[2])
{
    size_t count = (size_t)(sides[0] - 1) * (size_t)(sides[1] - 1);
    int32_t *starts = plush_part_new_starts(arena, grid, count);
    int32_t *corners = plush_part_new_corners(arena, grid, 4 * count);
    for (int32_t face = 0; face < (int32_t)count; face++) {
        int32_t first = face + face / (sides[0] - 1);
        const int32_t quad[] = {first, first + 1, first + 1 + sides[0], first + sides[0]};
        for (int k = 0; k < 4; k++)
            corners[4 * face + k] = quad[k];
        starts[face] = 4 * face;
    }
    starts[count] = 4 * (int32_t)count;
}

bool plush_volume_slice(PlushArena *arena, const PlushPart *part, int axis, double share, PlushPart *slice,
                        PlushError *error)
{
    GUARDED(error, false);
    Volume volume;
    if (!volume_of_part(part, &volume, error))
        return false;
    *slice = (PlushPart){part->name, PLUSH_MESH, part->origin};
    if (!volume.tile_count)
        return true;
    Box box = volume_bounds(&volume);
    const float low[] = {box.low.x, box.low.y, box.low.z};
    const float size[] = {box.high.x - low[0], box.high.y - low[1], box.high.z - low[2]};
    const int across[] = {(axis + 1) % 3, (axis + 2) % 3};
    int32_t sides[2];
    for (int k = 0; k < 2; k++)
        sides[k] = (int32_t)clampf(roundf(size[across[k]] / volume.voxel) + 1, 2, MOST_SLICE_SIDE);

    Vec3 *points = plush_part_new_points(arena, slice, (size_t)sides[0] * (size_t)sides[1]);
    void *values = plush_part_new_attribute(arena, slice, "value", PLUSH_ON_POINT,
                                            volume.width == 1 ? PLUSH_TYPE_FLOAT : PLUSH_TYPE_VECTOR);
    for (int32_t i = 0; i < (int32_t)slice->point_count; i++) {
        const int32_t steps[] = {i % sides[0], i / sides[0]};
        float place[3];
        place[axis] = low[axis] + (float)share * size[axis];
        for (int k = 0; k < 2; k++)
            place[across[k]] = low[across[k]] + size[across[k]] * (float)steps[k] / (float)(sides[k] - 1);
        points[i] = (Vec3){place[0], place[1], place[2]};
        if (volume.width == 1)
            ((float *)values)[i] = volume_sample(&volume, points[i]);
        else
            ((Vec3 *)values)[i] = volume_sample_vector(&volume, points[i]);
    }
    join_grid(arena, slice, sides);
    return true;
}

static Vec3 move_at(const MorphShape *shape, size_t point)
{
    for (size_t b = 0; b < shape->block_count; b++)
        if ((size_t)shape->blocks[b] == point / MORPH_BLOCK)
            return vec3_scale(shape->moves[b * MORPH_BLOCK + point % MORPH_BLOCK], 1 / shape->at);
    return (Vec3){0};
}

bool plush_morphs_at(PlushArena *arena, const PlushPart *part, size_t point, PlushData *moves, PlushError *error)
{
    GUARDED(error, false);
    Morphs morphs;
    if (!morphs_of_part(arena, part, &morphs, error))
        return false;
    if (point >= part->point_count)
        return plush_error_set(error, "%s has no point %zu", part->name, point);
    *moves = PLUSH_DATA_EMPTY_RECORD;
    for (const MorphTarget *target = morphs.targets.items; target < morphs.targets.items + morphs.targets.count;
         target++) {
        Vec3 move = move_at(&target->shapes[target->shape_count - 1], point);
        const PlushData numbers[] = {PLUSH_DATA_OF_NUMBER(move.x), PLUSH_DATA_OF_NUMBER(move.y),
                                     PLUSH_DATA_OF_NUMBER(move.z)};
        plush_data_put(arena, moves, target->name,
                       (PlushData){PLUSH_DATA_LIST, 3, .items = PLUSH_COPY(arena, PlushData, numbers, 3)});
    }
    return true;
}
