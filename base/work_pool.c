#include "base/work_pool.h"

#include <pthread.h>
#include <time.h>

#include "base/memory.h"
#include "base/queue.h"
#include "base/thread.h"

enum {
    STEPS_BETWEEN_ESTIMATES = 8 // reading a thread's clock is a system call
};

// In CPU time, so that a busy machine does not make a short job look long.
static const double long_job_seconds = 0.5;
static const double seconds_to_learn_pace = 0.02;

struct WorkPool {
    WorkPoolOptions options;
    Queue *queue;
    pthread_mutex_t lock;
    pthread_t *threads;
    int thread_count;
    int unfinished; // waiting or running
    int long_jobs;
    bool stopped;
};

typedef struct Job {
    WorkPool *pool;
    WorkFunction *function;
    void *context;
    int64_t steps_done;
    double first_step_at;
    bool is_long;
} Job;

static _Thread_local Job *running_job;

static void *run_worker(void *argument) {
    WorkPool *pool = argument;
    for (Job *job; (job = queue_pop(pool->queue));) {
        metric_add(pool->options.waiting, -1);
        running_job = job;
        job->function(job->context);
        running_job = NULL;

        pthread_mutex_lock(&pool->lock);
        pool->unfinished--;
        pool->long_jobs -= job->is_long;
        pthread_mutex_unlock(&pool->lock);
        free(job);
    }
    return NULL;
}

WorkPool *work_pool_create(WorkPoolOptions options) {
    WorkPool *pool = NEW(WorkPool);
    pool->options = options;
    pool->queue = queue_create((size_t)options.most_jobs);
    pool->threads = NEW_ARRAY(pthread_t, (size_t)options.most_threads);
    pthread_mutex_init(&pool->lock, NULL);
    metric_add(options.waiting, 0);
    return pool;
}

static bool make_room(WorkPool *pool, Error *error) {
    const WorkPoolOptions *options = &pool->options;
    if (pool->stopped) {
        return error_set(error, ERROR_UNAVAILABLE, "the server is stopping");
    }
    if (pool->unfinished >= options->most_jobs) {
        return error_set(error, ERROR_BUSY, "%d jobs are waiting for a worker already; try again shortly",
                         options->most_jobs);
    }
    bool wants_thread = pool->unfinished >= pool->thread_count && pool->thread_count < options->most_threads;
    if (wants_thread &&
        thread_start(&pool->threads[pool->thread_count], options->thread_name, run_worker, pool) == 0) {
        pool->thread_count++;
    }
    return pool->thread_count > 0 || error_set(error, ERROR_BUSY, "cannot start a worker thread");
}

bool work_pool_add(WorkPool *pool, WorkFunction *function, void *context, Error *error) {
    pthread_mutex_lock(&pool->lock);
    bool has_room = make_room(pool, error);
    if (has_room) {
        pool->unfinished++;
        metric_add(pool->options.waiting, 1);
        ASSERT(queue_try_push(pool->queue, memory_copy(&(Job){pool, function, context}, sizeof(Job))));
    }
    pthread_mutex_unlock(&pool->lock);
    return has_room;
}

void work_pool_stop(WorkPool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->stopped = true;
    pthread_mutex_unlock(&pool->lock);
    queue_close(pool->queue);
    while (pool->thread_count > 0) {
        pthread_join(pool->threads[--pool->thread_count], NULL);
    }
}

void work_pool_destroy(WorkPool *pool) {
    work_pool_stop(pool);
    queue_destroy(pool->queue);
    pthread_mutex_destroy(&pool->lock);
    free(pool->threads);
    free(pool);
}

static double thread_cpu_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

static bool turns_out_long(Job *job, int64_t steps_left) {
    int64_t steps_done = job->steps_done++;
    if (steps_done % STEPS_BETWEEN_ESTIMATES != 0) {
        return false;
    }
    if (steps_done == 0) {
        job->first_step_at = thread_cpu_seconds();
        return false;
    }
    double spent = thread_cpu_seconds() - job->first_step_at;
    double to_come = spent / (double)steps_done * (double)steps_left;
    return spent > seconds_to_learn_pace && spent + to_come > long_job_seconds;
}

bool work_pool_may_go_on(int64_t steps_left, const char *jobs_name, Error *error) {
    Job *job = running_job;
    if (!job || job->is_long || !turns_out_long(job, steps_left)) {
        return true;
    }
    WorkPool *pool = job->pool;
    pthread_mutex_lock(&pool->lock);
    job->is_long = pool->long_jobs < pool->options.most_long_jobs;
    pool->long_jobs += job->is_long;
    pthread_mutex_unlock(&pool->lock);
    return job->is_long || error_set(error, ERROR_BUSY, "the limit is %d long %s at once; try again shortly",
                                     pool->options.most_long_jobs, jobs_name);
}
