// Keeps a history within its budget. In turn, and only as far as need be, it drops the oldest finished runs,
// the oldest poses between keys, and then keys and checkpoints evenly. Live runs keep their commands, hashes
// and events, so each of their ticks can still be reached.
#include "base/log.h"
#include "base/metrics.h"
#include "replay/history_private.h"
#include "replay/stored_impacts.h"

static Metric size_metric = {
    .name = "orrery_history_bytes", .help = "What the recording takes up", .kind = METRIC_GAUGE};

// Free pages are used again, so they do not count.
int64_t history_used_bytes(History *history) {
    Database *database = history->database;
    int64_t pages =
        QUERY_INT(database, 0, "PRAGMA page_count") - QUERY_INT(database, 0, "PRAGMA freelist_count");
    return pages * QUERY_INT(database, 0, "PRAGMA page_size");
}

// Aims below the budget, so that the work is not repeated at every commit.
static bool needs_room(History *history) {
    return history_used_bytes(history) > history->options.budget_bytes / 8 * 7;
}

static bool can_drop(const History *history, const HistoryRun *run) {
    return run->number > history->given_runs && run->finished && run->stored.is_finished && !run->dropped &&
           (size_t)run->number < history->runs.count;
}

// Marks the oldest eighth of the finished runs, or one, and tells whether there was any.
static bool mark_oldest_runs(History *history) {
    size_t candidates = 0;
    for (size_t i = 0; i < history->runs.count; i++) {
        candidates += can_drop(history, history->runs.items[i]);
    }
    size_t left = (candidates + 7) / 8;
    for (size_t i = 0; left > 0; i++) {
        if (can_drop(history, history->runs.items[i])) {
            history->runs.items[i]->dropped = true;
            left--;
        }
    }
    return candidates > 0;
}

typedef struct Trim {
    HistoryRun *run;
    int64_t shared_tick; // the last tick that another run reads from it, or -1
} Trim;

typedef ARRAY(Trim) TrimList;

static void plan_trims(const History *history, TrimList *trims) {
    size_t count = history->runs.count;
    int64_t *shared_count = NEW_ARRAY(int64_t, count);
    for (size_t i = count; i-- > 0;) {
        HistoryRun *run = history->runs.items[i];
        if (run->base && (!run->dropped || shared_count[i] > 0)) {
            shared_count[run->base - 1] = MAX(shared_count[run->base - 1], run->fork_tick + 1);
        }
        if (run->dropped && (!run->stored.is_trimmed || shared_count[i] - 1 < run->stored.last_tick)) {
            ARRAY_PUSH(trims, (Trim){run, shared_count[i] - 1});
        }
    }
    free(shared_count);
}

static void trim_run(Database *database, Trim trim) {
    SqlValue run = sql_int(trim.run->number), tick = sql_int(trim.shared_tick);
    EXECUTE(database, "DELETE FROM command WHERE run = ? AND tick >= ?", run, tick);
    EXECUTE(database, "DELETE FROM tick WHERE run = ? AND tick > ?", run, tick);
    EXECUTE(database, "DELETE FROM event WHERE run = ? AND tick > ?", run, tick);
    if (stored_impacts_exist(database)) {
        EXECUTE(database, "DELETE FROM impact WHERE run = ? AND tick > ?", run, tick);
    }
    EXECUTE(database, "DELETE FROM checkpoint WHERE run = ? AND tick > ?", run, tick);
    EXECUTE(database, "DELETE FROM pose WHERE run = ? AND tick > ?", run, tick);
    EXECUTE(database, "UPDATE run SET dropped = 1, scene = iif(?2 < 0, NULL, scene) WHERE id = ?1", run,
            tick);
    trim.run->stored.is_trimmed = true;
    trim.run->stored.last_tick = trim.shared_tick;
}

static bool drop_oldest_runs(History *history) {
    TrimList trims = {0};
    pthread_mutex_lock(&history->lock);
    bool marked = mark_oldest_runs(history);
    plan_trims(history, &trims);
    pthread_mutex_unlock(&history->lock);
    for (size_t i = 0; i < trims.count; i++) {
        trim_run(history->database, trims.items[i]);
    }
    ARRAY_FREE(&trims);
    EXECUTE(history->database,
            "DELETE FROM scene WHERE id NOT IN (SELECT scene FROM run WHERE scene NOT NULL)");
    return marked;
}

// Frames that are added to a chain must not follow ones that are gone.
static void end_open_chains(History *history) {
    pthread_mutex_lock(&history->lock);
    for (size_t i = 0; i < history->runs.count; i++) {
        history->runs.items[i]->stored.poses.chain_frames = SIZE_MAX;
    }
    pthread_mutex_unlock(&history->lock);
}

// Cuts the oldest chains down to their first segments, and tells whether there was any to cut.
static bool shorten_oldest_chains(History *history) {
    Database *database = history->database;
    SqlValue given = sql_int(history->given_runs);
    int64_t count =
        QUERY_INT(database, 0, "SELECT count(*) FROM pose WHERE run > ? AND tick > key_tick", given);
    EXECUTE(database,
            "DELETE FROM pose WHERE tick > key_tick AND (run, key_tick) IN "
            "(SELECT run, key_tick FROM pose WHERE run > ? AND tick > key_tick ORDER BY rowid LIMIT ?)",
            given, sql_int((count + 7) / 8));
    return count > 0;
}

// Each of these keeps the first row in every `stride` ticks.
static void thin_keys(History *history, int64_t stride) {
    EXECUTE(history->database,
            "DELETE FROM pose WHERE run > ?1 AND (run, tick) NOT IN "
            "(SELECT run, min(tick) FROM pose GROUP BY run, tick / ?2)",
            sql_int(history->given_runs), sql_int(stride));
}

static void thin_checkpoints(History *history, int64_t stride) {
    EXECUTE(history->database,
            "DELETE FROM checkpoint WHERE run > ?1 AND (run, tick) NOT IN "
            "(SELECT run, min(tick) FROM checkpoint GROUP BY run, tick / ?2)",
            sql_int(history->given_runs), sql_int(stride));
}

static void make_room(History *history) {
    while (needs_room(history) && drop_oldest_runs(history)) {
    }
    if (!needs_room(history)) {
        return;
    }
    end_open_chains(history);
    while (needs_room(history) && shorten_oldest_chains(history)) {
    }
    // Checkpoints keep seeks quick, so poses stay eight times as thin.
    int64_t longest = QUERY_INT(history->database, 0, "SELECT max(last_tick) FROM run");
    for (int64_t stride = HISTORY_CHECKPOINT_TICKS; stride / 16 <= longest && needs_room(history);
         stride *= 2) {
        thin_keys(history, stride);
        if (stride / 8 > HISTORY_CHECKPOINT_TICKS && needs_room(history)) {
            thin_checkpoints(history, stride / 8);
        }
    }
}

// A run has had its share when it holds half of what would be its even part of the budget.
static void mark_overgrown_runs(History *history) {
    pthread_mutex_lock(&history->lock);
    int64_t live_count = 0;
    for (size_t i = 0; i < history->runs.count; i++) {
        live_count += history->runs.items[i]->scene != NULL;
    }
    for (size_t i = 0; i < history->runs.count; i++) {
        HistoryRun *run = history->runs.items[i];
        run->is_overgrown = 2 * live_count * run->stored.lasting_bytes > history->options.budget_bytes;
    }
    pthread_mutex_unlock(&history->lock);
}

bool history_run_may_grow(History *history, int run, Error *error) {
    if (!__atomic_load_n(&history->is_outgrown, __ATOMIC_RELAXED)) {
        return true;
    }
    pthread_mutex_lock(&history->lock);
    bool is_overgrown = history->runs.items[run - 1]->is_overgrown;
    pthread_mutex_unlock(&history->lock);
    return !is_overgrown ||
           error_set(error, ERROR_LIMIT,
                     "the hashes, commands and events of run %d have filled the temporary recording "
                     "(--history-budget): reset the world, or serve it with --record",
                     run);
}

void history_keep_budget(History *history) {
    make_room(history);
    int64_t budget = history->options.budget_bytes;
    int64_t used = history_used_bytes(history);
    if (used > budget && history->size_to_thin_at == budget) {
        log_warning("%s has outgrown --history-budget: the commands, hashes and events of live runs are "
                    "never dropped",
                    history->name);
    }
    history->size_to_thin_at = used > budget ? used + budget / 8 : budget;
    mark_overgrown_runs(history);
    __atomic_store_n(&history->is_outgrown, used > budget && history->claim < 0, __ATOMIC_RELAXED);
    metric_set(&size_metric, (double)used);
}

bool history_is_over_budget(History *history) {
    int64_t used = history_used_bytes(history);
    metric_set(&size_metric, (double)used);
    return used > history->size_to_thin_at;
}
