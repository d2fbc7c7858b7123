// Leads into a shot that begins in mid-motion.
#include "geo/deform/repose.h"
#include "nodes/body/body.h"

static const float SETTLE_SHARE = 0.12F; // Of the pre-roll, at either end: the pose holds while the cloth settles.

static void needs(PlushNeeds *needs, const PlushParams *params)
{
    (void)params;
    PlushRange range = plush_needs_range(needs);
    if (range.preroll == 0 || plush_needs_frame(needs) >= range.first) {
        plush_need_now(needs, "in", 0);
        return;
    }
    plush_need(needs, "in", 0, range.first);
    plush_need(needs, "body", 0, range.first);
    plush_need(needs, "body", 0, fmin(range.first + 1, range.last));
}

// The bind pose stays upright, faces as the first frame does, and stands as low.
static RigidFit stance_of(const Vec3 *rest, const Vec3 *pose, size_t count)
{
    RigidFit fit = rigid_fit(rest, pose, count);
    float yaw = 2 * atan2f(fit.turn.y, fit.turn.w);
    fit.turn = quat_from_axis((Vec3){0, 1, 0}, yaw);
    fit.from.y = box_of_points(rest, count).low.y;
    fit.to.y = box_of_points(pose, count).low.y;
    return fit;
}

// In metres a frame, along the ground.
static Vec3 travel_of(const Vec3 *pose, const Vec3 *next, size_t count)
{
    RigidFit fit = rigid_fit(pose, next, count);
    return (Vec3){fit.to.x - fit.from.x, 0, fit.to.z - fit.from.z};
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_needed(cook, "in", 0), *body = plush_needed(cook, "body", 0);
    if (!body || in->part_count == 0) {
        *plush_output(cook, "out") = *in;
        return true;
    }
    const PlushValue *rest = plush_input(cook, "rest"), *body_rest = plush_input(cook, "body_rest");
    const PlushValue *next = plush_needed(cook, "body", 1);
    if (!value_is_pose_of(in, rest) || !value_is_pose_of(body, body_rest) || !value_is_pose_of(next, body))
        return plush_fail(cook,
                          "%s has other points or faces in its bind pose than on the first two frames, so no "
                          "pre-roll can lead from one to the other",
                          in->parts[0].name);

    Vec3d origin = value_origin(body), rest_origin = value_origin(body_rest);
    const Vec3 *pose = value_points_about(arena, body, origin);
    size_t count = value_point_count(body);
    RigidFit stance = stance_of(value_points_about(arena, body_rest, rest_origin), pose, count);
    TriMesh mesh = trimesh_of_value(arena, rest, rest_origin);
    Vec3 *standing = PLUSH_NEW_RAW(arena, Vec3, mesh.point_count),
         *points = PLUSH_NEW_RAW(arena, Vec3, mesh.point_count);
    for (size_t i = 0; i < mesh.point_count; i++)
        standing[i] = vec3_add(quat_apply(stance.turn, vec3_sub(mesh.points[i], stance.from)), stance.to);
    mesh.points = standing;

    PlushRange range = plush_range(cook);
    float done = (float)fmax(1 - (range.first - plush_frame(cook)) / range.preroll, 0);
    repose_between(arena, &mesh, value_points_about(arena, in, origin),
                   smoothstepf(SETTLE_SHARE, 1 - SETTLE_SHARE / 2, done), points);
    // It speeds up evenly, to arrive at the shot's own pace.
    Vec3 travel = travel_of(pose, value_points_about(arena, next, origin), count);
    for (size_t i = 0; i < mesh.point_count; i++)
        points[i] = vec3_add_scaled(points[i], travel, (float)range.preroll * (done * done - 1) / 2);
    output_moved(cook, "out", in, points, origin);
    return true;
}

PLUSH_NODE(preroll) = {
    .doc = "Fills the graph's `preroll` frames with a move from the bind pose to the first frame's, in which limbs "
           "keep their length and the body gets up to the shot's speed. From the first frame on, it changes nothing.",
    .inputs =
        {
            {"in", PLUSH_MESH, "An animated mesh."},
            {"rest", PLUSH_MESH, "Its bind pose.", .at_start = true},
            {"body", PLUSH_MESH,
             "The mesh that decides where the bind pose stands. Give all of a character's the same.", .optional = true,
             .like = "in"},
            {"body_rest", PLUSH_MESH, "Its bind pose.", .optional = true, .at_start = true, .like = "rest"},
        },
    .outputs = {{"out", PLUSH_MESH, "The mesh, led in."}},
    .needs = needs,
    .cook = cook,
};
