#include "nodes/body/body.h"

#include "geo/attribute.h"

#include <string.h>

// A sheet encloses next to nothing, of either sign, and keeps its side.
static const double SOLID_FULLNESS = 1e-3;

static bool is_inside_out(const TriMesh *mesh, size_t part)
{
    size_t begin = mesh->point_starts[part];
    Vec3 centre = box_centre(box_of_points(mesh->points + begin, mesh->point_starts[part + 1] - begin));
    double volume = 0, area = 0;
    for (size_t t = mesh->triangle_starts[part]; t < mesh->triangle_starts[part + 1]; t++) {
        Vec3 cross = trimesh_cross(mesh, t);
        volume += vec3_dot(cross, vec3_sub(mesh->points[mesh->triangles[t].at[0]], centre)) / 6;
        area += vec3_length(cross) / 2;
    }
    return volume < -SOLID_FULLNESS * area * sqrt(area);
}

TriMesh body_mesh(PlushArena *arena, const PlushValue *value, Vec3d origin)
{
    TriMesh mesh = trimesh_of_value(arena, value, origin);
    Triangle *turned = NULL;
    for (size_t p = 0; p < mesh.part_count; p++) {
        if (!is_inside_out(&mesh, p))
            continue;
        if (!turned)
            mesh.triangles = turned = PLUSH_COPY(arena, Triangle, mesh.triangles, mesh.triangle_count);
        for (size_t t = mesh.triangle_starts[p]; t < mesh.triangle_starts[p + 1]; t++)
            turned[t] = (Triangle){{turned[t].at[0], turned[t].at[2], turned[t].at[1]}};
    }
    return mesh;
}

float body_length(const TriMesh *body, float length, float share)
{
    return length > 0 ? length : share * (float)sqrt(trimesh_area(body));
}

bool part_is_hollow(const PlushPart *part)
{
    const PlushAttribute *hollow = plush_part_find(part, "hollow");
    return hollow && hollow->count > 0 && attribute_size(hollow, 0) > 0;
}

bool check_pose_of(PlushCook *cook, const char *port, const char *rest_port)
{
    const PlushValue *value = plush_input(cook, port), *rest = plush_input(cook, rest_port);
    if (value->part_count != rest->part_count)
        return plush_fail(cook, "`%s` has %zu parts but `%s` has %zu: they must be poses of the same thing", port,
                          value->part_count, rest_port, rest->part_count);
    for (size_t p = 0; p < value->part_count; p++) {
        const PlushPart *part = &value->parts[p], *bound = &rest->parts[p];
        if (!part_is_pose_of(part, bound))
            return plush_fail(cook,
                              "%s has other faces than in its rest pose (%zu points and %zu faces in `%s`, %zu and %zu "
                              "in `%s`): its topology must not change during the shot",
                              part->name, part->point_count, part->face_count, port, bound->point_count,
                              bound->face_count, rest_port);
    }
    return true;
}

const Vec3 *output_moved(PlushCook *cook, const char *port, const PlushValue *value, const Vec3 *points, Vec3d origin)
{
    PlushArena *arena = plush_scratch(cook);
    for (size_t p = 0; p < value->part_count; p++) {
        PlushPart part = value->parts[p];
        size_t size = part.point_count * sizeof *points;
        if (size > 0 && memcmp(points, plush_part_points_about(arena, &part, origin), size) != 0) {
            memcpy(plush_part_new_points(arena, &part, part.point_count), points, size);
            part.origin = origin;
        }
        plush_value_add(arena, plush_output(cook, port), &part);
        points += part.point_count;
    }
    return points;
}
