#include "server/frames/world_frame.h"

// The reads of one frame, in order. Those that it does not need are passed over.
typedef enum ReadStep {
    READ_TICK,
    READ_NEXT_TICK,
    READ_GHOST,
    READ_NEXT_GHOST,
    READ_STEP_COUNT,
} ReadStep;

typedef struct Gathering {
    FrameService *service;
    HostedWorld *world;
    FrameOrder order;
    FrameDone *done;
    void *context;
    ReadStep step;
    FrameContent content;
} Gathering;

static void read_or_order(Gathering *gathering);

static void free_gathering(Gathering *gathering) {
    frame_content_free(&gathering->content);
    hosted_world_release(gathering->world);
    free(gathering);
}

static void take_tick(Gathering *gathering, const SnapshotAnswer *answer) {
    const FrameParameters *parameters = &gathering->order.parameters;
    FrameContent *content = &gathering->content;
    content->snapshot = snapshot_retain(answer->snapshot);
    content->run = (int)answer->run;
    content->is_inexact = !answer->exact;
    for (size_t i = 0; i < answer->earlier_count; i++) {
        ARRAY_PUSH(&content->past, snapshot_retain(answer->earlier[i]));
    }
    // A thinned pose track may give an earlier tick, which is then shown as it is.
    if (parameters->has_tick && (int64_t)parameters->tick == answer->snapshot->tick) {
        content->tick_fraction = parameters->tick - floor(parameters->tick);
    }

    // A tick of a run never changes. A world that commands have changed since is known only by its snapshot.
    double tick = frame_content_tick(content);
    content->identity_lasts = parameters->has_tick || answer->snapshot->has_hash;
    content->identity = hash_u64(hosted_world_serial(gathering->world), (uint64_t)answer->run);
    content->identity = hash_bytes(content->identity, &tick, sizeof tick);
    content->identity = snapshot_drawing_hash(content->identity, answer->snapshot);
    content->identity =
        hash_u64(content->identity, content->identity_lasts ? 0 : (uintptr_t)answer->snapshot);
}

static void take_answer(Gathering *gathering, const SnapshotAnswer *answer) {
    FrameContent *content = &gathering->content;
    if (gathering->step == READ_TICK) {
        take_tick(gathering, answer);
    } else if (gathering->step == READ_GHOST) {
        content->ghost = snapshot_retain(answer->snapshot);
        content->identity = hash_u64(content->identity, (uint64_t)answer->run);
        content->identity = hash_u64(content->identity, (uint64_t)answer->snapshot->tick);
    } else {
        const Snapshot **snapshot = gathering->step == READ_NEXT_TICK ? &content->snapshot : &content->ghost;
        snapshot_advance_toward(snapshot, answer->snapshot, (float)content->tick_fraction);
    }
}

static void on_read(const SnapshotAnswer *answer, const Error *error, void *context) {
    Gathering *gathering = context;
    bool is_ghost = gathering->step >= READ_GHOST;
    if (answer) {
        take_answer(gathering, answer);
    } else if (!is_ghost || error->kind != ERROR_NOT_FOUND || !gathering->order.ghost_is_optional) {
        Error failure = *error;
        if (is_ghost) {
            error_prefix(&failure, "ghost");
        }
        gathering->done(NULL, &failure, gathering->context);
        free_gathering(gathering);
        return;
    }
    gathering->step++;
    read_or_order(gathering);
}

// Past its run's end an optional ghost stays at the last tick, since none at all would read as no difference.
static Moment ghost_moment(const Gathering *gathering, int64_t tick) {
    int run = (int)gathering->order.parameters.ghost;
    RunInfo info;
    bool has_ended = run && gathering->order.ghost_is_optional &&
                     history_run(hosted_world_history(gathering->world), run, &info, NULL) &&
                     tick > info.last_tick;
    return (Moment){run, has_ended ? info.last_tick : tick};
}

static bool plan_read(const Gathering *gathering, SnapshotQuery *query) {
    const FrameParameters *parameters = &gathering->order.parameters;
    const FrameContent *content = &gathering->content;
    *query = (SnapshotQuery){.cancel = gathering->order.cancel};
    switch (gathering->step) {
    case READ_TICK:
        query->moment =
            (Moment){parameters->run, parameters->has_tick ? (int64_t)parameters->tick : TICK_NOW};
        query->flags = frame_parameters_snapshot_flags(parameters);
        query->earlier = frame_parameters_trail_samples(parameters, &query->stride);
        return true;
    case READ_NEXT_TICK:
        query->moment = (Moment){content->run, content->snapshot->tick + 1};
        return content->tick_fraction > 0;
    case READ_GHOST:
        query->moment = ghost_moment(gathering, content->snapshot->tick);
        return parameters->ghost != 0;
    default:
        query->moment = ghost_moment(gathering, content->snapshot->tick + 1);
        return content->ghost && content->tick_fraction > 0;
    }
}

static void read_or_order(Gathering *gathering) {
    for (; gathering->step < READ_STEP_COUNT; gathering->step++) {
        SnapshotQuery query;
        if (plan_read(gathering, &query)) {
            hosted_world_read(gathering->world, &query, on_read, gathering);
            return;
        }
    }
    if (gathering->order.ghost_is_optional && gathering->order.parameters.ghost) {
        gathering->content.identity = 0; // it depends on how far the other run has come
    }
    frame_service_order(gathering->service, &gathering->order, &gathering->content, gathering->done,
                        gathering->context);
    free_gathering(gathering);
}

void world_frame_order(FrameService *service, HostedWorld *world, const FrameOrder *order, FrameDone *done,
                       void *context) {
    Gathering *gathering = NEW(Gathering);
    *gathering = (Gathering){service, hosted_world_retain(world), *order, done, .context = context};
    read_or_order(gathering);
}
