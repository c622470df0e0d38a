// Why two runs differ: the differences in their scenes, assets, commands and engines, ranked by experiment.
#pragma once

#include "replay/diff/experiment.h"

// One change, or many of one series, which the first of them stands for.
typedef struct DivergenceCause {
    const char *kind; // as a Change's
    int64_t tick, last_tick;
    char *path;
    json_t *values[2];
    size_t lines[2];
    size_t count;
    double share; // of the failure, from 0 to 1; negative if it was not tried
    double alone; // how far it takes A by itself; negative if that is not known
} DivergenceCause;

typedef struct Causes {
    ARRAY(DivergenceCause) list; // the weightiest first
    size_t left_out;             // the list is bounded
    size_t harmless;             // differences that add nothing to the failure
    const char *unit;            // of `alone`
    int experiments;
    bool is_over_budget;
} Causes;

typedef struct CauseSearch {
    const Gauge *gauge; // NULL to try nothing
    const ExperimentBudget *budget;
    // The runs are in one state at the first of these, and the gauge looks no further than the second, so
    // only commands stamped from the one and before the other can matter.
    int64_t from_tick, before_tick;
    double error;        // the peak distance between the two runs
    bool is_measured;    // whether the gauge sees any
    bool with_looks;     // what is only drawn never changes a hash
    const char *suspect; // of the causes that were not tried, those that name this body come first; or NULL
} CauseSearch;

bool causes_find(const RunRef runs[2], CauseSearch search, Causes *causes, Error *error);
void causes_free(Causes *causes);

// Adds lines for a person. `labels` name the two runs.
void causes_describe(const Causes *causes, const char *const labels[2], TextList *lines);
// The member "causes", and those that go with it.
void causes_write(JsonWriter *writer, const Causes *causes);
