#include "replay/testing/illustration.h"

#include <inttypes.h>
#include <stdio.h>

#include "replay/history_cursor.h"

// In sizes of what is looked at, which leaves room to see what is around it.
static const float viewing_distance = 2.2F;

static Bounds add_body(Bounds bounds, const Snapshot *snapshot, const char *name) {
    const BodyState *state = snapshot ? snapshot_find_body(snapshot, name) : NULL;
    if (!state || !state->body->shape || bounds_is_empty(state->body->shape->bounds)) {
        return bounds;
    }
    return bounds_union(bounds, bounds_transform(state->body->shape->bounds, state->pose));
}

// A body that has gone wrong has often left the scene's view, so this frames both of its places, from the
// direction of that view.
static void look_closely(const Snapshot *snapshot, const Snapshot *ghost, const char *body,
                         FrameParameters *parameters) {
    if (snapshot_find_body(snapshot, body)) {
        snprintf(parameters->select, sizeof parameters->select, "%s", body);
    }
    Bounds bounds = add_body(add_body(bounds_empty(), snapshot, body), ghost, body);
    Camera camera;
    LookAt look_at;
    Error ignored;
    if (bounds_is_empty(bounds) ||
        !view_camera_and_look_at(snapshot, NULL, NULL, &camera, &look_at, &ignored)) {
        return;
    }
    float distance = viewing_distance * vec3_length(vec3_sub(bounds.max, bounds.min));
    Vec3 target = vec3_lerp(bounds.min, bounds.max, 0.5F);
    Vec3 eye = vec3_add(target, vec3_scale(vec3_normalize(vec3_sub(look_at.eye, look_at.target)), distance));
    parameters->camera = (CameraOverrides){.width = 640,
                                           .has_eye = true,
                                           .has_target = true,
                                           .has_up = true,
                                           .eye = eye,
                                           .target = target,
                                           .up = look_at.up};
}

void check_illustrate(json_t *check, RunRef run, const RunRef *ghost, int64_t tick, const char *body,
                      const TestOptions *options) {
    if (!options->wants_pictures) {
        return;
    }
    Error ignored;
    const Cancel *cancel = options->cancel;
    const Snapshot *faint =
        ghost ? history_snapshot(ghost->history, ghost->run, tick, HISTORY_PREFER_POSES, cancel, &ignored)
              : NULL;
    const Snapshot *snapshot = history_snapshot(run.history, run.run, faint ? faint->tick : tick,
                                                HISTORY_PREFER_POSES, cancel, &ignored);
    FrameParameters parameters = frame_parameters_default(options->limits);
    if (body && snapshot) {
        look_closely(snapshot, faint, body, &parameters);
    }
    Picture picture = {0};
    Buffer pixels = {0};
    FrameContent content = {snapshot, .ghost = faint};
    if (snapshot && frame_service_render(options->frames, &content, &parameters, &picture.width,
                                         &picture.height, &pixels, &ignored)) {
        char *caption =
            text_format("Tick %" PRId64 "%s", snapshot->tick, faint ? ", with the baseline as a ghost" : "");
        picture.pixels = (const uint8_t *)pixels.data;
        check_add_picture(check, caption, picture);
        free(caption);
    }
    buffer_free(&pixels);
    snapshot_release(snapshot);
    snapshot_release(faint);
}

void check_explain(json_t *check, const RunRef runs[2], const Comparison *comparison,
                   const TestOptions *options) {
    check_add_comparison(check, comparison);
    if (comparison->worst.tick >= 0) {
        check_illustrate(check, runs[1], &runs[0], comparison->worst.tick, comparison->worst.body, options);
    }
}
