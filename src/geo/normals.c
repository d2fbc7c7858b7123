#include "geo/normals.h"

#include "geo/adjacency.h"

#include <string.h>

static Vec3 *face_normals(PlushArena *arena, const PlushPart *part)
{
    Vec3 *normals = PLUSH_NEW_RAW(arena, Vec3, part->face_count);
    for (size_t face = 0; face < part->face_count; face++) {
        Vec3 first = part->points[part->corners[part->starts[face]]], sum = {0};
        for (int32_t c = part->starts[face] + 2; c < part->starts[face + 1]; c++)
            sum = vec3_add(sum, vec3_cross(vec3_sub(part->points[part->corners[c - 1]], first),
                                           vec3_sub(part->points[part->corners[c]], first)));
        normals[face] = vec3_unit(sum);
    }
    return normals;
}

// For each corner, its face's normal times its angle.
static Vec3 *corner_shares(PlushArena *arena, const PlushPart *part, const Vec3 *of_faces)
{
    Vec3 *shares = PLUSH_NEW_RAW(arena, Vec3, part->corner_count);
    for (size_t face = 0; face < part->face_count; face++) {
        int32_t first = part->starts[face], last = part->starts[face + 1] - 1;
        for (int32_t c = first; c <= last; c++) {
            Vec3 here = part->points[part->corners[c]];
            Vec3 back = vec3_sub(part->points[part->corners[c > first ? c - 1 : last]], here);
            Vec3 on = vec3_sub(part->points[part->corners[c < last ? c + 1 : first]], here);
            shares[c] = vec3_scale(of_faces[face], atan2f(vec3_length(vec3_cross(back, on)), vec3_dot(back, on)));
        }
    }
    return shares;
}

static Vec3 *corner_normals(PlushArena *arena, const PlushPart *part, const Vec3 *of_faces, float cusp)
{
    const Vec3 *shares = corner_shares(arena, part, of_faces);
    const int32_t *faces = corner_faces(arena, part);
    Adjacency around = adjacency_invert(arena, part->corners, part->corner_count, part->point_count);
    Vec3 *normals = PLUSH_NEW_RAW(arena, Vec3, part->corner_count);
    float least_cosine = cosf(cusp) - 1e-5F;
    for (size_t c = 0; c < part->corner_count; c++) {
        Vec3 sum = {0};
        for (int32_t k = around.starts[part->corners[c]]; k < around.starts[part->corners[c] + 1]; k++)
            if (vec3_dot(of_faces[faces[c]], of_faces[faces[around.items[k]]]) >= least_cosine)
                sum = vec3_add(sum, shares[around.items[k]]);
        normals[c] = vec3_unit(sum);
        plush_poll();
    }
    return normals;
}

Vec3 *mesh_normals(PlushArena *arena, const PlushPart *part, PlushDomain domain, float cusp)
{
    Vec3 *of_faces = face_normals(arena, part);
    if (domain != PLUSH_ON_POINT)
        return domain == PLUSH_ON_FACE ? of_faces : corner_normals(arena, part, of_faces, cusp);
    const Vec3 *shares = corner_shares(arena, part, of_faces);
    Vec3 *normals = PLUSH_NEW(arena, Vec3, part->point_count);
    for (size_t c = 0; c < part->corner_count; c++)
        normals[part->corners[c]] = vec3_add(normals[part->corners[c]], shares[c]);
    for (size_t i = 0; i < part->point_count; i++)
        normals[i] = vec3_unit(normals[i]);
    return normals;
}

static void turn_normals(PlushArena *arena, const PlushPart *before, PlushPart *after, const PlushAttribute *normals)
{
    PlushDomain domain = normals->domain == PLUSH_ON_FACE ? PLUSH_ON_FACE : PLUSH_ON_POINT;
    const Vec3 *from = mesh_normals(arena, before, domain, 0), *to = mesh_normals(arena, after, domain, 0);
    Vec3 *turned = plush_part_new_attribute(arena, after, normals->name, normals->domain, PLUSH_TYPE_NORMAL);
    for (size_t i = 0; i < normals->count; i++) {
        size_t at = normals->domain == PLUSH_ON_CORNER ? (size_t)before->corners[i] : i;
        turned[i] = ((const Vec3 *)normals->items)[i];
        if (vec3_length2(from[at]) > 0 && vec3_length2(to[at]) > 0 && vec3_distance(from[at], to[at]) > 0)
            turned[i] = quat_apply(quat_between(from[at], to[at]), turned[i]);
    }
}

void part_move(PlushArena *arena, PlushPart *part, const Vec3 *points)
{
    const PlushPart before = *part;
    if (part->point_count == 0)
        return;
    memcpy(plush_part_new_points(arena, part, part->point_count), points, before.point_count * sizeof *points);
    for (size_t i = 0; part->kind == PLUSH_MESH && i < before.attribute_count; i++)
        if (before.attributes[i].type == PLUSH_TYPE_NORMAL && before.attributes[i].domain != PLUSH_ON_PART)
            turn_normals(arena, &before, part, &before.attributes[i]);
}
