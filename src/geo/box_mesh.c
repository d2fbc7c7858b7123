#include "geo/box_mesh.h"

#include <string.h>

enum { POINTS = 8, FACES = 6, SIDES = 4 };

PlushPart box_mesh(PlushArena *arena, Box box, const char *name)
{
    // The bits of a point's number say which side it is on: X, Y, then Z.
    static const int32_t corners[FACES][SIDES] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                                  {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    PlushPart part = {.name = name, .kind = PLUSH_MESH};
    Vec3 *points = plush_part_new_points(arena, &part, POINTS);
    for (int i = 0; i < POINTS; i++)
        points[i] =
            (Vec3){i & 1 ? box.high.x : box.low.x, i & 2 ? box.high.y : box.low.y, i & 4 ? box.high.z : box.low.z};
    int32_t *starts = plush_part_new_starts(arena, &part, FACES);
    for (int face = 1; face <= FACES; face++)
        starts[face] = face * SIDES;
    memcpy(plush_part_new_corners(arena, &part, FACES * SIDES), corners, sizeof corners);
    return part;
}
