#include "replay/diff/experiment.h"

#include "base/clock.h"
#include "base/log.h"
#include "replay/playback.h"

static bool step(Experiment *experiment) {
    if (clock_seconds() > experiment->deadline) {
        experiment->is_abandoned = true;
        return false;
    }
    Error error;
    if (playback_step_unless_cancelled(experiment->world, experiment->cancel, &error)) {
        return true;
    }
    experiment->is_abandoned = error.kind == ERROR_CANCELLED || world_is_abandoned(experiment->world);
    if (error.kind == ERROR_MEMORY) {
        log_warning("an experiment was given up %s", error.message);
    }
    return false;
}

bool experiment_run_to(Experiment *experiment, int64_t tick) {
    while (world_tick(experiment->world) < tick) {
        if (!step(experiment)) {
            return false;
        }
        experiment->hash = hash_u64(experiment->hash, world_hash(experiment->world));
    }
    return true;
}
