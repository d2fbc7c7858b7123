// A flat sheet of quads.

#include "geo/lattice.h"
#include "plush/node.h"

struct PlushParams {
    PlushVec2 size;
    int rows, columns;
    bool st;
    const char *name;
};

static float spread(int index, int count, float size) { return (float)(((double)index / (count - 1) - 0.5) * size); }

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushPart grid = {.name = params->name};
    Lattice lattice = {params->rows, params->columns, .st = params->st};
    PlushVec3 *points = lattice_create(plush_scratch(cook), &grid, lattice, plush_error(cook));
    if (!points)
        return false;
    for (int row = 0; row < params->rows; row++)
        for (int column = 0; column < params->columns; column++)
            *points++ = (PlushVec3){spread(column, params->columns, params->size.x), 0,
                                    spread(row, params->rows, params->size.y)};
    plush_value_add(plush_scratch(cook), plush_output(cook, "out"), &grid);
    return true;
}

PLUSH_NODE(grid) = {
    .doc = "A sheet of quads in the XZ plane, centred on the origin and facing up.",
    .outputs = {{"out", PLUSH_MESH, "The sheet. Its points run along X, then along Z."}},
    .params =
        {
            PLUSH_VEC2(size, .vector = {1, 1}, .range = {0, 1e6}, .unit = "m", .doc = "Along X and Z."),
            PLUSH_INT(rows, .value = 10, .range = {2, PRIMITIVE_MOST_POINTS}, .doc = "Points along Z."),
            PLUSH_INT(columns, .value = 10, .range = {2, PRIMITIVE_MOST_POINTS}, .doc = "Points along X."),
            PLUSH_BOOL(st, .doc = "Adds texture coordinates from 0 to 1. Cloth takes them for its flat panel."),
            PLUSH_STRING(name, .text = "/grid", .doc = "The part's name."),
        },
    .cook = cook,
};
