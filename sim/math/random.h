// Seeded random numbers (SplitMix64). The whole state is one integer, to hash and checkpoint.
#pragma once

#include <stdint.h>

#include "sim/math/vector.h"

typedef struct Random {
    uint64_t state;
} Random;

// Streams of one seed with different names are independent, so adding one never disturbs another.
Random random_stream(uint64_t seed, const char *name);

uint64_t random_u64(Random *random);
// In [0, count).
uint32_t random_below(Random *random, uint32_t count);
// In [low, high].
float random_between(Random *random, float low, float high);
// Uniform over all rotations.
Quat random_rotation(Random *random);
