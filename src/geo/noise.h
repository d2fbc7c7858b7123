// Smooth noise, with features about one unit across and values within about -1 to 1. It repeats every 256 units.
#pragma once

#include "base/vec.h"

typedef struct {
    int seed;
    int octaves;     // Layers, each of twice the frequency of the last. Zero counts as one.
    float roughness; // Each layer's strength against the last.
} Noise;

float noise_value(Noise noise, Vec3 place);
// Three independent values.
Vec3 noise_vector(Noise noise, Vec3 place);
// A quarter of the curl of noise_vector: swirls with no sources or sinks.
Vec3 noise_curl(Noise noise, Vec3 place);
