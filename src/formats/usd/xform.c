// A prim's transform, from its xformOps.
#include "base/text.h"
#include "formats/usd/attribute.h"

static bool is_axis(char letter) { return letter >= 'X' && letter <= 'Z'; }

// In rotateZXY the turn about Z comes first, and the angles are still in the order X, Y, Z.
static Transform rotation(const char *axes, UsdValue angles)
{
    Transform turned = TRANSFORM_IDENTITY;
    for (const char *axis = axes; *axis; axis++) {
        Transform turn = transform_rotation(*axis - 'X', usd_number(angles, axes[1] ? (size_t)(*axis - 'X') : 0, 0));
        turned = transform_mul(&turn, &turned);
    }
    return turned;
}

// USD takes the angle from the real part alone, which matters for a quaternion that is rounded, as a half is.
static Transform orientation(UsdValue value)
{
    Vec3d axis = {usd_number(value, 0, 0), usd_number(value, 1, 0), usd_number(value, 2, 0)};
    double real = fmax(-1, fmin(1, usd_number(value, 3, 1))), length = vec3d_length(axis);
    if (value.width != 4 || !(length > 0))
        return TRANSFORM_IDENTITY;
    axis = vec3d_scale(axis, sqrt(1 - real * real) / length);
    return usd_rotation((UsdValue){USD_DOUBLE, 1, 4, .doubles = (double[]){axis.x, axis.y, axis.z, real}}, 0);
}

// The value of an op such as scale, or of one such as scaleY.
static Vec3d vector_of(const char *axis, UsdValue value, double otherwise)
{
    double one = usd_number(value, 0, otherwise);
    if (!*axis)
        return usd_vector(value, 0, (Vec3d){otherwise, otherwise, otherwise});
    return (Vec3d){*axis == 'X' ? one : otherwise, *axis == 'Y' ? one : otherwise, *axis == 'Z' ? one : otherwise};
}

// The axes that follow the verb; NULL if the op is of another kind.
static const char *axes_after(const char *kind, const char *verb)
{
    if (!string_starts(kind, verb))
        return NULL;
    for (const char *at = kind + strlen(verb); *at; at++)
        if (!is_axis(*at))
            return NULL;
    return kind + strlen(verb);
}

static Transform op_transform(UsdMoment *moment, const UsdPrim *prim, const char *name)
{
    const char *kind = string_starts(name, "xformOp:") ? name + strlen("xformOp:") : "", *axes;
    kind = string_copy_n(moment->arena, kind, strcspn(kind, ":"));
    UsdValue value = usd_get(moment, prim, name);
    if (string_equal(kind, "transform"))
        return usd_matrix(value, 0);
    if (string_equal(kind, "orient"))
        return orientation(value);
    if ((axes = axes_after(kind, "translate")))
        return transform_translation(vector_of(axes, value, 0));
    if ((axes = axes_after(kind, "scale")))
        return transform_scaling(vector_of(axes, value, 1));
    if ((axes = axes_after(kind, "rotate")))
        return rotation(axes, value);
    usd_fail(moment, prim, "its xformOpOrder has '%s', which is no kind of transform", name);
}

Transform usd_local_transform(UsdMoment *moment, const UsdPrim *prim, bool *resets)
{
    Transform local = TRANSFORM_IDENTITY;
    *resets = false;
    if (!*prim->type || string_equal(prim->type, "Scope"))
        return local;
    UsdValue ops = usd_get(moment, prim, "xformOpOrder");
    for (size_t i = 0; ops.kind == USD_TEXT && i < ops.count; i++) {
        if (string_equal(ops.texts[i], "!resetXformStack!")) {
            local = TRANSFORM_IDENTITY;
            *resets = true;
            continue;
        }
        bool inverted = string_starts(ops.texts[i], "!invert!");
        Transform op = op_transform(moment, prim, ops.texts[i] + (inverted ? strlen("!invert!") : 0));
        if (inverted && !transform_invert(&op, &op))
            usd_fail(moment, prim, "'%s' inverts a transform that is flat", ops.texts[i]);
        local = transform_mul(&local, &op);
    }
    return local;
}

Transform usd_world_transform(UsdMoment *moment, const UsdPrim *prim)
{
    Transform world = TRANSFORM_IDENTITY;
    for (bool resets = false; prim->parent && !resets; prim = prim->parent) {
        Transform local = usd_local_transform(moment, prim, &resets);
        world = transform_mul(&local, &world);
    }
    return transform_mul(&moment->stage->to_ours, &world);
}
