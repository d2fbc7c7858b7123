#include "nodes/fur/pelt.h"

static size_t face_count(const PlushValue *value)
{
    size_t count = 0;
    for (size_t i = 0; i < value->part_count; i++)
        count += value->parts[i].face_count;
    return count;
}

Coat pelt_bind_part(PlushCook *cook, const Pelt *pelt, const PlushPart *part)
{
    Strands strands = strands_of_part(part);
    strands.points = plush_part_points_about(plush_scratch(cook), part, pelt->skin.rest.origin);
    return coat_create(plush_scratch(cook), &pelt->skin, &strands);
}

Pelt *pelt_bind(PlushCook *cook, const char *port)
{
    PlushArena *arena = plush_scratch(cook);
    Pelt *pelt = PLUSH_NEW(arena, Pelt, 1);
    pelt->groom = plush_input(cook, port);
    pelt->rest = plush_input(cook, "rest");
    if (!face_count(pelt->rest) && face_count(pelt->groom)) {
        plush_fail(cook, "the skin has no faces for %zu hairs to grow on", face_count(pelt->groom));
        return NULL;
    }
    TriMesh mesh = trimesh_of_value(arena, pelt->rest, value_origin(pelt->rest));
    pelt->skin = skin_create(arena, &mesh);
    Coat *coats = PLUSH_NEW(arena, Coat, pelt->groom->part_count);
    for (size_t i = 0; i < pelt->groom->part_count; i++)
        coats[i] = pelt_bind_part(cook, pelt, &pelt->groom->parts[i]);
    pelt->coats = coats;
    return pelt;
}

static Barrier barrier_of(PlushArena *arena, const PlushValue *cloth, Vec3d origin)
{
    TriMesh mesh = trimesh_of_value(arena, cloth, origin);
    return (Barrier){mesh, bvh_of_triangles(arena, &mesh)};
}

Pelt *pelt_bind_clothed(PlushCook *cook, const char *port)
{
    Pelt *pelt = pelt_bind(cook, port);
    if (!pelt)
        return NULL;
    pelt->cloth_rest = plush_input(cook, "cloth_rest");
    pelt->cloth = barrier_of(plush_scratch(cook), pelt->cloth_rest, value_origin(pelt->cloth_rest));
    return pelt;
}

static void warn_of_odd_hairs(PlushCook *cook, const Pelt *pelt)
{
    for (size_t i = 0; i < pelt->groom->part_count; i++) {
        const PlushPart *part = &pelt->groom->parts[i];
        CoatFaults faults = pelt->coats[i].faults;
        if (faults.off_skin)
            plush_warn(cook,
                       "%s: %zu of %zu roots lie off the skin, by up to %.1f mm, and are carried at that distance; if "
                       "the groom was made on another pose, wire that to `rest`",
                       part->name, faults.off_skin, part->face_count, 1000 * faults.farthest);
        if (faults.one_point)
            plush_warn(cook, "%s: %zu of %zu hairs have only one point; they ride on the skin", part->name,
                       faults.one_point, part->face_count);
        if (faults.zero_length)
            plush_warn(cook, "%s: %zu of %zu hairs have zero length; they ride on the skin", part->name,
                       faults.zero_length, part->face_count);
    }
}

static bool check_topology(PlushCook *cook, const char *subject, const char *faces, const PlushValue *rest,
                           const PlushValue *now)
{
    if (value_is_pose_of(rest, now))
        return true;
    if (value_point_count(rest) == value_point_count(now) && face_count(rest) == face_count(now))
        return plush_fail(cook, "%s: the %zu points and %zu %s are not joined or ordered as they are at rest", subject,
                          value_point_count(now), face_count(now), faces);
    return plush_fail(cook, "%s: %zu points and %zu %s now, but %zu points and %zu %s at rest", subject,
                      value_point_count(now), face_count(now), faces, value_point_count(rest), face_count(rest), faces);
}

bool check_guides(PlushCook *cook, const PlushValue *rest, const PlushValue *now)
{
    return check_topology(cook, "the guides changed", "curves", rest, now);
}

bool pelt_pose(PlushCook *cook, const Pelt *pelt, const PlushValue *skin, Vec3d origin, SkinPose *pose)
{
    if (!check_topology(cook, "the skin changed under its groom", "faces", pelt->rest, skin))
        return false;
    *pose = skin_pose(plush_scratch(cook), &pelt->skin, value_points_about(plush_scratch(cook), skin, origin));
    pose->mesh.origin = origin;
    return true;
}

bool pelt_begin(PlushCook *cook, const Pelt *pelt, SkinPose *pose)
{
    const PlushValue *skin = plush_input(cook, "skin");
    if (!pelt_pose(cook, pelt, skin, value_origin(skin), pose))
        return false;
    warn_of_odd_hairs(cook, pelt);
    return true;
}

Surroundings pelt_surroundings(PlushCook *cook, const Pelt *pelt, const SkinPose *pose)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *cloth = plush_input(cook, "cloth");
    Surroundings around = {*pose, bvh_posed(arena, pelt->skin.bvh, pose->mesh.points), pelt->cloth};
    if (value_is_pose_of(pelt->cloth_rest, cloth)) {
        around.cloth.mesh.points = value_points_about(arena, cloth, pose->mesh.origin);
        around.cloth.bvh = bvh_posed(arena, pelt->cloth.bvh, around.cloth.mesh.points);
    } else {
        around.cloth = barrier_of(arena, cloth, pose->mesh.origin);
    }
    return around;
}

Vec3 *pelt_new_part(PlushCook *cook, const Pelt *pelt, size_t index, const SkinPose *pose, PlushPart *part)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushPart *rest = &pelt->groom->parts[index];
    *part = *rest;
    part->origin = pose->mesh.origin;
    for (const PlushAttribute *old = rest->attributes; old < rest->attributes + rest->attribute_count; old++) {
        // Ribbons face along their normals.
        if (old->type == PLUSH_TYPE_NORMAL && old->domain != PLUSH_ON_PART)
            coat_turn_vectors(&pelt->coats[index], pose, old->domain == PLUSH_ON_FACE, old->items,
                              plush_part_new_attribute(arena, part, old->name, old->domain, old->type));
    }
    plush_part_remove(arena, part, "v");
    return plush_part_new_points(arena, part, rest->point_count);
}
