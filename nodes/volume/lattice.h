// What the nodes that make and read volumes share.
#pragma once

#include "geo/field/field.h"
#include "plush/node.h"

// clang-format off
#define LATTICE_PARAMS                                                                                                 \
    PLUSH_FLOAT(voxel, .range = {0, 1e6}, .unit = "m", .doc = "Its side. 0 makes it 1/128 of the input's length."),    \
    PLUSH_FLOAT(band, .range = {0, 1e6}, .unit = "m",                                                                  \
                .doc = "Distances are kept this far on each side of the surface. 0 is three voxels."),                 \
    PLUSH_STRING(name, .doc = "Of the volume. Empty takes the name of the first part.")
// clang-format on

// Fills in whichever of the two is zero.
FieldOptions lattice_options(float voxel, float band, Box bounds);
// Adds a volume to `out`. `in` is not empty.
void lattice_output(PlushCook *cook, const Volume *volume, const char *name);
