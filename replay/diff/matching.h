// Pairs the items of two lists.
#pragma once

#include <stdint.h>

#include "base/text.h"

#define NO_TWIN SIZE_MAX

typedef struct Matching {
    size_t counts[2];
    size_t *twins[2]; // for each item, the index of its twin in the other list, or NO_TWIN
} Matching;

Matching matching_start(size_t count_a, size_t count_b);
void matching_free(Matching *matching);

// Appends what identifies an item, or returns false to leave it out.
typedef bool ItemKey(const void *context, int side, size_t index, Buffer *key);
// Pairs, in order, the items that have no twin yet and whose keys are equal.
void matching_add_by_key(Matching *matching, ItemKey *key_of, const void *context);

// Pairs a longest common subsequence of lines, so no two pairs cross.
Matching matching_of_lines(const TextList lines[2]);
