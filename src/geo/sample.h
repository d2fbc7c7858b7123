// Random places on a surface, in proportion to area.
#pragma once

#include "geo/bvh/bvh.h"

typedef struct {
    TriMesh mesh;
    const float *density;
    const double *running; // The weight of each triangle and all before it.
    double total;          // Area times density, in square metres. Nothing can be drawn if it is zero.
} SurfaceSampler;

// `density` has one number a point, of which negative ones count as zero; NULL is 1 everywhere.
SurfaceSampler sampler_create(PlushArena *arena, const TriMesh *mesh, const float *density);
// Draw `index` of `count`. Draws are stratified, so each triangle gets very nearly its share, and they come in the
// order of the triangles.
SurfaceHit sampler_draw(const SurfaceSampler *sampler, uint64_t seed, size_t index, size_t count);
