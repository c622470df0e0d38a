// orrery.h as a C program uses it. tests/test_library.py has what needs the built libraries.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "library/orrery.h"

static const char scene[] =
    "{\"bodies\": [{\"name\": \"ground\", \"shape\": {\"type\": \"plane\"}},"
    " {\"name\": \"crate\", \"shape\": {\"type\": \"box\", \"size\": [1, 1, 1]}, \"mass\": 2, \"position\": "
    "[0, 0, 3]},"
    " {\"name\": \"door\", \"shape\": {\"type\": \"box\", \"size\": [1, 1, 1]}, \"mass\": 1, \"position\": "
    "[5, 0, 3]}],"
    " \"joints\": [{\"name\": \"hinge\", \"type\": \"hinge\", \"b\": \"door\", \"axis\": [0, 0, 1],"
    " \"limits\": [-1, 2]}]}";

static OrreryError error;

static OrreryWorld *open_world(void) {
    OrreryWorld *world = orrery_world_from_json(scene, NULL, &error);
    assert_non_null(world);
    return world;
}

static void assert_failed(bool succeeded, OrreryErrorCode code, const char *words) {
    assert_false(succeeded);
    if (error.code != code || !strstr(error.message, words)) {
        fail_msg("%d: %s", error.code, error.message);
    }
}

static void typed_commands_do_what_their_json_does(void **unused) {
    (void)unused;
    OrreryWorld *typed = open_world(), *spelt = open_world();
    assert_true(orrery_world_set_pose(typed, "crate", (float[]){0, 1, 4}, (float[]){0, 0, 3, 4}, &error) &&
                orrery_world_set_velocity(typed, "crate", (float[]){0, 0, 0}, (float[]){1, 0, 0}, &error) &&
                orrery_world_impulse(typed, "crate", (float[]){0.1F, 0, 0}, (float[]){0, 1, 4.5F}, &error) &&
                orrery_world_force(typed, "crate", NULL, (float[]){0, 0, 1}, 5, &error) &&
                orrery_world_motor(typed, "hinge", ORRERY_MOTOR_VELOCITY, 0.5F, INFINITY, &error) &&
                orrery_world_set_variable(typed, "score", 3, &error));
    assert_true(orrery_world_applyf(
        spelt, &error,
        "[{\"op\": \"set\", \"body\": %s, \"position\": [0, 1, 4], \"rotation\": [0, 0, 3, 4]},"
        " {\"op\": \"set\", \"body\": \"crate\", \"velocity\": [0, 0, 0], \"angular_velocity\": [1, 0, 0]},"
        " {\"op\": \"impulse\", \"body\": \"crate\", \"impulse\": [%.9g, 0, 0], \"at\": [0, 1, 4.5]},"
        " {\"op\": \"force\", \"body\": \"crate\", \"torque\": [0, 0, 1], \"ticks\": %d},"
        " {\"op\": \"motor\", \"joint\": \"hinge\", \"velocity\": 0.5},"
        " {\"op\": \"set_variable\", \"name\": \"score\", \"value\": 3}]",
        "crate", 0.1F, 5));
    assert_true(orrery_world_step(typed, 60, &error) && orrery_world_step(spelt, 60, &error));
    assert_int_equal(orrery_world_hash(typed), orrery_world_hash(spelt));

    OrreryState *state = orrery_world_state(typed, ORRERY_NOW, &error);
    assert_float_equal(orrery_state_values(state, ORRERY_JOINT_POSITIONS, NULL)[0], 0.5, 0.02);
    assert_true(orrery_state_variable(state, "score") == 3 && isnan(orrery_state_variable(state, "lives")));
    orrery_state_free(state);
    orrery_world_close(typed);
    orrery_world_close(spelt);
}

static void text_in_a_format_stays_text(void **unused) {
    (void)unused;
    const char *name = "a\", \"mass\": 5, \"x\\";
    OrreryWorld *world = orrery_world_from_json("{}", NULL, &error);
    assert_true(orrery_world_applyf(
        world, &error, "{\"op\": \"spawn\", \"body\": {\"name\": %s, \"shape\": {\"type\": \"plane\"}}}",
        name));
    OrreryState *state = orrery_world_state(world, ORRERY_NOW, &error);
    assert_string_equal(orrery_state_item(state, ORRERY_BODIES, 0)->name, name);
    assert_failed(orrery_world_applyf(world, &error, "%p", (void *)world), ORRERY_INVALID, "%p");
    orrery_state_free(state);
    orrery_world_close(world);
}

static void a_state_of_the_past_outlives_its_world(void **unused) {
    (void)unused;
    OrreryWorld *world = open_world();
    assert_true(orrery_world_step(world, 30, &error));
    uint64_t hash = orrery_world_hash(world), stored = 0;
    assert_true(orrery_world_step(world, 600, &error));
    OrreryState *state = orrery_world_state(world, 30, &error);
    assert_true(orrery_world_reset(world, 30, &error));
    assert_int_equal(orrery_world_hash(world), hash);
    orrery_world_close(world);

    size_t count;
    const float *positions = orrery_state_values(state, ORRERY_BODY_POSITIONS, &count);
    const OrreryItem *crate = orrery_state_find(state, ORRERY_BODIES, "crate");
    const OrreryItem *hinge = orrery_state_item(state, ORRERY_JOINTS, 0);
    assert_true(count == 9 && orrery_state_tick(state) == 30 && orrery_state_time(state) == 0.5);
    assert_float_equal(positions[3 * crate->index + 2], 3 - 9.81 / 8, 0.05);
    assert_true(hinge->low == -1 && hinge->high == 2 && orrery_state_hash(state, &stored) && stored == hash);
    assert_true(!orrery_state_item(state, ORRERY_JOINTS, 1) && !orrery_state_find(state, ORRERY_BODIES, "x"));
    assert_true(!orrery_state_values(state, (OrreryQuantity)99, &count) && count == 0);
    assert_int_equal(orrery_state_count(state, (OrreryKind)99), 0);
    orrery_state_free(state);
}

static void images_have_their_channels_sizes(void **unused) {
    (void)unused;
    const char *above = "width=9&height=7&eye=0,0,10&target=0,0,0&up=0,1,0";
    OrreryWorld *world = open_world();
    OrreryImage color, depth;
    assert_true(orrery_world_render(world, "color", above, &color, &error));
    assert_true(orrery_world_render(world, "depth", above, &depth, &error));
    assert_true(color.width == 9 && color.height == 7 && color.components == 3 && depth.components == 1);
    assert_float_equal(((float *)depth.pixels)[3 * 9 + 4], 6.5, 1e-3);
    orrery_free(color.pixels);
    orrery_free(depth.pixels);
    assert_failed(orrery_world_render(world, "heat", NULL, &color, &error), ORRERY_INVALID, "depth");
    assert_failed(orrery_world_render(world, "color", "width", &color, &error), ORRERY_INVALID, "NAME=VALUE");
    orrery_world_close(world);
}

static void bad_arguments_are_errors(void **unused) {
    (void)unused;
    OrreryWorld *world = open_world();
    uint64_t version = orrery_world_version(world);
    const float up[] = {0, 0, 1}, nowhere[] = {NAN, 0, 0}, zeros[4] = {0};
    assert_failed(orrery_world_open(NULL, NULL, &error), ORRERY_INVALID, "`path` is NULL");
    assert_failed(orrery_world_open("absent.json", NULL, &error), ORRERY_NOT_FOUND, "absent.json");
    assert_failed(orrery_world_step(NULL, 1, &error), ORRERY_INVALID, "`world` is NULL");
    assert_failed(orrery_world_impulse(world, NULL, up, NULL, &error), ORRERY_INVALID, "`body` is NULL");
    assert_failed(orrery_world_impulse(world, "crate", NULL, NULL, &error), ORRERY_INVALID,
                  "`impulse` is NULL");
    assert_failed(orrery_world_impulse(world, "crate", nowhere, NULL, &error), ORRERY_INVALID, "impulse");
    assert_failed(orrery_world_impulse(world, "\xff", up, NULL, &error), ORRERY_INVALID, "no body");
    assert_failed(orrery_world_set_pose(world, "crate", NULL, zeros, &error), ORRERY_INVALID, "rotation");
    assert_failed(orrery_world_motor(world, "hinge", (OrreryMotorMode)9, 0, 1, &error), ORRERY_INVALID,
                  "mode");
    assert_failed(orrery_world_apply(world, "7", &error), ORRERY_INVALID, "object");
    assert_failed(orrery_world_resume(world, NAN, &error), ORRERY_INVALID, "speed");
    assert_failed(orrery_world_fork(world, UINT64_MAX - 1, &error), ORRERY_NOT_FOUND, "not reached");
    assert_failed(orrery_world_adopt(world, "main", &error), ORRERY_CONFLICT, "handle");
    assert_failed(orrery_world_request(world, "GET", "stream", NULL, NULL, &error), ORRERY_INVALID, "stream");
    assert_failed(orrery_world_request(world, "GET", "nothing", NULL, NULL, &error), ORRERY_NOT_FOUND,
                  "nothing");
    assert_failed(orrery_world_draw_line(world, up, nowhere, 0, 1, &error), ORRERY_INVALID, "to");
    assert_failed(orrery_world_watch(world, "", 1, &error), ORRERY_INVALID, "name");
    assert_failed(orrery_world_remove_task(world, "none", &error), ORRERY_NOT_FOUND, "none");
    OrreryServeOptions no_port = {sizeof no_port, .port = 70000};
    assert_failed(orrery_world_serve(world, &no_port, &error), ORRERY_INVALID, "port");
    assert_false(orrery_world_apply(world, NULL, NULL));
    assert_int_equal(orrery_world_version(world), version);
    assert_true(orrery_world_hash(NULL) == 0 && orrery_state_tick(NULL) == 0);
    orrery_world_close(NULL);
    orrery_world_close(world);
}

static void options_of_older_and_newer_releases_are_read(void **unused) {
    (void)unused;
    OrreryWorldOptions older = {offsetof(OrreryWorldOptions, folder), "old", .folder = "past their end"};
    OrreryWorld *world = orrery_world_from_json("{}", &older, &error);
    assert_string_equal(orrery_world_name(world), "old");
    orrery_world_close(world);

    struct {
        OrreryWorldOptions known;
        uint64_t unknown;
    } newer = {{sizeof newer}};
    world = orrery_world_from_json("{}", &newer.known, &error);
    assert_non_null(world);
    orrery_world_close(world);
    newer.unknown = 1;
    assert_failed(orrery_world_from_json("{}", &newer.known, &error), ORRERY_INVALID, "lacks");

    const size_t wrong_sizes[] = {0, sizeof(void *), offsetof(OrreryWorldOptions, name) + 4, SIZE_MAX};
    for (size_t i = 0; i < sizeof wrong_sizes / sizeof *wrong_sizes; i++) {
        OrreryWorldOptions wrong = {wrong_sizes[i], "name"};
        assert_failed(orrery_world_from_json("{}", &wrong, &error), ORRERY_INVALID, "size");
    }
}

static bool count_call(OrreryWorld *world, void *count) {
    ++*(int *)count;
    return orrery_world_watch(world, "calls", *(int *)count, NULL) &&
           orrery_world_impulse(world, "door", (float[]){0, 0.01F, 0}, NULL, NULL);
}

static void *use_world(void *world) {
    bool ok = true;
    for (int i = 0; ok && i < 25; i++) {
        char *contacts = orrery_world_request(world, "GET", "contacts", NULL, NULL, NULL);
        OrreryWorld *fork = orrery_world_fork(world, ORRERY_NOW, NULL);
        ok = contacts && orrery_world_step(fork, 1, NULL) && orrery_world_step(world, 2, NULL) &&
             orrery_world_draw_text(world, NULL, "busy", 0, 1, NULL);
        orrery_world_close(fork);
        orrery_free(contacts);
    }
    return ok ? world : NULL;
}

static void threads_take_turns_at_one_world(void **unused) {
    (void)unused;
    OrreryWorld *shared = open_world(), *alone = open_world();
    int calls = 0, calls_alone = 0;
    assert_true(orrery_world_add_task(shared, "count", 5, count_call, &calls, &error));
    assert_true(orrery_world_add_task(alone, "count", 5, count_call, &calls_alone, &error));
    pthread_t threads[3];
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, use_world, shared), 0);
    }
    for (size_t i = 0; i < 3; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    assert_true(orrery_world_step(alone, 150, &error));
    assert_true(calls == 30 && orrery_world_hash(shared) == orrery_world_hash(alone));
    orrery_world_close(shared);
    orrery_world_close(alone);
}

static void a_batch_does_what_its_worlds_would_alone(void **unused) {
    (void)unused;
    enum {
        WORLDS = 3,
        ACTUATORS = 8,
        TICKS = 40
    };
    const char *ant = "examples/robots/ant.xml";
    OrreryBatchOptions options = {sizeof options, .threads = 2};
    OrreryBatch *batch = orrery_batch_open(ant, WORLDS, &options, &error);
    OrreryWorld *world = orrery_world_open(ant, NULL, &error);
    float controls[WORLDS][ACTUATORS] = {{0}, {0.5F, -1}, {1}}, read[WORLDS][ACTUATORS];
    size_t count = (size_t)WORLDS * ACTUATORS;
    assert_true(orrery_batch_step(batch, 7, NULL, 0, NULL, &error) &&
                orrery_batch_reset(batch, NULL, NULL, &error));
    assert_true(orrery_batch_step(batch, TICKS, controls[0], count, NULL, &error));
    assert_true(orrery_world_control(world, controls[1], ACTUATORS, &error) &&
                orrery_world_step(world, TICKS, &error));

    uint64_t hashes[WORLDS];
    assert_true(orrery_batch_status(batch, NULL, hashes, NULL, NULL, &error));
    assert_true(hashes[1] == orrery_world_hash(world) && hashes[0] != hashes[1]);
    assert_true(orrery_batch_read(batch, ORRERY_CONTROLS, read[0], count, &error));
    assert_memory_equal(read, controls, sizeof read);
    assert_failed(orrery_batch_read(batch, ORRERY_BODY_POSITIONS, read[0], count, &error), ORRERY_INVALID,
                  "room");
    assert_failed(orrery_batch_state(batch, WORLDS, &error), ORRERY_NOT_FOUND, "no world 3");
    assert_failed(orrery_batch_step(NULL, 1, NULL, 0, NULL, &error), ORRERY_INVALID, "`batch` is NULL");

    OrreryState *state = orrery_batch_state(batch, 1, &error);
    orrery_batch_close(batch);
    const OrreryItem *gyro = orrery_state_find(state, ORRERY_SENSORS, "turning");
    assert_true(gyro->offset == 3 && gyro->width == 3 && orrery_state_rate(state) == 100);
    orrery_state_free(state);
    orrery_world_close(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(typed_commands_do_what_their_json_does),
        cmocka_unit_test(text_in_a_format_stays_text),
        cmocka_unit_test(a_state_of_the_past_outlives_its_world),
        cmocka_unit_test(images_have_their_channels_sizes),
        cmocka_unit_test(bad_arguments_are_errors),
        cmocka_unit_test(options_of_older_and_newer_releases_are_read),
        cmocka_unit_test(a_batch_does_what_its_worlds_would_alone),
        cmocka_unit_test(threads_take_turns_at_one_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
