#include "geo/tets.h"

#include "base/list.h"

#include <string.h>

static const float FLATTEST = 1e-5F; // The quality under which a tet has no gradients.
static const int SIDES[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}}; // Opposite each corner.

TetMesh tets_of_value(PlushArena *arena, const PlushValue *value, Vec3d origin)
{
    size_t count = 0;
    for (size_t p = 0; p < value->part_count; p++)
        count += value->parts[p].face_count;
    int32_t *corners = PLUSH_NEW_RAW(arena, int32_t, 4 * count), *next = corners, first = 0;
    for (const PlushPart *part = value->parts; part < value->parts + value->part_count; part++) {
        for (size_t i = 0; i < part->corner_count; i++)
            *next++ = first + part->corners[i];
        first += (int32_t)part->point_count;
    }
    return (TetMesh){(size_t)first, count, value_points_about(arena, value, origin), (const Tet *)corners};
}

PlushPart tets_to_part(PlushArena *arena, const TetMesh *mesh, const char *name, Vec3d origin)
{
    PlushPart part = {.name = name, .kind = PLUSH_TETS, .origin = origin};
    memcpy(plush_part_new_points(arena, &part, mesh->point_count), mesh->points, mesh->point_count * sizeof(Vec3));
    memcpy(plush_part_new_corners(arena, &part, 4 * mesh->tet_count), mesh->tets, mesh->tet_count * sizeof(Tet));
    int32_t *starts = plush_part_new_starts(arena, &part, mesh->tet_count);
    for (size_t i = 0; i <= mesh->tet_count; i++)
        starts[i] = (int32_t)(4 * i);
    return part;
}

static float mean_square_edge(Mat3 e)
{
    return (vec3_length2(e.x) + vec3_length2(e.y) + vec3_length2(e.z) + vec3_length2(vec3_sub(e.x, e.y)) +
            vec3_length2(vec3_sub(e.y, e.z)) + vec3_length2(vec3_sub(e.z, e.x))) /
           6;
}

float tet_quality(const Vec3 *points, Tet tet)
{
    float square = mean_square_edge(tet_edges(points, tet)), cube = square * sqrtf(square);
    return cube > 0 ? 6 * sqrtf(2) * tet_volume(points, tet) / cube : 0;
}

void tet_gradients(const Vec3 *points, Tet tet, Vec3 gradients[4])
{
    Mat3 edges = tet_edges(points, tet);
    float scale = fabsf(tet_quality(points, tet)) > FLATTEST ? 1 / (6 * tet_volume(points, tet)) : 0;
    gradients[1] = vec3_scale(vec3_cross(edges.y, edges.z), scale);
    gradients[2] = vec3_scale(vec3_cross(edges.z, edges.x), scale);
    gradients[3] = vec3_scale(vec3_cross(edges.x, edges.y), scale);
    gradients[0] = vec3_scale(vec3_add(vec3_add(gradients[1], gradients[2]), gradients[3]), -1);
}

void tet_weights(const Vec3 *points, Tet tet, Vec3 place, float weights[4])
{
    Vec3 gradients[4];
    tet_gradients(points, tet, gradients);
    for (int k = 0; k < 4; k++)
        weights[k] = (k == 0 ? 1.0F : 0.0F) + vec3_dot(gradients[k], vec3_sub(place, points[tet.at[0]]));
}

float tets_mean_edge(const TetMesh *mesh)
{
    double sum = 0;
    for (size_t t = 0; t < mesh->tet_count; t++)
        sum += sqrtf(mean_square_edge(tet_edges(mesh->points, mesh->tets[t])));
    return mesh->tet_count ? (float)(sum / (double)mesh->tet_count) : 0;
}

static Adjacency point_corners(PlushArena *arena, const TetMesh *mesh)
{
    return adjacency_invert(arena, (const int32_t *)mesh->tets, 4 * mesh->tet_count, mesh->point_count);
}

Adjacency tets_neighbours(PlushArena *arena, const TetMesh *mesh)
{
    Adjacency corners = point_corners(arena, mesh);
    int32_t *starts = PLUSH_NEW(arena, int32_t, mesh->point_count + 1);
    size_t *seen_from = PLUSH_NEW(arena, size_t, mesh->point_count); // The last point to list it, from 1.
    int32_t *items = PLUSH_NEW_RAW(arena, int32_t, 12 * mesh->tet_count), count = 0;
    for (size_t i = 0; i < mesh->point_count; i++) {
        seen_from[i] = i + 1;
        for (int32_t k = 4 * corners.starts[i]; k < 4 * corners.starts[i + 1]; k++) {
            int32_t other = mesh->tets[corners.items[k / 4] / 4].at[k % 4], slot = count;
            if (seen_from[other] == i + 1)
                continue;
            seen_from[other] = i + 1;
            for (count++; slot > starts[i] && items[slot - 1] > other; slot--)
                items[slot] = items[slot - 1];
            items[slot] = other;
        }
        starts[i + 1] = count;
        plush_poll();
    }
    return (Adjacency){mesh->point_count, starts, items};
}

static bool tet_has(Tet tet, int32_t point)
{
    return (tet.at[0] == point) | (tet.at[1] == point) | (tet.at[2] == point) | (tet.at[3] == point);
}

static bool is_shared(const TetMesh *mesh, const Adjacency *corners, size_t tet, Triangle side)
{
    for (int32_t k = corners->starts[side.at[0]]; k < corners->starts[side.at[0] + 1]; k++) {
        size_t other = (size_t)corners->items[k] / 4;
        if (other != tet && tet_has(mesh->tets[other], side.at[1]) && tet_has(mesh->tets[other], side.at[2]))
            return true;
    }
    return false;
}

TriMesh tets_surface(PlushArena *arena, const TetMesh *mesh)
{
    Adjacency corners = point_corners(arena, mesh);
    LIST(Triangle) triangles = {0};
    IndexList owners = {0};
    for (size_t t = 0; t < mesh->tet_count; t++) {
        const int32_t *at = mesh->tets[t].at;
        for (int k = 0; k < 4; k++) {
            Triangle side = {{at[SIDES[k][0]], at[SIDES[k][1]], at[SIDES[k][2]]}};
            if (is_shared(mesh, &corners, t, side))
                continue;
            if (mesh->points && tet_volume(mesh->points, mesh->tets[t]) < 0)
                side = (Triangle){{side.at[0], side.at[2], side.at[1]}};
            LIST_PUSH(arena, &triangles, side);
            LIST_PUSH(arena, &owners, (int32_t)t);
        }
        plush_poll();
    }
    return (TriMesh){mesh->point_count, triangles.count, mesh->points, triangles.items, .faces = owners.items};
}

uint8_t *tets_surface_points(PlushArena *arena, const TriMesh *surface)
{
    uint8_t *flags = PLUSH_NEW(arena, uint8_t, surface->point_count);
    for (size_t i = 0; i < 3 * surface->triangle_count; i++)
        flags[surface->triangles[i / 3].at[i % 3]] = 1;
    return flags;
}

Vec3 *tets_gradient(PlushArena *arena, const TetMesh *mesh, const float *values)
{
    Vec3 *sums = PLUSH_NEW(arena, Vec3, mesh->point_count);
    float *volumes = PLUSH_NEW(arena, float, mesh->point_count);
    for (const Tet *tet = mesh->tets; tet < mesh->tets + mesh->tet_count; tet++) {
        Vec3 gradients[4], slope = {0};
        tet_gradients(mesh->points, *tet, gradients);
        for (int k = 1; k < 4; k++)
            slope = vec3_add_scaled(slope, gradients[k], values[tet->at[k]] - values[tet->at[0]]);
        float volume = fabsf(tet_volume(mesh->points, *tet));
        for (int k = 0; k < 4; k++) {
            sums[tet->at[k]] = vec3_add_scaled(sums[tet->at[k]], slope, volume);
            volumes[tet->at[k]] += volume;
        }
    }
    for (size_t i = 0; i < mesh->point_count; i++)
        sums[i] = volumes[i] > 0 ? vec3_scale(sums[i], 1 / volumes[i]) : (Vec3){0};
    return sums;
}
