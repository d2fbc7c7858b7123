#include "nodes/fracture/rigid_forces.h"

#include "geo/attribute.h"
#include "geo/bvh/nearest.h"

bool forces_feel(PlushCook *cook, const PlushPart *pieces, ForceOptions options, Vec3 *means, Vec3 *peaks)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *now = plush_input(cook, "forces"), *before = plush_input_before(cook, "forces");
    size_t count = value_point_count(now);
    if (!count)
        return true;
    PlushPart all = value_as_points(arena, now);
    const PlushAttribute *force = plush_part_find(&all, "force");
    if (!force || force->domain != PLUSH_ON_POINT || type_width(force->type) != 3)
        return plush_fail(cook, "the points of `forces` have no vector `force`: make one with force_points");
    const Vec3 *to = value_points_about(arena, now, pieces->origin);
    const Vec3 *from = value_point_count(before) == count ? value_points_about(arena, before, pieces->origin) : to;
    Vec3 *places = PLUSH_NEW_RAW(arena, Vec3, count);
    for (int sample = 1; sample <= options.samples; sample++) {
        plush_poll();
        for (size_t i = 0; i < count; i++)
            places[i] = vec3_lerp(from[i], to[i], (float)sample / (float)options.samples);
        PlushArena *scratch = plush_arena_create(arena);
        const Bvh *tree = bvh_of_points(scratch, places, count);
        for (size_t i = 0; i < pieces->point_count; i++) {
            Neighbour near = nearest_point(tree, pieces->points[i], options.radius, NULL);
            if (near.index < 0)
                continue;
            Vec3 felt = vec3_scale(((const Vec3 *)force->items)[near.index],
                                   (float)plush_ramp_at(&options.falloff, near.distance / options.radius, 0));
            means[i] = vec3_add_scaled(means[i], felt, 1 / (float)options.samples);
            peaks[i] = vec3_length2(felt) > vec3_length2(peaks[i]) ? felt : peaks[i];
        }
        plush_arena_destroy(scratch);
    }
    return true;
}
