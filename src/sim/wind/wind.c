#include "sim/wind/wind.h"

#include "geo/noise.h"

enum { NOISE_PERIOD = 256, GUST_OCTAVES = 2, PLACES_PER_CHUNK = 1024 };
static const float GUST_ROUGHNESS = 0.5F;

bool wind_blows(const Wind *wind) { return wind->volume_count > 0 || vec3_length2(wind->velocity) > 0; }

// Taylor's frozen turbulence: one pattern, carried along by the mean wind.
static Vec3 gust_at(const Wind *wind, Vec3d world, double time)
{
    Vec3d upwind = vec3d_sub(world, vec3d_scale(vec3d_from(wind->velocity), time));
    Vec3d cell = vec3d_scale(upwind, 1.0 / wind->gust_size);
    Vec3d wrapped = {fmod(cell.x, NOISE_PERIOD), fmod(cell.y, NOISE_PERIOD), fmod(cell.z, NOISE_PERIOD)};
    Vec3 swirl = noise_vector((Noise){wind->seed, GUST_OCTAVES, GUST_ROUGHNESS}, vec3_from(wrapped));
    return vec3_scale(swirl, wind->gust * vec3_length(wind->velocity));
}

Vec3 wind_at(const Wind *wind, Vec3d origin, Vec3 place, double time)
{
    Vec3d world = vec3d_add(origin, vec3d_from(place));
    Vec3 velocity = wind->velocity;
    if (wind->gust > 0 && wind->gust_size > 0 && vec3_length2(velocity) > 0)
        velocity = vec3_add(velocity, gust_at(wind, world, time));
    for (size_t i = 0; i < wind->volume_count; i++) {
        const Volume *volume = &wind->volumes[i];
        velocity = vec3_add(velocity, volume_sample_vector(volume, vec3_from(vec3d_sub(world, volume->origin))));
    }
    return velocity;
}

typedef struct {
    const Wind *wind;
    Vec3d origin;
    const Vec3 *places;
    double time;
    Vec3 *velocities;
} Sampling;

static void sample_chunk(void *context, PlushChunk chunk)
{
    const Sampling *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        job->velocities[i] = wind_at(job->wind, job->origin, job->places[i], job->time);
}

Vec3 *wind_at_each(PlushArena *arena, const Wind *wind, Vec3d origin, const Vec3 *places, size_t count, double time)
{
    Sampling job = {wind, origin, places, time, PLUSH_NEW_RAW(arena, Vec3, count)};
    plush_parallel(count, PLACES_PER_CHUNK, sample_chunk, &job);
    return job.velocities;
}

bool wind_set_volumes(PlushArena *arena, Wind *wind, const PlushValue *value, PlushError *error)
{
    Volume *volumes = PLUSH_NEW(arena, Volume, value->part_count);
    for (size_t i = 0; i < value->part_count; i++) {
        if (!volume_of_part(&value->parts[i], &volumes[i], error))
            return false;
        if (volumes[i].width != 3)
            return plush_error_set(error, "the volume %s holds numbers, and wind needs velocities",
                                   value->parts[i].name);
    }
    wind->volumes = volumes;
    wind->volume_count = value->part_count;
    return true;
}
