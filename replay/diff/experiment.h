// An experiment simulates one mixture of two runs' inputs, and a gauge measures what comes of it.
#pragma once

#include "base/progress.h"
#include "replay/diff/changes.h"

enum {
    DEFAULT_EXPERIMENTS = 200,
    DEFAULT_EXPERIMENT_SECONDS = 10,
};

// For one search. It ends at whichever limit comes first. The pointers may be NULL.
typedef struct ExperimentBudget {
    int count;
    double seconds;
    TaskPool *pool;
    const Cancel *cancel;
    const Progress *progress;
} ExperimentBudget;

typedef struct Experiment {
    World *world;
    Hash hash; // of every tick so far
    double deadline;
    const Cancel *cancel;
    bool is_abandoned;
} Experiment;

// False if the world halts first. Also if time or memory runs out or it is cancelled, which abandon it.
bool experiment_run_to(Experiment *experiment, int64_t tick);

// How far apart two outcomes are, in a gauge's unit.
typedef struct Distance {
    double mean, peak;
    bool shows_otherwise; // they differ in something that is not measured, such as a variable
} Distance;

// The first member of a struct that has what its functions need. They may be called on any thread.
typedef struct Gauge {
    const char *unit;
    // These give an outcome, or NULL if there can be none. The second reads a run instead, and is optional.
    void *(*observe)(const struct Gauge *gauge, Experiment *experiment);
    void *(*recall)(const struct Gauge *gauge, RunRef run);
    Distance (*distance)(const struct Gauge *gauge, const void *a, const void *b);
    void (*forget)(void *outcome);
    bool is_of_state; // the failure is a difference of state, so even one that the gauge does not see is part
                      // of it
} Gauge;
