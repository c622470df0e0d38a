#include "replay/frame_source.h"

#include "replay/history_cursor.h"
#include "replay/playback.h"

struct FrameSource {
    // One of these two is set.
    World *world;
    HistoryCursor *cursor;
    RunInfo run;

    unsigned flags;
    int trail_samples, trail_stride;
    // The latest ticks before `next_tick`, each at its number modulo the capacity.
    const Snapshot **window;
    int64_t window_capacity, next_tick;
};

static FrameSource *create_source(RunInfo run, const FrameParameters *parameters) {
    FrameSource *source = NEW(FrameSource);
    source->run = run;
    source->flags = frame_parameters_snapshot_flags(parameters);
    source->trail_samples = frame_parameters_trail_samples(parameters, &source->trail_stride);
    source->window_capacity = (int64_t)source->trail_samples * source->trail_stride + 2;
    source->window = NEW_ARRAY(const Snapshot *, (size_t)source->window_capacity);
    return source;
}

FrameSource *frame_source_of_scene(const Scene *scene, const FrameParameters *parameters) {
    FrameSource *source = create_source(
        (RunInfo){.last_tick = INT64_MAX, .rate = scene->settings.rate, .exact = true}, parameters);
    source->world = world_create(scene, NULL);
    return source;
}

FrameSource *frame_source_of_run(History *history, int run, const FrameParameters *parameters, Error *error) {
    RunInfo info;
    if (!history_run(history, run, &info, error)) {
        return NULL;
    }
    FrameSource *source = create_source(info, parameters);
    source->cursor = history_cursor_create(history, NULL);
    return source;
}

void frame_source_destroy(FrameSource *source) {
    if (!source) {
        return;
    }
    for (int64_t i = 0; i < source->window_capacity; i++) {
        snapshot_release(source->window[i]);
    }
    free(source->window);
    history_cursor_destroy(source->cursor);
    world_destroy(source->world);
    free(source);
}

double frame_source_rate(const FrameSource *source) {
    return source->run.rate;
}

int64_t frame_source_last_tick(const FrameSource *source) {
    return source->run.last_tick;
}

static const Snapshot *take_snapshot(FrameSource *source, int64_t tick, const Cancel *cancel, Error *error) {
    if (source->cursor) {
        unsigned flags = source->flags ? source->flags : HISTORY_PREFER_POSES;
        return history_cursor_snapshot(source->cursor, source->run.run, tick, flags, cancel, error);
    }
    while (world_tick(source->world) < tick) {
        if (!playback_step_unless_cancelled(source->world, cancel, error)) {
            return NULL;
        }
    }
    return world_snapshot(source->world, source->flags);
}

static const Snapshot **slot_of(const FrameSource *source, int64_t tick) {
    return &source->window[tick % source->window_capacity];
}

static bool read_up_to(FrameSource *source, int64_t tick, const Cancel *cancel, Error *error) {
    source->next_tick = MAX(source->next_tick, tick + 1 - source->window_capacity);
    for (; source->next_tick <= tick; source->next_tick++) {
        const Snapshot **slot = slot_of(source, source->next_tick);
        snapshot_release(*slot);
        *slot = take_snapshot(source, source->next_tick, cancel, error);
        if (!*slot) {
            return false;
        }
    }
    return true;
}

bool frame_source_read(FrameSource *source, double tick, const Cancel *cancel, FrameContent *content,
                       Error *error) {
    int64_t whole = (int64_t)tick;
    if (!read_up_to(source, (int64_t)ceil(tick), cancel, error)) {
        return false;
    }
    content->snapshot = snapshot_retain(*slot_of(source, whole));
    content->run = source->run.run;
    content->is_inexact = !source->run.exact;
    if (tick > (double)whole && content->snapshot->tick == whole) {
        content->tick_fraction = tick - (double)whole;
        snapshot_advance_toward(&content->snapshot, *slot_of(source, whole + 1),
                                (float)content->tick_fraction);
    }
    for (int64_t back = MIN(source->trail_samples, whole / source->trail_stride); back > 0; back--) {
        ARRAY_PUSH(&content->past, snapshot_retain(*slot_of(source, whole - back * source->trail_stride)));
    }
    return true;
}
