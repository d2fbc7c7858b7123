// The distance field of a mesh.
#include "nodes/volume/lattice.h"

struct PlushParams {
    float voxel, band;
    const char *name;
    bool shell;
    float thickness;
};

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    if (in->part_count == 0)
        return true;
    TriMesh mesh = trimesh_of_value(arena, in, value_origin(in));
    FieldOptions options = lattice_options(params->voxel, params->band, box_of_points(mesh.points, mesh.point_count));
    // A thinner shell could pass between two voxels.
    float thickness = params->thickness > 0 ? params->thickness : 2 * options.voxel;
    Volume volume;
    if (params->shell ? !field_of_shell(arena, &mesh, thickness, options, &volume, plush_error(cook))
                      : !field_of_solid(arena, &mesh, options, &volume, plush_error(cook)))
        return false;
    lattice_output(cook, &volume, params->name);
    return true;
}

PLUSH_NODE(volume_from_mesh) = {
    .doc = "Makes a signed distance field, negative inside. Holes are capped, and overlapping parts make a union.",
    .inputs = {{"in", PLUSH_MESH, "All parts count as one."}},
    .outputs = {{"out", PLUSH_VOLUME, "One volume."}},
    .params =
        {
            LATTICE_PARAMS,
            PLUSH_BOOL(shell, .doc = "Takes the faces as a sheet, such as cloth, instead of what they enclose."),
            PLUSH_FLOAT(thickness, .range = {0, 1e6}, .unit = "m", .doc = "Of the sheet. 0 is two voxels."),
        },
    .cook = cook,
};
