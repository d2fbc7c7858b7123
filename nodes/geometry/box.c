// A box of six quads.

#include "plush/node.h"

#include <string.h>

enum { POINTS = 8, FACES = 6, SIDES = 4 };

struct PlushParams {
    PlushVec3 size;
    const char *name;
};

static bool cook(PlushCook *cook, const PlushParams *params)
{
    // The bits of a point's number say which side it is on: X, Y, then Z.
    static const int32_t corners[FACES][SIDES] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                                  {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    PlushArena *arena = plush_scratch(cook);
    PlushPart box = {.name = params->name, .kind = PLUSH_MESH};
    PlushVec3 *points = plush_part_new_points(arena, &box, POINTS), size = params->size;
    for (int i = 0; i < POINTS; i++)
        points[i] = (PlushVec3){size.x / (i & 1 ? 2 : -2), size.y / (i & 2 ? 2 : -2), size.z / (i & 4 ? 2 : -2)};
    int32_t *starts = plush_part_new_starts(arena, &box, FACES);
    for (int face = 1; face <= FACES; face++)
        starts[face] = face * SIDES;
    memcpy(plush_part_new_corners(arena, &box, FACES * SIDES), corners, sizeof corners);
    plush_value_add(arena, plush_output(cook, "out"), &box);
    return true;
}

PLUSH_NODE(box) = {
    .doc = "A closed box, centred on the origin.",
    .outputs = {{"out", PLUSH_MESH, "Six quads on eight points."}},
    .params =
        {
            PLUSH_VEC3(size, .vector = {1, 1, 1}, .range = {0, 1e6}, .unit = "m", .doc = "Along X, Y and Z."),
            PLUSH_STRING(name, .text = "/box", .doc = "The part's name."),
        },
    .cook = cook,
};
