#include "geo/sample.h"

#include "base/random.h"

enum { RANDOMS_PER_DRAW = 5 };

static Vec3 corner_densities(const SurfaceSampler *sampler, size_t triangle)
{
    const int32_t *at = sampler->mesh.triangles[triangle].at;
    const float *density = sampler->density;
    return density ? vec3_max((Vec3){density[at[0]], density[at[1]], density[at[2]]}, (Vec3){0}) : (Vec3){1, 1, 1};
}

SurfaceSampler sampler_create(PlushArena *arena, const TriMesh *mesh, const float *density)
{
    double *running = PLUSH_NEW_RAW(arena, double, mesh->triangle_count);
    SurfaceSampler sampler = {*mesh, density, running};
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        Vec3 corners = corner_densities(&sampler, t);
        sampler.total += vec3_length(trimesh_cross(mesh, t)) * ((double)corners.x + corners.y + corners.z) / 6;
        running[t] = sampler.total;
    }
    return sampler;
}

// The first triangle that takes the running weight past `weight`.
static size_t triangle_past(const SurfaceSampler *sampler, double weight)
{
    size_t low = 0, high = sampler->mesh.triangle_count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sampler->running[middle] > weight)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

SurfaceHit sampler_draw(const SurfaceSampler *sampler, uint64_t seed, size_t index, size_t count)
{
    float randoms[RANDOMS_PER_DRAW];
    for (size_t i = 0; i < RANDOMS_PER_DRAW; i++)
        randoms[i] = random_unit(seed, index * RANDOMS_PER_DRAW + i);
    size_t triangle = triangle_past(sampler, ((double)index + randoms[0]) / (double)count * sampler->total);

    // Three cuts of the unit interval leave four even shares. Giving the spare one to a corner, chosen by its density,
    // makes the chance of a place exactly proportional to the density interpolated there.
    float low = minf(randoms[1], randoms[2]), high = maxf(randoms[1], randoms[2]);
    float middle = clampf(randoms[3], low, high);
    low = minf(low, randoms[3]);
    high = maxf(high, randoms[3]);
    Vec3 weights = {low, middle - low, high - middle}, density = corner_densities(sampler, triangle);
    float choice = randoms[4] * (density.x + density.y + density.z);
    *(choice < density.x ? &weights.x : choice < density.x + density.y ? &weights.y : &weights.z) += 1 - high;
    return (SurfaceHit){.triangle = (int32_t)triangle,
                        .point = trimesh_blend(&sampler->mesh, sampler->mesh.points, triangle, weights),
                        .weights = weights};
}
