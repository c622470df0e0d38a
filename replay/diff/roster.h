// The bodies that were added, removed, renamed or reordered between two runs.
#pragma once

#include "base/json_writer.h"
#include "base/text.h"
#include "replay/diff/body_pairs.h"

typedef enum RosterKind {
    ROSTER_ADDED,
    ROSTER_REMOVED,
    ROSTER_RENAMED,
    ROSTER_REORDERED,
    // After tick 0, these follow from how the runs went: a coin was collected in one and not in the other.
    ROSTER_ONLY_IN_A,
    ROSTER_ONLY_IN_B,
    ROSTER_KIND_COUNT,
} RosterKind;

typedef struct RosterEntry {
    int64_t tick; // the first at which it shows
    char *name;
    char *other; // its new name, or the body that it now comes before; else NULL
} RosterEntry;

// Empty when zeroed.
typedef struct Roster {
    ARRAY(RosterEntry) entries[ROSTER_KIND_COUNT]; // the first few
    size_t counts[ROSTER_KIND_COUNT];
    int64_t last_tick; // of those entries
    Map noted;
} Roster;

// `pairs` has been updated with these snapshots.
void roster_note(Roster *roster, const BodyPairs *pairs, const Snapshot *const sides[2]);
void roster_free(Roster *roster);

// `labels` name the two runs.
void roster_describe(const Roster *roster, const char *const labels[2], TextList *lines);
// The member "bodies".
void roster_write(JsonWriter *writer, const Roster *roster);
