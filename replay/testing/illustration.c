#include "replay/testing/illustration.h"

#include <inttypes.h>
#include <stdio.h>

#include "replay/history_cursor.h"
#include "replay/testing/close_look.h"
#include "replay/testing/snapshot_copy.h"

// Leaves in the ghost only what would not hide its own twin.
static Snapshot *keep_what_moved(const Snapshot *const sides[2], const BodyPairs *pairs) {
    Snapshot *ghost = snapshot_copy_for_drawing(sides[0], sides[0]->stage);
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&sides[0]->bodies, &cursor));) {
        const BodyState *twin = body_pairs_twin(pairs, sides, 0, state->body);
        if (twin && vec3_length(vec3_sub(state->pose.position, twin->pose.position)) < VISIBLE_ERROR_METRES &&
            quat_angle_between(state->pose.rotation, twin->pose.rotation) < 0.01F) {
            body_table_remove(&ghost->bodies, state->body->id);
        }
    }
    return ghost;
}

static void write_caption(const CloseLook *look, const char *body, Buffer *caption) {
    if (body) {
        buffer_printf(caption, "\"%s\" at tick %" PRId64, body, look->snapshot->tick);
    } else {
        buffer_printf(caption, "Tick %" PRId64, look->snapshot->tick);
    }
    buffer_append_text(caption, look->ghost ? ", with the baseline as a ghost" : "");
    if (look->left_out.count > 0) {
        buffer_printf(caption, ". Left out, as in the way: \"%s\"", look->left_out.items[0]);
    }
    if (look->left_out.count > 1) {
        buffer_printf(caption, " and %zu more", look->left_out.count - 1);
    }
}

// `sides` are the ghost, or NULL, and the run.
static void add_picture(json_t *check, const Snapshot *const sides[2], const char *body,
                        const TestOptions *options) {
    CloseLook look = {options->frames, snapshot_copy_for_drawing(sides[1], sides[1]->stage),
                      .body = body ? snapshot_find_body(sides[1], body) : NULL,
                      .parameters = frame_parameters_default(options->limits)};
    if (sides[0]) {
        BodyPairs pairs = {0};
        body_pairs_update(&pairs, sides);
        look.ghost = keep_what_moved(sides, &pairs);
        look.twin = look.body ? body_pairs_twin(&pairs, sides, 1, look.body->body) : NULL;
        body_pairs_free(&pairs);
    }
    close_look_find(&look);
    if (look.body) {
        snprintf(look.parameters.select, sizeof look.parameters.select, "%s", body);
    }
    Picture picture = {0};
    Buffer pixels = {0}, caption = {0};
    Error ignored;
    if (frame_service_render(options->frames, &(FrameContent){look.snapshot, .ghost = look.ghost},
                             &look.parameters, &picture.width, &picture.height, &pixels, &ignored)) {
        write_caption(&look, body, &caption);
        picture.pixels = (const uint8_t *)pixels.data;
        check_add_picture(check, caption.data, picture);
    }
    buffer_free(&caption);
    buffer_free(&pixels);
    text_list_free(&look.left_out);
    snapshot_release(look.snapshot);
    snapshot_release(look.ghost);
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
    if (snapshot) {
        add_picture(check, (const Snapshot *[]){faint, snapshot}, body, options);
    }
    snapshot_release(snapshot);
    snapshot_release(faint);
}

void check_explain(json_t *check, const RunRef runs[2], const Comparison *comparison,
                   const TestOptions *options) {
    check_add_comparison(check, comparison);
    const Milestone *worst = comparison->visible.tick < 0 && comparison->worst_turn.tick >= 0
                                 ? &comparison->worst_turn
                                 : &comparison->worst;
    if (worst->tick >= 0) {
        check_illustrate(check, runs[1], &runs[0], worst->tick, worst->body, options);
    }
}
