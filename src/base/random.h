// Randomness as a function of a seed and an index, so that it does not depend on order or threads.
#pragma once

#include <stdint.h>

// The finaliser of SplitMix64.
static inline uint64_t random_mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static inline uint64_t random_bits(uint64_t seed, uint64_t index)
{
    return random_mix(random_mix(seed + 1) + (index + 1) * 0x9e3779b97f4a7c15U);
}

// In [0, 1).
static inline float random_unit(uint64_t seed, uint64_t index)
{
    return (float)(random_bits(seed, index) >> 40) * 0x1p-24F;
}
