// A child of fork() inherits no lock that another thread holds.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/forking.h"
#include "sim/assets/library.h"
#include "sim/features/terrain/chunk_cache.h"

enum {
    SECONDS_OF_A_HANG = 60
};

static bool holds_in_child(bool (*check)(void *context), void *context) {
    pid_t child = fork();
    if (child == 0) {
        alarm(SECONDS_OF_A_HANG);
        _exit(!check(context));
    }
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0;
}

static bool is_unlocked(void *lock) {
    return pthread_mutex_trylock(lock) == 0 && pthread_mutex_unlock(lock) == 0;
}

static ChunkCache *cache;
static bool was_locked_for_fork;

static void look_at_cache(void) {
    was_locked_for_fork = cache && !is_unlocked(&cache->lock);
}

// The first to be registered runs last, when all the locks have been taken.
__attribute__((constructor(101))) static void watch_forks(void) {
    pthread_atfork(look_at_cache, NULL, NULL);
}

// A real chunk takes the asset library's lock here, which would deadlock with a fork() if both were held.
static void destroy_chunk(CachedChunk *chunk) {
    assert_true(is_unlocked(&cache->lock));
    chunk->bytes = 0;
}

static void test_a_fork_waits_for_a_chunk_cache(void **state) {
    (void)state;
    static Metric bytes = {.name = "test_chunk_bytes"};
    cache = chunk_cache_create(10, 1, &bytes);
    assert_true(holds_in_child(is_unlocked, &cache->lock));
    assert_true(was_locked_for_fork);

    // The second crowds out the first, and then grows stale.
    CachedChunk chunks[] = {{.bytes = 8, .destroy = destroy_chunk}, {.bytes = 9, .destroy = destroy_chunk}};
    for (size_t i = 0; i < COUNT_OF(chunks); i++) {
        chunk_cache_add(cache, &i, sizeof i, &chunks[i]);
        chunk_release(&chunks[i]);
    }
    assert_true(chunks[0].bytes == 0 && metric_value(&bytes) == 9);
    chunk_cache_end_round(cache);
    chunk_cache_end_round(cache);
    assert_true(chunks[1].bytes == 0 && metric_value(&bytes) == 0);
    chunk_cache_destroy(cache);
    cache = NULL;
}

static bool asks_no_store(void *library) {
    Error error;
    return !asset_library_get(library, (Digest){0}, &error) && error.kind == ERROR_NOT_FOUND;
}

static bool fail_to_fetch(void *context, Digest id, StoredAsset *stored, Error *error) {
    (void)context, (void)id, (void)stored;
    return error_set(error, ERROR_SYSTEM, "the store was asked");
}

static void test_a_child_leaves_its_parents_stores_alone(void **state) {
    (void)state;
    AssetLibrary *library = asset_library_create(&default_limits);
    asset_library_add_store(library, fail_to_fetch, NULL);
    assert_true(holds_in_child(asks_no_store, library));
    assert_false(asks_no_store(library));
    asset_library_destroy(library);
}

FORK_RENEWED_MUTEX(turn)

static void test_a_renewed_lock_is_free_in_the_child_alone(void **state) {
    (void)state;
    pthread_mutex_lock(&turn);
    assert_true(holds_in_child(is_unlocked, &turn));
    assert_false(is_unlocked(&turn));
    pthread_mutex_unlock(&turn);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_fork_waits_for_a_chunk_cache),
        cmocka_unit_test(test_a_child_leaves_its_parents_stores_alone),
        cmocka_unit_test(test_a_renewed_lock_is_free_in_the_child_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
