#include "server/frames/reel.h"

#include "replay/history_cursor.h"

struct Reel {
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

static Reel *create_reel(RunInfo run, const FrameParameters *parameters) {
    Reel *reel = NEW(Reel);
    reel->run = run;
    reel->flags = frame_parameters_snapshot_flags(parameters);
    reel->trail_samples = frame_parameters_trail_samples(parameters, &reel->trail_stride);
    reel->window_capacity = (int64_t)reel->trail_samples * reel->trail_stride + 2;
    reel->window = NEW_ARRAY(const Snapshot *, (size_t)reel->window_capacity);
    return reel;
}

Reel *reel_of_scene(const Scene *scene, const FrameParameters *parameters) {
    Reel *reel = create_reel((RunInfo){.last_tick = INT64_MAX, .rate = scene->settings.rate, .exact = true},
                             parameters);
    reel->world = world_create(scene, NULL);
    return reel;
}

Reel *reel_of_run(History *history, int run, const FrameParameters *parameters, Error *error) {
    RunInfo info;
    if (!history_run(history, run, &info, error)) {
        return NULL;
    }
    Reel *reel = create_reel(info, parameters);
    reel->cursor = history_cursor_create(history, NULL);
    return reel;
}

void reel_destroy(Reel *reel) {
    if (!reel) {
        return;
    }
    for (int64_t i = 0; i < reel->window_capacity; i++) {
        snapshot_release(reel->window[i]);
    }
    free(reel->window);
    history_cursor_destroy(reel->cursor);
    if (reel->world) {
        world_destroy(reel->world);
    }
    free(reel);
}

int reel_rate(const Reel *reel) {
    return reel->run.rate;
}

int64_t reel_last_tick(const Reel *reel) {
    return reel->run.last_tick;
}

static const Snapshot *take_snapshot(Reel *reel, int64_t tick, const Cancel *cancel, Error *error) {
    if (reel->cursor) {
        unsigned flags = reel->flags ? reel->flags : HISTORY_PREFER_POSES;
        return history_cursor_snapshot(reel->cursor, reel->run.run, tick, flags, cancel, error);
    }
    while (world_tick(reel->world) < tick) {
        if (cancel_requested(cancel)) {
            error_set(error, ERROR_CANCELLED, "interrupted at tick %lld", (long long)world_tick(reel->world));
            return NULL;
        }
        if (!world_step(reel->world, error)) {
            return NULL;
        }
    }
    return world_snapshot(reel->world, reel->flags);
}

static const Snapshot **slot_of(const Reel *reel, int64_t tick) {
    return &reel->window[tick % reel->window_capacity];
}

static bool wind_to(Reel *reel, int64_t tick, const Cancel *cancel, Error *error) {
    reel->next_tick = MAX(reel->next_tick, tick + 1 - reel->window_capacity);
    for (; reel->next_tick <= tick; reel->next_tick++) {
        const Snapshot **slot = slot_of(reel, reel->next_tick);
        snapshot_release(*slot);
        *slot = take_snapshot(reel, reel->next_tick, cancel, error);
        if (!*slot) {
            return false;
        }
    }
    return true;
}

bool reel_read(Reel *reel, double tick, const Cancel *cancel, FrameContent *content, Error *error) {
    int64_t whole = (int64_t)tick;
    if (!wind_to(reel, (int64_t)ceil(tick), cancel, error)) {
        return false;
    }
    content->snapshot = snapshot_retain(*slot_of(reel, whole));
    content->run = reel->run.run;
    content->is_inexact = !reel->run.exact;
    if (tick > (double)whole && content->snapshot->tick == whole) {
        content->tick_fraction = tick - (double)whole;
        snapshot_advance_toward(&content->snapshot, *slot_of(reel, whole + 1), (float)content->tick_fraction);
    }
    for (int64_t back = MIN(reel->trail_samples, whole / reel->trail_stride); back > 0; back--) {
        ARRAY_PUSH(&content->past, snapshot_retain(*slot_of(reel, whole - back * reel->trail_stride)));
    }
    return true;
}
