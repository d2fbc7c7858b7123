#include "nodes/soft/hints.h"

#include "geo/closest.h"

#include <string.h>

static const float DEFAULT_RADIUS = 0.75F; // Edges past the nearest point.

const float *point_numbers(const Edit *edit, const char *name, size_t width)
{
    const PlushAttribute *found = edit_attribute(edit, name, width);
    if (!found)
        return NULL;
    if (type_width(found->type) != width) {
        plush_fail(edit->cook, "'%s' on %s is a %s, but must hold %s", name, edit->part.name,
                   plush_type_name(found->type), width == 1 ? "one number" : "three numbers");
        return NULL;
    }
    PlushAttribute on_points = found->domain == PLUSH_ON_POINT
                                   ? *found
                                   : attribute_promote(edit->arena, &edit->part, found, PLUSH_ON_POINT, REDUCE_MEAN);
    return attribute_floats(edit->arena, &on_points);
}

static Vec3 stroke_place(const Edit *edit, const PlushData *stroke, size_t index)
{
    const PlushData *numbers = stroke->items[min_size(index, stroke->count - 1)].items;
    return vec3_from(vec3d_sub((Vec3d){numbers[0].number, numbers[1].number, numbers[2].number}, edit->part.origin));
}

static void narrow_to_stroke(const Edit *edit, const PlushData *stroke, float radius, Choice *choice)
{
    const PlushPart *part = &edit->part;
    float *distances = PLUSH_NEW_RAW(edit->arena, float, part->point_count), nearest = INFINITY;
    for (size_t k = 0; k < max_size(stroke->count - 1, 1); k++) {
        Vec3 from = stroke_place(edit, stroke, k), to = stroke_place(edit, stroke, k + 1);
        for (size_t i = 0; i < part->point_count; i++) {
            Vec3 place = part->points[i];
            float distance = vec3_distance(place, vec3_lerp(from, to, closest_on_segment(place, from, to)));
            if (k > 0 && distance >= distances[i])
                continue;
            distances[i] = distance;
            choice->directions[i] = vec3_unit(vec3_sub(to, from));
            nearest = choice->chosen[i] ? minf(nearest, distance) : nearest;
        }
        plush_poll();
    }
    TetMesh mesh = tets_of_part(part);
    float reach = radius > 0 ? maxf(radius, nearest) : nearest + DEFAULT_RADIUS * tets_mean_edge(&mesh);
    for (size_t i = 0; i < part->point_count; i++)
        choice->chosen[i] &= distances[i] <= reach;
}

bool hint_choose(const Edit *edit, const PlushData *hint, Choice *choice)
{
    TetMesh mesh = tets_of_part(&edit->part);
    *choice =
        (Choice){PLUSH_NEW(edit->arena, uint8_t, mesh.point_count), PLUSH_NEW(edit->arena, Vec3, mesh.point_count)};
    if (plush_data_number(hint, "surface") != 0) {
        TriMesh surface = tets_surface(edit->arena, &mesh);
        choice->chosen = tets_surface_points(edit->arena, &surface);
    } else {
        memset(choice->chosen, 1, mesh.point_count);
    }
    const char *group = plush_data_text(hint, "group");
    const float *mask = *group ? point_numbers(edit, group, 1) : NULL;
    if (*group && !mask)
        return false;
    for (size_t i = 0; mask && i < mesh.point_count; i++)
        choice->chosen[i] &= mask[i] >= 0.5F;
    const PlushData *stroke = plush_data_find(hint, "at");
    if (stroke->count > 0)
        narrow_to_stroke(edit, stroke, (float)plush_data_number(hint, "radius"), choice);
    return mesh.point_count == 0 || memchr(choice->chosen, 1, mesh.point_count) ||
           plush_fail(edit->cook, "the hint %s takes no point of %s", plush_data_json(edit->arena, hint),
                      edit->part.name);
}

bool hints_spread(Edit *edit, const PlushData *hints, const char *name)
{
    TetMesh mesh = tets_of_part(&edit->part);
    uint8_t *held = PLUSH_NEW(edit->arena, uint8_t, mesh.point_count);
    float *values = PLUSH_NEW(edit->arena, float, mesh.point_count);
    for (size_t h = 0; h < hints->count; h++) {
        const PlushData *hint = &hints->items[h];
        const char *attribute = plush_data_text(hint, "attribute");
        const float *paint = *attribute ? point_numbers(edit, attribute, 1) : NULL;
        Choice choice;
        if ((*attribute && !paint) || !hint_choose(edit, hint, &choice))
            return false;
        float value = (float)plush_data_number(hint, "value");
        for (size_t i = 0; i < mesh.point_count; i++) {
            held[i] |= choice.chosen[i];
            values[i] = choice.chosen[i] ? value * (paint ? paint[i] : 1) : values[i];
        }
    }
    field_interpolate(edit->arena, &mesh, held, values);
    plush_part_share(edit->arena, &edit->part,
                     attribute_of_floats(edit->arena, &edit->part, name, PLUSH_ON_POINT, PLUSH_TYPE_FLOAT, values));
    return true;
}
