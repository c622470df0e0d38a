#include "sim/math/random.h"

#include "base/hash.h"

Random random_stream(uint64_t seed, const char *name) {
    return (Random){hash_string(seed, name)};
}

uint64_t random_u64(Random *random) {
    random->state += 0x9E3779B97F4A7C15U;
    uint64_t mixed = random->state;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31);
}

uint32_t random_below(Random *random, uint32_t count) {
    return (uint32_t)((random_u64(random) >> 32) * count >> 32);
}

float random_between(Random *random, float low, float high) {
    double fraction = (double)(random_u64(random) >> 11) * 0x1p-53;
    return (float)(low + ((double)high - low) * fraction);
}

Quat random_rotation(Random *random) {
    // A point drawn evenly from the 4D ball has an even direction.
    for (;;) {
        float parts[4];
        float squared = 0;
        for (int i = 0; i < 4; i++) {
            parts[i] = random_between(random, -1, 1);
            squared += parts[i] * parts[i];
        }
        if (squared <= 1 && squared > 0.01F) {
            return quat_normalize((Quat){parts[0], parts[1], parts[2], parts[3]});
        }
    }
}
