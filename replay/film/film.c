#include "replay/film/film.h"

#include "base/semaphore.h"

enum {
    FRAMES_IN_FLIGHT = 3,
    TURNTABLE_FPS = 30 // while no tick passes
};

bool frame_ticks_parse(const char *name, const char *text, FrameTicks *range, Error *error) {
    char *copy = text_copy(text);
    char *rest = copy;
    const char *first = strsep(&rest, ":");
    const char *last = strsep(&rest, ":");
    *range = (FrameTicks){.step = 1, .reaches_end = last && !*last};
    bool parsed = last && (!*first || text_to_double(first, &range->first)) &&
                  (range->reaches_end || text_to_double(last, &range->last)) &&
                  (!rest || text_to_double(rest, &range->step));
    free(copy);
    if (!parsed || range->first < 0 || range->step < 0.001 || MAX(range->first, range->last) > 1e12 ||
        (!range->reaches_end && range->last < range->first)) {
        return error_set(
            error, ERROR_INVALID,
            "%s must be A:B or A:B:STEP, with 0 <= A <= B and a step of 0.001 or more, not \"%s\"", name,
            text);
    }
    return true;
}

static bool open_sources(Film *film, const Scene *scene, History *history, int run, Error *error) {
    const FrameParameters *parameters = &film->order.parameters;
    if (!history) {
        if (parameters->ghost || film->ticks.reaches_end) {
            return error_set(error, ERROR_INVALID, "--ghost and --ticks with no end need a recording");
        }
        film->subject = frame_source_of_scene(scene, parameters);
        return true;
    }
    film->subject = frame_source_of_run(history, run, parameters, error);
    if (!film->subject || !parameters->ghost) {
        return film->subject;
    }
    FrameParameters plain = *parameters;
    plain.overlays = 0;
    film->ghost = frame_source_of_run(history, parameters->ghost, &plain, error);
    return film->ghost;
}

static bool stands_still(const Film *film) {
    return film->turntable > 0 && film->ticks.first == film->ticks.last;
}

// A video plays in real time, unless its frames lie closer than ticks: that is slow motion.
static FrameRate choose_rate(const Film *film) {
    double fps = film->fps > 0        ? film->fps
                 : stands_still(film) ? TURNTABLE_FPS
                                      : frame_source_rate(film->subject) / MAX(film->ticks.step, 1);
    int seconds = fps == floor(fps) ? 1 : 1000;
    return (FrameRate){(int)MAX(1, round(fps * seconds)), seconds};
}

bool film_open(Film *film, const Scene *scene, History *history, int run, Error *error) {
    if (!open_sources(film, scene, history, run, error)) {
        return false;
    }
    FrameTicks *ticks = &film->ticks;
    int64_t end = MIN(frame_source_last_tick(film->subject),
                      film->ghost ? frame_source_last_tick(film->ghost) : INT64_MAX);
    ticks->last = ticks->reaches_end ? MAX((double)end, ticks->first) : ticks->last;
    if (ticks->last > (double)end) {
        return error_set(error, ERROR_NOT_FOUND,
                         "tick %.15g is not in the recording, which ends at tick %lld", ticks->last,
                         (long long)end);
    }
    film->frame_count = stands_still(film) ? film->turntable
                                           : (int64_t)((ticks->last - ticks->first) / ticks->step + 1e-9) + 1;
    film->rate = choose_rate(film);
    return true;
}

void film_close(Film *film) {
    frame_source_destroy(film->subject);
    frame_source_destroy(film->ghost);
}

// A frame that has been ordered.
typedef struct Slip {
    int64_t number;
    sem_t answered;
    EncodedFrame frame; // retains its bytes, which are NULL on failure
    Error error;
} Slip;

static void on_frame(const EncodedFrame *frame, const Error *error, void *context) {
    Slip *slip = context;
    if (frame) {
        slip->frame = *frame;
        shared_bytes_retain(frame->bytes);
    } else {
        slip->error = *error;
    }
    sem_post(&slip->answered);
}

static bool order_frame(const Film *film, FrameService *service, int64_t index, Slip *slip, Error *error) {
    const FrameTicks *ticks = &film->ticks;
    double tick = MIN(ticks->first + (double)index * ticks->step, ticks->last);
    bool by_tick =
        ticks->first == floor(ticks->first) && ticks->step == floor(ticks->step) && !stands_still(film);
    FrameOrder order = film->order;
    if (film->turntable > 0) {
        order.parameters.camera.has_orbit = true;
        order.parameters.camera.orbit_deg += 360 * (float)(index % film->turntable) / (float)film->turntable;
    }
    FrameContent content = {0};
    FrameContent ghost = {0};
    bool read = frame_source_read(film->subject, tick, order.cancel, &content, error) &&
                (!film->ghost || frame_source_read(film->ghost, tick, order.cancel, &ghost, error));
    if (read) {
        content.ghost = film->ghost ? snapshot_retain(ghost.snapshot) : NULL;
        *slip = (Slip){.number = by_tick ? (int64_t)tick : index};
        sem_init(&slip->answered, 0, 0);
        frame_service_order(service, &order, &content, on_frame, slip);
    }
    frame_content_free(&content);
    frame_content_free(&ghost);
    return read;
}

// With no `sink`, it only waits.
static bool collect_frame(Slip *slip, FrameSink *sink, void *context, Error *error) {
    semaphore_wait(&slip->answered);
    sem_destroy(&slip->answered);
    if (!slip->frame.bytes) {
        return error_set(sink ? error : NULL, slip->error.kind, "%s", slip->error.message);
    }
    bool taken = sink && sink(context, &slip->frame, slip->number, error);
    shared_bytes_release(slip->frame.bytes);
    return taken;
}

bool film_shoot(Film *film, FrameService *service, FrameSink *sink, void *context, Error *error) {
    Slip slips[FRAMES_IN_FLIGHT];
    int64_t ordered = 0;
    int64_t collected = 0;
    int64_t written = 0;
    bool can_order = true;
    bool can_write = true;
    for (int64_t index = 0; collected < ordered || (index < film->frame_count && can_order && can_write);) {
        if (index == film->frame_count || !can_order || !can_write ||
            ordered - collected == FRAMES_IN_FLIGHT) {
            can_write = collect_frame(&slips[collected++ % FRAMES_IN_FLIGHT], can_write ? sink : NULL,
                                      context, error);
            written += can_write;
        } else if (shard_has(film->shard, (size_t)index++)) {
            can_order = order_frame(film, service, index - 1, &slips[ordered % FRAMES_IN_FLIGHT], error);
            ordered += can_order;
        }
    }
    if (cancel_requested(film->order.cancel)) {
        return error_set(error, ERROR_CANCELLED, "interrupted after %lld of %lld frames", (long long)written,
                         (long long)film_shard_frames(film));
    }
    return can_order && can_write;
}

int64_t film_shard_frames(const Film *film) {
    return (film->frame_count + film->shard.count - film->shard.index) / film->shard.count;
}

bool film_check_size(const EncodedFrame *frame, int width, int height, Error *error) {
    return (frame->width == width && frame->height == height) ||
           error_set(
               error, ERROR_INVALID,
               "the view changes its size at tick %.15g, but the frames in one file have one size: give "
               "--width and --height",
               frame->tick);
}
