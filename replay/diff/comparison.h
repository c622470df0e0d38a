// Compares two runs: where they part, why, and how far they drift.
#pragma once

#include "base/progress.h"
#include "replay/diff/causes.h"
#include "replay/diff/roster.h"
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
    bool has_capture;   // so the runs are compared in what it holds, and not by their hashes
    int64_t first_tick; // whose hashes differ

    // The first difference that shows, which is later than `first_tick` if that one is hidden or not stored.
    Difference difference;
    int64_t difference_tick;
    bool has_contacts[2];
    ContactList contacts[2]; // of that body, then
    Causes causes;           // see comparison_find_causes
    Roster roster;
    int64_t variables_tick; // the first at which one differs, or -1

    // The error is that of the bodies that both runs have.
    size_t most_bodies, most_pairs; // of the second run; and those of them that were measured
    bool has_filter;                // so only some were
    int64_t ticks_compared;         // from `first_tick` on, those that both sides have poses for
    ARRAY(ErrorPoint) curve;
    Milestone visible, worst, worst_turn;
    Milestone beyond_tolerance; // a body that only one run has is infinitely far
} Comparison;

// `tolerance`, `cancel` and `progress` may be NULL. Free the comparison even if this fails.
bool runs_compare(const RunRef runs[2], const Tolerance *tolerance, const Cancel *cancel,
                  const Progress *progress, Comparison *comparison, Error *error);
// Fills in `causes`, if the runs part. `bodies` are those whose error counts, or NULL.
bool comparison_find_causes(Comparison *comparison, const RunRef runs[2], const NameFilter *bodies,
                            const ExperimentBudget *budget, Error *error);
void comparison_free(Comparison *comparison);

// These add lines for a person: why and how far, and then also the first difference. `labels` name the runs.
void comparison_summarize(const Comparison *comparison, const char *const labels[2], TextList *lines);
void comparison_describe(const Comparison *comparison, const char *const labels[2], TextList *lines);
// Writes members into an open object: "equal", "first", "causes" and so on.
void comparison_write(JsonWriter *writer, const Comparison *comparison);
