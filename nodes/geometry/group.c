// Names a set of points or faces, or makes a soft mask.
#include "base/pattern.h"
#include "geo/transfer.h"
#include "nodes/geometry/edit.h"

#include <stdlib.h>
#include <string.h>

enum { SHAPE_NONE, SHAPE_BOX, SHAPE_SPHERE };
enum { MERGE_REPLACE, MERGE_UNION, MERGE_INTERSECT, MERGE_SUBTRACT };

struct PlushParams {
    const char *name;
    int over;
    Region region;
    const char *numbers;
    int shape;
    PlushVec3d center;
    PlushVec3 size;
    float radius, distance, falloff;
    PlushData frames;
    const char *attribute, *match;
    double min, max;
    bool border;
    int grow, operation;
};

static void needs(PlushNeeds *needs, const PlushParams *params)
{
    // The poses to test come first.
    for (size_t i = 0; i < params->frames.count; i++) {
        plush_need(needs, "in", 0, params->frames.items[i].number);
        plush_need(needs, "near", PLUSH_EVERY_WIRE, params->frames.items[i].number);
    }
    plush_need_now(needs, "in", 0);
    if (params->frames.count == 0)
        plush_need_now(needs, "near", PLUSH_EVERY_WIRE);
}

static bool keep_numbered(const Edit *edit, size_t count, float *weights)
{
    bool *listed = PLUSH_NEW(edit->arena, bool, count);
    for (const char *next = edit->params->numbers; *(next += strspn(next, " ,"));) {
        char *end;
        long long first = strtoll(next, &end, 10), last = *end == '-' ? strtoll(end + 1, &end, 10) : first;
        if (end == next || first < 0 || last < first || (*end && !strchr(" ,", *end)))
            return plush_fail(edit->cook, "`numbers` takes numbers and ranges such as \"0-9 15\", not '%s'", next);
        for (long long i = first; i <= last && (size_t)i < count; i++)
            listed[i] = true;
        next = end;
    }
    for (size_t i = 0; i < count; i++)
        weights[i] *= listed[i];
    return true;
}

static bool keep_by_attribute(const Edit *edit, size_t count, float *weights)
{
    const PlushParams *params = edit->params;
    const PlushAttribute *found = edit_attribute(edit, params->attribute, 0);
    if (!found)
        return false;
    PlushAttribute here = attribute_promote(edit->arena, &edit->part, found, params->over, REDUCE_MEAN);
    bool *passes = PLUSH_NEW(edit->arena, bool, count + here.count);
    if (here.type == PLUSH_TYPE_TEXT) {
        const char **strings = PLUSH_NEW_RAW(edit->arena, const char *, here.count);
        for (size_t i = 0; i < here.count; i++)
            strings[i] = plush_attribute_text(&here, i);
        if (!pattern_select(edit->arena, params->match, strings, here.count, true, "value", passes,
                            plush_error(edit->cook)))
            return false;
    }
    for (size_t i = 0; here.type != PLUSH_TYPE_TEXT && i < here.count; i++)
        passes[i] = attribute_is_within(&here, i, params->min, params->max);
    for (size_t i = 0; i < count; i++)
        weights[i] *= passes[i];
    return true;
}

// How far a place, about the shape's centre, lies outside it.
static float beyond_shape(const PlushParams *params, Vec3 place)
{
    Vec3 past = vec3_add_scaled(vec3_max(place, vec3_scale(place, -1)), params->size, -0.5F);
    return params->shape == SHAPE_BOX      ? vec3_length(vec3_max(past, (Vec3){0}))
           : params->shape == SHAPE_SPHERE ? vec3_length(place) - params->radius
                                           : 0;
}

static bool add_pose(const Edit *edit, size_t pose, size_t count, float *within)
{
    const PlushParams *params = edit->params;
    const PlushPart *twin = edit_twin(edit, plush_needed(edit->cook, "in", pose), "frames");
    if (!twin)
        return false;
    const Vec3 *places = part_centres(edit->arena, &edit->part, twin->points, params->over);
    const TransferSource *near = edit->context ? (const TransferSource *)edit->context + pose : NULL;
    Vec3 centre = vec3_from(vec3d_sub(params->center, twin->origin));
    for (size_t i = 0; i < count; i++) {
        float beyond = beyond_shape(params, vec3_sub(places[i], centre));
        if (near && beyond <= params->falloff) {
            Vec3 place = vec3_add(places[i], vec3_from(vec3d_sub(twin->origin, near->part.origin)));
            beyond =
                maxf(beyond, transfer_distance(near, place, params->distance + params->falloff) - params->distance);
        }
        within[i] = maxf(within[i], beyond <= 0 ? 1 : 1 - smoothstepf(0, params->falloff, beyond));
        plush_poll();
    }
    return true;
}

static bool keep_by_place(const Edit *edit, size_t count, float *weights)
{
    float *within = PLUSH_NEW(edit->arena, float, count);
    for (size_t pose = 0; pose < max_size(edit->params->frames.count, 1); pose++)
        if (!add_pose(edit, pose, count, within))
            return false;
    for (size_t i = 0; i < count; i++)
        weights[i] *= within[i];
    return true;
}

static void keep_border(const Edit *edit, size_t count, float *weights)
{
    PlushAttribute border = {"", PLUSH_ON_POINT, PLUSH_TYPE_BOOL, edit->part.point_count,
                             part_border_points(edit->arena, &edit->part)};
    const uint8_t *flags =
        attribute_promote(edit->arena, &edit->part, &border, edit->params->over, REDUCE_GREATEST).items;
    for (size_t i = 0; i < count; i++)
        weights[i] *= (float)flags[i];
}

// Points spread along edges, and faces through their points.
static const float *grow(const Edit *edit, size_t count, const float *weights)
{
    PlushDomain over = edit->params->over;
    Adjacency near = over == PLUSH_ON_POINT ? part_neighbours(edit->arena, &edit->part)
                                            : part_relate(edit->arena, &edit->part, PLUSH_ON_POINT, over);
    float (*pick)(float, float) = edit->params->grow > 0 ? maxf : minf;
    float *grown = PLUSH_COPY(edit->arena, float, weights, count);
    float *of_points = PLUSH_NEW_RAW(edit->arena, float, edit->part.point_count);
    for (int ring = 0; ring < abs(edit->params->grow); ring++) {
        for (size_t i = 0; i < edit->part.point_count; i++)
            of_points[i] = over == PLUSH_ON_POINT ? grown[i] : (float)(pick == minf);
        for (size_t i = 0; over != PLUSH_ON_POINT && i < count; i++)
            for (int32_t k = near.starts[i]; k < near.starts[i + 1]; k++)
                of_points[near.items[k]] = pick(of_points[near.items[k]], grown[i]);
        for (size_t i = 0; i < count; i++)
            for (int32_t k = near.starts[i]; k < near.starts[i + 1]; k++)
                grown[i] = pick(grown[i], of_points[near.items[k]]);
        plush_poll();
    }
    return grown;
}

static void store(Edit *edit, size_t count, const float *weights)
{
    const PlushParams *params = edit->params;
    const PlushAttribute *found =
        params->operation == MERGE_REPLACE ? NULL : plush_part_find(&edit->part, params->name);
    PlushAttribute old = found && type_width(found->type) == 1
                             ? attribute_promote(edit->arena, &edit->part, found, params->over, REDUCE_MEAN)
                             : (PlushAttribute){0};
    float *merged = PLUSH_NEW_RAW(edit->arena, float, count);
    bool is_soft = params->falloff > 0 || old.type == PLUSH_TYPE_FLOAT;
    for (size_t i = 0; i < count; i++) {
        float was = i < old.count ? (float)attribute_number(&old, i, 0) : 0;
        merged[i] = params->operation == MERGE_INTERSECT  ? minf(was, weights[i])
                    : params->operation == MERGE_SUBTRACT ? minf(was, 1 - weights[i])
                                                          : maxf(was, weights[i]);
    }
    plush_part_share(edit->arena, &edit->part,
                     attribute_of_floats(edit->arena, &edit->part, params->name, params->over,
                                         is_soft ? PLUSH_TYPE_FLOAT : PLUSH_TYPE_BOOL, merged));
}

static bool change(Edit *edit)
{
    const PlushParams *params = edit->params;
    size_t count = plush_part_count(&edit->part, params->over);
    float *weights = edit_weights(edit, params->over);
    if ((*params->numbers && !keep_numbered(edit, count, weights)) ||
        (*params->attribute && !keep_by_attribute(edit, count, weights)) ||
        ((params->shape != SHAPE_NONE || edit->context) && !keep_by_place(edit, count, weights)))
        return false;
    if (params->border)
        keep_border(edit, count, weights);
    store(edit, count, params->grow ? grow(edit, count, weights) : weights);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    size_t pose_count = plush_wire_count(cook, "near") ? max_size(params->frames.count, 1) : 0;
    TransferSource *near = pose_count ? PLUSH_NEW(plush_scratch(cook), TransferSource, pose_count) : NULL;
    for (size_t pose = 0; pose < pose_count; pose++)
        near[pose] = transfer_source(plush_scratch(cook), plush_needed(cook, "near", pose));
    return check_attribute_name(cook, params->name) && edit_parts(cook, params, &params->region, near, change);
}

PLUSH_NODE(group) = {
    .doc = "Makes a group of the elements that pass every test that is set. With a `falloff` it is a soft mask.",
    .inputs = {{"in", PLUSH_GEOMETRY, "What to choose from."},
               {"near", PLUSH_GEOMETRY, "Keeps what lies within `distance` of this.", .optional = true}},
    .outputs = {{"out", PLUSH_GEOMETRY, "With a bool attribute, or a float one for a mask.", .like = "in"}},
    .params =
        {
            PLUSH_STRING(name, .text = "group", .doc = "Of the new group."),
            PLUSH_ENUM(over, .choices = DOMAIN_NAMES, .doc = "What it holds. A face or curve is tested at its centre."),
            REGION_PARAMS,
            PLUSH_STRING(numbers, .doc = "Keeps these elements of each part, such as `0-9 15`."),
            PLUSH_ENUM(shape, .choices = PLUSH_NAMES("none", "box", "sphere"), .doc = "Keeps what lies within this."),
            PLUSH_VEC3D(center, .unit = "m", .doc = "Of the shape, in the world."),
            PLUSH_VEC3(size, .vector = {1, 1, 1}, .range = {0, 1e9}, .unit = "m", .doc = "Of the box."),
            PLUSH_FLOAT(radius, .value = 0.5, .range = {0, 1e9}, .unit = "m", .doc = "Of the sphere."),
            PLUSH_FLOAT(distance, .value = 0.01, .range = {0, 1e9}, .unit = "m", .doc = "See `near`."),
            PLUSH_FLOAT(falloff, .range = {0, 1e9}, .unit = "m",
                        .doc = "A mask fades over this much beyond the shape or the distance."),
            PLUSH_LIST(frames, .of = ((const PlushParam[]){{"frame", PLUSH_PARAM_DOUBLE, .doc = "A frame."}, {0}}),
                       .doc = "Tests places at these frames instead of the current one, so that the group sticks."),
            PLUSH_STRING(attribute, .doc = "Keeps elements by this attribute: a number, a vector's length, or text."),
            PLUSH_DOUBLE(min, .value = -1e30, .doc = "The attribute's least value."),
            PLUSH_DOUBLE(max, .value = 1e30, .doc = "The attribute's greatest value."),
            PLUSH_PATTERN(match, .text = "**", .doc = "What a text attribute must match."),
            PLUSH_BOOL(border, .doc = "Keeps what lies on open edges, or at the ends of curves."),
            PLUSH_INT(grow, .range = {-1000, 1000}, .doc = "Rings of neighbours to add afterwards, or to take away."),
            PLUSH_ENUM(operation, .choices = PLUSH_NAMES("replace", "union", "intersect", "subtract"),
                       .doc = "What to do with a group that already has this name."),
        },
    .needs = needs,
    .cook = cook,
};
