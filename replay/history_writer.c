// The queue of jobs, and the thread that stores and commits them.
//
// A reader stores the waiting jobs itself before it reads, on the same connection. So it sees them without a
// commit, and never waits for the writer to wake.
#include <time.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/thread.h"
#include "base/trace.h"
#include "replay/history_private.h"
#include "replay/recording_file.h"

enum {
    // The queue holds well under a second of the writer's work, which bounds what a kill can lose.
    MOST_JOBS = 8192,
    MOST_JOB_BYTES = 16 << 20,
    // Waking the writer for each tick would cost a small world more than its step.
    WAKE_FRACTION = 16,
    COMMIT_NANOSECONDS = 250000000,
};

static Metric queue_depth = {.name = "orrery_history_queue_depth",
                             .help = "Jobs that the recorder last found waiting",
                             .kind = METRIC_GAUGE};
static Metric commits = {.name = "orrery_history_commits_total",
                         .help = "Transactions that the recorder made"};
static TraceStage storing = TRACE_STAGE("record");
static TraceStage committing = TRACE_STAGE("commit");

static bool queue_exceeds(const History *history, size_t fraction) {
    return history->jobs.count >= MOST_JOBS / fraction || history->job_bytes >= MOST_JOB_BYTES / fraction;
}

void history_wait_for_room(History *history) {
    while (queue_exceeds(history, 1)) {
        pthread_cond_wait(&history->has_room, &history->lock);
    }
}

bool history_has_room(History *history) {
    pthread_mutex_lock(&history->lock);
    bool has_room = !queue_exceeds(history, 2);
    pthread_mutex_unlock(&history->lock);
    return has_room;
}

void history_push_job(History *history, const WriteJob *job) {
    ARRAY_PUSH(&history->jobs, *job);
    history->job_bytes += job->events.size + job->checkpoint.size + job->pose_bytes;
    bool is_first = history->commit_deadline == 0;
    if (is_first) {
        bool is_empty_file = history->path && job->kind == JOB_BEGIN && job->run->number == 1;
        history->commit_deadline = clock_nanoseconds() + (is_empty_file ? 0 : COMMIT_NANOSECONDS);
    }
    if (is_first || queue_exceeds(history, WAKE_FRACTION)) {
        pthread_cond_signal(&history->has_work);
    }
}

void write_job_free(WriteJob *job) {
    scene_release(job->scene);
    batch_release(job->batch);
    snapshot_release(job->pose);
    buffer_free(&job->events);
    buffer_free(&job->checkpoint);
    asset_set_free(&job->assets);
    free(job->halt);
}

static void give_up(History *history, const Error *error) {
    if (!history_is_sound(history, NULL)) {
        return;
    }
    history->failure = *error;
    history->failure.kind = ERROR_SYSTEM;
    error_prefix(&history->failure, "recording has stopped");
    __atomic_store_n(&history->has_failed, true, __ATOMIC_RELEASE);
    log_error("%s", history->failure.message);
    // SQLite may have rolled back already.
    sqlite3_exec(history->database->connection, "ROLLBACK", NULL, NULL, NULL);
    history->in_transaction = false;
}

static void check_writes(History *history) {
    Error error;
    if (!database_check(history->database, &error)) {
        give_up(history, &error);
    }
}

static void move_to_temporary_file(History *history) {
    Error error;
    Database *copy = recording_file_create_temporary(&error);
    if (!copy || !recording_file_copy(history->database, copy, NULL, NULL, &error)) {
        database_close(copy);
        give_up(history, &error);
        return;
    }
    database_close(history->database);
    history->database = copy;
    history->is_read_only = false;
}

// Another program may hold the write lock for any time, as to make an index. Each try waits a while.
static void begin_transaction(History *history) {
    Database *database = history->database;
    for (int tries = 0;; tries++) {
        EXECUTE(database, "BEGIN IMMEDIATE");
        bool is_locked = database->failure.kind != ERROR_NONE && database->failure_code == SQLITE_BUSY;
        if (!is_locked || cancel_requested(&history->hurry)) {
            break;
        }
        database_check(database, NULL);
        if (tries == 0) {
            log_warning("another program has %s locked, and the recorder waits for it", history->name);
        }
    }
    history->in_transaction = true;
}

void history_hurry(History *history) {
    cancel_request(&history->hurry);
}

static void store_job(History *history, const WriteJob *job) {
    if (history->is_read_only && history_is_sound(history, NULL)) {
        move_to_temporary_file(history);
    }
    if (!history_is_sound(history, NULL)) {
        return;
    }
    if (!history->in_transaction) {
        begin_transaction(history);
    }
    history_store_job(history, job);
    check_writes(history);
}

static void store_waiting_jobs(History *history) {
    pthread_mutex_lock(&history->lock);
    WriteJobList jobs = history->jobs;
    // A capture's engine may be quicker than the writer, and must not be kept waiting.
    bool is_hurried = history->path && history->job_bytes >= MOST_JOB_BYTES / 2 &&
                      text_starts_with(jobs.items[0].run->engine, CAPTURE_ENGINE_PREFIX);
    history->jobs = (WriteJobList){0};
    history->job_bytes = 0;
    pthread_cond_broadcast(&history->has_room);
    pthread_mutex_unlock(&history->lock);
    if (jobs.count == 0) {
        return;
    }
    metric_set(&queue_depth, (double)jobs.count);
    TraceSpan span = trace_begin(&storing);
    history->compressor.is_hurried = is_hurried;
    for (size_t i = 0; i < jobs.count; i++) {
        store_job(history, &jobs.items[i]);
        write_job_free(&jobs.items[i]);
    }
    history->compressor.is_hurried = false;
    trace_end(span);
    ARRAY_FREE(&jobs);
}

static void store_changed_runs(History *history) {
    if (history->in_transaction) {
        history_store_changed_runs(history);
        check_writes(history);
    }
}

Database *history_enter(History *history) {
    pthread_mutex_lock(&history->database_lock);
    store_waiting_jobs(history);
    store_changed_runs(history);
    return history->database;
}

bool history_leave(History *history, Error *error) {
    // Some errors of a read end the transaction too, and the writes in it with it.
    if (history->in_transaction && sqlite3_get_autocommit(history->database->connection)) {
        give_up(history, &history->database->failure);
    }
    bool sound = database_check(history->database, error);
    pthread_mutex_unlock(&history->database_lock);
    return sound;
}

void history_commit(History *history) {
    store_changed_runs(history);
    if (!history->in_transaction) {
        return;
    }
    TraceSpan span = trace_begin(&committing);
    EXECUTE(history->database, "COMMIT");
    check_writes(history);
    history->in_transaction = false;
    if (history_is_sound(history, NULL) && history_is_over_budget(history)) {
        begin_transaction(history);
        history_keep_budget(history);
        EXECUTE(history->database, "COMMIT");
        history->in_transaction = false;
    }
    check_writes(history);
    trace_end(span);
    metric_add(&commits, 1);
}

static bool commit_is_due(const History *history) {
    return history->is_closing ||
           (history->commit_deadline && clock_nanoseconds() >= history->commit_deadline);
}

static void wait_for_work(History *history) {
    while (!commit_is_due(history) && !queue_exceeds(history, WAKE_FRACTION)) {
        if (history->commit_deadline) {
            struct timespec deadline = {history->commit_deadline / 1000000000,
                                        history->commit_deadline % 1000000000};
            pthread_cond_clockwait(&history->has_work, &history->lock, CLOCK_MONOTONIC, &deadline);
        } else {
            pthread_cond_wait(&history->has_work, &history->lock);
        }
    }
}

static void *run_writer(void *context) {
    History *history = context;
    for (bool is_last_round = false; !is_last_round;) {
        pthread_mutex_lock(&history->lock);
        wait_for_work(history);
        is_last_round = history->is_closing;
        bool commits_now = commit_is_due(history);
        if (commits_now) {
            history->commit_deadline = 0;
        }
        pthread_mutex_unlock(&history->lock);

        pthread_mutex_lock(&history->database_lock);
        store_waiting_jobs(history);
        // A quick world would store megabytes more by the next commit, which is what keeps the budget.
        if (commits_now || (history->in_transaction && history_is_over_budget(history))) {
            history_commit(history);
        }
        pthread_mutex_unlock(&history->database_lock);
    }
    return NULL;
}

void history_start_writer(History *history) {
    pthread_mutex_init(&history->lock, NULL);
    pthread_mutex_init(&history->database_lock, NULL);
    pthread_cond_init(&history->has_work, NULL);
    pthread_cond_init(&history->has_room, NULL);
    int result = thread_start(&history->writer, "recorder", run_writer, history);
    ASSERT(result == 0);
}

void history_stop_writer(History *history) {
    pthread_mutex_lock(&history->lock);
    history->is_closing = true;
    pthread_cond_signal(&history->has_work);
    pthread_mutex_unlock(&history->lock);
    pthread_join(history->writer, NULL);
    pthread_mutex_destroy(&history->lock);
    pthread_mutex_destroy(&history->database_lock);
    pthread_cond_destroy(&history->has_work);
    pthread_cond_destroy(&history->has_room);
}

bool history_check_kept(History *history, Error *error) {
    bool is_deleted = history->claim >= 0 && recording_file_is_deleted(history->database, history->claim);
    return history_is_sound(history, error) &&
           (!is_deleted ||
            error_set(error, ERROR_SYSTEM,
                      "%s has been deleted, so the recording lasts only as long as this program",
                      history->name));
}

bool history_flush(History *history, Error *error) {
    history_enter(history);
    history_commit(history);
    bool is_kept = history_check_kept(history, error);
    history_leave(history, NULL);
    return is_kept;
}
