// Puts what was modelled on a body where that body now stands.
#include "geo/deform/affine.h"
#include "geo/deform/repose.h"
#include "nodes/body/body.h"

static const float UNMOVED = 1e-4F; // Of the body's size.

static Transform transform_of(RigidFit fit, Vec3d from, Vec3d to)
{
    Mat3 axes = quat_matrix(fit.turn);
    Transform transform = {vec3d_from(axes.x), vec3d_from(axes.y), vec3d_from(axes.z)};
    transform.offset = vec3d_sub(vec3d_add(to, vec3d_from(fit.to)),
                                 transform_vector(&transform, vec3d_add(from, vec3d_from(fit.from))));
    return transform;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in"), *from = plush_input(cook, "from"), *to = plush_input(cook, "to");
    if (!check_pose_of(cook, "to", "from"))
        return false;
    TriMesh body = trimesh_of_value(arena, from, value_origin(from));
    if (farthest_apart(body.points, value_points_about(arena, to, body.origin), body.point_count) <=
        body_length(&body, 0, UNMOVED)) {
        *plush_output(cook, "out") = *in;
        return true;
    }
    RigidFit fit = rigid_fit(body.points, value_points_about(arena, to, value_origin(to)), body.point_count);
    Transform transform = transform_of(fit, body.origin, value_origin(to));
    for (size_t p = 0; p < in->part_count; p++) {
        PlushPart part = part_transformed(arena, &in->parts[p], &transform);
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return true;
}

PLUSH_NODE(align) = {
    .doc = "Moves and turns things as a body moved and turned between two poses, such as garments from the bind pose "
           "to where the pre-roll starts.",
    .inputs =
        {
            {"in", PLUSH_GEOMETRY, "What to move."},
            {"from", PLUSH_GEOMETRY, "The body that it was modelled on.", .at_start = true},
            {"to", PLUSH_GEOMETRY, "The same body somewhere else. Only its start frame counts.", .at_start = true},
        },
    .outputs = {{"out", PLUSH_GEOMETRY, "The same parts.", .like = "in"}},
    .cook = cook,
};
