// The core as a library would use it. scripts/make/core.mk links this with no server.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "replay/playback.h"
#include "replay/verify/verify.h"
#include "sim/assets/library.h"

enum {
    TICKS = 60
};

static const char spawner[] =
    "{\"templates\": {\"ball\": {\"shape\": {\"type\": \"sphere\", \"radius\": 0.1}}},"
    " \"rules\": \"every 0.1s: spawn ball at [time * 10, 0, 5]\"}";

typedef struct Context {
    AssetLibrary *library;
    History *history;
    Playback playback;
} Context;

static Context start(int64_t most_bodies) {
    Limits limits = default_limits;
    limits.world.bodies = most_bodies;
    AssetLibrary *library = asset_library_create(&limits);
    Error error;
    const Scene *scene = scene_from_source(spawner, strlen(spawner), library, &error);
    History *history = history_create(&(HistoryOptions){.library = library}, &error);
    assert_true(scene && history);
    World *world = world_create(scene, NULL);
    scene_release(scene);
    int run = history_begin_run(history, "main", world, 0);
    return (Context){library, history, {.world = world, .record = history, .record_run = run}};
}

static void count_verdict(const RunInfo *run, const Verdict *verdict, void *count) {
    (void)run, (void)verdict;
    ++*(int *)count;
}

static void verify_and_free(Context *context) {
    playback_finish(&context->playback);
    playback_free(&context->playback);
    RunList runs = {0};
    int verdicts = 0;
    history_runs(context->history, &runs);
    assert_int_equal(runs_verify(context->history, &runs, &(VerifyOptions){0}, count_verdict, &verdicts),
                     CHECK_PASSED);
    assert_int_equal(verdicts, 1);
    ARRAY_FREE(&runs);
    assert_true(history_close(context->history, NULL));
    asset_library_destroy(context->library);
}

static void test_two_contexts_keep_their_own_limits(void **state) {
    (void)state;
    Context few = start(3), more = start(5);
    Error error;
    for (int64_t tick = 1; tick <= TICKS; tick++) {
        assert_true(playback_run_to(&few.playback, tick, NULL, &error));
        assert_true(playback_run_to(&more.playback, tick, NULL, &error));
    }
    assert_int_equal(world_counts(few.playback.world).bodies, 3);
    assert_int_equal(world_counts(more.playback.world).bodies, 5);
    verify_and_free(&few);
    verify_and_free(&more);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_two_contexts_keep_their_own_limits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
