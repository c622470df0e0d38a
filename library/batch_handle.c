#include "library/batch_handle.h"

#include "base/forking.h"

// In a child of fork(), a lock that is held now will be held for ever.
static bool lock_in_new_process(OrreryBatch *batch, Error *error) {
    if (pthread_mutex_trylock(&batch->lock) != 0) {
        return error_set(error, ERROR_CONFLICT, "another thread was using the batch at the fork()");
    }
    batch->pool = task_pool_create(batch->threads);
    batch->generation = fork_generation();
    return true;
}

static bool lock(OrreryBatch *batch, Error *error) {
    if (batch->generation != fork_generation()) {
        return lock_in_new_process(batch, error);
    }
    return pthread_mutex_lock(&batch->lock) == 0 ||
           error_set(error, ERROR_CONFLICT, "this thread is in a call on the batch already");
}

bool batch_call_begin(BatchCall *call, OrreryBatch *batch, OrreryError *report) {
    call_begin(&call->base, report);
    call->locked = REQUIRE(batch, &call->base.error) && lock(batch, &call->base.error) ? batch : NULL;
    return call->locked != NULL;
}

bool batch_call_end(BatchCall *call, bool succeeded) {
    if (call->locked) {
        pthread_mutex_unlock(&call->locked->lock);
    }
    return call_end(&call->base, succeeded);
}

bool batch_check_index(const OrreryBatch *batch, size_t index, Error *error) {
    return index < batch->count ||
           error_set(error, ERROR_NOT_FOUND, "there is no world %zu in a batch of %zu", index, batch->count);
}

typedef struct Loop {
    OrreryBatch *batch;
    const bool *mask;
    MemberWork *work;
    void *context;

    pthread_mutex_t lock; // guards the rest
    size_t first_failure;
    Error *error;
} Loop;

static void work_on_member(void *context, size_t index, int worker) {
    (void)worker;
    Loop *loop = context;
    Error error;
    if ((loop->mask && !loop->mask[index]) || loop->work(loop->batch, index, loop->context, &error)) {
        return;
    }
    pthread_mutex_lock(&loop->lock);
    if (index < loop->first_failure) {
        loop->first_failure = index;
        error_set(loop->error, error.kind, "world %zu: %s", index, error.message);
    }
    pthread_mutex_unlock(&loop->lock);
}

// Waking the other threads takes longer than a small world's work.
static bool picks_several(const bool *mask, size_t count) {
    size_t picked = 0;
    for (size_t i = 0; i < count && picked < 2; i++) {
        picked += !mask || mask[i];
    }
    return picked >= 2;
}

bool batch_for_each(OrreryBatch *batch, const bool *mask, MemberWork *work, void *context, Error *error) {
    Loop loop = {batch, mask, work, context, PTHREAD_MUTEX_INITIALIZER, batch->count, error};
    task_pool_for(picks_several(mask, batch->count) ? batch->pool : NULL, batch->count, work_on_member,
                  &loop);
    return loop.first_failure == batch->count;
}
