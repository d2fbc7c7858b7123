#include "nodes/cloth/garments.h"

#include "geo/deform/wrap.h"
#include "sim/cloth/panels.h"

#include <string.h>

static const char VELOCITY[] = "v", DEPTH[] = ".depth", CARRIER[] = ".carrier";

const Vec2 *garments_panels(PlushCook *cook, const PlushValue *value, const TriMesh *mesh, const RestShape *shapes)
{
    PlushArena *arena = plush_scratch(cook);
    const Vec2 *st = value_triangle_st(arena, value, mesh);
    Vec2 *panels = PLUSH_NEW(arena, Vec2, 3 * mesh->triangle_count);
    for (size_t p = 0; p < value->part_count; p++) {
        bool has_st = st && plush_part_find(&value->parts[p], "st");
        if (shapes[p] == REST_PANELS && !has_st) {
            plush_fail(cook, "%s has no `st` to take flat panels from: set `rest_shape` to auto or start",
                       value->parts[p].name);
            return NULL;
        }
        if (shapes[p] == REST_START || !has_st)
            continue;
        size_t first = mesh->triangle_starts[p];
        TriMesh own = {mesh->point_count, mesh->triangle_starts[p + 1] - first, mesh->points, mesh->triangles + first};
        float unit = shapes[p] == REST_PANELS ? 1 : panels_unit(arena, &own, st + 3 * first);
        for (size_t i = 3 * first; i < 3 * mesh->triangle_starts[p + 1]; i++)
            panels[i] = vec2_scale(st[i], unit);
    }
    return panels;
}

static const Vec3 *velocities_of(const PlushPart *part)
{
    const Vec3 *velocities = plush_part_items(part, VELOCITY, PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
    return velocities ? velocities : plush_part_items(part, VELOCITY, PLUSH_ON_POINT, PLUSH_TYPE_VEC3);
}

ClothState garments_state(PlushArena *arena, const PlushValue *value, Vec3d origin)
{
    size_t count = value_point_count(value);
    ClothState state = {PLUSH_COPY(arena, Vec3, value_points_about(arena, value, origin), count),
                        PLUSH_NEW(arena, Vec3, count), PLUSH_NEW(arena, float, count)};
    for (size_t p = 0, first = 0; p < value->part_count; first += value->parts[p++].point_count) {
        const PlushPart *part = &value->parts[p];
        const Vec3 *velocities = velocities_of(part);
        const float *depths = plush_part_items(part, DEPTH, PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
        if (velocities)
            memcpy(state.velocities + first, velocities, part->point_count * sizeof *velocities);
        if (depths)
            memcpy(state.depths + first, depths, part->point_count * sizeof *depths);
    }
    return state;
}

Vec3 garments_carrier(const PlushValue *value)
{
    const Vec3 *carrier = plush_part_items(&value->parts[0], CARRIER, PLUSH_ON_PART, PLUSH_TYPE_VECTOR);
    return carrier ? *carrier : (Vec3){0};
}

PlushValue garments_posed(PlushArena *arena, const PlushValue *shapes, Vec3d origin, const ClothState *state,
                          Vec3 carrier)
{
    PlushValue posed = {0};
    for (size_t p = 0, first = 0; p < shapes->part_count; first += shapes->parts[p++].point_count) {
        PlushPart part = shapes->parts[p];
        size_t count = part.point_count;
        part.origin = origin;
        memcpy(plush_part_new_points(arena, &part, count), state->points + first, count * sizeof(Vec3));
        memcpy(plush_part_new_attribute(arena, &part, VELOCITY, PLUSH_ON_POINT, PLUSH_TYPE_VECTOR),
               state->velocities + first, count * sizeof(Vec3));
        memcpy(plush_part_new_attribute(arena, &part, DEPTH, PLUSH_ON_POINT, PLUSH_TYPE_FLOAT), state->depths + first,
               count * sizeof(float));
        *(Vec3 *)plush_part_new_attribute(arena, &part, CARRIER, PLUSH_ON_PART, PLUSH_TYPE_VECTOR) = carrier;
        plush_part_remove(arena, &part, "N");
        plush_value_add(arena, &posed, &part);
    }
    return posed;
}
