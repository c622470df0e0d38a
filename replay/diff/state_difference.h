// How two snapshots differ. Things are matched by name, since ids shift when a scene gains a body.
#pragma once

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
bool snapshots_differ(const Snapshot *a, const Snapshot *b, Difference *difference);
void difference_free(Difference *difference);

// How far apart the two poses of the worst body are. A body that only one side has is infinitely far.
typedef struct PoseError {
    double position, rotation;                 // metres and radians
    const char *position_body, *rotation_body; // last as long as the snapshots; NULL for no error
} PoseError;

PoseError snapshots_pose_error(const Snapshot *a, const Snapshot *b, const NameFilter *filter);
