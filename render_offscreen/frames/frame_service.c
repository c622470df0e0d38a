#include "render_offscreen/frames/frame_service.h"

#include <pthread.h>
#include <stdio.h>

#include "base/metrics.h"
#include "base/queue.h"
#include "base/semaphore.h"
#include "base/thread.h"
#include "render_offscreen/frames/background.h"
#include "render_offscreen/frames/drawing.h"
#include "render_offscreen/frames/frame_cache.h"
#include "render_offscreen/frames/gl_thread.h"
#include "render_offscreen/frames/render_documents.h"

// Drawing waits once this many frames await encoding, which bounds the pixels in memory.
enum {
    ENCODE_QUEUE_CAPACITY = 1
};

enum {
    MAX_ENCODING_THREADS = 4
};

typedef struct Waiter {
    FrameDone *done;
    void *context;
    const Cancel *cancel;
} Waiter;

typedef struct FrameJob {
    FrameService *service;
    uint64_t number;
    Hash key; // 0 if it is not shared
    Drawing drawing;
    Error failure;         // of kind ERROR_NONE until something fails
    ARRAY(Waiter) waiters; // guarded by the service's lock while the job is open
} FrameJob;

struct FrameService {
    GlThread *gl;
    bool may_give_way;
    Font *font;   // the GL thread's
    Queue *drawn; // of Job, from the GL thread to the encoder
    pthread_t encoder;
    bool has_encoder; // the GL thread's, until it has ended

    pthread_mutex_t lock;               // guards the rest
    Map open_jobs;                      // by key: those that another waiter can still join
    ARRAY(const FrameJob *) unfinished; // oldest first
    uint64_t job_count;
    pthread_cond_t job_ended;
    FrameCache cache;
    RenderResult last_frame; // its size and statistics alone
    char renderer_name[sizeof(GlFacts)];
};

static Metric frames_drawn = {.name = "orrery_frames_total", .help = "Frames drawn"};
static Metric frames_shared = {.name = "orrery_frames_shared_total",
                               .help = "Frames served from another's render"};
static Metric frames_refused = {.name = "orrery_frames_refused_total",
                                .help = "Frames refused by a full queue"};
static Metric frames_abandoned = {.name = "orrery_frames_abandoned_total",
                                  .help = "Frames not drawn because nobody waited for them any more"};

static FrameService *create_service(const char *backend, bool may_give_way, Error *error) {
    GlBackend chosen = GL_BACKEND_AUTO;
    if (backend && !gl_backend_parse(backend, &chosen, error)) {
        return NULL;
    }
    FrameService *service = NEW(FrameService);
    service->gl = gl_thread_create(chosen);
    service->may_give_way = may_give_way;
    service->font = font_create();
    service->drawn = queue_create(ENCODE_QUEUE_CAPACITY);
    pthread_mutex_init(&service->lock, NULL);
    pthread_cond_init(&service->job_ended, NULL);
    return service;
}

FrameService *frame_service_create(const char *backend, Error *error) {
    return create_service(backend, false, error);
}

FrameService *frame_service_create_in_background(const char *backend, Error *error) {
    return create_service(backend, true, error);
}

void frame_service_give_way(FrameService *service) {
    if (service->may_give_way) {
        gl_thread_give_way(service->gl);
    }
}

void frame_service_stop(FrameService *service) {
    gl_thread_stop(service->gl);
    queue_close(service->drawn);
    if (service->has_encoder) {
        pthread_join(service->encoder, NULL);
        service->has_encoder = false;
    }
}

void frame_service_destroy(FrameService *service) {
    if (!service) {
        return;
    }
    frame_service_stop(service);
    gl_thread_destroy(service->gl);
    font_destroy(service->font);
    queue_destroy(service->drawn);
    map_free(&service->open_jobs);
    frame_cache_free(&service->cache);
    ARRAY_FREE(&service->unfinished);
    pthread_cond_destroy(&service->job_ended);
    pthread_mutex_destroy(&service->lock);
    free(service);
}

// Call with the lock held.
static void close_job(FrameJob *job) {
    if (job->key) {
        map_remove(&job->service->open_jobs, &job->key, sizeof job->key);
        job->key = 0;
    }
}

static FrameJob *create_job(FrameService *service) {
    FrameJob *job = NEW(FrameJob);
    job->service = service;
    pthread_mutex_lock(&service->lock);
    job->number = service->job_count++;
    ARRAY_PUSH(&service->unfinished, job);
    pthread_mutex_unlock(&service->lock);
    return job;
}

static void free_job(FrameJob *job) {
    FrameService *service = job->service;
    drawing_free(&job->drawing);
    ARRAY_FREE(&job->waiters);
    pthread_mutex_lock(&service->lock);
    size_t index = 0;
    while (service->unfinished.items[index] != job) {
        index++;
    }
    ARRAY_REMOVE(&service->unfinished, index);
    pthread_cond_broadcast(&service->job_ended);
    pthread_mutex_unlock(&service->lock);
    free(job);
}

void frame_service_wait(FrameService *service) {
    pthread_mutex_lock(&service->lock);
    uint64_t next = service->job_count;
    while (service->unfinished.count > 0 && service->unfinished.items[0]->number < next) {
        pthread_cond_wait(&service->job_ended, &service->lock);
    }
    pthread_mutex_unlock(&service->lock);
}

static EncodedFrame encode_frame(Drawing *drawing) {
    Buffer bytes = {0};
    drawing_encode(drawing, &bytes);
    return (EncodedFrame){
        .bytes = shared_bytes_take(&bytes),
        .format = drawing->order.format,
        .width = drawing->camera.width,
        .height = drawing->camera.height,
        .run = drawing->content.run,
        .tick = frame_content_tick(&drawing->content),
        .is_inexact = drawing->content.is_inexact,
    };
}

// Encodes the frame unless the job has failed, answers every waiter and frees the job.
static void finish_job(FrameJob *job) {
    FrameService *service = job->service;
    bool succeeded =
        job->failure.kind == ERROR_NONE && drawing_has_room_to_encode(&job->drawing, &job->failure);
    EncodedFrame frame = succeeded ? encode_frame(&job->drawing) : (EncodedFrame){0};

    pthread_mutex_lock(&service->lock);
    if (succeeded && job->key && job->drawing.content.identity_lasts) {
        frame_cache_put(&service->cache, job->key, &frame);
    }
    close_job(job);
    pthread_mutex_unlock(&service->lock);

    for (size_t i = 0; i < job->waiters.count; i++) {
        const Waiter *waiter = &job->waiters.items[i];
        waiter->done(succeeded ? &frame : NULL, succeeded ? NULL : &job->failure, waiter->context);
    }
    shared_bytes_release(frame.bytes);
    free_job(job);
}

static void *run_encoder(void *context) {
    FrameService *service = context;
    TaskPool *helpers = NULL;
    bool is_in_background = false;
    for (FrameJob *job; (job = queue_pop(service->drawn));) {
        // New helpers inherit the priority.
        if (!is_in_background && gl_thread_gives_way(service->gl)) {
            background_enter();
            is_in_background = true;
            task_pool_destroy(helpers);
            helpers = NULL;
        }
        helpers = helpers ? helpers : task_pool_create(MIN(cpu_count(), MAX_ENCODING_THREADS));
        job->drawing.helpers = helpers;
        finish_job(job);
    }
    task_pool_destroy(helpers);
    return NULL;
}

// Closes the job if every waiter has gone, so that no new one can join a frame that will not be drawn.
static bool is_abandoned(void *context) {
    FrameJob *job = context;
    pthread_mutex_lock(&job->service->lock);
    bool abandoned = true;
    for (size_t i = 0; abandoned && i < job->waiters.count; i++) {
        abandoned = cancel_requested(job->waiters.items[i].cancel);
    }
    if (abandoned) {
        close_job(job);
    }
    pthread_mutex_unlock(&job->service->lock);
    return abandoned;
}

static void note_frame(FrameService *service, const Drawing *drawing) {
    const RenderResult *result = &drawing->result;
    metric_add(&frames_drawn, 1);
    if (result->color && drawing->order.format != FRAME_TARGET_PNG && drawing->content.run) {
        pthread_mutex_lock(&service->lock);
        service->last_frame = (RenderResult){result->width, result->height, .stats = result->stats};
        pthread_mutex_unlock(&service->lock);
    }
}

static void draw_job(Renderer *renderer, const Error *failure, void *context) {
    FrameJob *job = context;
    FrameService *service = job->service;
    Error error;
    job->drawing.is_abandoned = is_abandoned;
    job->drawing.context = job;
    if (failure) {
        job->failure = *failure;
    } else if (is_abandoned(job)) {
        metric_add(&frames_abandoned, 1);
        error_set(&job->failure, ERROR_CANCELLED, "the frame is no longer wanted");
    } else if (drawing_draw(&job->drawing, renderer, service->font, &error)) {
        note_frame(service, &job->drawing);
    } else {
        job->failure = error;
    }

    if (!service->has_encoder) {
        service->has_encoder = thread_start(&service->encoder, "encode", run_encoder, service) == 0;
    }
    if (!service->has_encoder || !queue_push(service->drawn, job)) {
        finish_job(job);
    }
}

static Hash key_of(const FrameOrder *order, const FrameContent *content) {
    if (!content->identity || order->format == FRAME_STATS_JSON) {
        return 0;
    }
    Hash key = hash_u64(content->identity, frame_parameters_hash(&order->parameters));
    int details[] = {(int)order->format, (int)order->output, order->column, order->row};
    return hash_string(hash_bytes(key, details, sizeof details), order->target);
}

// Serves the job's one waiter from a frame that is made or on its way, or else opens the job to others.
static bool share_render(FrameJob *job) {
    FrameService *service = job->service;
    Waiter waiter = job->waiters.items[0];
    EncodedFrame frame;
    pthread_mutex_lock(&service->lock);
    bool is_cached = frame_cache_get(&service->cache, job->key, &frame);
    FrameJob *same = is_cached ? NULL : map_get(&service->open_jobs, &job->key, sizeof job->key);
    if (same) {
        ARRAY_PUSH(&same->waiters, waiter);
    } else if (!is_cached) {
        map_put(&service->open_jobs, &job->key, sizeof job->key, job);
    }
    pthread_mutex_unlock(&service->lock);

    if (is_cached) {
        waiter.done(&frame, NULL, waiter.context);
        shared_bytes_release(frame.bytes);
    }
    return is_cached || same;
}

void frame_service_order(FrameService *service, const FrameOrder *order, const FrameContent *content,
                         FrameDone *done, void *context) {
    FrameJob *job = create_job(service);
    ARRAY_PUSH(&job->waiters, (Waiter){done, context, order->cancel});
    if (!drawing_prepare(&job->drawing, order, content, &job->failure) || !frame_order_outputs(order)) {
        finish_job(job);
        return;
    }
    job->key = key_of(order, content);
    if (job->key && share_render(job)) {
        metric_add(&frames_shared, 1);
        free_job(job);
    } else if (!gl_thread_post(service->gl, draw_job, job, order->may_wait, &job->failure)) {
        metric_add(&frames_refused, job->failure.kind == ERROR_BUSY);
        finish_job(job);
    }
}

typedef struct WaitedFrame {
    EncodedFrame frame; // with no bytes if it failed
    Error *error;
    sem_t done;
} WaitedFrame;

static void keep_frame(const EncodedFrame *frame, const Error *error, void *context) {
    WaitedFrame *waited = context;
    if (frame) {
        waited->frame = *frame;
        shared_bytes_retain(frame->bytes);
    } else {
        error_set(waited->error, error->kind, "%s", error->message);
    }
    sem_post(&waited->done);
}

bool frame_service_render(FrameService *service, const FrameContent *content,
                          const FrameParameters *parameters, int *width, int *height, Buffer *pixels,
                          Error *error) {
    WaitedFrame waited = {.error = error};
    sem_init(&waited.done, 0, 0);
    FrameOrder order = {FRAME_RGBA, *parameters, .may_wait = true};
    frame_service_order(service, &order, content, keep_frame, &waited);
    semaphore_wait(&waited.done);
    sem_destroy(&waited.done);
    if (!waited.frame.bytes) {
        return false;
    }
    *width = waited.frame.width;
    *height = waited.frame.height;
    buffer_append(pixels, waited.frame.bytes->data, waited.frame.bytes->size);
    shared_bytes_release(waited.frame.bytes);
    return true;
}

typedef struct DrawingList {
    Font *font;
    Drawing *drawings;
    size_t count;
} DrawingList;

static bool draw_list(Renderer *renderer, void *context, Error *error) {
    const DrawingList *list = context;
    for (size_t i = 0; i < list->count; i++) {
        if (!drawing_draw(&list->drawings[i], renderer, list->font, error)) {
            return false;
        }
    }
    metric_add(&frames_drawn, (double)list->count);
    return true;
}

bool frame_service_draw(FrameService *service, Drawing *drawings, size_t count, Error *error) {
    return gl_thread_call(service->gl, draw_list, &(DrawingList){service->font, drawings, count}, error);
}

static bool check_stage(Renderer *renderer, void *stage, Error *error) {
    return renderer_check_stage(renderer, stage, error);
}

bool frame_service_check_stage(FrameService *service, const Stage *stage, Error *error) {
    if (stage->shaders.count == 0 || !gl_thread_facts(service->gl, NULL)) {
        return true;
    }
    return gl_thread_call(service->gl, check_stage, (void *)stage, error);
}

const char *frame_service_renderer_name(FrameService *service, Error *error) {
    const GlFacts *facts = gl_thread_facts(service->gl, error);
    if (!facts) {
        return NULL;
    }
    pthread_mutex_lock(&service->lock);
    if (!service->renderer_name[0]) {
        snprintf(service->renderer_name, sizeof service->renderer_name, "%s, %s", facts->renderer,
                 facts->version);
    }
    pthread_mutex_unlock(&service->lock);
    return service->renderer_name;
}

void frame_service_write_display(FrameService *service, const Limits *limits, JsonWriter *writer) {
    Error problem;
    const GlFacts *facts = gl_thread_facts(service->gl, &problem);
    jw_bool(writer, "available", facts);
    jw_string(writer, "problem", facts ? NULL : problem.message);
    if (facts) {
        gl_facts_write(writer, facts, limits);
    }
    jw_object(writer, "queue");
    jw_int(writer, "waiting", (int64_t)gl_thread_waiting(service->gl));
    jw_int(writer, "capacity", GL_QUEUE_CAPACITY);
    jw_end(writer);
    jw_object(writer, "frames");
    jw_int(writer, "drawn", (int64_t)metric_value(&frames_drawn));
    jw_int(writer, "shared", (int64_t)metric_value(&frames_shared));
    jw_int(writer, "refused", (int64_t)metric_value(&frames_refused));
    jw_int(writer, "abandoned", (int64_t)metric_value(&frames_abandoned));
    jw_end(writer);

    pthread_mutex_lock(&service->lock);
    const RenderResult *last = &service->last_frame;
    if (last->width > 0) {
        jw_object(writer, "last_frame");
        render_stats_write(writer, &last->stats, last->width, last->height);
        jw_end(writer);
    } else {
        jw_null(writer, "last_frame");
    }
    pthread_mutex_unlock(&service->lock);
}
