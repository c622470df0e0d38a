#include "render_offscreen/frames/gl_thread.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "base/log.h"
#include "base/metrics.h"
#include "base/queue.h"
#include "base/semaphore.h"
#include "base/thread.h"
#include "render_offscreen/frames/background.h"

// After so long with no work, the renderer lets go of what it cached for worlds that have gone.
enum {
    IDLE_SECONDS = 5
};

typedef struct GlTask {
    GlWork *work;
    void *context;
} GlTask;

struct GlThread {
    GlBackend backend;
    atomic_bool gives_way;
    Queue *tasks;
    sem_t wakings; // one for each task, and one to stop

    pthread_mutex_t lock; // guards the rest
    pthread_t thread;
    bool started, stopping, has_facts;
    GlFacts facts;
};

static Metric queue_depth = {"orrery_render_queue_depth", "Frames that wait to be drawn",
                             .kind = METRIC_GAUGE};

static const Error stopping_error = {ERROR_UNAVAILABLE, "the renderer is stopping"};

static bool is_stopping(GlThread *thread) {
    pthread_mutex_lock(&thread->lock);
    bool stopping = thread->stopping;
    pthread_mutex_unlock(&thread->lock);
    return stopping;
}

static Renderer *start_renderer(GlThread *thread, Error *error) {
    Renderer *renderer = renderer_create(thread->backend, error);
    if (renderer) {
        pthread_mutex_lock(&thread->lock);
        thread->facts = *renderer_facts(renderer);
        thread->has_facts = true;
        pthread_mutex_unlock(&thread->lock);
        log_debug("drawing with %s through %s", thread->facts.renderer,
                  gl_backend_names[thread->facts.backend]);
    }
    return renderer;
}

static void wait_for_waking(GlThread *thread, Renderer *renderer) {
    if (renderer) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += IDLE_SECONDS;
        if (sem_timedwait(&thread->wakings, &deadline) == 0) {
            return;
        }
        renderer_collect(renderer);
    }
    semaphore_wait(&thread->wakings);
}

// A missing library is looked for anew with each task, so installing it needs no restart.
static void *run(void *context) {
    GlThread *thread = context;
    bool is_in_background = false;
    Renderer *renderer = NULL;
    for (wait_for_waking(thread, renderer); !is_stopping(thread); wait_for_waking(thread, renderer)) {
        GlTask *task = queue_pop(thread->tasks);
        metric_set(&queue_depth, (double)queue_length(thread->tasks));
        if (!is_in_background && thread->gives_way) {
            background_enter();
            background_take_rasteriser();
            is_in_background = true;
            if (renderer) {
                renderer_stop_helpers(renderer);
            }
        }
        Error error;
        renderer = renderer ? renderer : start_renderer(thread, &error);
        task->work(renderer, renderer ? NULL : &error, task->context);
        free(task);
    }
    for (GlTask *task; (task = queue_pop(thread->tasks));) {
        task->work(NULL, &stopping_error, task->context);
        free(task);
    }
    if (renderer) {
        renderer_destroy(renderer);
    }
    return NULL;
}

GlThread *gl_thread_create(GlBackend backend) {
    GlThread *thread = NEW(GlThread);
    thread->backend = backend;
    thread->tasks = queue_create(GL_QUEUE_CAPACITY);
    sem_init(&thread->wakings, 0, 0);
    pthread_mutex_init(&thread->lock, NULL);
    return thread;
}

void gl_thread_give_way(GlThread *thread) {
    thread->gives_way = true;
}

bool gl_thread_gives_way(const GlThread *thread) {
    return thread->gives_way;
}

void gl_thread_stop(GlThread *thread) {
    pthread_mutex_lock(&thread->lock);
    bool is_running = thread->started && !thread->stopping;
    thread->stopping = true;
    queue_close(thread->tasks);
    pthread_mutex_unlock(&thread->lock);
    if (is_running) {
        sem_post(&thread->wakings);
        pthread_join(thread->thread, NULL);
    }
}

void gl_thread_destroy(GlThread *thread) {
    gl_thread_stop(thread);
    queue_destroy(thread->tasks);
    sem_destroy(&thread->wakings);
    pthread_mutex_destroy(&thread->lock);
    free(thread);
}

static bool ensure_started(GlThread *thread, Error *error) {
    pthread_mutex_lock(&thread->lock);
    if (!thread->started && !thread->stopping) {
        thread->started = thread_start(&thread->thread, "gl", run, thread) == 0;
    }
    bool usable = thread->started || thread->stopping; // the closed queue then refuses
    pthread_mutex_unlock(&thread->lock);
    return usable || error_set(error, ERROR_SYSTEM, "cannot start the renderer's thread");
}

bool gl_thread_post(GlThread *thread, GlWork *work, void *context, bool may_wait, Error *error) {
    if (!ensure_started(thread, error)) {
        return false;
    }
    GlTask *task = memory_copy(&(GlTask){work, context}, sizeof *task);
    if (may_wait ? queue_push(thread->tasks, task) : queue_try_push(thread->tasks, task)) {
        metric_set(&queue_depth, (double)queue_length(thread->tasks));
        sem_post(&thread->wakings);
        return true;
    }
    free(task);
    if (is_stopping(thread)) {
        return error_set(error, stopping_error.kind, "%s", stopping_error.message);
    }
    return error_set(error, ERROR_BUSY, "the render queue is full, with %d frames waiting",
                     GL_QUEUE_CAPACITY);
}

typedef struct WaitedCall {
    GlCall *call;
    void *context;
    Error *error;
    bool succeeded;
    sem_t done;
} WaitedCall;

static void make_call(Renderer *renderer, const Error *failure, void *context) {
    WaitedCall *waited = context;
    waited->succeeded = failure ? error_set(waited->error, failure->kind, "%s", failure->message)
                                : waited->call(renderer, waited->context, waited->error);
    sem_post(&waited->done);
}

bool gl_thread_call(GlThread *thread, GlCall *call, void *context, Error *error) {
    WaitedCall waited = {call, context, .error = error};
    sem_init(&waited.done, 0, 0);
    if (gl_thread_post(thread, make_call, &waited, true, error)) {
        semaphore_wait(&waited.done);
    }
    sem_destroy(&waited.done);
    return waited.succeeded;
}

size_t gl_thread_waiting(GlThread *thread) {
    return queue_length(thread->tasks);
}

static bool do_nothing(Renderer *renderer, void *context, Error *error) {
    (void)renderer;
    (void)context;
    (void)error;
    return true;
}

const GlFacts *gl_thread_facts(GlThread *thread, Error *error) {
    pthread_mutex_lock(&thread->lock);
    bool has_facts = thread->has_facts;
    pthread_mutex_unlock(&thread->lock);
    return has_facts || gl_thread_call(thread, do_nothing, NULL, error) ? &thread->facts : NULL;
}
