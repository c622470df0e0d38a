// Finds by experiment what a set of changes does.
//
// Let A be the outcome with no change made, B the one with all, and d a gauge's mean distance. A set S weighs
//
//     (min(1, d(A + S, A) / d(A, B)) + min(1, d(B - S, B) / d(A, B))) / 2
//
// which is what it brings about when it comes first and when it comes last: the two ends of a Shapley value.
// So changes that only act together are found, and so are changes that each suffice.
#pragma once

#include "replay/diff/experiment.h"

typedef struct Influence {
    bool is_known; // false if neither mixture is a valid scene
    bool matters;
    double weight;
    double alone; // the peak distance of A + S from A, or negative if that is no valid scene
} Influence;

// Some of a laboratory's candidates.
typedef struct ChangeSet {
    size_t from, count;
    Influence influence;
} ChangeSet;

typedef struct ExperimentResult {
    void *observed; // NULL if there is none
    Hash hash;
} ExperimentResult;

// Set the first members, and zero the rest.
typedef struct Laboratory {
    const Changes *changes;
    List candidates; // of size_t: the changes that may matter. The others stay as in A
    const Gauge *gauge;
    const ExperimentBudget *budget;
    Buffer checkpoint; // from which every mixture may start, or empty; the laboratory frees it

    int experiments;
    bool is_exhausted; // the budget did not suffice
    double deadline;
    const Scene *scenes[2]; // these keep both runs' assets in memory
    ExperimentResult ends[2];
    Distance whole;
} Laboratory;

// Simulates A and B, which gives the influence of all the candidates. Close it even if this fails.
bool laboratory_open(Laboratory *laboratory, Influence *all);
void laboratory_close(Laboratory *laboratory);

// Fills in each influence, with two experiments a set. False if the budget does not allow it.
bool laboratory_weigh(Laboratory *laboratory, ChangeSet *sets, size_t count);
// How far the stored runs are from what their inputs give on this engine, as a weight and a peak distance.
Influence laboratory_weigh_engines(const Laboratory *laboratory, const RunRef runs[2]);
