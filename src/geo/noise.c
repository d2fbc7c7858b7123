#include "geo/noise.h"

#include "base/random.h"

#include <stb_perlin.h>

#define PERIOD 256.0F
#define CURL_STEP (1.0F / 128)

// Into the first period, where the lattice cell fits an int.
static float wrap(float x) { return isfinite(x) ? x - PERIOD * floorf(x / PERIOD) : 0; }

static float layer_value(Vec3 place, uint64_t bits)
{
    // Perlin noise is zero on its lattice and has only 256 seeds: a random shift hides the one and multiplies the
    // other.
    Vec3 shift = {(float)(bits >> 8 & 0xffff), (float)(bits >> 24 & 0xffff), (float)(bits >> 40 & 0xffff)};
    place = vec3_add_scaled(place, shift, 0x1p-12F);
    return stb_perlin_noise3_seed(wrap(place.x), wrap(place.y), wrap(place.z), 0, 0, 0, (int)(bits & 0xff));
}

static float channel_value(Noise noise, Vec3 place, int channel)
{
    float sum = 0, total = 0, strength = 1;
    for (int octave = 0; octave == 0 || octave < noise.octaves; octave++) {
        sum += strength * layer_value(place, random_bits((uint64_t)noise.seed, 3 * (uint64_t)octave + channel));
        total += strength;
        strength *= noise.roughness;
        place = vec3_scale(place, 2);
    }
    return sum / total;
}

float noise_value(Noise noise, Vec3 place) { return channel_value(noise, place, 0); }

Vec3 noise_vector(Noise noise, Vec3 place)
{
    return (Vec3){channel_value(noise, place, 0), channel_value(noise, place, 1), channel_value(noise, place, 2)};
}

static float channel_slope(Noise noise, Vec3 place, int channel, Vec3 axis)
{
    return (channel_value(noise, vec3_add_scaled(place, axis, CURL_STEP), channel) -
            channel_value(noise, vec3_add_scaled(place, axis, -CURL_STEP), channel)) /
           (2 * CURL_STEP);
}

Vec3 noise_curl(Noise noise, Vec3 place)
{
    Mat3 axes = MAT3_IDENTITY;
    Vec3 curl = {channel_slope(noise, place, 2, axes.y) - channel_slope(noise, place, 1, axes.z),
                 channel_slope(noise, place, 0, axes.z) - channel_slope(noise, place, 2, axes.x),
                 channel_slope(noise, place, 1, axes.x) - channel_slope(noise, place, 0, axes.y)};
    return vec3_scale(curl, 0.25F); // To about the size of the other noises.
}
