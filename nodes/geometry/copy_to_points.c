// Puts a copy of some geometry on each point.
#include "nodes/geometry/edit.h"
#include "value/select.h"

#define MOST_ELEMENTS 5e8 // Points or corners in one part.

struct PlushParams {
    PlushPainted scale;
    bool orient;
    const char *attributes;
};

static const void *point_items(const PlushPart *part, const char *name, size_t width)
{
    const PlushAttribute *found = plush_part_find(part, name);
    bool suits = found && found->domain == PLUSH_ON_POINT && type_width(found->type) == width &&
                 plush_type_size(found->type) == width * sizeof(float) && found->type != PLUSH_TYPE_INT;
    return suits ? found->items : NULL;
}

static Mat3 facing(Vec3 forward, const Vec3 *up)
{
    if (vec3_length2(forward) == 0)
        return MAT3_IDENTITY;
    Vec3 side = up ? vec3_unit(vec3_cross(*up, forward)) : (Vec3){0};
    return vec3_length2(side) > 0 ? (Mat3){side, vec3_cross(forward, side), forward}
                                  : quat_matrix(quat_between((Vec3){0, 0, 1}, forward));
}

// How each copy is turned and scaled.
static const Mat3 *copy_axes(PlushArena *arena, const PlushPart *sites, const float *scales, bool align)
{
    const Quat *orient = point_items(sites, "orient", 4);
    const Vec3 *normals = point_items(sites, "N", 3), *ups = point_items(sites, "up", 3);
    const Vec3 *forwards = normals ? normals : point_items(sites, "v", 3), *stretches = point_items(sites, "scale", 3);
    const float *sizes = point_items(sites, "pscale", 1);
    Mat3 *axes = PLUSH_NEW_RAW(arena, Mat3, sites->point_count);
    for (size_t i = 0; i < sites->point_count; i++) {
        Mat3 turn = align && orient     ? quat_matrix(quat_unit(orient[i]))
                    : align && forwards ? facing(vec3_unit(forwards[i]), ups ? &ups[i] : NULL)
                                        : MAT3_IDENTITY;
        Vec3 size = vec3_scale(stretches ? stretches[i] : (Vec3){1, 1, 1}, scales[i] * (sizes ? sizes[i] : 1));
        axes[i] = (Mat3){vec3_scale(turn.x, size.x), vec3_scale(turn.y, size.y), vec3_scale(turn.z, size.z)};
    }
    return axes;
}

// For each element of all the copies, its number in the shape or, if `of_copy`, the number of its copy.
static int32_t *numbering(PlushArena *arena, size_t copies, size_t count, bool of_copy)
{
    int32_t *numbers = PLUSH_NEW_RAW(arena, int32_t, copies * count);
    for (size_t copy = 0; copy < copies; copy++)
        for (size_t i = 0; i < count; i++)
            numbers[copy * count + i] = (int32_t)(of_copy ? copy : i);
    return numbers;
}

static PlushPart repeat(PlushArena *arena, const PlushPart *shape, size_t copies)
{
    PlushPart part = *shape;
    part.point_count *= copies;
    if (shape->kind != PLUSH_POINTS) {
        int32_t *starts = plush_part_new_starts(arena, &part, copies * shape->face_count);
        for (size_t i = 0; i < part.face_count; i++)
            starts[i + 1] = starts[i] + shape->starts[i % shape->face_count + 1] - shape->starts[i % shape->face_count];
    }
    if (shape->kind & (PLUSH_MESH | PLUSH_TETS)) {
        int32_t *corners = plush_part_new_corners(arena, &part, copies * shape->corner_count);
        for (size_t i = 0; i < part.corner_count; i++)
            corners[i] =
                shape->corners[i % shape->corner_count] + (int32_t)(i / shape->corner_count * shape->point_count);
    }
    for (PlushDomain domain = PLUSH_ON_POINT; domain < PLUSH_ON_PART; domain++)
        part_gather_attributes(arena, &part, shape, domain,
                               numbering(arena, copies, plush_part_count(shape, domain), false));
    return part;
}

// Carries the shape's points, or one of its attributes in space, into every copy.
static void place(const PlushPart *shape, PlushAttribute from, const PlushPart *sites, const Mat3 *axes, Vec3 *to)
{
    for (size_t copy = 0; copy < sites->point_count; copy++) {
        Mat3 m = axes[copy];
        if (from.type == PLUSH_TYPE_NORMAL)
            m = (Mat3){vec3_cross(m.y, m.z), vec3_cross(m.z, m.x), vec3_cross(m.x, m.y)};
        Vec3 shift = vec3_add(sites->points[copy], mat3_apply(m, vec3_from(shape->origin)));
        for (size_t i = 0; i < from.count; i++) {
            Vec3 turned = mat3_apply(m, ((const Vec3 *)from.items)[i]);
            *to++ = from.type == PLUSH_TYPE_NORMAL     ? vec3_unit(turned)
                    : from.type == PLUSH_TYPE_POSITION ? vec3_add(turned, shift)
                                                       : turned;
        }
    }
}

static PlushPart copy_part(PlushArena *arena, const PlushPart *shape, const PlushPart *sites, const Mat3 *axes)
{
    PlushPart part = repeat(arena, shape, sites->point_count);
    part.origin = sites->origin;
    place(shape, (PlushAttribute){.type = PLUSH_TYPE_POSITION, shape->point_count, shape->points}, sites, axes,
          plush_part_new_points(arena, &part, part.point_count));
    for (const PlushAttribute *own = shape->attributes; own < shape->attributes + shape->attribute_count; own++)
        if (own->domain != PLUSH_ON_PART && own->type >= PLUSH_TYPE_VECTOR && own->type <= PLUSH_TYPE_POSITION)
            place(shape, *own, sites, axes, plush_part_new_attribute(arena, &part, own->name, own->domain, own->type));
    part_gather_attributes(arena, &part, sites, PLUSH_ON_POINT,
                           numbering(arena, sites->point_count, shape->point_count, true));
    int32_t *copies = plush_part_new_attribute(arena, &part, "copy", PLUSH_ON_POINT, PLUSH_TYPE_INT);
    for (size_t i = 0; i < part.point_count; i++)
        copies[i] = (int32_t)(i / shape->point_count);
    return part;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *shapes = plush_input(cook, "in"), *targets = plush_input(cook, "points");
    if (value_point_count(targets) == 0)
        return true;
    const PlushPart all = value_as_points(arena, targets);
    const float *scales = plush_painted(cook, &all, params->scale);
    const Map *carried = select_attributes(cook, targets, params->attributes, true);
    if (!scales || !carried)
        return false;
    const Mat3 *axes = copy_axes(arena, &all, scales, params->orient);
    PlushPart sites = all;
    for (size_t a = 0; a < all.attribute_count; a++)
        if (!map_get_name(carried, all.attributes[a].name))
            plush_part_remove(arena, &sites, all.attributes[a].name);
    for (const PlushPart *shape = shapes->parts; shape < shapes->parts + shapes->part_count; shape++) {
        double count = (double)sites.point_count * (double)max_size(shape->point_count, shape->corner_count);
        if (count > MOST_ELEMENTS)
            return plush_fail(cook, "%zu copies of %s would have %.0f points or corners: the limit is %.0f",
                              sites.point_count, shape->name, count, MOST_ELEMENTS);
        PlushPart part = copy_part(arena, shape, &sites, axes);
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return true;
}

PLUSH_NODE(copy_to_points) = {
    .doc =
        "Puts a copy on each point, scaled by its `pscale` and `scale` and turned by its `orient`, or else so that +Z "
        "follows its `N` or `v`, and +Y its `up`.",
    .inputs = {{"in", PLUSH_GEOMETRY, "What to copy. The world's origin lands on each point."},
               {"points", PLUSH_GEOMETRY, "Where the copies go."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "Each part holds all its copies, numbered by the point attribute `copy`.",
                 .like = "in"}},
    .params =
        {
            PLUSH_PAINTED(scale, .value = 1, .doc = "Scales every copy."),
            PLUSH_BOOL(orient, .value = true, .doc = "Turns the copies."),
            PLUSH_PATTERN(attributes, .text = "** ^N ^up ^orient ^pscale ^scale ^st",
                          .doc = "The points' attributes that their copies get."),
        },
    .cook = cook,
};
