// Growing a groom on a surface.
#pragma once

#include "geo/sample.h"

typedef struct {
    // Maps, with an item for each point of the surface.
    const float *length;      // Metres.
    const float *lean, *bend; // Degrees towards the comb: at the root, and further by the tip.
    const float *clump;       // How far tips move to their clump's centre, from 0 to 1.
    const float *frizz;       // How far tips stray, in hair lengths.
    const Vec3 *comb;         // Only its part along the surface counts.

    size_t count, points;   // Hairs, and points in each: two or more.
    float length_variation; // Each hair is shorter by a random share up to this.
    float clump_size;       // Metres across.
    float curl_radius;      // Metres.
    float curl_turns;
    uint64_t seed;
} GrowOptions;

// Fills `points` hair by hair. The root of hair i is sampler_draw(surface, seed, i, count). The surface has some area.
void grow_hairs(PlushArena *arena, const SurfaceSampler *surface, const GrowOptions *options, Vec3 *points);

// One number a point, at a place on the surface.
static inline float map_at(const TriMesh *mesh, const float *map, size_t stride, const SurfaceHit *place)
{
    const int32_t *at = mesh->triangles[place->triangle].at;
    return vec3_dot(place->weights,
                    (Vec3){map[(size_t)at[0] * stride], map[(size_t)at[1] * stride], map[(size_t)at[2] * stride]});
}
