// The surface of a volume.
#include "geo/field/contour.h"
#include "plush/node.h"

struct PlushParams {
    float level;
};

static bool add_surface(PlushCook *cook, const PlushPart *part, float level)
{
    PlushArena *arena = plush_scratch(cook);
    Volume volume;
    if (!volume_of_part(part, &volume, plush_error(cook)))
        return false;
    if (volume.width != 1)
        return plush_fail(cook, "%s holds vectors, which have no surface", part->name);
    if (volume.background > 0 && fabsf(level) >= volume.background)
        return plush_fail(cook, "%s holds distances only up to %g m: widen its `band` to reach a level of %g",
                          part->name, volume.background, level);
    if (volume.background == 0 && level == 0)
        return plush_fail(cook, "%s is zero all round: choose another `level`", part->name);
    PlushPart surface = contour_volume(arena, &volume, level, part->name);
    plush_value_add(arena, plush_output(cook, "out"), &surface);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    const PlushValue *in = plush_input(cook, "in");
    for (size_t p = 0; p < in->part_count; p++)
        if (!add_surface(cook, &in->parts[p], params->level))
            return false;
    return true;
}

PLUSH_NODE(volume_to_mesh) = {
    .doc = "Makes the surface on which a volume has one value: closed, manifold, and nearly all quads.",
    .inputs = {{"in", PLUSH_VOLUME, "Distance fields or densities."}},
    .outputs = {{"out", PLUSH_MESH, "A part for each volume, facing its empty surroundings."}},
    .params = {PLUSH_FLOAT(level,
                           .doc = "The value. In a distance field it grows or shrinks the shape by that many metres.")},
    .cook = cook,
};
