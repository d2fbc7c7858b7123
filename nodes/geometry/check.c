// Stops a graph, or warns, when geometry is not what the rest of it expects.
#include "base/text.h"
#include "nodes/geometry/edit.h"
#include "value/part.h"

enum { SEVERITY_ERROR, SEVERITY_WARNING };

struct PlushParams {
    bool that;
    int min_parts, min_points, max_points;
    float max_size;
    PlushData attributes;
    const char *attribute;
    double min, max;
    bool closed, manifold;
    float min_area;
    const char *message;
    int severity;
    Region region;
};

// Each test fills the cook's error and returns false if the part fails it.

static bool fail_at(const Edit *edit, size_t count, const char *what, Vec3 first)
{
    Vec3d place = vec3d_add(edit->part.origin, vec3d_from(first));
    return count == 0 || plush_fail(edit->cook, "%s has %zu %s, the first at (%.3f, %.3f, %.3f)", edit->part.name,
                                    count, what, place.x, place.y, place.z);
}

static bool test_counts(const Edit *edit)
{
    const PlushParams *params = edit->params;
    const PlushPart *part = &edit->part;
    if (part->point_count < (size_t)params->min_points)
        return plush_fail(edit->cook, "%s has %zu points, fewer than %d", part->name, part->point_count,
                          params->min_points);
    if (params->max_points && part->point_count > (size_t)params->max_points)
        return plush_fail(edit->cook, "%s has %zu points, more than %d", part->name, part->point_count,
                          params->max_points);
    Vec3 size = params->max_size > 0 ? box_size(box_of_points(part->points, part->point_count)) : (Vec3){0};
    float longest = maxf(size.x, maxf(size.y, size.z));
    return longest <= params->max_size ||
           plush_fail(edit->cook, "%s is %g m across, more than %g m", part->name, longest, params->max_size);
}

static bool test_attributes(const Edit *edit)
{
    const PlushParams *params = edit->params;
    for (size_t i = 0; i < params->attributes.count; i++)
        if (!edit_attribute(edit, params->attributes.items[i].text, 0))
            return false;
    const PlushAttribute *found = *params->attribute ? edit_attribute(edit, params->attribute, 1) : NULL;
    if (!found)
        return !*params->attribute;
    size_t count = 0, first = 0;
    for (size_t i = 0; i < found->count; i++)
        if (!attribute_is_within(found, i, params->min, params->max) && count++ == 0)
            first = i;
    if (count == 0)
        return true;
    const Vec3 *places = part_centres(edit->arena, &edit->part, edit->part.points, found->domain);
    return fail_at(edit, count,
                   plush_format(edit->arena, "%ss whose '%s' is out of range, such as %g",
                                part_element_name(&edit->part, found->domain), found->name,
                                attribute_size(found, first)),
                   places[found->domain == PLUSH_ON_PART ? 0 : first]);
}

static bool test_edges(const Edit *edit)
{
    const PlushParams *params = edit->params;
    if (edit->part.kind != PLUSH_MESH || !(params->closed || params->manifold))
        return true;
    Edges edges = mesh_edges(edit->arena, &edit->part);
    static const char *const FAULTS[] = {"open edges", "edges with more than two faces",
                                         "edges between faces that are wound opposite ways"};
    size_t counts[COUNT_OF(FAULTS)] = {0};
    Vec3 firsts[COUNT_OF(FAULTS)] = {{0}};
    for (const Edge *edge = edges.items; edge < edges.items + edges.count; edge++) {
        int fault = edge->uses == 1 ? 0 : edge->uses > 2 ? 1 : edge->balance ? 2 : -1;
        if (fault >= 0 && (fault == 0 ? params->closed : params->manifold) && counts[fault]++ == 0)
            firsts[fault] = edit->part.points[edge->points[0]];
    }
    for (size_t fault = 0; fault < COUNT_OF(FAULTS); fault++)
        if (!fail_at(edit, counts[fault], FAULTS[fault], firsts[fault]))
            return false;
    return true;
}

static bool test_areas(const Edit *edit)
{
    const PlushPart *part = &edit->part;
    if (part->kind != PLUSH_MESH || edit->params->min_area == 0)
        return true;
    TriMesh mesh = trimesh_of_part(edit->arena, part);
    float *areas = PLUSH_NEW(edit->arena, float, part->face_count);
    for (size_t t = 0; t < mesh.triangle_count; t++)
        areas[mesh.faces[t]] += vec3_length(trimesh_cross(&mesh, t)) / 2;
    size_t count = 0;
    Vec3 first = {0};
    for (size_t face = 0; face < part->face_count; face++)
        if (areas[face] < edit->params->min_area && count++ == 0)
            first = part->points[part->corners[part->starts[face]]];
    return fail_at(edit, count, plush_format(edit->arena, "faces of under %g square metres", edit->params->min_area),
                   first);
}

static bool test_topology(const Edit *edit)
{
    if (!plush_wire_count(edit->cook, "like"))
        return true;
    const PlushPart *part = &edit->part, *twin = edit_twin(edit, plush_input(edit->cook, "like"), "like");
    return twin && (part_is_pose_of(part, twin) ||
                    plush_fail(edit->cook, "%s has other faces than it has in `like`", part->name));
}

static bool passes(PlushCook *cook, const PlushParams *params)
{
    const Edit *edits = edits_begin(cook, params, &params->region, NULL);
    size_t chosen = 0;
    for (size_t p = 0; edits && p < plush_input(cook, "in")->part_count; p++) {
        const Edit *edit = &edits[p];
        chosen += edit->is_chosen;
        if (edit->is_chosen && !(test_counts(edit) && test_attributes(edit) && test_edges(edit) && test_areas(edit) &&
                                 test_topology(edit)))
            return false;
    }
    if (edits && chosen < (size_t)params->min_parts)
        return plush_fail(cook, "there are %zu parts, fewer than %d", chosen, params->min_parts);
    return edits && (params->that || plush_fail(cook, "`that` is false"));
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    *plush_output(cook, "out") = *plush_input(cook, "in");
    if (passes(cook, params))
        return true;
    if (*params->message)
        plush_error_prefix(plush_error(cook), "%s", params->message);
    if (params->severity == SEVERITY_WARNING)
        plush_warn(cook, "%s", plush_error(cook)->message);
    return params->severity == SEVERITY_WARNING;
}

PLUSH_NODE(check) = {
    .doc = "Tests its input on every frame and passes it on. A failure stops what depends on it, or only warns.",
    .inputs = {{"in", PLUSH_ANY, "What to test.", .optional = true},
               {"like", PLUSH_GEOMETRY, "Each part must have the points and faces that it has here.",
                .optional = true}},
    .outputs = {{"out", PLUSH_ANY, "`in`, unchanged.", .like = "in"}},
    .params =
        {
            PLUSH_BOOL(that, .value = true, .doc = "Must be true: an expression over the graph's parameters."),
            PLUSH_INT(min_parts, .range = {0, PLUSH_MAX_COUNT}, .doc = "The fewest parts that `parts` may match."),
            PLUSH_INT(min_points, .range = {0, PLUSH_MAX_COUNT}, .doc = "The fewest points in a part."),
            PLUSH_INT(max_points, .range = {0, PLUSH_MAX_COUNT}, .doc = "The most points in a part. 0 has no limit."),
            PLUSH_FLOAT(max_size, .range = {0, 1e9}, .unit = "m",
                        .doc = "The longest side of a part's bounds. 0 has no limit."),
            PLUSH_LIST(attributes, .of = ((const PlushParam[]){{"name", PLUSH_PARAM_STRING, .doc = "A name."}, {0}}),
                       .doc = "Attributes and groups that each part must have."),
            PLUSH_STRING(attribute, .doc = "An attribute whose numbers, or vectors' lengths, must be in range."),
            PLUSH_DOUBLE(min, .value = -1e30, .doc = "Its least value."),
            PLUSH_DOUBLE(max, .value = 1e30, .doc = "Its greatest value."),
            PLUSH_BOOL(closed, .doc = "A mesh may have no open edges."),
            PLUSH_BOOL(manifold, .doc = "A mesh's edges may have at most two faces, wound the same way."),
            PLUSH_FLOAT(min_area, .range = {0, 1e9}, .unit = "m^2", .doc = "Of each face of a mesh."),
            PLUSH_STRING(message, .doc = "Goes before the cause, for someone who has never opened the graph."),
            PLUSH_ENUM(severity, .choices = PLUSH_NAMES("error", "warning"), .doc = "What a failure is."),
            PARTS_PARAMS,
        },
    .checks = true,
    .cook = cook,
};
