#include "replay/history_cursor.h"

#include <inttypes.h>
#include <string.h>

#include "base/trace.h"
#include "replay/foreign_tick.h"
#include "replay/history_private.h"
#include "replay/playback.h"
#include "sim/formats/checkpoint.h"
#include "sim/world/posed_world.h"

enum {
    // A restore costs about this many steps, so a checkpoint less far ahead is not worth it.
    STEPS_A_RESTORE = 4
};

struct HistoryCursor {
    History *history;
    TaskPool *pool;
    Playback playback; // zeroed while it has no world
    PoseReader poses;
    bool is_past_last_tick; // its world has taken the commands stamped there
    bool is_at_final_end;   // and its run can get no more
    World *posed;           // at the last tick of another engine that a world was wanted for
};

static TraceStage seeking = TRACE_STAGE("seek");

HistoryCursor *history_cursor_create(History *history, TaskPool *pool) {
    HistoryCursor *cursor = NEW(HistoryCursor);
    *cursor = (HistoryCursor){.history = history, .pool = pool, .poses = {.history = history}};
    return cursor;
}

void history_cursor_destroy(HistoryCursor *cursor) {
    if (cursor) {
        playback_free(&cursor->playback);
        pose_reader_free(&cursor->poses);
        world_destroy(cursor->posed);
        free(cursor);
    }
}

// The cursor's tick if it can step from there to `tick`, or -1.
static int64_t usable_tick(const HistoryCursor *cursor, int run, int64_t tick) {
    const Playback *playback = &cursor->playback;
    if (!playback->world || playback->script_run != run) {
        return -1;
    }
    bool usable = tick == HISTORY_END ? !cursor->is_past_last_tick || cursor->is_at_final_end
                                      : !cursor->is_past_last_tick && world_tick(playback->world) <= tick;
    return usable ? world_tick(playback->world) : -1;
}

// With no checkpoint, it starts from the scene.
static bool restart(HistoryCursor *cursor, int run, int64_t tick, const Buffer *checkpoint, Error *error) {
    playback_free(&cursor->playback);
    cursor->is_past_last_tick = cursor->is_at_final_end = false;
    const Scene *scene = history_scene(cursor->history, run, error);
    if (!scene) {
        return false;
    }
    World *world = checkpoint ? world_restore(scene, checkpoint->data, checkpoint->size, cursor->pool, error)
                              : world_try_create(scene, cursor->pool, error);
    scene_release(scene);
    if (!world) {
        return error_prefix(error, "%s: tick %" PRId64 " of run %d", cursor->history->name, tick, run);
    }
    cursor->playback =
        (Playback){.world = world, .script = cursor->history, .script_run = run, .checks_hashes = true};
    if (world_tick(world) != tick) {
        return history_damaged(cursor->history, error, "the checkpoint of tick %" PRId64 " is another's",
                               tick);
    }
    return playback_check(&cursor->playback, error);
}

static bool approach(HistoryCursor *cursor, int run, int64_t tick, Error *error) {
    int64_t current = usable_tick(cursor, run, tick);
    int64_t worthwhile = current < 0 ? 0 : current + STEPS_A_RESTORE;
    if (worthwhile > tick) {
        return true;
    }
    Buffer checkpoint = {0};
    int64_t nearest = -1;
    bool sound = history_checkpoint(cursor->history, run, worthwhile, tick, &nearest, &checkpoint, error);
    if (sound && nearest >= 0) {
        sound = restart(cursor, run, nearest, &checkpoint, error);
    } else if (sound && current < 0) {
        sound = restart(cursor, run, 0, NULL, error);
    }
    buffer_free(&checkpoint);
    return sound;
}

static bool note_batch(int64_t tick, const char *json, void *found) {
    (void)tick, (void)json;
    *(bool *)found = true;
    return false;
}

// Checks the tick. HISTORY_END stays as it is only where there are commands to apply.
static bool locate(History *history, int run, int64_t *tick, RunInfo *info, Error *error) {
    if (*tick != HISTORY_END) {
        return history_check_tick(history, run, *tick, info, error);
    }
    bool is_edited = false;
    if (!history_run(history, run, info, error) ||
        !history_commands(history, run, info->last_tick, info->last_tick, note_batch, &is_edited, error)) {
        return false;
    }
    *tick = is_edited && info->simulated_from <= info->last_tick ? HISTORY_END : info->last_tick;
    return true;
}

// For a tick that `locate` gave.
static bool is_simulated(const RunInfo *info, int64_t tick) {
    return tick == HISTORY_END || tick >= info->simulated_from;
}

static bool go_to_tick(HistoryCursor *cursor, int run, int64_t tick, const Cancel *cancel, Error *error) {
    return approach(cursor, run, tick, error) && playback_run_to(&cursor->playback, tick, cancel, error);
}

static bool go_to_end(HistoryCursor *cursor, const RunInfo *info, const Cancel *cancel, Error *error) {
    if (cursor->is_at_final_end && usable_tick(cursor, info->run, HISTORY_END) == info->last_tick) {
        return true;
    }
    if (!go_to_tick(cursor, info->run, info->last_tick, cancel, error)) {
        return false;
    }
    cursor->is_past_last_tick = true;
    cursor->is_at_final_end = info->finished || info->run <= cursor->history->given_runs;
    return playback_apply(&cursor->playback, error);
}

static World *simulate(HistoryCursor *cursor, const RunInfo *info, int64_t tick, const Cancel *cancel,
                       Error *error) {
    TraceSpan span = trace_begin(&seeking);
    if (!(tick == HISTORY_END ? go_to_end(cursor, info, cancel, error)
                              : go_to_tick(cursor, info->run, tick, cancel, error))) {
        playback_free(&cursor->playback);
    }
    trace_end(span);
    return cursor->playback.world;
}

// For a tick that this engine does not reproduce. Valid until the cursor is used again.
static const Snapshot *nearest_pose(HistoryCursor *cursor, const RunInfo *info, int64_t tick, Error *error) {
    const Snapshot *pose = NULL;
    if (!pose_reader_seek(&cursor->poses, info->run, tick, &pose, error)) {
        return NULL;
    }
    // A table may begin late, and nothing else tells of the ticks before.
    if (!pose && info->captured &&
        !(history_first_pose_tick(cursor->history, info->run, &tick, error) &&
          pose_reader_seek(&cursor->poses, info->run, tick, &pose, error))) {
        return NULL;
    }
    if (!pose) {
        run_check_simulated(info, tick, error);
        error_prefix(error, "no pose is stored for tick %" PRId64, tick);
    }
    return pose;
}

const World *history_cursor_world(HistoryCursor *cursor, int run, int64_t tick, const Cancel *cancel,
                                  Error *error) {
    RunInfo info;
    if (!locate(cursor->history, run, &tick, &info, error)) {
        return NULL;
    }
    if (is_simulated(&info, tick)) {
        return simulate(cursor, &info, tick, cancel, error);
    }
    const Snapshot *pose = nearest_pose(cursor, &info, tick, error);
    world_destroy(cursor->posed);
    cursor->posed = pose ? foreign_tick_pose(cursor->history, run, pose, error) : NULL;
    return cursor->posed;
}

const Snapshot *history_cursor_snapshot(HistoryCursor *cursor, int run, int64_t tick, unsigned flags,
                                        const Cancel *cancel, Error *error) {
    RunInfo info;
    if (!locate(cursor->history, run, &tick, &info, error)) {
        return NULL;
    }
    if (!is_simulated(&info, tick)) {
        const Snapshot *pose = nearest_pose(cursor, &info, tick, error);
        return pose && (flags & SNAPSHOT_CONTACTS) ? snapshot_with_contacts(pose) : snapshot_retain(pose);
    }
    bool prefers_poses = (flags & (HISTORY_PREFER_POSES | SNAPSHOT_CONTACTS)) == HISTORY_PREFER_POSES;
    if (prefers_poses && tick != HISTORY_END) {
        const Snapshot *pose = NULL;
        if (!pose_reader_seek(&cursor->poses, run, tick, &pose, error)) {
            return NULL;
        }
        if (pose && pose->tick == tick) {
            return snapshot_retain(pose);
        }
    }
    const World *world = simulate(cursor, &info, tick, cancel, error);
    return world ? world_snapshot_if_it_fits(world, flags & ~(unsigned)HISTORY_PREFER_POSES, 0, error) : NULL;
}

static HistoryCursor *remove_idle_cursor(History *history, size_t index) {
    HistoryCursor **cursors = history->idle_cursors.items;
    HistoryCursor *cursor = cursors[index];
    history->idle_cursors.count--;
    for (size_t i = index; i < history->idle_cursors.count; i++) {
        cursors[i] = cursors[i + 1];
    }
    return cursor;
}

HistoryCursor *history_borrow_cursor(History *history, int run, int64_t tick) {
    pthread_mutex_lock(&history->lock);
    size_t best = 0; // with none on the way, the one that has been idle longest
    int64_t best_tick = -1;
    for (size_t i = 0; i < history->idle_cursors.count; i++) {
        int64_t usable = usable_tick(history->idle_cursors.items[i], run, tick);
        if (usable > best_tick) {
            best = i;
            best_tick = usable;
        }
    }
    HistoryCursor *cursor = history->idle_cursors.count > 0 ? remove_idle_cursor(history, best) : NULL;
    pthread_mutex_unlock(&history->lock);
    return cursor ? cursor : history_cursor_create(history, NULL);
}

void history_return_cursor(HistoryCursor *cursor) {
    History *history = cursor->history;
    pthread_mutex_lock(&history->lock);
    HistoryCursor *surplus =
        history->idle_cursors.count == IDLE_CURSORS ? remove_idle_cursor(history, 0) : NULL;
    ARRAY_PUSH(&history->idle_cursors, cursor);
    pthread_mutex_unlock(&history->lock);
    history_cursor_destroy(surplus);
}

const Snapshot *history_snapshot(History *history, int run, int64_t tick, unsigned flags,
                                 const Cancel *cancel, Error *error) {
    HistoryCursor *cursor = history_borrow_cursor(history, run, tick);
    const Snapshot *snapshot = history_cursor_snapshot(cursor, run, tick, flags, cancel, error);
    history_return_cursor(cursor);
    return snapshot;
}

World *history_seek(History *history, int run, int64_t tick, TaskPool *pool, const Cancel *cancel,
                    Error *error) {
    RunInfo info;
    if (!locate(history, run, &tick, &info, error) || !run_check_not_captured(&info, "a fork", error)) {
        return NULL;
    }
    HistoryCursor *cursor = history_cursor_create(history, pool);
    World *world = NULL;
    if (is_simulated(&info, tick)) {
        world = simulate(cursor, &info, tick, cancel, error);
        cursor->playback.world = NULL;
    } else {
        const Snapshot *pose = nearest_pose(cursor, &info, tick, error);
        world = pose ? foreign_tick_restart(history, run, pose, pool, cancel, error) : NULL;
    }
    history_cursor_destroy(cursor);
    return world;
}

World *history_resume_run(History *history, int run, TaskPool *pool, const Cancel *cancel, Error *error) {
    RunInfo info;
    if (!history_run(history, run, &info, error) || !run_check_not_captured(&info, "--continue", error) ||
        !run_check_simulated(&info, info.last_tick, error)) {
        return NULL;
    }
    World *world = history_seek(history, run, HISTORY_END, pool, cancel, error);
    if (world) {
        history_revive_run(history, run, world_scene(world));
    }
    return world;
}
