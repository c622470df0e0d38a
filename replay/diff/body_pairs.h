// Which body of one run is which of another. Ids shift when a scene gains a body, and so do the names that
// are made from ids; a body may also have been renamed.
#pragma once

#include "sim/world/snapshot.h"

// Ready when zeroed. It follows two runs forward in time.
typedef struct BodyPairs {
    uint32_t aligned_through; // ids up to this one mean the same in both runs, unless `twins` says otherwise
    uint32_t last_ids[2];
    Map twins[2]; // from an id of that side to an id of the other
} BodyPairs;

// Pairs the bodies that are new in two snapshots of one tick: by name, and failing that by shape and place.
// Returns whether every body has a twin with its own id and name.
bool body_pairs_update(BodyPairs *pairs, const Snapshot *const sides[2]);
// For a body of `side`. NULL if the other snapshot has none.
const BodyState *body_pairs_twin(const BodyPairs *pairs, const Snapshot *const sides[2], int side,
                                 const Body *body);
// Whether the names differ by more than the ids that they were made from.
bool body_was_renamed(const Body *body, const Body *twin);
void body_pairs_free(BodyPairs *pairs);
