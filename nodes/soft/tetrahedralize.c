// Surfaces filled with tets.
#include "geo/remesh/tetrahedralize.h"
#include "geo/transfer.h"
#include "nodes/geometry/edit.h"

#include <string.h>

struct PlushParams {
    Region region;
    float edge;
    int points;
};

// Each point takes the paint and groups of the nearest place on the surface, on whichever elements they are.
static void take_paint(PlushArena *arena, const PlushPart *surface, PlushPart *tets)
{
    PlushPart painted = *surface;
    painted.attribute_count = 0;
    painted.attributes = NULL;
    for (size_t i = 0; i < surface->attribute_count; i++) {
        const PlushAttribute *attribute = &surface->attributes[i];
        if (attribute->domain == PLUSH_ON_PART || attribute->type == PLUSH_TYPE_NORMAL ||
            attribute->type == PLUSH_TYPE_TEXT || strcmp(attribute->name, "st") == 0)
            continue;
        plush_part_share(arena, &painted,
                         attribute->domain == PLUSH_ON_POINT
                             ? *attribute
                             : attribute_promote(arena, surface, attribute, PLUSH_ON_POINT, REDUCE_MEAN));
    }
    if (painted.attribute_count == 0)
        return;
    TransferSource source = transfer_source(arena, &(PlushValue){1, &painted});
    transfer_attributes(arena, &source, PLUSH_ON_POINT, tets->points, (TransferOptions){INFINITY, 1}, tets);
}

static bool fill(PlushCook *cook, const PlushParams *params, const PlushPart *part)
{
    PlushArena *arena = plush_scratch(cook);
    TriMesh surface = trimesh_of_part(arena, part);
    float edge = params->edge > 0 ? params->edge : tets_edge_for(&surface, (size_t)params->points);
    TetMesh mesh;
    if (!tetrahedralize(arena, &surface, edge, &mesh, plush_error(cook)))
        return plush_error_prefix(plush_error(cook), "%s", part->name);
    PlushPart tets = tets_to_part(arena, &mesh, plush_format(arena, "%s_tets", part->name), part->origin);
    take_paint(arena, part, &tets);
    plush_value_add(arena, plush_output(cook, "out"), &tets);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    const PlushValue *in =
        plush_select(cook, plush_input(cook, "in"), params->region.parts, params->region.allow_empty);
    for (size_t p = 0; in && p < in->part_count; p++) {
        const PlushPart *part = &in->parts[p];
        if (part->kind == PLUSH_TETS)
            plush_value_add(plush_scratch(cook), plush_output(cook, "out"), part);
        else if (part->kind == PLUSH_MESH && part->face_count && !fill(cook, plush_params_for(cook, part->name), part))
            return false;
    }
    return in != NULL;
}

PLUSH_NODE(tetrahedralize) = {
    .doc = "Fills each mesh with well-shaped tets, thin parts included. Holes are capped. The tets take the paint and "
           "groups of the nearest surface.",
    .inputs = {{"in", PLUSH_GEOMETRY, "Meshes. Tets pass through; curves, points and other parts are left out."}},
    .outputs = {{"out", PLUSH_TETS, "A part NAME_tets for each mesh."}},
    .params =
        {
            PLUSH_FLOAT(edge, .range = {0, 1e6}, .unit = "m", .doc = "The length of an edge. 0 goes by `points`."),
            PLUSH_INT(points, .value = 1500, .range = {10, 1000000}, .doc = "About how many each part gets."),
            PARTS_PARAMS,
        },
    .per_part = true,
    .cached = true,
    .cook = cook,
};
