// A history's runs, and what simulation threads hand over.
#include "replay/history_private.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "sim/fingerprint.h"
#include "sim/formats/checkpoint.h"

// Work is counted in steps of one awake body.
enum {
    WORK_A_STEP = 140,     // even with every body asleep
    WORK_A_SAVED_BODY = 8, // that must come between checkpoints
};

AssetLibrary *history_library(const History *history) {
    return history->options.library;
}

AssetLibrary *history_run_library(History *history, int run) {
    pthread_mutex_lock(&history->lock);
    WorldLimits limits = history->runs.items[run - 1]->limits;
    pthread_mutex_unlock(&history->lock);
    return asset_library_with_limits(history->options.library, &limits);
}

const char *history_path(const History *history) {
    return history->path;
}

bool history_keeps_ticks(const History *history, Error *error) {
    return !history->options.keeps_no_ticks ||
           error_set(error, ERROR_CONFLICT, "no history is kept, so the past cannot be read");
}

bool history_is_sound(History *history, Error *error) {
    if (!__atomic_load_n(&history->has_failed, __ATOMIC_ACQUIRE)) {
        return true;
    }
    if (error) {
        *error = history->failure;
    }
    return false;
}

bool history_damaged(History *history, Error *error, const char *format, ...) {
    // After a failed write, rows are missing for that reason.
    if (!history_is_sound(history, error)) {
        return false;
    }
    Buffer detail = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&detail, format, arguments);
    va_end(arguments);
    error_set(error, ERROR_INVALID, "%s is damaged: %s", history->name, buffer_text(&detail));
    buffer_free(&detail);
    return false;
}

HistoryRun *history_find_run(History *history, int run, Error *error) {
    if (run < 1 || (size_t)run > history->runs.count) {
        error_set(error, ERROR_NOT_FOUND, "there is no run %d: %s has %zu", run, history->name,
                  history->runs.count);
        return NULL;
    }
    if (history->runs.items[run - 1]->dropped) {
        error_set(error, ERROR_NOT_FOUND, "run %d was dropped to stay within --history-budget", run);
        return NULL;
    }
    return history->runs.items[run - 1];
}

static RunInfo describe_run(const HistoryRun *run, const char *engine) {
    bool is_ours = text_equal(run->engine, engine);
    RunInfo info = {
        .run = run->number,
        .parent = run->parent,
        .shares_ticks = run->base != 0,
        .fork_tick = run->fork_tick,
        .last_tick = run->last_tick,
        .rate = run->rate,
        .limits = run->limits,
        .finished = run->finished,
        .exact = is_ours && run->restart_tick < 0,
        .captured = text_starts_with(run->engine, CAPTURE_ENGINE_PREFIX),
        .simulated_from = is_ours ? MAX(run->restart_tick, 0) : INT64_MAX,
    };
    snprintf(info.world, sizeof info.world, "%s", run->world);
    snprintf(info.engine, sizeof info.engine, "%s", run->engine);
    snprintf(info.halt, sizeof info.halt, "%s", run->halt ? run->halt : "");
    return info;
}

bool history_run(History *history, int run, RunInfo *info, Error *error) {
    const char *engine = engine_fingerprint();
    pthread_mutex_lock(&history->lock);
    const HistoryRun *found = history_find_run(history, run, error);
    if (found) {
        *info = describe_run(found, engine);
    }
    pthread_mutex_unlock(&history->lock);
    return found != NULL;
}

void history_runs(History *history, RunList *runs) {
    const char *engine = engine_fingerprint();
    pthread_mutex_lock(&history->lock);
    for (size_t i = 0; i < history->runs.count; i++) {
        if (!history->runs.items[i]->dropped) {
            ARRAY_PUSH(runs, describe_run(history->runs.items[i], engine));
        }
    }
    pthread_mutex_unlock(&history->lock);
}

void run_info_write(JsonWriter *writer, const RunInfo *info) {
    jw_int(writer, "run", info->run);
    jw_string(writer, "world", info->world);
    if (info->parent) {
        jw_int(writer, "parent", info->parent);
        jw_int(writer, "fork_tick", info->fork_tick);
    } else {
        jw_null(writer, "parent");
        jw_null(writer, "fork_tick");
    }
    jw_int(writer, "ticks", info->last_tick);
    jw_double(writer, "rate", info->rate);
    jw_bool(writer, "finished", info->finished);
    jw_bool(writer, "exact", info->exact);
    jw_bool(writer, "captured", info->captured);
    jw_string(writer, "engine", info->engine);
    jw_string(writer, "halted", info->halt[0] ? info->halt : NULL);
}

bool history_check_tick(History *history, int run, int64_t tick, RunInfo *info, Error *error) {
    RunInfo unwanted;
    info = info ? info : &unwanted;
    if (!history_run(history, run, info, error) || !history_keeps_ticks(history, error)) {
        return false;
    }
    return (tick >= 0 && tick <= info->last_tick) ||
           error_set(error, ERROR_NOT_FOUND, "run %d has no tick %" PRId64 ": it has reached tick %" PRId64,
                     run, tick, info->last_tick);
}

bool run_check_simulated(const RunInfo *info, int64_t tick, Error *error) {
    if (tick >= info->simulated_from) {
        return true;
    }
    if (!run_check_not_captured(info, "this", error)) {
        return false;
    }
    if (info->simulated_from <= info->last_tick) {
        return error_set(error, ERROR_CONFLICT, "another engine made run %d up to tick %" PRId64, info->run,
                         info->simulated_from);
    }
    return error_set(error, ERROR_CONFLICT,
                     "run %d was made by engine %s, which this one (%s) does not reproduce; "
                     "`orrery run RECORDING --record NEW` simulates its commands anew",
                     info->run, info->engine, engine_fingerprint());
}

void history_link_run(const History *history, HistoryRun *run) {
    const HistoryRun *base = run->base ? history->runs.items[run->base - 1] : NULL;
    bool is_restart = base && !text_equal(base->engine, run->engine);
    run->origin = base ? base->origin : run->number;
    run->first_own_tick = base ? run->fork_tick + !is_restart : 0;
    run->restart_tick = is_restart ? run->fork_tick : -1;
    if (base && !is_restart) {
        run->restart_tick = base->restart_tick;
    }
}

const Scene *history_cache_scene(History *history, int origin, const Scene *scene) {
    size_t slot = 0;
    while (slot < CACHED_SCENES - 1 && history->scenes[slot].origin != origin) {
        slot++;
    }
    const Scene *evicted = history->scenes[slot].scene;
    memmove(&history->scenes[1], &history->scenes[0], slot * sizeof(CachedScene));
    history->scenes[0] = (CachedScene){origin, scene_retain(scene)};
    return evicted;
}

static void lock_for_job(History *history) {
    pthread_mutex_lock(&history->lock);
    history_wait_for_room(history);
}

static HistoryRun *live_run(History *history, int run) {
    HistoryRun *found = history_find_run(history, run, NULL);
    ASSERT(found && found->scene);
    return found;
}

static HistoryRun *add_run(History *history, const char *world_name, const World *world, int parent,
                           int base) {
    HistoryRun *run = NEW(HistoryRun);
    int number = (int)history->runs.count + 1;
    *run = (HistoryRun){
        .number = number,
        .parent = parent,
        .base = base,
        .fork_tick = world_tick(world),
        .last_tick = world_tick(world),
        .rate = world_scene(world)->settings.rate,
        .limits = world_scene(world)->limits->world,
        .world = text_copy(world_name),
        .engine = text_copy(engine_fingerprint()),
        .scene = scene_retain(world_scene(world)),
        // The scene is the checkpoint of tick 0, but a fork's last one may be far behind.
        .unsaved_work = world_tick(world) > 0 ? SIZE_MAX / 2 : 0,
    };
    history_link_run(history, run);
    ARRAY_PUSH(&history->runs, run);
    return run;
}

static bool is_due(int every, int64_t tick) {
    return every != HISTORY_NEVER && tick % every == 0;
}

// Saving costs as much for a sleeper as for any body, so a world that is mostly asleep is saved less often.
// The cost of checkpoints then follows the awake bodies, and the steps between two stay cheap.
static bool checkpoint_is_due(const History *history, HistoryRun *run, const World *world) {
    if (run->wants_checkpoint && history->options.checkpoint_every != HISTORY_NEVER) {
        run->wants_checkpoint = false;
        return true;
    }
    if (history->options.checkpoint_every) {
        return is_due(history->options.checkpoint_every, world_tick(world));
    }
    PhysicsCounts counts = world_counts(world);
    run->unsaved_work += counts.awake_bodies + WORK_A_STEP;
    if (!is_due(HISTORY_CHECKPOINT_TICKS, world_tick(world)) ||
        run->unsaved_work < WORK_A_SAVED_BODY * counts.bodies) {
        return false;
    }
    run->unsaved_work = 0;
    return true;
}

static WriteJob tick_job(const History *history, const World *world) {
    WriteJob job = {.kind = JOB_TICK, .tick = world_tick(world), .hash = world_hash(world)};
    size_t event_count = 0;
    const Event *events = world_events(world, &event_count);
    for (size_t i = 0; i < event_count; i++) {
        event_log_append(&job.events, &events[i]);
    }
    if (is_due(history->options.pose_every, job.tick)) {
        job.pose = world_snapshot(world, 0);
        size_t pages = job.pose->bodies.pages.count, awake = world_counts(world).awake_bodies;
        job.pose_bytes = MIN(pages, awake + 1) * sizeof(BodyPage) + pages * sizeof(BodyPage *);
    }
    return job;
}

int history_begin_run(History *history, const char *world_name, const World *world, int parent) {
    engine_fingerprint(); // its first call is too slow to make under the lock
    if (history->options.keeps_no_ticks) {
        pthread_mutex_lock(&history->lock);
        int number = add_run(history, world_name, world, parent, 0)->number;
        pthread_mutex_unlock(&history->lock);
        return number;
    }
    ASSERT(world_tick(world) == 0 && !world_is_edited(world));
    WriteJob job = tick_job(history, world);
    job.kind = JOB_BEGIN;
    job.scene = scene_retain(world_scene(world));
    lock_for_job(history);
    job.run = add_run(history, world_name, world, parent, 0);
    history_push_job(history, &job);
    pthread_mutex_unlock(&history->lock);
    return job.run->number;
}

int history_fork_run(History *history, const char *world_name, const World *world, int parent, Error *error) {
    ASSERT(!world_is_edited(world));
    int64_t tick = world_tick(world);
    RunInfo info;
    if (!history_check_tick(history, parent, tick, &info, error)) {
        return 0;
    }
    WriteJob job = {.tick = tick};
    if (tick < info.simulated_from) {
        job = tick_job(history, world);
        if (!world_try_save(world, &job.checkpoint, error)) {
            write_job_free(&job);
            return 0;
        }
    }
    job.kind = JOB_BEGIN;
    lock_for_job(history);
    const HistoryRun *base = history_find_run(history, parent, error);
    if (base) {
        while (tick < base->first_own_tick) {
            base = history->runs.items[base->base - 1];
        }
        job.run = add_run(history, world_name, world, parent, base->number);
        history_push_job(history, &job);
    } else {
        write_job_free(&job);
    }
    pthread_mutex_unlock(&history->lock);
    return base ? job.run->number : 0;
}

void history_add_batch(History *history, int run, const CommandBatch *batch) {
    if (history->options.keeps_no_ticks) {
        return;
    }
    lock_for_job(history);
    HistoryRun *live = live_run(history, run);
    WriteJob job = {.kind = JOB_BATCH, .run = live, .tick = live->last_tick, .batch = batch_retain(batch)};
    history_push_job(history, &job);
    pthread_mutex_unlock(&history->lock);
}

void history_want_checkpoint(History *history, int run) {
    pthread_mutex_lock(&history->lock);
    live_run(history, run)->wants_checkpoint = true;
    pthread_mutex_unlock(&history->lock);
}

const Snapshot *history_add_tick_and_share(History *history, int run, const World *world) {
    if (history->options.keeps_no_ticks) {
        pthread_mutex_lock(&history->lock);
        live_run(history, run)->last_tick = world_tick(world);
        pthread_mutex_unlock(&history->lock);
        return NULL;
    }
    WriteJob job = tick_job(history, world);
    snapshot_retain(job.pose);
    pthread_mutex_lock(&history->lock);
    job.run = live_run(history, run);
    pthread_mutex_unlock(&history->lock);
    if (checkpoint_is_due(history, job.run, world)) {
        // One that does not fit in memory only makes seeks longer.
        world_try_save(world, &job.checkpoint, NULL);
    }
    lock_for_job(history);
    ASSERT(job.tick == job.run->last_tick + 1);
    job.run->last_tick = job.tick;
    history_push_job(history, &job);
    pthread_mutex_unlock(&history->lock);
    return job.pose;
}

void history_add_tick(History *history, int run, const World *world) {
    snapshot_release(history_add_tick_and_share(history, run, world));
}

void history_add_pose(History *history, int run, const World *world) {
    int every = history->options.pose_every;
    if (every == HISTORY_NEVER || is_due(every, world_tick(world)) || world_is_edited(world)) {
        return;
    }
    WriteJob job = {.kind = JOB_POSE, .tick = world_tick(world), .pose = world_snapshot(world, 0)};
    lock_for_job(history);
    job.run = live_run(history, run);
    history_push_job(history, &job);
    pthread_mutex_unlock(&history->lock);
}

void history_finish_run(History *history, int run, const char *halt_reason) {
    lock_for_job(history);
    HistoryRun *live = live_run(history, run);
    const Scene *scene = live->scene;
    const Scene *evicted = history_cache_scene(history, live->origin, scene);
    live->scene = NULL;
    live->finished = true;
    live->halt = halt_reason ? text_copy(halt_reason) : NULL;
    if (!history->options.keeps_no_ticks) {
        WriteJob job = {.kind = JOB_FINISH, .run = live, .halt = halt_reason ? text_copy(halt_reason) : NULL};
        history_push_job(history, &job);
    }
    pthread_mutex_unlock(&history->lock);
    scene_release(scene);
    scene_release(evicted);
}

void history_revive_run(History *history, int run, const Scene *scene) {
    lock_for_job(history);
    HistoryRun *found = history_find_run(history, run, NULL);
    ASSERT(found && !found->scene);
    found->scene = scene_retain(scene);
    found->finished = false;
    free(found->halt);
    found->halt = NULL;
    history_push_job(history, &(WriteJob){.kind = JOB_RESUME, .run = found});
    pthread_mutex_unlock(&history->lock);
}
