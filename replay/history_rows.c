// Turns the writer's jobs into rows.
#include <string.h>

#include "replay/history_private.h"
#include "replay/stored_assets.h"
#include "replay/stored_impacts.h"
#include "replay/stored_limits.h"

enum {
    ROW_BYTES = 28 // about, for a tick and its hash
};

static void put_optional_string(Buffer *log, const char *text) {
    buffer_put_u8(log, text != NULL);
    if (text) {
        buffer_put_string(log, text);
    }
}

static const char *read_optional_string(Cursor *log) {
    return cursor_u8(log) ? cursor_string(log) : NULL;
}

void event_log_append(Buffer *log, const Event *event) {
    buffer_put_u8(log, (uint8_t)event->type);
    put_optional_string(log, event->a);
    put_optional_string(log, event->b);
    put_optional_string(log, event->detail);
    buffer_put_u8(log, event->has_impact);
    buffer_append(log, &event->impact, event->has_impact ? sizeof event->impact : 0);
}

static void store_events(Database *database, const WriteJob *job) {
    Cursor log = {.data = job->events.data, .size = job->events.size};
    for (int64_t sequence = 0; log.offset < log.size; sequence++) {
        const char *type = event_type_name((EventType)cursor_u8(&log));
        const char *a = read_optional_string(&log);
        const char *b = read_optional_string(&log);
        const char *detail = read_optional_string(&log);
        EXECUTE(database, "INSERT INTO event VALUES (?, ?, ?, ?, ?, ?, ?)", sql_int(job->run->number),
                sql_int(job->tick), sql_int(sequence), sql_text(type), sql_text(a), sql_text(b),
                sql_text(detail));
        if (cursor_u8(&log)) {
            stored_impacts_write(database, job->run->number, job->tick, sequence,
                                 cursor_bytes(&log, sizeof(TouchImpact)));
        }
    }
}

static void store_assets(History *history, const AssetSet *assets) {
    Database *database = history->database;
    for (size_t i = 0; i < assets->count; i++) {
        const Asset *asset = assets->items[i];
        DigestText id = digest_text(asset->id);
        if (!QUERY_INT(database, 0, "SELECT 1 FROM asset WHERE id = ?", sql_text(id.text))) {
            const Buffer *packed = compressor_pack(&history->compressor, asset->bytes, asset->size);
            stored_asset_write(database, id.text, asset->kind, asset->name, packed);
        }
    }
}

static void store_scene(History *history, const WriteJob *job) {
    char *json = json_tree_text(source_json(job->scene->source));
    DigestText id = digest_text(digest_of(json, strlen(json)));
    EXECUTE(history->database, "INSERT OR IGNORE INTO scene VALUES (?, ?)", sql_text(id.text),
            sql_text(json));
    EXECUTE(history->database, "UPDATE run SET scene = ? WHERE id = ?", sql_text(id.text),
            sql_int(job->run->number));
    store_assets(history, &job->scene->assets);
    stored_limits_write(history->database, job->run->number, job->scene->limits);
    free(json);
}

static void mark_changed(History *history, HistoryRun *run) {
    if (!run->stored.is_changed) {
        run->stored.is_changed = true;
        ARRAY_PUSH(&history->changed_runs, run);
    }
}

static void store_pose(History *history, const WriteJob *job) {
    mark_changed(history, job->run);
    pose_writer_add(&job->run->stored.poses, history->database, &history->compressor, job->run->number,
                    job->pose);
}

static void store_tick(History *history, const WriteJob *job) {
    Database *database = history->database;
    SqlValue run = sql_int(job->run->number), tick = sql_int(job->tick);
    HashText hash = hash_text(job->hash);
    EXECUTE(database, "INSERT INTO tick VALUES (?, ?, ?)", run, tick, sql_text(hash.text));
    store_events(database, job);
    store_assets(history, &job->assets);
    if (job->pose) {
        store_pose(history, job);
    }
    if (job->checkpoint.size > 0) {
        const Buffer *packed =
            compressor_pack(&history->compressor, job->checkpoint.data, job->checkpoint.size);
        // One that SQLite would refuse only makes seeks longer.
        if (packed->size + ROW_BYTES < (size_t)sqlite3_limit(database->connection, SQLITE_LIMIT_LENGTH, -1)) {
            EXECUTE(database, "INSERT INTO checkpoint VALUES (?, ?, ?)", run, tick,
                    sql_blob(packed->data, packed->size));
        }
    }
    job->run->stored.last_tick = job->tick;
    job->run->stored.lasting_bytes += ROW_BYTES + (int64_t)job->events.size;
    mark_changed(history, job->run);
}

static void store_run(History *history, const WriteJob *job) {
    HistoryRun *run = job->run;
    stored_impacts_make_table(history->database);
    EXECUTE(history->database,
            "INSERT INTO run VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?6, (SELECT scene FROM run WHERE id = ?4), ?7, "
            "0, NULL, 0)",
            sql_int(run->number), sql_text(run->world), sql_id(run->parent), sql_id(run->base),
            sql_int(run->fork_tick), sql_real(run->rate), sql_text(run->engine));
    run->stored.last_tick = run->fork_tick;
    if (job->scene) {
        store_scene(history, job);
    }
    if (run->first_own_tick == job->tick) {
        store_tick(history, job);
    }
}

static void store_batch(History *history, const WriteJob *job) {
    char *json = json_tree_text(job->batch->source);
    EXECUTE(history->database,
            "INSERT INTO command VALUES (?1, ?2, "
            "(SELECT coalesce(max(sequence) + 1, 0) FROM command WHERE run = ?1 AND tick = ?2), ?3)",
            sql_int(job->run->number), sql_int(job->tick), sql_text(json));
    store_assets(history, &job->batch->assets);
    job->run->stored.lasting_bytes += ROW_BYTES + (int64_t)strlen(json);
    free(json);
}

static void store_ending(History *history, const WriteJob *job) {
    HistoryRun *run = job->run;
    run->stored.is_finished = job->kind == JOB_FINISH;
    stored_impacts_make_table(history->database);
    pose_writer_flush(&run->stored.poses, history->database, &history->compressor, run->number);
    pose_writer_free(&run->stored.poses);
    EXECUTE(history->database, "UPDATE run SET finished = ?, halt = ? WHERE id = ?",
            sql_int(run->stored.is_finished), sql_text(job->halt), sql_int(run->number));
}

void history_store_job(History *history, const WriteJob *job) {
    switch (job->kind) {
    case JOB_BEGIN:
        store_run(history, job);
        break;
    case JOB_BATCH:
        store_batch(history, job);
        break;
    case JOB_TICK:
        store_tick(history, job);
        break;
    case JOB_POSE:
        store_pose(history, job);
        break;
    case JOB_FINISH:
    case JOB_RESUME:
        store_ending(history, job);
        break;
    }
}

void history_store_changed_runs(History *history) {
    for (size_t i = 0; i < history->changed_runs.count; i++) {
        HistoryRun *run = history->changed_runs.items[i];
        pose_writer_flush(&run->stored.poses, history->database, &history->compressor, run->number);
        EXECUTE(history->database, "UPDATE run SET last_tick = ? WHERE id = ?",
                sql_int(run->stored.last_tick), sql_int(run->number));
        run->stored.is_changed = false;
    }
    history->changed_runs.count = 0;
}
