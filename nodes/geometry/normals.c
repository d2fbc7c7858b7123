// Computes normals.
#include "geo/normals.h"
#include "nodes/geometry/edit.h"

struct PlushParams {
    const char *name;
    int over;
    float crease;
    bool reverse;
    Region region;
};

// The direction of each curve at each of its points.
static Vec3 *curve_tangents(PlushArena *arena, const PlushPart *part)
{
    Vec3 *tangents = PLUSH_NEW(arena, Vec3, part->point_count);
    for (size_t curve = 0; curve < part->face_count; curve++)
        for (int32_t first = part->starts[curve], last = part->starts[curve + 1] - 1, i = first; i <= last; i++)
            tangents[i] = vec3_unit(vec3_sub(part->points[i + (i < last)], part->points[i - (i > first)]));
    return tangents;
}

static bool change(Edit *edit)
{
    const PlushParams *params = edit->params;
    PlushPart *part = &edit->part;
    if (!(part->kind & (PLUSH_MESH | PLUSH_CURVES)))
        return true;
    PlushDomain domain = part->kind == PLUSH_MESH ? (PlushDomain)params->over : PLUSH_ON_POINT;
    Vec3 *normals = part->kind == PLUSH_MESH
                        ? mesh_normals(edit->arena, part, domain, params->crease * (float)RADIANS_PER_DEGREE)
                        : curve_tangents(edit->arena, part);
    for (size_t i = 0; params->reverse && i < plush_part_count(part, domain); i++)
        normals[i] = vec3_scale(normals[i], -1);
    PlushType type = part->kind == PLUSH_MESH ? PLUSH_TYPE_NORMAL : PLUSH_TYPE_VECTOR;
    attribute_lay(edit->arena, part,
                  (PlushAttribute){params->name, domain, type, plush_part_count(part, domain), normals},
                  edit_weights(edit, domain));
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    return check_attribute_name(cook, params->name) && edit_parts(cook, params, &params->region, NULL, change);
}

PLUSH_NODE(normals) = {
    .doc = "Computes the normals of meshes, with faces weighted by their angles. Curves get their direction.",
    .inputs = {{"in", PLUSH_GEOMETRY, "Points and tets pass through."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "With unit normals.", .like = "in"}},
    .params =
        {
            PLUSH_STRING(name, .text = "N", .doc = "The attribute to make."),
            PLUSH_ENUM(over, .choices = PLUSH_NAMES("point", "corner", "face"), .doc = "Corners can keep edges hard."),
            PLUSH_FLOAT(crease, .value = 60, .range = {0, 180}, .unit = "degrees",
                        .doc = "On corners, sharper edges than this stay hard."),
            PLUSH_BOOL(reverse, .doc = "Points them the other way."),
            REGION_PARAMS,
        },
    .cook = cook,
};
