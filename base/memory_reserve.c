#include "base/memory_reserve.h"

#include <malloc.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "base/attempt.h"
#include "base/json_document.h"

enum {
    // It is never written to, so it takes addresses and no RAM.
    RESERVE_BYTES = 32 << 20,
    SMALL_BYTES = 1 << 20,
};

static atomic_bool is_kept;
static void *_Atomic reserve;

static bool is_limited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

void memory_keep_reserve(void) {
    // What one thread's heap has freed still counts against a limit, and is of no use to the others.
    if (is_limited(RLIMIT_DATA) || is_limited(RLIMIT_AS)) {
        mallopt(M_ARENA_MAX, 1);
    }
    reserve = malloc(RESERVE_BYTES);
    is_kept = reserve != NULL;
    memory_use_reserve_for_new();
    json_use_memory_reserve();
}

bool memory_spend_reserve(void) {
    void *spent = atomic_exchange(&reserve, NULL);
    bool was_there = spent != NULL;
    free(spent);
    return was_there;
}

static bool is_available(size_t size) {
    void *volatile trial = malloc(size);
    bool has_come = trial != NULL;
    free(trial);
    return has_come;
}

bool memory_renew_reserve(void) {
    if (!is_kept || reserve) {
        return true;
    }
    // Taking back just what was freed would leave nothing.
    void *renewed = is_available((size_t)2 * RESERVE_BYTES) ? malloc(RESERVE_BYTES) : NULL;
    if (renewed) {
        free(atomic_exchange(&reserve, renewed));
    }
    return renewed != NULL;
}

bool memory_fail(Error *error) {
    return error_set(error, ERROR_MEMORY, "out of memory");
}

bool memory_check(Error *error) {
    return attempt_current() || memory_renew_reserve() || memory_fail(error);
}

bool memory_check_large(size_t wanted, Error *error) {
    if (wanted < SMALL_BYTES || (memory_renew_reserve() && is_available(wanted))) {
        return true;
    }
    attempt_note_shortage(false);
    return memory_fail(error);
}
