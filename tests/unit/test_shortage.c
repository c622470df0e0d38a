// Worlds whose steps are given up at every point: for an interruption, and for want of memory. A recording
// must wait instead.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "library/orrery.h"
#include "replay/compression.h"
#include "replay/diff/experiment.h"
#include "replay/minimize/course.h"
#include "replay/recording_file.h"
#include "sim/assets/library.h"
#include "sim/formats/scene_json.h"
#include "sim/world/world.h"
#include "tests/unit/support/random_scene.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif

enum {
    TICKS = 12,
    TRIALS = 150,
};

// Large enough for a step to call in other threads.
static const char heap[] =
    "{\"bodies\": [{\"shape\": {\"type\": \"plane\"}}],"
    " \"templates\": {\"box\": {\"shape\": {\"type\": \"box\", \"size\": [1, 1, 1]}, \"mass\": 1}},"
    " \"place\": [{\"template\": \"box\", \"position\": [0, 0, 0.5],"
    "              \"grid\": {\"count\": [10, 10, 3], \"spacing\": 1}}]}";

// Each allocation, or each poll, counts down. Those after the last fail.
static atomic_long allocations_left = INT64_MAX, polls_left;
static atomic_bool counts_only_in_attempts;

#ifndef SANITIZED
// If this is set, it is requested in place of the failure.
static Cancel *cancel_instead;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*)
void *__libc_malloc(size_t size);

// Only a few fail, as when giving up has freed some.
void *malloc(size_t size) {
    if (counts_only_in_attempts && !attempt_current()) {
        return __libc_malloc(size);
    }
    long left = allocations_left--;
    if (left <= 0 && cancel_instead) {
        cancel_request(cancel_instead);
        return __libc_malloc(size);
    }
    return left == 0 || left == -1 ? NULL : __libc_malloc(size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*)
#endif

static bool polls_have_run_out(const void *context) {
    (void)context;
    return polls_left-- <= 0;
}

typedef struct Baseline {
    const Scene *scene;
    TaskPool *pool;
    int ticks;
    Hash hash;
    long allocations, polls; // that it takes
} Baseline;

// A world either gets the right hash or says why not. Returns whether it did.
static bool run(Baseline *trial, long allocations, long polls, ErrorKind expected) {
    Error error = {0};
    polls_left = polls;
    allocations_left = allocations;
    World *world = world_try_create(trial->scene, trial->pool, &error);
    bool is_whole = world != NULL;
    for (int tick = 0; is_whole && tick < trial->ticks; tick++) {
        is_whole = world_step_unless(world, &(Interruption){polls_have_run_out}, &error);
    }
    allocations -= allocations_left;
    allocations_left = INT64_MAX;
    if (expected == ERROR_NONE) {
        assert_true(is_whole);
        *trial = (Baseline){trial->scene,      trial->pool, trial->ticks,
                            world_hash(world), allocations, polls - polls_left};
    } else if (is_whole) {
        assert_int_equal(world_hash(world), trial->hash);
    } else {
        assert_int_equal(error.kind, expected);
        assert_true(!world || (world_is_abandoned(world) && !world_step(world, NULL)));
        snapshot_release(world ? world_snapshot(world, SNAPSHOT_CONTACTS) : NULL);
    }
    world_destroy(world);
    return is_whole;
}

static void give_up_everywhere(const Scene *scene, TaskPool *pool, int ticks, long trials) {
    // Making an empty world is no part of the attempt.
    const long first_allocation = 64;
    Baseline trial = {scene, pool, ticks};
    run(&trial, INT64_MAX, INT64_MAX, ERROR_NONE);
    long interrupted = 0, starved = 0;
    for (long i = 0; i < trials; i++) {
        interrupted += i % 4 == 0 && !run(&trial, INT64_MAX, trial.polls * i / trials, ERROR_CANCELLED);
#ifndef SANITIZED
        long allocations = first_allocation + (trial.allocations - first_allocation) * i / trials;
        starved += !run(&trial, allocations, INT64_MAX, ERROR_MEMORY);
#else
        starved += first_allocation;
#endif
    }
    assert_true(interrupted > trials / 8 && starved > trials / 2);
    scene_release(scene);
}

static void test_scenes_with_every_feature(void **state) {
    (void)state;
    AssetLibrary *library = asset_library_create(&default_limits);
    for (uint64_t seed = 1; seed <= 3; seed++) {
        give_up_everywhere(random_scene(seed, library), NULL, TICKS, TRIALS);
    }
    asset_library_destroy(library);
}

static void test_a_step_that_threads_share(void **state) {
    (void)state;
    AssetLibrary *library = asset_library_create(&default_limits);
    TaskPool *pool = task_pool_create(3);
    give_up_everywhere(scene_from_source(heap, sizeof heap - 1, library, NULL), pool, 2, TRIALS / 2);
    task_pool_destroy(pool);
    asset_library_destroy(library);
}

// Returns how many allocations its second tick made.
static long step_hosted(long allocations, uint64_t *hash) {
    OrreryWorld *world = orrery_world_from_json(heap, NULL, NULL);
    assert_true(world && orrery_world_step(world, 1, NULL));
    allocations_left = allocations;
    bool has_stepped = orrery_world_step(world, 1, NULL);
    allocations -= allocations_left;
    allocations_left = INT64_MAX;
    assert_true(has_stepped);
    *hash = orrery_world_hash(world);
    orrery_world_close(world);
    return allocations;
}

// As when another world has taken all the memory, and then gives up.
static void test_a_hosted_world_outlasts_a_passing_shortage(void **state) {
    (void)state;
    const long trials = 8;
    counts_only_in_attempts = true;
    uint64_t expected, hash;
    long needed = step_hosted(INT64_MAX, &expected);
#ifndef SANITIZED
    assert_true(needed > 0);
#endif
    for (long i = 0; i < trials; i++) {
        step_hosted(needed * i / trials, &hash);
        assert_int_equal(hash, expected);
    }
    counts_only_in_attempts = false;
}

#ifndef SANITIZED
// Makes the next step meet a shortage, or be cancelled, at its first allocation.
static void spoil_next_step(Cancel *cancel) {
    counts_only_in_attempts = true;
    cancel_instead = cancel;
    allocations_left = 0;
}

static void stop_spoiling(void) {
    allocations_left = INT64_MAX;
    cancel_instead = NULL;
    counts_only_in_attempts = false;
}

static void give_up_experiment(const Scene *scene, Cancel *cancel) {
    Experiment experiment = {world_create(scene, NULL), .deadline = INFINITY, .cancel = cancel};
    spoil_next_step(cancel);
    bool has_run = experiment_run_to(&experiment, 1);
    stop_spoiling();
    assert_true(!has_run && experiment.is_abandoned);
    world_destroy(experiment.world);
}

static void test_an_experiment_that_is_given_up_has_not_halted(void **state) {
    (void)state;
    AssetLibrary *library = asset_library_create(&default_limits);
    const Scene *scene = scene_from_source(heap, sizeof heap - 1, library, NULL);
    give_up_experiment(scene, NULL);
    give_up_experiment(scene, &(Cancel){0});
    scene_release(scene);
    asset_library_destroy(library);
}

static void spoil_first_step(const World *world, void *cancel) {
    if (world_tick(world) == 0) {
        spoil_next_step(cancel);
    }
}

static void give_up_trial(const Scene *scene, Cancel *cancel, ErrorKind expected) {
    Error error;
    Condition *never = condition_parse("1 > 2", &error);
    Course course = {scene->library};
    Trial trial = {.most_ticks = 1, .watch = spoil_first_step, .context = cancel};
    assert_true(never && parts_read(&trial.parts, &(RunSource){.scene = scene}, INT64_MAX, &error));
    course_prepare(&course, NULL, &trial, cancel);
    course_try(&course, &trial, &(Fault){never, .counts_halts = true}, cancel);
    stop_spoiling();
    assert_int_equal(trial.tick, -1);
    assert_int_equal(trial.error.kind, expected);
    parts_free(&trial.parts);
    trial_free(&trial);
    course_free(&course);
    condition_free(never);
}

static void test_a_smaller_case_that_is_given_up_has_not_gone_wrong(void **state) {
    (void)state;
    AssetLibrary *library = asset_library_create(&default_limits);
    const Scene *scene = scene_from_source(heap, sizeof heap - 1, library, NULL);
    give_up_trial(scene, NULL, ERROR_MEMORY);
    give_up_trial(scene, &(Cancel){0}, ERROR_CANCELLED);
    scene_release(scene);
    asset_library_destroy(library);
}
#endif

static void store_and_unpack(void) {
    Database *database = recording_file_create_temporary(NULL);
    assert_non_null(database);
    Compressor compressor = {0};
    Buffer unpacked = {0};
    const Buffer *packed = compressor_pack(&compressor, heap, sizeof heap);
    EXECUTE(database, "INSERT INTO checkpoint VALUES (1, 0, ?)", sql_blob(packed->data, packed->size));
    assert_true(database_check(database, NULL) && blob_unpack(packed, &unpacked));
    assert_string_equal(unpacked.data, heap);
    buffer_free(&unpacked);
    compressor_free(&compressor);
    database_close(database);
}

static void test_a_recording_outlasts_a_passing_shortage(void **state) {
    (void)state;
    // The last allocations are those of the compressor and the row.
    const long last_count = 40;
    allocations_left = INT64_MAX;
    store_and_unpack();
    allocations_left = INT64_MAX;
    store_and_unpack();
    long needed = INT64_MAX - allocations_left;
    for (long i = MAX(needed - last_count, 0); i < needed; i++) {
        allocations_left = i;
        store_and_unpack();
    }
    allocations_left = INT64_MAX;
}

int main(void) {
    database_use_memory_reserve();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_scenes_with_every_feature),
        cmocka_unit_test(test_a_step_that_threads_share),
        cmocka_unit_test(test_a_hosted_world_outlasts_a_passing_shortage),
#ifndef SANITIZED
        cmocka_unit_test(test_an_experiment_that_is_given_up_has_not_halted),
        cmocka_unit_test(test_a_smaller_case_that_is_given_up_has_not_gone_wrong),
#endif
        cmocka_unit_test(test_a_recording_outlasts_a_passing_shortage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
