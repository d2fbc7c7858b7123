#include "nodes/cloth/surroundings.h"

#include "nodes/body/body.h"

#include <string.h>

static const float FURTHEST_FROM_ORIGIN = 64; // Metres.

Attachment attachment_bind(PlushArena *arena, const PlushValue *body, const TriMesh *cloth)
{
    Attachment attachment = {*body, trimesh_of_value(arena, body, cloth->origin)};
    const TriMesh *mesh = &attachment.mesh;
    if (mesh->triangle_count > 0)
        attachment.anchors = anchors_bind(arena, mesh, trimesh_point_normals(arena, mesh),
                                          bvh_of_triangles(arena, mesh), cloth->points, cloth->point_count, INFINITY);
    return attachment;
}

Vec3d surroundings_origin(const PlushValue *cloth)
{
    const PlushPart *part = cloth->parts;
    while (part->point_count == 0)
        part++;
    if (vec3_length(part->points[0]) < FURTHEST_FROM_ORIGIN)
        return part->origin;
    return origin_near(vec3d_add(part->origin, vec3d_from(part->points[0])));
}

void surroundings_check_start(PlushCook *cook, const ClothModel *model, const ClothState *state, Vec3d origin)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *colliders = plush_input(cook, "collider");
    for (size_t p = 0; p < colliders->part_count; p++) {
        if (part_is_hollow(&colliders->parts[p]))
            continue;
        TriMesh mesh = trimesh_of_part(arena, &colliders->parts[p]);
        mesh.points = plush_part_points_about(arena, &colliders->parts[p], origin);
        size_t buried = cloth_count_buried(arena, model, state, &mesh);
        if (buried)
            plush_warn(cook,
                       "%zu of the cloth's points start too deep inside %s to be pushed out: move them clear, or "
                       "set its `hollow`",
                       buried, colliders->parts[p].name);
    }
}

// The same part in another frame, if it has the same faces there. Where names repeat, the index decides.
static const PlushPart *counterpart(const PlushValue *value, const PlushPart *part, size_t index)
{
    bool in_place = index < value->part_count && strcmp(value->parts[index].name, part->name) == 0;
    const PlushPart *found = in_place ? &value->parts[index] : plush_value_find(value, part->name);
    return found && part_is_pose_of(found, part) ? found : NULL;
}

static const Vec3 *ride(PlushCook *cook, const Attachment *attachment, const PlushValue *body, Vec3d origin,
                        size_t count)
{
    PlushArena *arena = plush_scratch(cook);
    PlushValue bound = {0};
    for (size_t p = 0; p < attachment->parts.part_count; p++) {
        const PlushPart *part = counterpart(body, &attachment->parts.parts[p], p);
        if (!part) {
            plush_fail(cook, "%s in `attach` has gone or changed its faces since the start, so pins cannot ride on it",
                       attachment->parts.parts[p].name);
            return NULL;
        }
        plush_value_add(arena, &bound, part);
    }
    TriMesh posed = attachment->mesh;
    posed.points = value_points_about(arena, &bound, origin);
    Vec3 *targets = PLUSH_NEW_RAW(arena, Vec3, count);
    anchors_carry(&posed, trimesh_point_normals(arena, &posed), attachment->anchors, count, targets, NULL);
    return targets;
}

// A collider that is new, or has new faces, stands still for the frame: that sets `appeared`.
static bool gather_colliders(PlushCook *cook, const Jump *jump, ClothFrame *frame, bool *appeared)
{
    PlushArena *arena = plush_scratch(cook);
    LIST(ClothCollider) colliders = {0};
    for (size_t wire = 0; wire < plush_wire_count(cook, "collider"); wire++) {
        const PlushValue *now = plush_wire(cook, "collider", wire), *before = plush_wire_before(cook, "collider", wire);
        for (size_t p = 0; p < now->part_count; p++) {
            const PlushPart *part = &now->parts[p], *earlier = counterpart(before, part, p);
            TriMesh mesh = trimesh_of_part(arena, part);
            mesh.points = plush_part_points_about(arena, part, frame->origin);
            const Vec3 *from = earlier ? plush_part_points_about(arena, earlier, frame->origin) : mesh.points;
            *appeared |= !earlier;
            const float *yield = NULL;
            if (plush_part_find(part, "yield") && !(yield = plush_painted(cook, part, (PlushPainted){1, "yield"})))
                return false;
            from = jump_start(arena, jump, from, mesh.points, mesh.point_count);
            LIST_PUSH(arena, &colliders, (ClothCollider){mesh, from, yield, part_is_hollow(part)});
        }
    }
    frame->colliders = colliders.items;
    frame->collider_count = colliders.count;
    return true;
}

bool surroundings_gather(PlushCook *cook, const ClothModel *model, const Attachment *attachment, JumpLimits limits,
                         Vec3 *carrier, ClothFrame *frame, ClothState *state)
{
    PlushArena *arena = plush_scratch(cook);
    size_t count = value_point_count(plush_input(cook, "in"));
    Jump jump = {0};
    if (attachment->anchors) {
        const Vec3 *before = ride(cook, attachment, plush_input_before(cook, "attach"), frame->origin, count);
        frame->targets = before ? ride(cook, attachment, plush_input(cook, "attach"), frame->origin, count) : NULL;
        if (!frame->targets)
            return false;
        jump = jump_find(before, frame->targets, count, frame->seconds, limits, carrier);
        frame->targets_before = jump_start(arena, &jump, before, frame->targets, count);
    } else {
        frame->targets_before = value_points_about(arena, plush_input_before(cook, "in"), frame->origin);
        frame->targets = value_points_about(arena, plush_input(cook, "in"), frame->origin);
    }
    for (size_t i = 0; i < count && jump.happens; i++) {
        state->points[i] = jump_apply(&jump, state->points[i]);
        state->velocities[i] = mat3_apply(jump.rotation, state->velocities[i]);
    }
    bool appeared = false;
    if (!gather_colliders(cook, &jump, frame, &appeared))
        return false;
    if (appeared)
        cloth_doubt_depths(model, state);
    return true;
}
