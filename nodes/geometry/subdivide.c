// Makes meshes and curves finer and rounder.
#include "geo/remesh/subdivide.h"
#include "geo/normals.h"
#include "nodes/geometry/edit.h"

#define MOST_ELEMENTS 1e8 // Corners of a mesh, or points of curves.

struct PlushParams {
    int levels, scheme;
    Region region;
};

static bool change(Edit *edit)
{
    const PlushParams *params = edit->params;
    PlushPart *part = &edit->part;
    if (!(part->kind & (PLUSH_MESH | PLUSH_CURVES)) || part->face_count == 0 || params->levels == 0)
        return true;
    bool is_mesh = part->kind == PLUSH_MESH;
    double count =
        ldexp((double)(is_mesh ? part->corner_count : part->point_count), (is_mesh ? 2 : 1) * params->levels);
    if (count > MOST_ELEMENTS)
        return plush_fail(edit->cook, "%d levels would give %s %.0f %s: the limit is %.0f", params->levels, part->name,
                          count, is_mesh ? "corners" : "points", MOST_ELEMENTS);
    if (is_mesh && params->scheme == SCHEME_LOOP && part->corner_count != 3 * part->face_count)
        return plush_fail(edit->cook, "`loop` takes triangles alone, and %s has other faces: use `catmull_clark`",
                          part->name);
    for (int level = 0; level < params->levels; level++)
        *part = subdivide(edit->arena, part, params->scheme);

    // The old normals belong to the cage.
    const PlushAttribute *old = is_mesh && params->scheme != SCHEME_LINEAR ? plush_part_find(part, "N") : NULL;
    if (old)
        plush_part_share(edit->arena, part,
                         attribute_of_floats(edit->arena, part, "N", PLUSH_ON_POINT, PLUSH_TYPE_NORMAL,
                                             (const float *)mesh_normals(edit->arena, part, PLUSH_ON_POINT, 0)));
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    return edit_parts(cook, params, &params->region, NULL, change);
}

PLUSH_NODE(subdivide) = {
    .doc = "Subdivides meshes and curves. Attributes are interpolated linearly, so texture seams stay where they are.",
    .inputs = {{"in", PLUSH_GEOMETRY, "Points and tets pass through."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "Subdivided.", .like = "in"}},
    .params =
        {
            PLUSH_INT(levels, .value = 1, .range = {0, 12}, .doc = "Each halves every edge."),
            PLUSH_ENUM(scheme, .choices = PLUSH_NAMES("catmull_clark", "loop", "linear"),
                       .doc = "Smooth quads, smooth triangles from triangles, or quads that keep the shape."),
            PARTS_PARAMS,
        },
    .cook = cook,
};
