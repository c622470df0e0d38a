// Making, opening, copying and closing a history.
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/crash.h"
#include "base/file.h"
#include "replay/history_private.h"
#include "replay/history_read.h"
#include "replay/packed_recording.h"
#include "replay/recording_file.h"
#include "replay/stored_limits.h"

static bool run_is_consistent(const History *history, const HistoryRun *run) {
    if (run->parent < 0 || run->parent >= run->number || run->base < 0 || run->base >= run->number ||
        !(run->rate >= 1 && run->rate <= 1e6) || run->fork_tick < 0 || run->fork_tick > run->last_tick ||
        run->last_tick > MOST_TICKS) {
        return false;
    }
    if (!run->base) {
        return run->fork_tick == 0;
    }
    const HistoryRun *base = history->runs.items[run->base - 1];
    return run->fork_tick <= base->last_tick && run->fork_tick >= base->first_own_tick;
}

static bool read_run(History *history, sqlite3_stmt *row) {
    HistoryRun *run = NEW(HistoryRun);
    *run = (HistoryRun){
        .number = (int)history->runs.count + 1,
        .world = text_copy(column_text(row, 1)),
        .parent = sqlite3_column_int(row, 2),
        .base = sqlite3_column_int(row, 3),
        .fork_tick = sqlite3_column_int64(row, 4),
        .last_tick = sqlite3_column_int64(row, 5),
        .rate = sqlite3_column_double(row, 6),
        .engine = text_copy(column_text(row, 7)),
        .finished = sqlite3_column_int(row, 8),
        .halt = text_copy(column_text(row, 9)),
        .dropped = sqlite3_column_int(row, 10),
    };
    run->stored = (StoredRun){.last_tick = run->last_tick, .is_finished = run->finished};
    ARRAY_PUSH(&history->runs, run);
    if (sqlite3_column_int64(row, 0) != run->number || !run_is_consistent(history, run)) {
        return false;
    }
    history_link_run(history, run);
    return true;
}

static bool read_limits(History *history, Error *error) {
    for (size_t i = 0; i < history->runs.count; i++) {
        HistoryRun *run = history->runs.items[i];
        Limits limits = *asset_library_limits(history->options.library);
        if (!stored_limits_read(history->database, run->origin, &limits, error)) {
            return false;
        }
        run->limits = limits.world;
    }
    return true;
}

static bool read_runs(History *history, Error *error) {
    sqlite3_stmt *row =
        QUERY(history->database, "SELECT id, world, parent, base, fork_tick, last_tick, rate, "
                                 "engine, finished, halt, dropped FROM run ORDER BY id");
    while (database_next(history->database, row)) {
        if (!read_run(history, row)) {
            sqlite3_reset(row);
            return history_damaged(history, error, "run %zu is missing or makes no sense",
                                   history->runs.count);
        }
    }
    return database_check(history->database, error);
}

static void free_run(HistoryRun *run) {
    pose_writer_free(&run->stored.poses);
    scene_release(run->scene);
    free(run->world);
    free(run->engine);
    free(run->halt);
    free(run);
}

static void free_history(History *history) {
    if (history->claim >= 0) {
        recording_file_finish(history->database, history->claim);
    } else {
        database_close(history->database);
    }
    for (size_t i = 0; i < history->runs.count; i++) {
        free_run(history->runs.items[i]);
    }
    for (size_t i = 0; i < CACHED_SCENES; i++) {
        scene_release(history->scenes[i].scene);
    }
    ARRAY_FREE(&history->runs);
    ARRAY_FREE(&history->changed_runs);
    compressor_free(&history->compressor);
    free(history->path);
    free(history->name);
    free(history);
}

typedef enum Access {
    ACCESS_TEMPORARY,
    ACCESS_READ,
    ACCESS_WRITE
} Access;

static HistoryOptions with_defaults(HistoryOptions options, Access access) {
    options.path = NULL;
    if (options.keeps_no_ticks) {
        options.pose_every = HISTORY_NEVER;
    }
    if (!options.pose_every) {
        options.pose_every = 1;
    }
    if (!options.budget_bytes) {
        options.budget_bytes = access == ACCESS_WRITE ? HISTORY_NO_BUDGET : HISTORY_DEFAULT_BUDGET_BYTES;
    }
    return options;
}

static void rescue(void *history) {
    history_flush(history, NULL);
}

static History *start_history(const char *path, const Roots *roots, Access access,
                              const HistoryOptions *options, Error *error) {
    History *history = NEW(History);
    history->options = with_defaults(*options, access);
    history->path = path ? text_copy(path) : NULL;
    history->name = text_copy(path ? path : "the history");
    history->claim = -1;
    history->is_read_only = access == ACCESS_READ;
    history->database = access == ACCESS_READ    ? recording_file_read_within(roots, path, error)
                        : access == ACCESS_WRITE ? recording_file_write(path, &history->claim, error)
                                                 : recording_file_create_temporary(error);
    if (!history->database || !read_runs(history, error) || !read_limits(history, error)) {
        free_history(history);
        return NULL;
    }
    if (history->is_read_only) {
        history->given_runs = (int)history->runs.count;
        history->options.budget_bytes += history_used_bytes(history);
    }
    history->size_to_thin_at = history->options.budget_bytes;
    history_start_writer(history);
    if (access == ACCESS_WRITE) {
        crash_set_rescue(rescue, history);
    }
    asset_library_add_store(options->library, history_fetch_asset, history);
    return history;
}

History *history_create(const HistoryOptions *options, Error *error) {
    if (!options->path) {
        return start_history(NULL, NULL, ACCESS_TEMPORARY, options, error);
    }
    if (!recording_file_create(options->path, options->force, error)) {
        return NULL;
    }
    return start_history(options->path, NULL, ACCESS_WRITE, options, error);
}

History *history_open(const char *path, const HistoryOptions *options, Error *error) {
    if (!options->path) {
        return start_history(path, NULL, ACCESS_READ, options, error);
    }
    Database *original =
        history_check_destination(path, options, error) ? recording_file_read(path, error) : NULL;
    bool copied = original && recording_file_save(options->path, options->force, recording_file_fill_from,
                                                  original, error);
    database_close(original);
    return copied ? start_history(options->path, NULL, ACCESS_WRITE, options, error) : NULL;
}

History *history_open_within(const Roots *roots, const char *path, AssetLibrary *library, Error *error) {
    return start_history(path, roots, ACCESS_READ, &(HistoryOptions){.library = library}, error);
}

History *history_continue(const char *path, const HistoryOptions *options, Error *error) {
    return start_history(path, NULL, ACCESS_WRITE, options, error);
}

void history_adopt_limits(const char *path, int run, Limits *limits) {
    Database *database = recording_file_read(path, NULL);
    if (database) {
        // A fork has no limits of its own, and each base has a lower number than its fork.
        int64_t origin = run;
        for (int64_t base = run; base > 0;) {
            origin = base;
            base = QUERY_INT(database, 0, "SELECT base FROM run WHERE id = ? AND base < id", sql_int(origin));
        }
        stored_limits_read(database, (int)origin, limits, NULL);
    }
    database_close(database);
}

bool history_check_destination(const char *source, const HistoryOptions *options, Error *error) {
    struct stat from, to;
    if (options->path && stat(source, &from) == 0 && stat(options->path, &to) == 0 &&
        from.st_dev == to.st_dev && from.st_ino == to.st_ino) {
        return error_set(error, ERROR_INVALID, "cannot record over %s, which is being read", source);
    }
    return true;
}

bool history_close(History *history, Error *error) {
    if (!history) {
        return true;
    }
    for (size_t i = 0; i < history->idle_cursors.count; i++) {
        history_cursor_destroy(history->idle_cursors.items[i]);
    }
    ARRAY_FREE(&history->idle_cursors);
    asset_library_remove_store(history->options.library, history);
    if (history->claim >= 0) {
        crash_set_rescue(NULL, NULL);
    }
    history_stop_writer(history);
    bool sound = history_check_kept(history, error);
    free_history(history);
    return sound;
}

// What this connection writes meanwhile gets into the copy too.
static void let_others_in(void *context) {
    History *history = context;
    history_leave(history, NULL);
    sched_yield();
    history_enter(history);
    history_commit(history);
}

bool history_fill_copy(Database *to, void *context, Error *error) {
    History *history = context;
    if (!history_keeps_ticks(history, error)) {
        return false;
    }
    Database *database = history_enter(history);
    history_commit(history);
    // A read-only connection is replaced by the first write, so nobody may be let in.
    CopyPause *pause = history->is_read_only ? NULL : let_others_in;
    bool copied = recording_file_copy(database, to, pause, history, error);
    history_leave(history, NULL);
    return copied;
}

bool history_copy(History *history, const char *path, Error *error) {
    return recording_file_save(path, true, history_fill_copy, history, error);
}

int64_t history_size(History *history) {
    history_enter(history);
    int64_t size = history_used_bytes(history);
    history_leave(history, NULL);
    return size;
}

bool history_check_file(History *history, Error *error) {
    Database *database = history_enter(history);
    char *verdict = NULL;
    sqlite3_stmt *row = QUERY(database, "PRAGMA quick_check(1)");
    if (database_next(database, row)) {
        verdict = text_copy(column_text(row, 0));
        sqlite3_reset(row);
    }
    bool sound = history_leave(history, error) &&
                 (!verdict || text_equal(verdict, "ok") || history_damaged(history, error, "%s", verdict));
    free(verdict);
    return sound;
}
