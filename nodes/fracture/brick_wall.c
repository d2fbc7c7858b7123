// A wall of bricks in running bond.
#include "base/random.h"
#include "geo/box_mesh.h"
#include "plush/node.h"

enum { MOST_BRICKS = 200000 };
static const double SLIVER = 0.02; // Of a brick's length: no shorter end is laid.

struct PlushParams {
    int rows, columns;
    PlushVec3 size;
    PlushVec2 gap;
    float stagger, unevenness;
    int seed;
    const char *name;
};

static void lay(PlushCook *cook, const PlushParams *params, int row, int column, double from, double to)
{
    PlushArena *arena = plush_scratch(cook);
    PlushValue *out = plush_output(cook, "out");
    double bottom = row * ((double)params->size.y + params->gap.y), depth = params->size.z / 2;
    double proud = params->unevenness * (2 * random_unit((uint64_t)params->seed, out->part_count) - 1);
    Box box = {vec3_from((Vec3d){from, bottom, proud - depth}),
               vec3_from((Vec3d){to, bottom + params->size.y, proud + depth})};
    PlushPart brick = box_mesh(arena, box, plush_format(arena, "%s/brick_%d_%d", params->name, row, column));
    *(int32_t *)plush_part_new_attribute(arena, &brick, "row", PLUSH_ON_PART, PLUSH_TYPE_INT) = row;
    *(int32_t *)plush_part_new_attribute(arena, &brick, "column", PLUSH_ON_PART, PLUSH_TYPE_INT) = column;
    plush_value_add(arena, out, &brick);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    if ((double)params->rows * params->columns > MOST_BRICKS)
        return plush_fail(cook, "%d rows of %d bricks are too many: the limit is %d", params->rows, params->columns,
                          MOST_BRICKS);
    double pitch = (double)params->size.x + params->gap.x, end = (params->columns * pitch - params->gap.x) / 2;
    for (int row = 0; row < params->rows; row++)
        for (int i = 0, column = 0; i <= params->columns; i++) {
            double start = (i - fmod(row * (double)params->stagger, 1)) * pitch - end;
            double from = fmax(start, -end), to = fmin(start + params->size.x, end);
            if (to - from > SLIVER * params->size.x)
                lay(cook, params, row, column++, from, to);
        }
    return true;
}

// clang-format off
PLUSH_NODE(brick_wall) = {
    .doc = "A wall of staggered bricks that stands on the origin and runs along X. Cut bricks square off its ends.",
    .outputs = {{"out", PLUSH_MESH, "A part for each brick, named NAME/brick_ROW_COLUMN, with `row` and `column`."}},
    .params = {
        PLUSH_INT(rows, .value = 8, .range = {0, MOST_BRICKS}, .doc = "Courses, from the ground up."),
        PLUSH_INT(columns, .value = 4, .range = {0, MOST_BRICKS}, .doc = "Bricks in the first course."),
        PLUSH_VEC3(size, .vector = {0.24, 0.053, 0.115}, .range = {1e-4, 1e3}, .unit = "m", .doc = "Of a brick."),
        PLUSH_VEC2(gap, .vector = {0.01, 0.01}, .range = {0, 1e3}, .unit = "m", .doc = "Between bricks and courses."),
        PLUSH_FLOAT(stagger, .value = 0.5, .range = {0, 1}, .doc = "How far each course is shifted, in bricks."),
        PLUSH_FLOAT(unevenness, .range = {0, 1e3}, .unit = "m", .doc = "How far a brick may stand out of the wall."),
        PLUSH_INT(seed, .doc = "Picks other unevenness."),
        PLUSH_STRING(name, .text = "/wall", .doc = "What the parts' names begin with."),
    },
    .cook = cook,
};
// clang-format on
