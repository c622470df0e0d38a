// A stable radix sort of indices.
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/memory.h"

typedef struct Keyed {
    uint32_t key, index;
} Keyed;

typedef ARRAY(Keyed) KeyedList;

void sort_keyed(KeyedList *list);

// Keys that are in the order of the floats.
static inline uint32_t sort_key_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}
