// Pulls a patch about, with a soft edge, and keeps the pull on it as it moves.
#include "geo/deform/capture.h"
#include "geo/normals.h"
#include "nodes/geometry/edit.h"

struct PlushParams {
    PlushVec3d center;
    double frame;
    float radius;
    PlushRamp ramp;
    bool connected;
    PlushVec3 translate, rotate;
    float push;
    bool follow;
    Region region;
    float weight;
};

// The frame at which the patch is picked comes first.
static void needs(PlushNeeds *needs, const PlushParams *params)
{
    plush_need(needs, "in", 0, params->frame);
    plush_need_now(needs, "in", 0);
}

// The points within the radius. With `connected`, those that edges within it lead to from the nearest.
static IndexList find_patch(const Edit *edit, const Vec3 *picked)
{
    size_t count = edit->part.point_count;
    IndexList within = {0}, joined = {0};
    bool *is_waiting = PLUSH_NEW(edit->arena, bool, count);
    for (int32_t i = 0; i < (int32_t)count; i++) {
        is_waiting[i] = vec3_length(picked[i]) < edit->params->radius;
        if (!is_waiting[i])
            continue;
        LIST_PUSH(edit->arena, &within, i);
        if (vec3_length2(picked[i]) < vec3_length2(picked[within.items[0]])) {
            within.items[within.count - 1] = within.items[0];
            within.items[0] = i;
        }
    }
    if (!edit->params->connected || within.count == 0)
        return within;
    Adjacency neighbours = part_neighbours(edit->arena, &edit->part);
    LIST_PUSH(edit->arena, &joined, within.items[0]);
    is_waiting[within.items[0]] = false;
    for (size_t next = 0; next < joined.count; next++)
        for (int32_t k = neighbours.starts[joined.items[next]]; k < neighbours.starts[joined.items[next] + 1]; k++)
            if (is_waiting[neighbours.items[k]]) {
                is_waiting[neighbours.items[k]] = false;
                LIST_PUSH(edit->arena, &joined, neighbours.items[k]);
            }
    return joined;
}

// How the patch as a whole has moved since it was picked: from about the centre to about the part's origin.
static Motion patch_motion(PlushArena *arena, const Vec3 *picked, const Vec3 *now, IndexList patch)
{
    // Their means go last.
    Vec3 *from = PLUSH_NEW(arena, Vec3, patch.count + 1), *to = PLUSH_NEW(arena, Vec3, patch.count + 1);
    for (size_t k = 0; k < patch.count; k++) {
        from[k] = picked[patch.items[k]];
        to[k] = now[patch.items[k]];
        from[patch.count] = vec3_lerp(from[patch.count], from[k], 1 / (float)(k + 1));
        to[patch.count] = vec3_lerp(to[patch.count], to[k], 1 / (float)(k + 1));
    }
    Mat3 turn = rotation_fit(from, to, patch.count, sets_create(arena, patch.count), patch.count);
    return (Motion){turn, vec3_sub(to[patch.count], mat3_apply(turn, from[patch.count]))};
}

// About X, then Y, then Z.
static Quat turn_of(Vec3 degrees)
{
    Vec3 radians = vec3_scale(degrees, (float)RADIANS_PER_DEGREE);
    return quat_mul(quat_from_axis((Vec3){0, 0, 1}, radians.z),
                    quat_mul(quat_from_axis((Vec3){0, 1, 0}, radians.y), quat_from_axis((Vec3){1, 0, 0}, radians.x)));
}

static bool change(Edit *edit)
{
    const PlushParams *params = edit->params;
    const PlushPart *part = &edit->part, *twin = edit_twin(edit, plush_needed(edit->cook, "in", 0), "frame");
    if (!twin)
        return false;
    const Vec3 *picked = plush_part_points_about(edit->arena, twin, params->center);
    IndexList patch = find_patch(edit, picked);
    *(size_t *)edit->context += patch.count;
    if (patch.count == 0)
        return true;
    Motion motion = patch_motion(edit->arena, picked, part->points, patch);
    Mat3 axes = params->follow ? motion.turn : MAT3_IDENTITY;
    const Vec3 *normals =
        params->push != 0 && part->kind == PLUSH_MESH ? mesh_normals(edit->arena, part, PLUSH_ON_POINT, 0) : NULL;
    Vec3 *points = PLUSH_COPY(edit->arena, Vec3, part->points, part->point_count);
    for (size_t k = 0; k < patch.count; k++) {
        int32_t i = patch.items[k];
        float weight = (float)plush_ramp_at(&params->ramp, vec3_length(picked[i]) / params->radius, 0);
        Vec3 own = mat3_unapply(axes, vec3_sub(points[i], motion.shift));
        Vec3 edited =
            vec3_add_scaled(quat_apply(turn_of(vec3_scale(params->rotate, weight)), own), params->translate, weight);
        points[i] = vec3_add(points[i], mat3_apply(axes, vec3_sub(edited, own)));
        if (normals)
            points[i] = vec3_add_scaled(points[i], normals[i], weight * params->push);
    }
    edit_move(edit, points, params->weight);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    size_t found = 0;
    if (!edit_parts(cook, params, &params->region, &found, change))
        return false;
    return found > 0 || params->region.allow_empty || plush_input(cook, "in")->part_count == 0 ||
           plush_fail(cook, "no point lies within %g m of (%g, %g, %g) at frame %g", params->radius, params->center.x,
                      params->center.y, params->center.z, params->frame);
}

PLUSH_NODE(soft_edit) = {
    .doc = "Moves a patch with a soft edge. The patch is picked at one frame, and the edit sticks to it on all others.",
    .inputs = {{"in", PLUSH_GEOMETRY, "With the same points on every frame."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "Edited.", .like = "in"}},
    .params =
        {
            PLUSH_VEC3D(center, .unit = "m", .doc = "Where the patch is in the world at `frame`."),
            PLUSH_DOUBLE(frame, .value = 1, .doc = "The frame at which it is picked."),
            PLUSH_FLOAT(radius, .value = 0.1, .range = {1e-6, 1e9}, .unit = "m", .doc = "Of the patch."),
            PLUSH_RAMP(ramp, .text = "{keys: {0: 1, 1: 0}, interp: smooth}",
                       .doc = "The edit's strength, from the centre at 0 to the edge at 1."),
            PLUSH_BOOL(connected,
                       .doc = "Takes only the sheet nearest the centre in each part, such as one flap of a collar."),
            PLUSH_VEC3(translate, .unit = "m", .doc = "Moves it."),
            PLUSH_VEC3(rotate, .unit = "degrees", .doc = "Turns it about the centre: about X, then Y, then Z."),
            PLUSH_FLOAT(push, .unit = "m", .doc = "Moves a mesh along its normals."),
            PLUSH_BOOL(follow, .value = true,
                       .doc = "The axes, which are the world's at `frame`, turn with the patch."),
            REGION_PARAMS,
            WEIGHT_PARAM,
        },
    .needs = needs,
    .cook = cook,
};
