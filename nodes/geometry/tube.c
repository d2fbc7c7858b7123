// A cylinder or a cone: a sleeve, a skirt or a limb.

#include "base/vec.h"
#include "geo/lattice.h"
#include "plush/node.h"

struct PlushParams {
    float radius, taper, height;
    int rows, columns;
    bool cap, st;
    const char *name;
};

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushPart tube = {.name = params->name};
    Lattice lattice = {params->rows, params->columns, .closed = true, .caps = params->cap, .st = params->st};
    Vec3 *points = lattice_create(plush_scratch(cook), &tube, lattice, plush_error(cook));
    if (!points)
        return false;
    for (int row = 0; row < params->rows; row++) {
        plush_poll();
        double up = 1 - (double)row / (params->rows - 1), radius = params->radius * (1 + up * (params->taper - 1));
        for (int column = 0; column < params->columns; column++) {
            double around = 2 * PI * column / params->columns;
            *points++ = vec3_from((Vec3d){radius * sin(around), (up - 0.5) * params->height, radius * cos(around)});
        }
    }
    plush_value_add(plush_scratch(cook), plush_output(cook, "out"), &tube);
    return true;
}

PLUSH_NODE(tube) = {
    .doc = "A cylinder or a cone along Y, centred on the origin.",
    .outputs = {{"out", PLUSH_MESH, "Rings of quads, from the top down."}},
    .params =
        {
            PLUSH_FLOAT(radius, .value = 0.5, .range = {0, 1e6}, .unit = "m", .doc = "At the bottom."),
            PLUSH_FLOAT(taper, .value = 1, .range = {0, 1e3}, .doc = "The radius at the top, as a share of `radius`."),
            PLUSH_FLOAT(height, .value = 1, .range = {0, 1e6}, .unit = "m", .doc = "From end to end."),
            PLUSH_INT(rows, .value = 10, .range = {2, PRIMITIVE_MOST_POINTS}, .doc = "Points from end to end."),
            PLUSH_INT(columns, .value = 32, .range = {3, PRIMITIVE_MOST_POINTS}, .doc = "Points round it."),
            PLUSH_BOOL(cap, .doc = "Closes each end with a polygon."),
            PLUSH_BOOL(st, .doc = "Adds texture coordinates from 0 to 1."),
            PLUSH_STRING(name, .text = "/tube", .doc = "The part's name."),
        },
    .cook = cook,
};
