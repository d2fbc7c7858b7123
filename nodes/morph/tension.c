// Maps of stretch and compression, for checking a range of motion and for driving wrinkles.
#include "geo/tension.h"

#include "nodes/geometry/edit.h"

struct PlushParams {
    Region region;
    bool colorize;
    float full;
};

static Vec3 color_of(float stretch, float compression, float full)
{
    static const Vec3 CALM = {0.55F, 0.55F, 0.55F}, STRETCHED = {0.9F, 0.03F, 0.02F}, COMPRESSED = {0.02F, 0.12F, 0.9F};
    Vec3 hue =
        stretch + compression > 0 ? vec3_lerp(STRETCHED, COMPRESSED, compression / (stretch + compression)) : CALM;
    return vec3_lerp(CALM, hue, minf(maxf(stretch, compression) / full, 1));
}

static float *new_map(Edit *edit, const char *name)
{
    return plush_part_new_attribute(edit->arena, &edit->part, name, PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
}

static bool change(Edit *edit)
{
    if (edit->part.kind != PLUSH_MESH)
        return true;
    const PlushPart *rest = edit_twin(edit, plush_input(edit->cook, "rest"), "rest");
    if (!rest)
        return false;
    Tension found = mesh_tension(edit->arena, &edit->part, rest->points);
    float *stretch = new_map(edit, "stretch"), *compression = new_map(edit, "compression");
    float *tension = new_map(edit, "tension");
    Vec3 *colors = edit->params->colorize
                       ? plush_part_new_attribute(edit->arena, &edit->part, "Cd", PLUSH_ON_POINT, PLUSH_TYPE_VEC3)
                       : NULL;
    for (size_t i = 0; i < edit->part.point_count; i++) {
        stretch[i] = found.stretch[i];
        compression[i] = found.compression[i];
        tension[i] = stretch[i] - compression[i];
        if (colors)
            colors[i] = color_of(stretch[i], compression[i], edit->params->full);
    }
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    return edit_parts(cook, params, &params->region, NULL, change);
}

PLUSH_NODE(tension) = {
    .doc = "Measures how far each point of a mesh is stretched and compressed, as a share of its length at rest.",
    .inputs = {{"in", PLUSH_GEOMETRY, "The deformed meshes. Other parts pass through."},
               {"rest", PLUSH_GEOMETRY, "The same points at rest; by default, `in` on the start frame.",
                .optional = true, .at_start = true, .like = "in"}},
    .outputs = {{"out", PLUSH_GEOMETRY, "With `stretch`, `compression` and `tension`, which is their difference.",
                 .like = "in"}},
    .params =
        {
            PARTS_PARAMS,
            PLUSH_BOOL(colorize, .value = 1, .doc = "Also sets `Cd`: red where stretched, and blue where compressed."),
            PLUSH_FLOAT(full, .value = 0.3, .range = {1e-4, 100}, .doc = "The share at which the colour is full."),
        },
    .cook = cook,
};
