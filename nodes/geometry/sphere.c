// A ball of quads, with triangles at the poles.

#include "base/vec.h"
#include "geo/lattice.h"
#include "plush/node.h"

struct PlushParams {
    float radius;
    int rows, columns;
    bool st;
    const char *name;
};

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushPart sphere = {.name = params->name};
    Lattice lattice = {params->rows - 2, params->columns, .closed = true, .poles = true, .st = params->st};
    Vec3 *points = lattice_create(plush_scratch(cook), &sphere, lattice, plush_error(cook));
    if (!points)
        return false;
    *points++ = (Vec3){0, params->radius, 0};
    for (int row = 1; row <= lattice.rows; row++) {
        plush_poll();
        double down = PI * row / (params->rows - 1);
        for (int column = 0; column < params->columns; column++) {
            double around = 2 * PI * column / params->columns;
            Vec3d direction = {sin(down) * sin(around), cos(down), sin(down) * cos(around)};
            *points++ = vec3_from(vec3d_scale(direction, params->radius));
        }
    }
    *points = (Vec3){0, -params->radius, 0};
    plush_value_add(plush_scratch(cook), plush_output(cook, "out"), &sphere);
    return true;
}

PLUSH_NODE(sphere) = {
    .doc = "A closed ball, centred on the origin, with its poles on Y.",
    .outputs = {{"out", PLUSH_MESH, "Quads, with triangles at the poles."}},
    .params =
        {
            PLUSH_FLOAT(radius, .value = 1, .range = {0, 1e6}, .unit = "m", .doc = "From the centre to each point."),
            PLUSH_INT(rows, .value = 17, .range = {3, PRIMITIVE_MOST_POINTS}, .doc = "Points from pole to pole."),
            PLUSH_INT(columns, .value = 32, .range = {3, PRIMITIVE_MOST_POINTS}, .doc = "Points round the equator."),
            PLUSH_BOOL(st, .doc = "Adds texture coordinates from 0 to 1."),
            PLUSH_STRING(name, .text = "/sphere", .doc = "The part's name."),
        },
    .cook = cook,
};
