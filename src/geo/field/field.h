// Making volumes from geometry, on all threads. Distance fields are negative inside, and are clamped to `band`.
// Each function fails only if the volume would be absurdly large.
#pragma once

#include "geo/trimesh.h"
#include "value/volume.h"

typedef struct {
    float voxel; // Metres.
    float band;  // Metres on each side of the surface. It is raised to two voxels.
} FieldOptions;

// The solid that a mesh encloses, about the mesh's origin. Holes are capped. Where the mesh runs through itself, the
// field is that of the union: buried surface is ignored.
bool field_of_solid(PlushArena *arena, const TriMesh *mesh, FieldOptions options, Volume *volume, PlushError *error);

// Any triangles as a shell: the distance to them, less half of `thickness`.
bool field_of_shell(PlushArena *arena, const TriMesh *mesh, float thickness, FieldOptions options, Volume *volume,
                    PlushError *error);

typedef struct {
    size_t count;
    const Vec3 *centres;
    const float *radii;
    const int32_t *links; // NULL, or for each ball another to which it is swept, or -1: so curves make limbs.
    float blend;          // Surfaces within this many metres of each other melt together.
} Balls;

// The union of balls. The caller sets the volume's origin.
bool field_of_balls(PlushArena *arena, const Balls *balls, FieldOptions options, Volume *volume, PlushError *error);

typedef struct {
    size_t count;
    const Vec3 *points;
    const float *values; // `width` for each point.
    int width;           // 1 or 3.
    float radius;        // Metres.
} Splats;

// A weighted mean of the values within `radius` of each voxel, which fades to zero at that distance from the last
// point. The caller sets the volume's origin.
bool field_of_splats(PlushArena *arena, const Splats *splats, float voxel, Volume *volume, PlushError *error);
