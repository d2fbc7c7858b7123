#include "geo/trimesh.h"

#include "base/list.h"

#include <string.h>

// Ear clipping takes time that grows with the square of this, so larger faces are fans whatever their shape.
enum { MOST_CORNERS_TO_CLIP = 20000 };

typedef struct {
    Vec2 place;
    int32_t before, after;
} RingCorner;

static float turn(Vec2 a, Vec2 b, Vec2 c) { return vec2_cross(vec2_sub(b, a), vec2_sub(c, b)); }

// Lays a face in its own plane, counter-clockwise. Returns whether it is convex.
static bool ring_flatten(RingCorner *ring, const Vec3 *points, const int32_t *corners, int32_t count)
{
    Vec3 first = points[corners[0]], normal = {0};
    for (int32_t i = 2; i < count; i++)
        normal =
            vec3_add(normal, vec3_cross(vec3_sub(points[corners[i - 1]], first), vec3_sub(points[corners[i]], first)));
    Vec3 across = vec3_perpendicular(normal), up = vec3_cross(vec3_unit(normal), across);
    for (int32_t i = 0; i < count; i++) {
        Vec3 offset = vec3_sub(points[corners[i]], first);
        ring[i] =
            (RingCorner){{vec3_dot(offset, across), vec3_dot(offset, up)}, i ? i - 1 : count - 1, (i + 1) % count};
    }
    // Corners that are straight but for rounding must not count as dents.
    float tolerance = 1e-5F * vec3_length(normal) / (float)count;
    for (int32_t i = 0; i < count; i++)
        if (turn(ring[ring[i].before].place, ring[i].place, ring[ring[i].after].place) < -tolerance)
            return false;
    return true;
}

static bool same_place(Vec2 a, Vec2 b) { return a.x == b.x && a.y == b.y; }

static bool ring_has_ear(const RingCorner *ring, int32_t tip)
{
    Vec2 a = ring[ring[tip].before].place, b = ring[tip].place, c = ring[ring[tip].after].place;
    if (turn(a, b, c) <= 0)
        return false;
    for (int32_t i = ring[ring[tip].after].after; i != ring[tip].before; i = ring[i].after) {
        Vec2 p = ring[i].place;
        if (turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 && !same_place(p, a) && !same_place(p, b) &&
            !same_place(p, c))
            return false;
    }
    return true;
}

// A face that crosses itself may run out of ears; what is left of it is then cut blindly.
static void ring_clip(RingCorner *ring, int32_t count, int32_t first_corner, Triangle *corners)
{
    int32_t tip = 1, misses = 0;
    while (count >= 3) {
        int32_t before = ring[tip].before, after = ring[tip].after;
        if (misses < count && !ring_has_ear(ring, tip)) {
            misses++;
            plush_poll();
        } else {
            *corners++ = (Triangle){{first_corner + before, first_corner + tip, first_corner + after}};
            ring[before].after = after;
            ring[after].before = before;
            misses = misses < count ? 0 : misses;
            count--;
        }
        tip = after;
    }
}

static size_t part_triangle_count(const PlushPart *part)
{
    return part->kind == PLUSH_MESH ? part->corner_count - 2 * part->face_count : 0;
}

static void part_triangulate(PlushArena *arena, const PlushPart *part, int32_t *faces, Triangle *corners)
{
    LIST(RingCorner) ring = {0};
    for (size_t face = 0; face < part->face_count; face++) {
        int32_t first = part->starts[face], count = part->starts[face + 1] - first;
        for (int32_t i = 0; i < count - 2; i++) {
            faces[i] = (int32_t)face;
            corners[i] = (Triangle){{first, first + i + 1, first + i + 2}};
        }
        if (count > 4 && count <= MOST_CORNERS_TO_CLIP) {
            LIST_RESERVE(arena, &ring, (size_t)count);
            if (!ring_flatten(ring.items, part->points, part->corners + first, count))
                ring_clip(ring.items, count, first, corners);
        }
        faces += count - 2;
        corners += count - 2;
    }
}

TriMesh trimesh_of_value(PlushArena *arena, const PlushValue *value, Vec3d origin)
{
    size_t *point_starts = PLUSH_NEW(arena, size_t, value->part_count + 1);
    size_t *triangle_starts = PLUSH_NEW(arena, size_t, value->part_count + 1);
    for (size_t i = 0; i < value->part_count; i++) {
        point_starts[i + 1] = point_starts[i] + value->parts[i].point_count;
        triangle_starts[i + 1] = triangle_starts[i] + part_triangle_count(&value->parts[i]);
    }
    size_t count = triangle_starts[value->part_count];
    Triangle *triangles = PLUSH_NEW_RAW(arena, Triangle, count), *corners = PLUSH_NEW_RAW(arena, Triangle, count);
    int32_t *faces = PLUSH_NEW_RAW(arena, int32_t, count);
    for (size_t i = 0; i < value->part_count; i++) {
        const PlushPart *part = &value->parts[i];
        if (part->kind == PLUSH_MESH)
            part_triangulate(arena, part, faces + triangle_starts[i], corners + triangle_starts[i]);
        for (size_t t = triangle_starts[i]; t < triangle_starts[i + 1]; t++)
            for (int k = 0; k < 3; k++)
                triangles[t].at[k] = (int32_t)point_starts[i] + part->corners[corners[t].at[k]];
    }
    return (TriMesh){.point_count = point_starts[value->part_count],
                     .triangle_count = count,
                     .points = value_points_about(arena, value, origin),
                     .triangles = triangles,
                     .origin = origin,
                     .faces = faces,
                     .corners = corners,
                     .part_count = value->part_count,
                     .point_starts = point_starts,
                     .triangle_starts = triangle_starts};
}

TriMesh trimesh_of_part(PlushArena *arena, const PlushPart *part)
{
    return trimesh_of_value(arena, &(PlushValue){1, part}, part->origin);
}

size_t value_point_count(const PlushValue *value)
{
    size_t count = 0;
    for (size_t i = 0; i < value->part_count; i++)
        count += value->parts[i].point_count;
    return count;
}

const Vec3 *value_points_about(PlushArena *arena, const PlushValue *value, Vec3d origin)
{
    if (value->part_count == 1)
        return plush_part_points_about(arena, value->parts, origin);
    Vec3 *points = PLUSH_NEW_RAW(arena, Vec3, value_point_count(value)), *next = points;
    for (size_t i = 0; i < value->part_count; i++) {
        const PlushPart *part = &value->parts[i];
        if (part->point_count)
            memcpy(next, plush_part_points_about(arena, part, origin), part->point_count * sizeof *next);
        next += part->point_count;
    }
    return points;
}

Vec3d value_origin(const PlushValue *value) { return value->part_count ? value->parts[0].origin : (Vec3d){0}; }

size_t trimesh_part_of(const TriMesh *mesh, int32_t triangle)
{
    size_t low = 0, high = mesh->part_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (mesh->triangle_starts[middle] <= (size_t)triangle)
            low = middle;
        else
            high = middle;
    }
    return low;
}

PlushPart trimesh_to_part(PlushArena *arena, const TriMesh *mesh, const char *name)
{
    PlushPart part = {.name = name, .kind = PLUSH_MESH, .origin = mesh->origin};
    Vec3 *points = plush_part_new_points(arena, &part, mesh->point_count);
    int32_t *starts = plush_part_new_starts(arena, &part, mesh->triangle_count);
    int32_t *corners = plush_part_new_corners(arena, &part, 3 * mesh->triangle_count);
    for (size_t i = 0; i < mesh->point_count; i++)
        points[i] = mesh->points[i];
    for (size_t i = 0; i <= mesh->triangle_count; i++)
        starts[i] = (int32_t)(3 * i);
    for (size_t i = 0; i < mesh->triangle_count; i++)
        memcpy(corners + 3 * i, &mesh->triangles[i], sizeof(Triangle));
    return part;
}

Vec3 *trimesh_point_normals(PlushArena *arena, const TriMesh *mesh)
{
    Vec3 *normals = PLUSH_NEW(arena, Vec3, mesh->point_count);
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        Vec3 cross = trimesh_cross(mesh, t);
        for (int k = 0; k < 3; k++) {
            Vec3 *normal = &normals[mesh->triangles[t].at[k]];
            *normal = vec3_add(*normal, cross);
        }
    }
    for (size_t i = 0; i < mesh->point_count; i++)
        normals[i] = vec3_unit(normals[i]);
    return normals;
}

double trimesh_area(const TriMesh *mesh)
{
    double area = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        area += vec3_length(trimesh_cross(mesh, t));
    return area / 2;
}

double trimesh_volume(const TriMesh *mesh)
{
    double volume = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        Vec3 offset = vec3_sub(mesh->points[mesh->triangles[t].at[0]], mesh->points[mesh->triangles[0].at[0]]);
        volume += vec3_dot(offset, trimesh_cross(mesh, t));
    }
    return volume / 6;
}
