// One of several equal parts of some work, which machines share by taking its pieces in turn.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Shard {
    int index, count; // the index counts from 1
} Shard;

// Whether the piece of work at `position`, counted from 0, is this shard's.
static inline bool shard_has(Shard shard, size_t position) {
    return position % (size_t)shard.count == (size_t)shard.index - 1;
}
