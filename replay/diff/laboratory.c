#include "replay/diff/laboratory.h"

#include <math.h>

#include "base/clock.h"
#include "sim/formats/checkpoint.h"

// A with the set made (side 0), or B with it left out (side 1). If the looks of that side name something
// that is then missing, the other's may not.
static const Scene *mix(const Laboratory *laboratory, ChangeSet set, int side) {
    const size_t *candidates = laboratory->candidates.items;
    bool *taken = NEW_ARRAY(bool, laboratory->changes->list.count);
    for (size_t i = 0; i < laboratory->candidates.count; i++) {
        bool is_in_set = i >= set.from && i < set.from + set.count;
        taken[candidates[i]] = is_in_set != side;
    }
    const Scene *scene = changes_mix(laboratory->changes, (Selection){taken, side});
    scene = scene ? scene : changes_mix(laboratory->changes, (Selection){taken, !side});
    free(taken);
    return scene;
}

static ExperimentResult simulate(Laboratory *laboratory, const Scene *scene) {
    if (!scene) {
        return (ExperimentResult){0};
    }
    const Buffer *checkpoint = &laboratory->checkpoint;
    Error ignored;
    Experiment experiment = {.deadline = laboratory->deadline, .cancel = laboratory->budget->cancel};
    experiment.world = checkpoint->size > 0
                           ? world_restore(scene, checkpoint->data, checkpoint->size, NULL, &ignored)
                           : world_create(scene, NULL);
    if (!experiment.world) {
        return (ExperimentResult){0};
    }
    experiment.hash = world_hash(experiment.world);
    void *observed = laboratory->gauge->observe(laboratory->gauge, &experiment);
    if (experiment.is_abandoned) {
        __atomic_store_n(&laboratory->is_exhausted, true, __ATOMIC_RELAXED);
    }
    world_destroy(experiment.world);
    return (ExperimentResult){observed, experiment.hash};
}

static bool spend(Laboratory *laboratory, size_t experiments, TaskFunction *function, void *context) {
    const ExperimentBudget *budget = laboratory->budget;
    laboratory->is_exhausted |= laboratory->experiments + (int64_t)experiments > budget->count ||
                                clock_seconds() > laboratory->deadline;
    if (!laboratory->is_exhausted) {
        task_pool_for(budget->pool, experiments, function, context);
        laboratory->experiments += (int)experiments;
        progress_report(budget->progress, "finding causes, experiments", laboratory->experiments, 0);
    }
    return !laboratory->is_exhausted;
}

static void simulate_end(void *context, size_t side, int worker) {
    (void)worker;
    Laboratory *laboratory = context;
    laboratory->scenes[side] = mix(laboratory, (ChangeSet){0}, (int)side);
    laboratory->ends[side] = simulate(laboratory, laboratory->scenes[side]);
}

// What one experiment found, against the end that it started from.
typedef struct Reading {
    bool is_valid, changes_state;
    Distance distance;
} Reading;

typedef struct Weighing {
    Laboratory *laboratory;
    const ChangeSet *sets;
    Reading *readings; // two for each set
} Weighing;

static void take_reading(void *context, size_t index, int worker) {
    (void)worker;
    const Weighing *weighing = context;
    Laboratory *laboratory = weighing->laboratory;
    const Gauge *gauge = laboratory->gauge;
    const ExperimentResult *end = &laboratory->ends[index % 2];
    const Scene *scene = mix(laboratory, weighing->sets[index / 2], (int)(index % 2));
    ExperimentResult outcome = simulate(laboratory, scene);
    if (outcome.observed) {
        weighing->readings[index] = (Reading){true, outcome.hash != end->hash,
                                              gauge->distance(gauge, outcome.observed, end->observed)};
        gauge->forget(outcome.observed);
    }
    scene_release(scene);
}

// Where nothing that the gauge sees differs between A and B, the failure is in the hashes alone.
static Influence influence_of(const Reading readings[2], Distance whole, bool is_of_state) {
    Influence influence = {.is_known = readings[0].is_valid || readings[1].is_valid,
                           .alone = readings[0].is_valid ? readings[0].distance.peak : -1};
    for (int side = 0; side < 2; side++) {
        const Reading *reading = &readings[side];
        if (whole.mean > 0 && reading->is_valid) {
            influence.weight +=
                fmin(1, reading->distance.mean / whole.mean) / (readings[1 - side].is_valid ? 2 : 1);
        }
        influence.matters |= reading->distance.mean > 0 || reading->distance.shows_otherwise ||
                             (is_of_state && whole.mean == 0 && reading->changes_state);
    }
    influence.matters |= !influence.is_known;
    return influence;
}

bool laboratory_open(Laboratory *laboratory, Influence *all) {
    const ExperimentResult *ends = laboratory->ends;
    laboratory->deadline = clock_seconds() + laboratory->budget->seconds;
    if (!spend(laboratory, 2, simulate_end, laboratory) || !ends[0].observed || !ends[1].observed) {
        return false;
    }
    const Gauge *gauge = laboratory->gauge;
    laboratory->whole = gauge->distance(gauge, ends[0].observed, ends[1].observed);
    Reading reading = {true, ends[0].hash != ends[1].hash, laboratory->whole};
    *all = influence_of((Reading[]){reading, reading}, laboratory->whole, gauge->is_of_state);
    return true;
}

void laboratory_close(Laboratory *laboratory) {
    for (int side = 0; side < 2; side++) {
        if (laboratory->ends[side].observed) {
            laboratory->gauge->forget(laboratory->ends[side].observed);
        }
        scene_release(laboratory->scenes[side]);
    }
    buffer_free(&laboratory->checkpoint);
}

bool laboratory_weigh(Laboratory *laboratory, ChangeSet *sets, size_t count) {
    Weighing weighing = {laboratory, sets, NEW_ARRAY(Reading, 2 * count)};
    bool is_done = spend(laboratory, 2 * count, take_reading, &weighing);
    for (size_t i = 0; is_done && i < count; i++) {
        sets[i].influence =
            influence_of(&weighing.readings[2 * i], laboratory->whole, laboratory->gauge->is_of_state);
    }
    free(weighing.readings);
    return is_done;
}

Influence laboratory_weigh_engines(const Laboratory *laboratory, const RunRef runs[2]) {
    const Gauge *gauge = laboratory->gauge;
    Influence influence = {.is_known = true, .matters = true};
    double mean = 0;
    for (int side = 0; side < 2; side++) {
        void *stored = gauge->recall(gauge, runs[side]);
        Distance distance = gauge->distance(gauge, stored, laboratory->ends[side].observed);
        mean += distance.mean;
        influence.alone = MAX(influence.alone, distance.peak);
        gauge->forget(stored);
    }
    influence.weight = laboratory->whole.mean > 0 ? mean / laboratory->whole.mean : mean > 0;
    return influence;
}
