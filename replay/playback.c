#include "replay/playback.h"

#include <inttypes.h>

#include "base/work_pool.h"

enum {
    WINDOW_TICKS = 256
};

// A window never holds the run's last tick with others, since a live run may yet get more commands there.
static bool read_window(Playback *playback, Error *error) {
    int64_t tick = world_tick(playback->world);
    if (!playback->script || tick < playback->window_end) {
        return true;
    }
    batch_text_list_free(&playback->batches);
    playback->next_batch = 0;
    playback->hashes.count = 0;
    History *script = playback->script;
    RunInfo info;
    if (!history_run(script, playback->script_run, &info, error)) {
        return false;
    }
    playback->window_start = tick;
    playback->window_end = CLAMP(info.last_tick, tick + 1, tick + WINDOW_TICKS);
    if (tick > info.last_tick) {
        return true;
    }
    return history_batch_texts(script, info.run, tick, playback->window_end - 1, &playback->batches, error) &&
           (!playback->checks_hashes || tick == info.last_tick ||
            history_hashes(script, info.run, tick + 1, playback->window_end, &playback->hashes, error));
}

static bool apply_batch(Playback *playback, const BatchText *text, Error *error) {
    const CommandBatch *batch = history_read_batch(playback->script, playback->script_run, text, error);
    if (!batch) {
        return false;
    }
    Error refusal;
    bool applied = batch_apply(playback->world, batch, &refusal);
    if (applied && playback->record) {
        history_add_batch(playback->record, playback->record_run, batch);
    }
    batch_release(batch);
    if (applied) {
        return true;
    }
    if (refusal.kind == ERROR_MEMORY) {
        return error_set(error, refusal.kind, "%s", refusal.message);
    }
    error_prefix(&refusal, "a command stamped %" PRId64 " no longer applies", text->tick);
    if (playback->skips_refused) {
        text_list_add(&playback->skipped, "%s", refusal.message);
        return true;
    }
    playback->fault = PLAYBACK_REFUSED;
    return error_set(error, ERROR_CONFLICT, "%s", refusal.message);
}

bool playback_apply(Playback *playback, Error *error) {
    playback->fault = PLAYBACK_FILE_FAULT;
    if (!read_window(playback, error)) {
        return false;
    }
    const BatchTextList *batches = &playback->batches;
    while (playback->next_batch < batches->count &&
           batches->items[playback->next_batch].tick <= world_tick(playback->world)) {
        if (!apply_batch(playback, &batches->items[playback->next_batch++], error)) {
            return false;
        }
    }
    return true;
}

static bool check_hash(Playback *playback, Hash recorded, Error *error) {
    Hash hash = world_hash(playback->world);
    if (hash == recorded) {
        return true;
    }
    playback->fault = PLAYBACK_DIVERGED;
    return error_set(error, ERROR_CONFLICT,
                     "tick %" PRId64 " differs: it was recorded as %s, and now gives %s",
                     world_tick(playback->world), hash_text(recorded).text, hash_text(hash).text);
}

bool playback_check(Playback *playback, Error *error) {
    int64_t tick = world_tick(playback->world);
    HashList hashes = {0};
    playback->fault = PLAYBACK_FILE_FAULT;
    bool same = history_hashes(playback->script, playback->script_run, tick, tick, &hashes, error) &&
                check_hash(playback, hashes.items[0], error);
    ARRAY_FREE(&hashes);
    return same;
}

static bool is_cancelled(const void *cancel) {
    return cancel_requested(cancel);
}

static bool fail_stopped(const World *world, Error *error) {
    return error_set(error, ERROR_CANCELLED, "stopped at tick %" PRId64, world_tick(world));
}

bool playback_step_unless_cancelled(World *world, const Cancel *cancel, Error *error) {
    if (cancel_requested(cancel)) {
        return fail_stopped(world, error);
    }
    if (world_step_unless(world, cancel ? &(Interruption){is_cancelled, cancel} : NULL, error)) {
        return true;
    }
    if (world_is_abandoned(world) && cancel_requested(cancel)) {
        fail_stopped(world, error);
    }
    return false;
}

// A step that was given up does not count, since it would not halt a replay.
static bool has_halted(const World *world) {
    return world_halt_reason(world) && !world_is_abandoned(world);
}

static bool playback_step(Playback *playback, const Cancel *cancel, Error *error) {
    if (!playback_apply(playback, error)) {
        return false;
    }
    size_t index = (size_t)(world_tick(playback->world) - playback->window_start);
    if (!playback_step_unless_cancelled(playback->world, cancel, error)) {
        playback->fault = has_halted(playback->world) ? PLAYBACK_HALTED : PLAYBACK_FILE_FAULT;
        return false;
    }
    if (playback->record) {
        history_add_tick(playback->record, playback->record_run, playback->world);
        if (!history_is_sound(playback->record, error)) {
            return false;
        }
    }
    return index >= playback->hashes.count || check_hash(playback, playback->hashes.items[index], error);
}

bool playback_run_to(Playback *playback, int64_t tick, const Cancel *cancel, Error *error) {
    while (world_tick(playback->world) < tick) {
        if (cancel_requested(cancel)) {
            playback->fault = PLAYBACK_FILE_FAULT;
            return fail_stopped(playback->world, error);
        }
        if (!work_pool_may_go_on(tick - world_tick(playback->world), "seeks (--max-long-seeks)", error)) {
            playback->fault = PLAYBACK_FILE_FAULT;
            return false;
        }
        if (!playback_step(playback, cancel, error)) {
            return false;
        }
    }
    return true;
}

void playback_finish(Playback *playback) {
    if (playback->record) {
        history_add_pose(playback->record, playback->record_run, playback->world);
        const char *halt = has_halted(playback->world) ? world_halt_reason(playback->world) : NULL;
        history_finish_run(playback->record, playback->record_run, halt);
        playback->record = NULL;
    }
}

void playback_free(Playback *playback) {
    world_destroy(playback->world);
    batch_text_list_free(&playback->batches);
    text_list_free(&playback->skipped);
    ARRAY_FREE(&playback->hashes);
    *playback = (Playback){0};
}
