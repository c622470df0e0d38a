#include "base/task_pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>

#include "base/attempt.h"
#include "base/clock.h"
#include "base/forking.h"
#include "base/memory.h"
#include "base/thread.h"

// A step runs several short loops in a row, and waking a sleeping thread takes longer than one of them.
// So a thread that runs out of work looks for more this many times before it sleeps. Where loops
// come singly, as with one for each frame, that finds nothing: so after a run of long waits it sleeps at
// once.
enum {
    SPINS_BEFORE_SLEEP = 200,
    LONG_WAIT_NANOSECONDS = 1000000,
    MOST_LONG_WAITS = 8
};

enum {
    CACHE_LINE_BYTES = 64
};

typedef struct Worker {
    TaskPool *pool;
    pthread_t thread;
    int number;

    // Each worker starts on a run of indices of its own. When like loops follow each other, an item then
    // stays in one CPU's cache.
    atomic_size_t next_index; // may pass `end_index`
    size_t end_index;
    char padding[CACHE_LINE_BYTES]; // keeps other workers' counters out of this one's line
} Worker;

struct TaskPool {
    pthread_mutex_t in_use; // held by the caller of the current loop
    pthread_mutex_t lock;
    pthread_cond_t loop_started, workers_left;
    Worker *workers;
    int threads;
    unsigned generation; // of the process that has the threads
    bool stopping;

    // The current loop. Workers join it only while it is open.
    atomic_uint_fast64_t loop_number;
    bool is_open;
    atomic_int workers_inside;
    TaskFunction *function;
    void *context;
    Attempt *attempt;
};

typedef struct IndexCall {
    const TaskPool *pool;
    size_t index;
    int worker;
} IndexCall;

static void call_for_index(void *context) {
    const IndexCall *call = context;
    call->pool->function(call->pool->context, call->index, call->worker);
}

static void deal_indices(TaskPool *pool, size_t count) {
    size_t threads = (size_t)pool->threads;
    for (size_t i = 0; i < threads; i++) {
        pool->workers[i].next_index = count * i / threads;
        pool->workers[i].end_index = count * (i + 1) / threads;
    }
}

// A worker finishes its own run, and then helps with the others'.
static void take_indices(TaskPool *pool, int worker) {
    for (int offset = 0; offset < pool->threads; offset++) {
        Worker *owner = &pool->workers[(worker + offset) % pool->threads];
        for (size_t index; (index = owner->next_index++) < owner->end_index;) {
            attempt_assist(pool->attempt, call_for_index, &(IndexCall){pool, index, worker});
        }
    }
}

static void *run_worker(void *argument) {
    const Worker *worker = argument;
    TaskPool *pool = worker->pool;
    uint64_t loops_seen = 0;
    int long_waits = 0; // in a row
    for (;;) {
        int64_t wait_start = clock_nanoseconds();
        int spins = long_waits < MOST_LONG_WAITS ? SPINS_BEFORE_SLEEP : 0;
        for (int spin = 0; spin < spins && pool->loop_number == loops_seen; spin++) {
            sched_yield();
        }
        pthread_mutex_lock(&pool->lock);
        while (!pool->stopping && pool->loop_number == loops_seen) {
            pthread_cond_wait(&pool->loop_started, &pool->lock);
        }
        loops_seen = pool->loop_number;
        bool stops = pool->stopping;
        bool joins = pool->is_open;
        pool->workers_inside += joins;
        pthread_mutex_unlock(&pool->lock);
        if (stops) {
            return NULL;
        }
        bool was_long = clock_nanoseconds() - wait_start > LONG_WAIT_NANOSECONDS;
        long_waits = was_long ? MIN(long_waits + 1, MOST_LONG_WAITS) : 0;
        if (joins) {
            take_indices(pool, worker->number);
            pthread_mutex_lock(&pool->lock);
            pool->workers_inside--;
            pthread_cond_signal(&pool->workers_left);
            pthread_mutex_unlock(&pool->lock);
        }
    }
}

TaskPool *task_pool_create(int threads) {
    TaskPool *pool = NEW(TaskPool);
    pthread_mutex_init(&pool->in_use, NULL);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->loop_started, NULL);
    pthread_cond_init(&pool->workers_left, NULL);
    pool->generation = fork_generation();
    int wanted = threads > 0 ? threads : cpu_count();
    pool->workers = NEW_ARRAY(Worker, (size_t)wanted);
    // Results never depend on the count, so a pool that cannot get all its threads makes do with fewer.
    for (pool->threads = 1; pool->threads < wanted; pool->threads++) {
        Worker *worker = &pool->workers[pool->threads];
        *worker = (Worker){.pool = pool, .number = pool->threads};
        if (thread_start(&worker->thread, "task", run_worker, worker) != 0) {
            break;
        }
    }
    return pool;
}

void task_pool_destroy(TaskPool *pool) {
    if (!pool || pool->generation != fork_generation()) {
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->loop_started);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 1; i < pool->threads; i++) {
        pthread_join(pool->workers[i].thread, NULL);
    }
    pthread_mutex_destroy(&pool->in_use);
    pthread_mutex_destroy(&pool->lock);
    pthread_cond_destroy(&pool->loop_started);
    pthread_cond_destroy(&pool->workers_left);
    free(pool->workers);
    free(pool);
}

int task_pool_threads(const TaskPool *pool) {
    return pool && pool->generation == fork_generation() ? pool->threads : 1;
}

static void close_loop(TaskPool *pool) {
    for (int spin = 0; spin < SPINS_BEFORE_SLEEP && pool->workers_inside > 0; spin++) {
        sched_yield();
    }
    pthread_mutex_lock(&pool->lock);
    pool->is_open = false;
    while (pool->workers_inside > 0) {
        pthread_cond_wait(&pool->workers_left, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}

void task_pool_for(TaskPool *pool, size_t count, TaskFunction *function, void *context) {
    if (task_pool_threads(pool) == 1 || count < 2 || pthread_mutex_trylock(&pool->in_use) != 0) {
        for (size_t index = 0; index < count; index++) {
            function(context, index, 0);
        }
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->function = function;
    pool->context = context;
    pool->attempt = attempt_current();
    deal_indices(pool, count);
    pool->is_open = true;
    pool->loop_number++;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->loop_started);

    take_indices(pool, 0);
    close_loop(pool);
    pthread_mutex_unlock(&pool->in_use);
    attempt_poll();
}
