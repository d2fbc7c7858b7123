// A box of six quads.

#include "geo/box_mesh.h"
#include "plush/node.h"

struct PlushParams {
    PlushVec3 size;
    const char *name;
};

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    PlushPart box =
        box_mesh(arena, (Box){vec3_scale(params->size, -0.5F), vec3_scale(params->size, 0.5F)}, params->name);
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
