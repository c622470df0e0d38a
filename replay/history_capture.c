// The runs of a history that another engine simulated and handed over, a tick at a time.
#include "replay/history_private.h"

static WriteJob captured_job(const CapturedTick *tick) {
    WriteJob job = {.kind = JOB_TICK, .events = tick->events, .assets = tick->assets};
    if (tick->pose) {
        job.pose = snapshot_retain(tick->pose);
        job.hash = tick->pose->hash;
        job.pose_bytes = tick->pose->bodies.pages.count * sizeof(BodyPage);
        for (size_t i = 0; i < tick->pose->published.count; i++) {
            const FeatureData *data = &tick->pose->published.items[i];
            job.pose_bytes += data->items.count * data->type.item_size;
        }
    }
    return job;
}

int history_begin_capture(History *history, const Scene *scene, const char *engine,
                          const CapturedTick *first) {
    WriteJob job = captured_job(first);
    job.kind = JOB_BEGIN;
    job.scene = scene_retain(scene);
    job.run = NEW(HistoryRun);
    *job.run = (HistoryRun){.rate = scene->settings.rate,
                            .limits = scene->limits->world,
                            .world = text_copy("main"),
                            .engine = text_format(CAPTURE_ENGINE_PREFIX "%s", engine),
                            .scene = scene_retain(scene)};
    pthread_mutex_lock(&history->lock);
    history_wait_for_room(history);
    job.run->number = (int)history->runs.count + 1;
    history_link_run(history, job.run);
    ARRAY_PUSH(&history->runs, job.run);
    history_push_job(history, &job);
    pthread_mutex_unlock(&history->lock);
    return job.run->number;
}

void history_add_captured_tick(History *history, int run, const CapturedTick *tick) {
    WriteJob job = captured_job(tick);
    pthread_mutex_lock(&history->lock);
    history_wait_for_room(history);
    job.run = history_find_run(history, run, NULL);
    job.tick = ++job.run->last_tick;
    history_push_job(history, &job);
    pthread_mutex_unlock(&history->lock);
}

bool history_catch_up(History *history, int run, Error *error) {
    Database *database = history_enter(history);
    sqlite3_stmt *row = QUERY(database, "SELECT last_tick, finished, halt FROM run WHERE id = ? AND ?",
                              sql_int(run), sql_int(history->is_read_only));
    while (database_next(database, row)) {
        int64_t last_tick = sqlite3_column_int64(row, 0);
        pthread_mutex_lock(&history->lock);
        HistoryRun *found = history->runs.items[run - 1];
        found->last_tick = found->stored.last_tick = CLAMP(last_tick, found->last_tick, MOST_TICKS);
        found->finished = found->stored.is_finished = sqlite3_column_int(row, 1);
        free(found->halt);
        found->halt = text_copy(column_text(row, 2));
        pthread_mutex_unlock(&history->lock);
    }
    return history_leave(history, error);
}

bool history_first_pose_tick(History *history, int run, int64_t *tick, Error *error) {
    Database *database = history_enter(history);
    *tick = QUERY_INT(database, 0, "SELECT tick FROM pose WHERE run = ? ORDER BY tick LIMIT 1", sql_int(run));
    return history_leave(history, error);
}

bool run_check_not_captured(const RunInfo *info, const char *work, Error *error) {
    return !info->captured ||
           error_set(
               error, ERROR_CONFLICT,
               "run %d is a capture from %s: it holds what happened, and Orrery cannot simulate it, which "
               "%s needs",
               info->run, info->engine + strlen(CAPTURE_ENGINE_PREFIX), work);
}
