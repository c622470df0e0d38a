// Compares two runs: where they part, why, and how far they drift.
#pragma once

#include "base/progress.h"
#include "replay/diff/causes.h"
#include "replay/diff/state_difference.h"

// The error that people would see.
#define VISIBLE_ERROR_METRES 0.001

// A negative limit allows anything.
typedef struct Tolerance {
    double position, rotation;
    NameFilter bodies;
} Tolerance;

typedef enum Divergence {
    DIVERGENCE_NONE,
    DIVERGENCE_IN_STATE,   // `difference` tells what
    DIVERGENCE_HIDDEN,     // in state that snapshots do not show, such as a held force or a contact cache
    DIVERGENCE_NOT_STORED, // a side has no pose for that tick, and cannot be simulated
    DIVERGENCE_IN_LENGTH,  // they agree until one ends
} Divergence;

// A moment in the growth of the error.
typedef struct Milestone {
    int64_t tick; // -1 if it never came
    char *body;
    double position, rotation;
} Milestone;

// The worst of the ticks since the point before.
typedef struct ErrorPoint {
    int64_t tick;
    double position, rotation;
} ErrorPoint;

typedef struct NamedContact {
    char *other;
    Contact contact; // its normal points from the body to the other
} NamedContact;

typedef ARRAY(NamedContact) ContactList;

typedef struct Comparison {
    int64_t last_ticks[2];
    Divergence divergence;
    int64_t first_tick; // whose hashes differ

    // The first difference that shows, which is later than `first_tick` if that one is hidden or not stored.
    Difference difference;
    int64_t difference_tick;
    bool has_contacts[2];
    ContactList contacts[2]; // of that body, then
    Causes causes;

    int64_t ticks_compared; // from `first_tick` on, those that both sides have poses for
    ARRAY(ErrorPoint) curve;
    Milestone visible, beyond_tolerance, worst;
    double worst_rotation;
} Comparison;

// `tolerance`, `cancel` and `progress` may be NULL. Free the comparison even if this fails.
bool runs_compare(const RunRef runs[2], const Tolerance *tolerance, const Cancel *cancel,
                  const Progress *progress, Comparison *comparison, Error *error);
void comparison_free(Comparison *comparison);

// Adds lines for a person. `labels` name the two runs.
void comparison_describe(const Comparison *comparison, const char *const labels[2], TextList *lines);
// Writes members into an open object: "equal", "first", "causes" and so on.
void comparison_write(JsonWriter *writer, const Comparison *comparison);
