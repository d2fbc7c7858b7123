#include "nodes/volume/lattice.h"

enum { VOXELS_ALONG = 128, VOXELS_IN_BAND = 3 };

#define LEAST_LENGTH 1e-3F // Metres: what a single point, or nothing, counts as.

FieldOptions lattice_options(float voxel, float band, Box bounds)
{
    Vec3 size = box_size(bounds);
    voxel = voxel > 0 ? voxel : maxf(maxf(size.x, size.y), maxf(size.z, LEAST_LENGTH)) / VOXELS_ALONG;
    return (FieldOptions){voxel, band > 0 ? band : VOXELS_IN_BAND * voxel};
}

void lattice_output(PlushCook *cook, const Volume *volume, const char *name)
{
    PlushPart part = volume_to_part(plush_scratch(cook), volume, *name ? name : plush_input(cook, "in")->parts[0].name);
    plush_value_add(plush_scratch(cook), plush_output(cook, "out"), &part);
}
