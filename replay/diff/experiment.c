#include "replay/diff/experiment.h"

#include "base/clock.h"

bool experiment_run_to(Experiment *experiment, int64_t tick) {
    Error ignored;
    while (world_tick(experiment->world) < tick) {
        experiment->is_abandoned =
            cancel_requested(experiment->cancel) || clock_seconds() > experiment->deadline;
        if (experiment->is_abandoned || !world_step(experiment->world, &ignored)) {
            return false;
        }
        experiment->hash = hash_u64(experiment->hash, world_hash(experiment->world));
    }
    return true;
}
