// What only a host gives the library: a batch's random commands, and a capture's calls.
#include "tests/fuzz/guest.h"

enum {
    MOST_NUMBERS = 48
};

// Whatever was drawn, the episode must come out the same when it is simulated again to be saved.
static void run_reset_commands(const Buffer *input) {
    OrreryBatchOptions options = {sizeof options, .limits = guest_limits, .threads = 1,
                                  .reset_commands = input->data};
    OrreryError error = {0};
    OrreryBatch *batch = orrery_batch_open(MACHINES, 1, &options, &error);
    if (expect_answer(batch, &error)) {
        expect_answer(orrery_batch_reset(batch, NULL, NULL, &error), &error);
        ASSERT(orrery_batch_step(batch, 2, NULL, 0, NULL, NULL));
        ASSERT(orrery_batch_save(batch, 0, false, scratch_file(), NULL));
    }
    orrery_batch_close(batch);
}

static bool add_mesh_body(OrreryCapture *capture, const OrreryMesh *mesh, OrreryError *error) {
    const char *file = orrery_capture_add_mesh(capture, "mesh", mesh, error);
    char *body = file ? text_format("{\"shape\": {\"type\": \"mesh\", \"file\": \"%s\"}}", file) : NULL;
    bool is_added = body && orrery_capture_add_body(capture, body, error);
    free(body);
    return is_added;
}

// `value` lists the floats of the call, and `id_list` its bodies, joints or corners.
static bool call_with_arrays(OrreryCapture *capture, const char *name, json_t *value, json_t *id_list,
                             OrreryError *error) {
    float v[MOST_NUMBERS];
    uint32_t ids[MOST_NUMBERS];
    for (size_t i = 0; i < MOST_NUMBERS; i++) {
        v[i] = (float)json_number_value(json_array_get(value, i));
        ids[i] = (uint32_t)json_integer_value(json_array_get(id_list, i));
    }
    if (text_equal(name, "mesh")) {
        OrreryMesh mesh = {sizeof mesh, MIN(json_array_size(value), MOST_NUMBERS) / 3, v,
                           .triangle_count = MIN(json_array_size(id_list), MOST_NUMBERS) / 3, ids};
        return add_mesh_body(capture, &mesh, error);
    }
    if (text_equal(name, "motion")) {
        OrreryMotions motions = {sizeof motions, 1, ids, v, v + 3, json_array_size(value) > 7 ? v + 7 : NULL};
        return orrery_capture_set_bodies(capture, &motions, error);
    }
    if (text_equal(name, "contact")) {
        OrreryCapturedContact contact = {ids[0], ids[1], {v[0], v[1], v[2]}, {v[3], v[4], v[5]}, v[6], v[7]};
        return orrery_capture_add_contacts(capture, &contact, 1, error);
    }
    return orrery_capture_set_joints(capture, ids, v, v + 1, NULL, 1, error);
}

// The object's first key names the call.
static bool call_capture(OrreryCapture *capture, json_t *call, OrreryError *error) {
    const char *name = json_object_iter_key(json_object_iter(call));
    json_t *value = json_object_get(call, name);
    if (json_is_array(value)) {
        return call_with_arrays(capture, name, value, json_object_get(call, "ids"), error);
    }
    if (json_is_string(value)) {
        return orrery_capture_add_event(capture, json_string_value(value), NULL, error);
    }
    if (!json_is_object(value)) {
        return name && text_equal(name, "remove")
                   ? orrery_capture_remove_body(capture, (uint32_t)json_integer_value(value), error)
                   : orrery_capture_add_tick(capture, error);
    }
    char *text = json_dumps(value, 0);
    uint32_t id = text_equal(name, "joint") ? orrery_capture_add_joint(capture, text, error)
                                            : orrery_capture_add_body(capture, text, error);
    free(text);
    return id != 0;
}

// Whatever a capture has accepted must open.
static void run_capture(const Buffer *input) {
    json_t *calls = json_loadb(input->data, input->size, 0, NULL);
    if (!calls) {
        return;
    }
    OrreryCaptureOptions options = {sizeof options, .folder = FIXTURE_FOLDER, .y_up = input->size & 1,
                                    .overwrite = true, .limits = guest_limits};
    OrreryCapture *capture = orrery_capture_open(scratch_file(), &options, NULL);
    OrreryError error = {0};
    for (size_t i = 0; i < MIN(json_array_size(calls), MOST_CALLS); i++) {
        expect_answer(call_capture(capture, json_array_get(calls, i), &error), &error);
    }
    ASSERT(orrery_capture_add_tick(capture, NULL) && orrery_capture_close(capture, NULL));
    ASSERT(exercise_recording(1));
    json_decref(calls);
}

const FuzzTarget library_targets[] = {
    {"reset_commands", run_reset_commands, INPUT_JSON},
    {"capture", run_capture, INPUT_JSON},
    {0},
};
