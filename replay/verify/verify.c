#include "replay/verify/verify.h"

#include <inttypes.h>

#include "replay/history_private.h"
#include "replay/playback.h"

enum {
    // How far the error is followed after a run has parted from its recording.
    EXPLAINED_TICKS = 600,
    EVENT_WINDOW_TICKS = 256,
};

// A digest of the stored events of each tick in a window.
typedef struct StoredEvents {
    int64_t first_tick, end_tick;
    Hash digests[EVENT_WINDOW_TICKS];
} StoredEvents;

// The wording of a `detail` may change while the engine stays the same.
static Hash add_event(Hash digest, const Event *event) {
    digest = hash_string(hash_u64(digest, (uint64_t)event->type + 1), event->a ? event->a : "");
    return hash_string(digest, event->b ? event->b : "");
}

static bool note_event(const Event *event, void *context) {
    StoredEvents *stored = context;
    if (event->tick >= stored->first_tick && event->tick < stored->end_tick) {
        Hash *digest = &stored->digests[event->tick - stored->first_tick];
        *digest = add_event(*digest, event);
    }
    return true;
}

static bool check_events(StoredEvents *stored, RunRef run, const World *world, Error *error) {
    int64_t tick = world_tick(world);
    if (tick >= stored->end_tick) {
        *stored = (StoredEvents){.first_tick = tick, .end_tick = tick + EVENT_WINDOW_TICKS};
        if (!history_events(run.history, run.run, tick, stored->end_tick - 1, note_event, stored, error)) {
            return false;
        }
    }
    size_t count = 0;
    const Event *events = world_events(world, &count);
    Hash digest = 0;
    for (size_t i = 0; i < count; i++) {
        digest = add_event(digest, &events[i]);
    }
    return digest == stored->digests[tick - stored->first_tick] ||
           history_damaged(run.history, error, "the events of tick %" PRId64 " are not those that happened",
                           tick);
}

static bool check_pose(PoseReader *poses, int run, const World *world, Error *error) {
    int64_t tick = world_tick(world);
    const Snapshot *pose = NULL;
    if (!pose_reader_seek(poses, run, tick, &pose, error)) {
        return false;
    }
    if (!pose || pose->tick != tick) {
        return true;
    }
    const Snapshot *snapshot = world_snapshot(world, 0);
    const Snapshot *const sides[2] = {pose, snapshot};
    BodyPairs pairs = {0};
    body_pairs_update(&pairs, sides);
    Difference difference = {0};
    bool is_right =
        !snapshots_differ(sides, &pairs, &difference) ||
        history_damaged(poses->history, error, "the pose of tick %" PRId64 " has a wrong %s for \"%s\"", tick,
                        difference.field, difference.name);
    difference_free(&difference);
    body_pairs_free(&pairs);
    snapshot_release(snapshot);
    return is_right;
}

static bool replay(Playback *playback, int64_t last_tick, const VerifyOptions *options, Error *error) {
    PoseReader poses = {.history = playback->script};
    RunRef run = {playback->script, playback->script_run};
    StoredEvents events = {0};
    int64_t first_tick = world_tick(playback->world);
    bool agrees = playback_check(playback, error);
    for (int64_t tick = first_tick; agrees && tick <= last_tick; tick++) {
        // The tick of a fork is its parent's, whose events have been checked there.
        bool is_shared = tick == first_tick && tick > 0;
        agrees = playback_run_to(playback, tick, options->cancel, error) &&
                 check_pose(&poses, run.run, playback->world, error) &&
                 (is_shared || check_events(&events, run, playback->world, error));
        progress_report(options->progress, "verifying ticks", tick, last_tick);
    }
    pose_reader_free(&poses);
    return agrees && playback_apply(playback, error);
}

// Seeking to a checkpoint's own tick restores it and checks its hash.
static bool check_checkpoints(RunRef run, int64_t from, int64_t to, const Cancel *cancel, Error *error) {
    HistoryCursor *cursor = history_cursor_create(run.history, NULL);
    bool sound = true;
    for (int64_t tick = to + 1; sound && tick > from;) {
        sound = history_checkpoint(run.history, run.run, from, tick - 1, &tick, NULL, error) &&
                (tick < 0 || history_cursor_world(cursor, run.run, tick, cancel, error));
        if (sound && cancel_requested(cancel)) {
            sound = error_set(error, ERROR_CANCELLED, "stopped while checking checkpoints");
        }
    }
    history_cursor_destroy(cursor);
    return sound;
}

static World *start_world(RunRef run, int64_t from, const VerifyOptions *options, Error *error) {
    if (from > 0) {
        return history_seek(run.history, run.run, from, options->pool, options->cancel, error);
    }
    const Scene *scene = history_scene(run.history, run.run, error);
    World *world = scene ? world_create(scene, options->pool) : NULL;
    scene_release(scene);
    return world;
}

static bool note_commands(int64_t tick, const char *json, void *commands) {
    text_list_add(commands, "stamped %" PRId64 ": %.400s", tick, json);
    return true;
}

static void explain(RunRef run, int64_t last_tick, const VerifyOptions *options, Verdict *verdict) {
    Error ignored;
    HistoryOptions recording = {.library = history_library(run.history), .pose_every = HISTORY_NEVER};
    Playback playback = {.world = start_world(run, 0, options, &ignored),
                         .script = run.history,
                         .script_run = run.run,
                         .skips_refused = true};
    History *anew = playback.world ? history_create(&recording, &ignored) : NULL;
    if (anew) {
        playback.record = anew;
        playback.record_run = history_begin_run(anew, "main", playback.world, 0);
        playback_run_to(&playback, MIN(last_tick, verdict->bad_tick + EXPLAINED_TICKS), options->cancel,
                        &ignored);
        RunRef runs[2] = {run, {anew, playback.record_run}};
        ExperimentBudget none = {0}; // both runs have the same inputs
        bool is_explained =
            runs_compare(runs, NULL, options->cancel, options->progress, &verdict->comparison, &ignored) &&
            comparison_find_causes(&verdict->comparison, runs, NULL, &none, &ignored);
        verdict->anew = is_explained ? anew : NULL;
        verdict->comparison.last_ticks[1] = last_tick;
    }
    playback_free(&playback);
    history_close(verdict->anew ? NULL : anew, NULL);
    int64_t before = verdict->bad_tick - 1;
    history_commands(run.history, run.run, before, before, note_commands, &verdict->commands, NULL);
}

static void verify_run(RunRef run, int64_t from, const VerifyOptions *options, Verdict *verdict) {
    *verdict = (Verdict){.status = CHECK_ERROR, .bad_tick = -1};
    Error *error = &verdict->reason;
    RunInfo info;
    if (!history_run(run.history, run.run, &info, error)) {
        return;
    }
    if (!run_check_not_captured(&info, "verifying", error) ||
        !run_check_simulated(&info, info.last_tick, error)) {
        verdict->status = CHECK_CANNOT_JUDGE;
        return;
    }
    from = MAX(from, info.simulated_from);
    Playback playback = {.world = start_world(run, from, options, error),
                         .script = run.history,
                         .script_run = run.run,
                         .checks_hashes = true};
    if (playback.world && replay(&playback, info.last_tick, options, error) &&
        check_checkpoints(run, from, info.last_tick, options->cancel, error)) {
        verdict->status = CHECK_PASSED;
    } else if (playback.fault != PLAYBACK_FILE_FAULT) {
        verdict->status = CHECK_FAILED;
        verdict->bad_tick = world_tick(playback.world) + (playback.fault != PLAYBACK_DIVERGED);
    } else if (error->kind == ERROR_CANCELLED) {
        verdict->status = CHECK_INTERRUPTED;
    }
    bool has_diverged = playback.fault == PLAYBACK_DIVERGED;
    playback_free(&playback);
    if (has_diverged && info.simulated_from == 0) {
        explain(run, info.last_tick, options, verdict);
    }
}

CheckStatus runs_verify(History *history, const RunList *runs, const VerifyOptions *options,
                        VerdictVisit *visit, void *context) {
    bool *is_verified = NEW_ARRAY(bool, runs->count > 0 ? runs->items[runs->count - 1].run + 1 : 1);
    CheckStatus status = CHECK_PASSED;
    for (size_t i = 0; i < runs->count && status != CHECK_INTERRUPTED; i++) {
        const RunInfo *info = &runs->items[i];
        // A parent that has passed vouches for the ticks that it shares.
        int64_t from = info->shares_ticks && is_verified[info->parent] ? info->fork_tick : 0;
        Verdict verdict;
        verify_run((RunRef){history, info->run}, from, options, &verdict);
        is_verified[info->run] = verdict.status == CHECK_PASSED;
        status = check_status_worst(status, verdict.status);
        visit(info, &verdict, context);
        history_close(verdict.anew, NULL);
        comparison_free(&verdict.comparison);
        text_list_free(&verdict.commands);
    }
    free(is_verified);
    return status;
}

void verdict_describe(const Verdict *verdict, const RunInfo *run, TextList *lines) {
    if (verdict->status == CHECK_PASSED) {
        text_list_add(lines, "%" PRId64 " ticks are the same%s", run->last_tick - run->simulated_from,
                      run->finished ? ""
                                    : " (the run is not finished: its program was killed, or is running)");
    } else {
        text_list_add(lines, "%s", verdict->reason.message);
    }
    if (verdict->status == CHECK_PASSED && !run->exact) {
        text_list_add(lines, "it starts at tick %" PRId64 ", from the poses of another engine's run",
                      run->simulated_from);
    }
    if (verdict->anew) {
        comparison_describe(&verdict->comparison, (const char *const[]){"the recording", "this replay"},
                            lines);
    }
    for (size_t i = 0; i < verdict->commands.count; i++) {
        text_list_add(lines, "commands %s", verdict->commands.items[i]);
    }
}
