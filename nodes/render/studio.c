#include "nodes/render/studio.h"

#include "base/list.h"
#include "base/text.h"

bool studio_lists_frame(const PlushParams *params, double frame)
{
    for (size_t i = 0; i < params->frames.count; i++)
        if (params->frames.items[i].number == frame)
            return true;
    return false;
}

void studio_warn_of_frames(PlushCook *cook, const PlushParams *params)
{
    PlushRange range = plush_range(cook);
    for (size_t i = 0; i < params->frames.count; i++) {
        double frame = params->frames.items[i].number;
        if (frame < range.first || frame > range.last || fmod(frame - range.first, 1) != 0) {
            plush_warn(cook, "frame %g is not drawn: the graph's frames are %g-%g", frame, range.first, range.last);
            return;
        }
    }
}

// The order in which studio_need asks.
typedef enum { MOMENT_NOW, MOMENT_FIRST } Moment;

void studio_need(PlushNeeds *needs)
{
    plush_need_now(needs, "in", PLUSH_EVERY_WIRE);
    plush_need(needs, "in", PLUSH_EVERY_WIRE, plush_needs_range(needs).first);
}

static PlushValue gather(PlushCook *cook, Moment moment, size_t first_wire, size_t wire_count)
{
    PlushValue geometry = {0};
    for (size_t wire = first_wire; wire < first_wire + wire_count; wire++) {
        const PlushValue *value = plush_needed(cook, "in", moment * plush_wire_count(cook, "in") + wire);
        for (size_t i = 0; i < value->part_count; i++)
            if (value->parts[i].kind & PLUSH_GEOMETRY)
                plush_value_add(plush_scratch(cook), &geometry, &value->parts[i]);
    }
    return geometry;
}

PlushValue studio_geometry(PlushCook *cook, size_t first_wire, size_t wire_count)
{
    return gather(cook, MOMENT_NOW, first_wire, wire_count);
}

// A list that holds three numbers or none. `triple` becomes NULL for none.
static bool read_triple(PlushCook *cook, const char *name, const PlushData *list, const Vec3d **triple)
{
    *triple = NULL;
    if (list->count == 0)
        return true;
    if (list->count != 3)
        return plush_fail(cook, "`%s` takes three numbers, not %u", name, list->count);
    Vec3d numbers = {list->items[0].number, list->items[1].number, list->items[2].number};
    *triple = PLUSH_COPY(plush_scratch(cook), Vec3d, &numbers, 1);
    return true;
}

static bool check_color_by(PlushCook *cook, const PlushParams *params, const PlushValue *geometry)
{
    if (!*params->color_by || geometry->part_count == 0)
        return true;
    NameList names = {0};
    for (size_t i = 0; i < geometry->part_count; i++) {
        const PlushPart *part = &geometry->parts[i];
        if (plush_part_find(part, params->color_by))
            return true;
        for (size_t k = 0; k < part->attribute_count; k++)
            LIST_PUSH(plush_scratch(cook), &names, part->attributes[k].name);
    }
    const char *nearest = spelling_nearest(params->color_by, names.items, names.count);
    return plush_fail(cook, "`color_by` names '%s', which none of the %zu parts has%s", params->color_by,
                      geometry->part_count,
                      nearest ? plush_format(plush_scratch(cook), "; the nearest is '%s'", nearest) : "");
}

static bool has_points(const PlushValue *value)
{
    for (size_t i = 0; i < value->part_count; i++)
        if (value->parts[i].point_count > 0)
            return true;
    return false;
}

bool studio_camera(PlushCook *cook, const PlushParams *params, Camera *camera)
{
    View view = {params->angle, params->field_of_view, params->zoom, params->pan};
    size_t wire_count = plush_wire_count(cook, "in");
    PlushValue all_now = gather(cook, MOMENT_NOW, 0, wire_count), all_first = gather(cook, MOMENT_FIRST, 0, wire_count);
    if (!read_triple(cook, "target", &params->target, &view.target) || !check_color_by(cook, params, &all_now))
        return false;
    const PlushValue *now = plush_select(cook, &all_now, params->focus, false);
    const PlushValue *first = now ? plush_select(cook, &all_first, params->focus, true) : NULL;
    if (!first)
        return false;

    // A subject may appear after the first frame, or be gone by this one.
    Extent first_extent = extent_of_value(has_points(first) ? first : now);
    Extent now_extent = has_points(now) ? extent_of_value(now) : first_extent;
    *camera = camera_follow(&view, (float)params->width / (float)params->height, &first_extent, &now_extent);
    return true;
}

static bool look_of_part(PlushCook *cook, const PlushPart *part, Look *look)
{
    const PlushParams *params = plush_params_for(cook, part->name);
    const Vec3d *color = NULL;
    if (!read_triple(cook, "color", &params->color, &color))
        return false;
    *look = (Look){NULL,
                   *params->color_by ? params->color_by : NULL,
                   params->color_range,
                   params->gloss,
                   params->sheen,
                   params->min_width,
                   params->max_hairs};
    if (color) {
        Vec3 narrowed = vec3_from(*color);
        look->color = PLUSH_COPY(plush_scratch(cook), Vec3, &narrowed, 1);
    }
    return true;
}

bool studio_draw(PlushCook *cook, const PlushParams *params, const Camera *camera, const PlushValue *geometry,
                 Image *image)
{
    Look *looks = PLUSH_NEW(plush_scratch(cook), Look, geometry->part_count);
    for (size_t i = 0; i < geometry->part_count; i++)
        if (!look_of_part(cook, &geometry->parts[i], &looks[i]))
            return false;
    RenderOptions options = {
        .width = params->width,
        .height = params->height,
        .samples = params->samples,
        .exposure = params->exposure,
        .blur = params->blur,
        .stage = {params->light, params->light_radius, params->sky_color, params->horizon_color, params->ground_color,
                  params->ground, params->clear_distance},
        .camera = camera,
        .looks = looks,
    };
    return render_image(plush_stream(cook)->arena, geometry, &options, image, plush_error(cook));
}
