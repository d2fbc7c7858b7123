#include "sim/cloth/insides.h"

#include <string.h>

static const float ROUNDING = 2e-6F; // Of the largest coordinate.

bool collider_is_rigid(const ClothCollider *collider)
{
    const TriMesh *mesh = &collider->mesh;
    if (mesh->point_count == 0 || memcmp(collider->before, mesh->points, mesh->point_count * sizeof(Vec3)) == 0)
        return true;
    Box box = box_of_points(mesh->points, mesh->point_count);
    float tolerance = ROUNDING * maxf(vec3_length(box.low), vec3_length(box.high));
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int k = 0; k < 3; k++) {
            int32_t from = mesh->triangles[i].at[k], to = mesh->triangles[i].at[(k + 1) % 3];
            float before = vec3_distance(collider->before[from], collider->before[to]);
            if (fabsf(vec3_distance(mesh->points[from], mesh->points[to]) - before) > tolerance)
                return false;
        }
    return true;
}

bool inside_excludes(Inside *inside, Vec3 place)
{
    if (!inside->winding)
        atomic_store_explicit(&inside->wanted, true, memory_order_relaxed);
    return inside->winding && fabsf(winding_at(inside->winding, vec3_add(place, inside->shift))) < 0.5F;
}

bool insides_learn(PlushArena *arena, Inside *insides, size_t count)
{
    bool learnt = false;
    for (size_t i = 0; i < count; i++)
        if (insides[i].wanted && !insides[i].winding) {
            insides[i].winding = winding_build(arena, bvh_of_triangles(arena, insides[i].mesh));
            learnt = true;
        }
    return learnt;
}
