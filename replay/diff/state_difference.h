// How two snapshots differ. Bodies are matched by `pairs`, which has been updated with them, and the rest by
// name.
#pragma once

#include "replay/diff/body_pairs.h"
#include "sim/formats/documents.h"

// Empty when zeroed.
typedef struct Difference {
    const char *kind; // "body", "joint", "variable" or "world"; NULL if there is no difference
    char *name;
    const char *field; // such as "velocity", "friction" or "exists"
    char *values[2];   // JSON
} Difference;

// Finds the first thing whose bits differ. What a body is comes before how it moves, since it is the likelier
// cause. Returns false if there is none.
bool snapshots_differ(const Snapshot *const sides[2], const BodyPairs *pairs, Difference *difference);
bool snapshots_differ_in_variables(const Snapshot *const sides[2]);
void difference_free(Difference *difference);

// How far apart the two poses of the worst body are, among those that both sides have.
typedef struct PoseError {
    double position, rotation;                 // metres and radians
    const char *position_body, *rotation_body; // last as long as the snapshots; NULL for no error
    const char *lone_body;                     // one that only one side has, or NULL
    size_t pair_count;                         // that were measured
} PoseError;

// The names that it gives are the second side's. A pair counts if `filter` keeps either of its names, and
// `only`, unless it is NULL, has either as a key.
PoseError snapshots_pose_error(const Snapshot *const sides[2], const BodyPairs *pairs,
                               const NameFilter *filter, const Map *only);
