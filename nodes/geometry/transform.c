// Moves, turns and scales geometry.

#include "anim/locomotion.h"
#include "geo/deform/affine.h"
#include "plush/node.h"

#include <string.h>

struct PlushParams {
    PlushVec3d translate, rotate, pivot;
    PlushVec3 scale;
    const char *parts;
    bool allow_empty;
};

static Transform compose(const PlushParams *params)
{
    const Transform steps[] = {
        transform_scaling(vec3d_from(params->scale)),
        transform_rotation(0, params->rotate.x),
        transform_rotation(1, params->rotate.y),
        transform_rotation(2, params->rotate.z),
        transform_translation(vec3d_add(params->pivot, params->translate)),
    };
    Transform whole = transform_translation(vec3d_scale(params->pivot, -1));
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        whole = transform_mul(&steps[i], &whole);
    return whole;
}

static bool move_part(PlushCook *cook, PlushPart *part, const Transform *transform)
{
    PlushArena *arena = plush_scratch(cook);
    if (part->kind & PLUSH_GEOMETRY) {
        *part = part_transformed(arena, part, transform);
        return true;
    }
    return motion_part_move(arena, part, local_of_transform(transform), plush_error(cook));
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    const PlushValue *in = plush_input(cook, "in");
    const PlushValue *chosen =
        strcmp(params->parts, "**") ? plush_select(cook, in, params->parts, params->allow_empty) : in;
    if (!chosen)
        return false;
    Transform transform = compose(params);
    for (size_t i = 0, done = 0; i < in->part_count; i++) {
        PlushPart part = in->parts[i];
        if (done < chosen->part_count && !strcmp(chosen->parts[done].name, part.name)) {
            if (!move_part(cook, &part, &transform))
                return false;
            done++;
        }
        plush_value_add(plush_scratch(cook), plush_output(cook, "out"), &part);
    }
    return true;
}

PLUSH_NODE(transform) = {
    .doc = "Scales, then turns about X, Y and Z, then moves. Normals, velocities and rest positions follow.",
    .inputs = {{"in", PLUSH_GEOMETRY | PLUSH_POSE | PLUSH_CLIP,
                "What to move. A pose or a clip takes one even scale."}},
    .outputs = {{"out", PLUSH_GEOMETRY | PLUSH_POSE | PLUSH_CLIP,
                 "The same, moved. Mirrored faces still look outwards.", .like = "in"}},
    .params =
        {
            PLUSH_VEC3D(translate, .unit = "m", .doc = "How far to move."),
            PLUSH_VEC3D(rotate, .unit = "degrees", .doc = "About X, Y and Z, in that order."),
            PLUSH_VEC3(scale, .vector = {1, 1, 1}, .doc = "One factor, or one for each axis."),
            PLUSH_VEC3D(pivot, .unit = "m", .doc = "The place to scale and turn about."),
            PLUSH_PATTERN(parts, .text = "**", .doc = "The parts to move. The others pass through."),
            PLUSH_BOOL(allow_empty, .doc = "Lets `parts` match nothing."),
        },
    .cook = cook,
};
