// A stable radix sort of indices.
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/memory.h"

typedef struct SortEntry {
    uint32_t key, index;
} SortEntry;

typedef ARRAY(SortEntry) SortList;

void sort_by_key(SortList *list);

// Keys that are in the order of the floats.
static inline uint32_t sort_key_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}
