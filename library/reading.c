// What is read through the host, as a client would: states, pictures and requests.
#include "base/semaphore.h"
#include "http/fetch.h"
#include "http/url.h"
#include "library/frames.h"
#include "library/state.h"
#include "library/world_handle.h"
#include "render_offscreen/frames/frame_files.h"
#include "server/frames/world_frame.h"

// One of the host's answers, which may come on any thread.
typedef struct Answer {
    sem_t given;
    Cancel cancel;
    Error *error;
    const Snapshot *snapshot;
    EncodedFrame frame;
} Answer;

static void begin_answer(Answer *answer, OrreryWorld *world, Error *error) {
    *answer = (Answer){.error = error};
    sem_init(&answer->given, 0, 0);
    handle_show_changes(world);
}

static void wait_for_answer(Answer *answer, OrreryWorld *world) {
    for (bool is_given = sem_trywait(&answer->given) == 0; !is_given;) {
        if (!handle_keeps_waiting(world)) {
            cancel_request(&answer->cancel);
        }
        is_given = semaphore_wait_briefly(&answer->given);
    }
    sem_destroy(&answer->given);
}

static void keep_snapshot(const SnapshotAnswer *read, const Error *error, void *context) {
    Answer *answer = context;
    if (read) {
        answer->snapshot = snapshot_retain(read->snapshot);
    } else {
        *answer->error = *error;
    }
    sem_post(&answer->given);
}

OrreryState *orrery_world_state(OrreryWorld *world, uint64_t tick, OrreryError *error) {
    WorldCall call;
    Answer answer = {0};
    if (world_call_begin(&call, world, error)) {
        begin_answer(&answer, world, &call.base.error);
        SnapshotQuery query = {.moment.tick = tick_of_argument(tick), .cancel = &answer.cancel};
        hosted_world_read(world->hosted, &query, keep_snapshot, &answer);
        wait_for_answer(&answer, world);
    }
    return world_call_end_with(&call, state_of_snapshot(answer.snapshot));
}

static void keep_frame(const EncodedFrame *frame, const Error *error, void *context) {
    Answer *answer = context;
    if (frame) {
        answer->frame = *frame;
        shared_bytes_retain(frame->bytes);
    } else {
        *answer->error = *error;
    }
    sem_post(&answer->given);
}

static bool render(OrreryWorld *world, const char *channel, const char *query, OrreryImage *image,
                   Error *error) {
    const App *app = world->family->app;
    const FrameFile *file = frame_file_find(channel, ".npy", error);
    Answer answer;
    FrameOrder order = {FRAME_NPY, .cancel = &answer.cancel, .may_wait = true};
    if (!file || !frame_parameters_from_query(query, &app->options.limits, &order.parameters, error)) {
        return false;
    }
    order.output = file->output;
    begin_answer(&answer, world, error);
    world_frame_order(app->frames, world->hosted, &order, keep_frame, &answer);
    wait_for_answer(&answer, world);
    if (!answer.frame.bytes) {
        return false;
    }
    const EncodedFrame *frame = &answer.frame;
    size_t size;
    *image = image_in_npy(frame->bytes->data, frame->bytes->size, frame->width, frame->height, file->output,
                          &size);
    image->pixels = memory_copy(image->pixels, size);
    shared_bytes_release(answer.frame.bytes);
    return true;
}

bool orrery_world_render(OrreryWorld *world, const char *channel, const char *parameters, OrreryImage *image,
                         OrreryError *error) {
    WorldCall call;
    Error *failure = &call.base.error;
    return world_call_end(&call, world_call_begin(&call, world, error) && REQUIRE(channel, failure) &&
                                     REQUIRE(image, failure) &&
                                     render(world, channel, parameters, image, failure));
}

static char *request(OrreryWorld *world, HttpCall call, size_t *size, Error *error) {
    Buffer target = {0}, reply = {0};
    if (call.target[0] != '/') {
        url_format(&target, "/api/worlds/%s%r", world->name, strchr("?", call.target[0]) ? "" : "/");
    }
    buffer_append_text(&target, call.target);
    call.target = buffer_text(&target);
    if (handle_is_held_here(world)) {
        call.why_read_only = "a task's requests can only read: give its commands with `apply`";
    }
    handle_show_changes(world);
    HttpRequest *begun = http_call_begin(&world->family->app->router, &call, error);
    bool is_answered = begun && http_call_end(begun, handle_keeps_waiting, world, &reply, error);
    buffer_free(&target);
    if (!is_answered) {
        buffer_free(&reply);
        return NULL;
    }
    if (size) {
        *size = reply.size;
    }
    return buffer_take(&reply);
}

char *orrery_world_request(OrreryWorld *world, const char *method, const char *target, const char *body,
                           size_t *size, OrreryError *error) {
    WorldCall call;
    Error *failure = &call.base.error;
    bool is_given =
        world_call_begin(&call, world, error) && REQUIRE(method, failure) && REQUIRE(target, failure);
    HttpCall asked = {method, target, body, body ? strlen(body) : 0};
    return world_call_end_with(&call, is_given ? request(world, asked, size, failure) : NULL);
}
