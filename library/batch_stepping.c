// Stepping a batch, commanding it and reading its numbers.
#include "library/batch_handle.h"
#include "library/quantities.h"
#include "library/scene_source.h"
#include "library/state.h"

enum {
    // The worlds of a long step wait for each other this often, so that an interruption finds them level.
    TICKS_A_ROUND = 16
};

static size_t width_of(const OrreryBatch *batch, size_t index, OrreryQuantity quantity) {
    return quantity_read((Subject){.world = batch->members[index].world}, quantity, NULL);
}

typedef struct Round {
    const float *controls;
    size_t width;
    int64_t ticks;
} Round;

static bool step_member(OrreryBatch *batch, size_t index, void *context, Error *error) {
    const Round *round = context;
    BatchMember *member = &batch->members[index];
    if (round->controls && !member->episode.has_halted &&
        !episode_control(&member->episode, member->world, round->controls + index * round->width,
                         round->width, error)) {
        return false;
    }
    return episode_step(&member->episode, member->world, round->ticks, error);
}

// All rows are checked before any applies.
static bool check_controls(const OrreryBatch *batch, const Round *round, size_t count, const bool *mask,
                           Error *error) {
    for (size_t i = 0; i < batch->count; i++) {
        if ((mask && !mask[i]) || batch->members[i].episode.ran_out_of_memory) {
            continue;
        }
        size_t actuators = width_of(batch, i, ORRERY_CONTROLS);
        if (count != batch->count * actuators) {
            return error_set(error, ERROR_INVALID,
                             "controls: expected %zu worlds by %zu actuators, not %zu numbers", batch->count,
                             actuators, count);
        }
        if (!require_numbers("controls", round->controls + i * actuators, actuators, -LARGEST_STRENGTH,
                             LARGEST_STRENGTH, error)) {
            return error_prefix(error, "world %zu", i);
        }
    }
    return true;
}

static bool step(OrreryBatch *batch, int64_t ticks, const float *controls, size_t control_count,
                 const bool *mask, Error *error) {
    Round round = {controls, control_count / batch->count};
    if (controls && !check_controls(batch, &round, control_count, mask, error)) {
        return false;
    }
    do {
        round.ticks = MIN(ticks, TICKS_A_ROUND);
        if (!batch_for_each(batch, mask, step_member, &round, error)) {
            return false;
        }
        round.controls = NULL;
        ticks -= round.ticks;
    } while (ticks > 0 && call_may_go_on(error));
    return ticks == 0;
}

bool orrery_batch_step(OrreryBatch *batch, uint32_t ticks, const float *controls, size_t control_count,
                       const bool *mask, OrreryError *error) {
    BatchCall call;
    return batch_call_end(&call, batch_call_begin(&call, batch, error) &&
                                     step(batch, ticks, controls, control_count, mask, &call.base.error));
}

static bool apply(OrreryBatch *batch, BatchMember *member, const char *text, Error *error) {
    const CommandBatch *commands = command_batch_from_text(text, batch->folder, batch->library, error);
    bool is_applied = commands && episode_apply(&member->episode, member->world, commands, error);
    batch_release(commands);
    return is_applied;
}

bool orrery_batch_apply(OrreryBatch *batch, size_t index, const char *commands, OrreryError *error) {
    BatchCall call;
    Error *failure = &call.base.error;
    return batch_call_end(&call, batch_call_begin(&call, batch, error) && REQUIRE(commands, failure) &&
                                     batch_check_index(batch, index, failure) &&
                                     apply(batch, &batch->members[index], commands, failure));
}

size_t orrery_batch_width(OrreryBatch *batch, OrreryQuantity quantity) {
    BatchCall call;
    bool is_usable = batch_call_begin(&call, batch, NULL) && (unsigned)quantity < QUANTITY_COUNT;
    size_t width = is_usable ? width_of(batch, 0, quantity) : 0;
    batch_call_end(&call, true);
    return width;
}

typedef struct Reading {
    OrreryQuantity quantity;
    float *values;
    size_t width;
} Reading;

static bool read_member(OrreryBatch *batch, size_t index, void *context, Error *error) {
    const Reading *reading = context;
    size_t width = width_of(batch, index, reading->quantity);
    if (width != reading->width) {
        return error_set(error, ERROR_CONFLICT,
                         "it has %zu such numbers where the first has %zu: read their states one by one",
                         width, reading->width);
    }
    quantity_read((Subject){.world = batch->members[index].world}, reading->quantity,
                  reading->values + index * width);
    return true;
}

static bool read_all(OrreryBatch *batch, OrreryQuantity quantity, float *values, size_t count, Error *error) {
    if ((unsigned)quantity >= QUANTITY_COUNT) {
        return error_set(error, ERROR_INVALID, "there is no quantity %d", (int)quantity);
    }
    Reading reading = {quantity, values, width_of(batch, 0, quantity)};
    if (count != batch->count * reading.width) {
        return error_set(error, ERROR_INVALID, "expected room for %zu worlds by %zu numbers, not for %zu",
                         batch->count, reading.width, count);
    }
    // Sensors are measured as they are read. The rest is only copied, which is not worth waking a thread for.
    if (quantity == ORRERY_SENSOR_VALUES) {
        return batch_for_each(batch, NULL, read_member, &reading, error);
    }
    for (size_t i = 0; i < batch->count; i++) {
        if (!read_member(batch, i, &reading, error)) {
            return error_prefix(error, "world %zu", i);
        }
    }
    return true;
}

bool orrery_batch_read(OrreryBatch *batch, OrreryQuantity quantity, float *values, size_t count,
                       OrreryError *error) {
    BatchCall call;
    return batch_call_end(&call, batch_call_begin(&call, batch, error) && REQUIRE(values, &call.base.error) &&
                                     read_all(batch, quantity, values, count, &call.base.error));
}

bool orrery_batch_status(OrreryBatch *batch, uint64_t *ticks, uint64_t *hashes, uint64_t *seeds, bool *halted,
                         OrreryError *error) {
    BatchCall call;
    bool is_usable = batch_call_begin(&call, batch, error);
    for (size_t i = 0; is_usable && i < batch->count; i++) {
        const Episode *episode = &batch->members[i].episode;
        if (ticks) {
            ticks[i] = (uint64_t)episode->tick;
        }
        if (hashes) {
            hashes[i] = episode->hash;
        }
        if (seeds) {
            seeds[i] = episode->seed;
        }
        if (halted) {
            halted[i] = episode->has_halted;
        }
    }
    return batch_call_end(&call, is_usable);
}

OrreryState *orrery_batch_state(OrreryBatch *batch, size_t index, OrreryError *error) {
    BatchCall call;
    bool is_there =
        batch_call_begin(&call, batch, error) && batch_check_index(batch, index, &call.base.error);
    OrreryState *state = is_there ? state_of_snapshot(world_snapshot(batch->members[index].world, 0)) : NULL;
    batch_call_end(&call, is_there);
    return state;
}
